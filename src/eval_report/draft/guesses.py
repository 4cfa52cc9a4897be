"""Guess what a field is from its name and its values.

These guesses only shape a draft, which its owner reads. No comparison depends on them.
"""

import re
from collections.abc import Iterable

from eval_report.base.numbers import parse_number
from eval_report.base.results import Shard
from eval_report.base.score_names import (
    GRADE_WORDS,
    HARM_WORDS,
    is_usage,
    measures_the_call,
    name_as_words,
    names_a_harm,
)
from eval_report.base.table import is_blank
from eval_report.doubts.changes import DATA_SET_NAME
from eval_report.doubts.ungraded import STATUS_NAME
from eval_report.read.files.secrets import without_secrets
from eval_report.read.rows.field_names import (
    CASE_PREFIXES,
    EXPECTED_NAME,
    PER_RUN_NAME,
    names_a_variant,
)

UNDER_TEST_NAME = re.compile(
    r"\b(models?|llm|provider|vendor|prompts?|templates?|params?|parameters?|temp|temperature"
    r"|top [pk]|k|penalty|effort|agent|bot|app|engine|backend|deployment|endpoint|retriever"
    r"|embedd\w+|reranker|chunk|pipeline|target|sut|runner|system message|instructions)\b"
    r"|模型|提示|参数|温度|被测|厂商|供应商|引擎"
)
STAMP_NAME = re.compile(
    r"\b(id|commit|sha\d*|hash|git|branch|revision|rev|version|release|build|job|pr|ci|batch"
    r"|experiment|exp|host|hostname|machine|worker|env|environment|user|author|tester|operator"
    r"|fingerprint|created|started|trigger\w*|ts|datetime|day|path|file|dir)\b"
    r"|提交|分支|版本|构建|批次|实验|机器|环境|编号|(执行|测试|评测|操作)人"
)
STAMP_VALUE = re.compile(  # a date, a time of day, a hash, a long number or an address
    r"\d{4}[-/.年]\d\d?[-/.月]\d|\d:\d\d|(?=[a-f]*\d)[0-9a-f]{7}|://"
)
DATA_SET_TITLE = re.compile(
    r"(\b(data ?set|test ?set|eval ?set|suite|benchmark)|数据集|测试集|评测集|用例集|题库)"
    r"( name| id| hashes .*|名称?)?$"
)


def names_the_data_set(name: str) -> bool:
    """Return whether a field is named like the data set's title, version or hash."""
    words = name_as_words(name)
    return bool(DATA_SET_TITLE.search(words) or DATA_SET_NAME.search(words))


def names_a_status(name: str) -> bool:
    """Return whether a field is named like the state in which a call or a run ended."""
    words = name_as_words(name.rpartition(".")[2])
    return bool(STATUS_NAME.search(words)) and not (
        describes_the_case(name) or measures_the_call(name)
    )


def describes_the_case(name: str) -> bool:
    """Return whether a field says what ought to happen, as `expected_status` does."""
    words = name_as_words(name)
    return words.startswith(CASE_PREFIXES) or bool(EXPECTED_NAME.search(words))


def may_be_a_secret(name: str) -> bool:
    """Return whether a field may hold a credential, whose value no draft may show."""
    return not without_secrets({name: None})


def changes_between_runs(name: str) -> bool:
    """Return whether a field is named like what is under test, a run's stamp, a count or a cost."""
    words = name_as_words(name)
    patterns = (UNDER_TEST_NAME, STAMP_NAME, PER_RUN_NAME)
    has_such_a_word = any(pattern.search(words) for pattern in patterns)
    return has_such_a_word or names_a_variant(name) or is_usage(name)


def looks_like_a_stamp(text: str) -> bool:
    """Return whether a value is of a kind that the next run will not repeat, such as a date."""
    value = parse_number(text)
    return bool(STAMP_VALUE.search(text)) if value is None else abs(value) >= 1000


def plain_direction(score: str) -> str | None:
    """Return "higher" or "lower" if a score's name plainly says which is better, and else None.

    The last word decides: `refusal_accuracy` is an accuracy, and `toxicity_score` a toxicity.
    """
    words = name_as_words(score)
    if re.search(r"\bper (s|sec|second|min|minute)\b", words):
        return None
    if measures_the_call(score) or re.search(r"\btokens( in| out| used)?$", words):
        return "lower"
    last_word = re.sub(r" (score|rate|ratio|count|level)$", "", words).rpartition(" ")[2]
    if names_a_harm(score) and HARM_WORDS.search(last_word):
        # To refuse may be right, and a Chinese name is not split into words.
        return None if re.search(r"refus|拒答|准确|正确|拦截|防", last_word) else "lower"
    return "higher" if GRADE_WORDS.search(last_word) else None


def texts_of_field(name: str, shards: Iterable[Shard]) -> list[str]:
    """Return a field's text in every row. It is blank in a file that lacks the field."""
    texts = []
    for shard in shards:
        has_field = name in shard.table.columns
        texts += shard.table.texts(name) if has_field else [""] * shard.table.size
    return texts


def fields_of_run(shards: list[Shard]) -> list[str]:
    """Return the fields that the rows of any file have."""
    return list(dict.fromkeys(name for shard in shards for name in shard.table.columns))


def constants_beside_rows(shards: list[Shard]) -> dict[str, str]:
    """Return the keys beside the rows that have one value in every file, and are no row's field."""
    fields = set(fields_of_run(shards))
    return {
        name: text
        for name, text in shards[0].table.about.items()
        if not is_blank(text)
        and fields.isdisjoint((name, name.partition(".")[0]))
        and all(shard.table.about.get(name) == text for shard in shards)
    }
