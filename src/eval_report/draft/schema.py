"""Draft `[schema]`: pin what the next run should repeat, and leave open what it may change."""

import re
from collections import defaultdict
from itertools import chain

from eval_report.base.lookup import not_among
from eval_report.base.numbers import parse_number
from eval_report.base.results import Shard, graded
from eval_report.base.rules import Settings
from eval_report.base.schema import (
    ANY,
    Allowed,
    Schema,
    as_toml_would_read,
    filled_values,
    schema_line,
)
from eval_report.base.score_names import (
    GRADE_WORDS,
    is_usage,
    measures_the_call,
    name_as_words,
    names_a_harm,
    words_of,
)
from eval_report.base.sentences import Text
from eval_report.base.table import is_list_path
from eval_report.doubts.changes import may_be_a_threshold
from eval_report.draft.ask import GradedRun
from eval_report.draft.guesses import (
    changes_between_runs,
    constants_beside_rows,
    describes_the_case,
    fields_of_run,
    looks_like_a_stamp,
    may_be_a_secret,
    names_a_status,
    texts_of_field,
)
from eval_report.draft.lines import Section
from eval_report.read.rows.cells import OUTCOME_BY_WORD, normalized_cell
from eval_report.read.rows.field_names import (
    CASE_PARENTS,
    ERROR_LIKE_NAME,
    ERROR_LIKE_VALUE,
    has_usual_name,
    is_row_level,
    named_like_pass_field,
    names_an_answer,
    plain_name,
)
from eval_report.read.rows.from_json import GROUP
from eval_report.read.rows.json_shapes import KEY
from eval_report.read.rows.numbers import column_numbers

FREE_ROLES = ("id", "input", "expected", "output", "reason", "error", "trial", "slice", "ignore")
FEWEST_ROWS_TO_PIN = 3  # in fewer rows, a value is often the same by chance
LONGEST_PINNED_TEXT = 80
MOST_STATUSES = 8
OPPOSITES = [
    *(("true", "false"), ("pass", "fail"), ("passed", "failed"), ("yes", "no"), ("1", "0")),
    *(("correct", "incorrect"), ("success", "failure"), ("good", "bad"), ("成功", "失败")),
    *(("通过", "不通过"), ("通过", "未通过"), ("是", "否"), ("正确", "错误"), ("正确", "不正确")),
    *(("对", "错"), ("真", "假"), ("合格", "不合格")),
]


def draft_schema(run: GradedRun) -> Section:
    """Return the lines of `[schema]`, for a run that was read with the drafted `[fields]`."""
    shards, fields = run.shards, run.rules.fields
    if not shards[0].is_rows:
        return []
    names = not_among(fields_of_run(shards), (KEY, GROUP))
    schema = with_objects_merged({name: allowed_values(name, run) for name in names}, run)
    for name in chain(fields.get("error", []), fields.get("error_when", {})):
        schema.setdefault(name, ANY)  # JSON may lack it on a day with no error

    lines: Section = [SCHEMA_COMMENT(), SCHEMA_LEGEND(), "[schema]", *schema_lines(schema)]
    if pinned := pins_beside_rows(shards, fields):
        lines += [KEYS_BESIDE_ROWS(), *schema_lines(pinned)]
    if other_lists := [path for shard in shards for path in shard.table.other_lists]:
        lines += [LISTS_NOT_CHECKED(), *schema_lines(dict.fromkeys(other_lists, ANY))]
    return lines


SCHEMA_COMMENT = Text(
    en="Every field of the rows. A trial with any other field or value never counts as a pass.",
    zh="结果行的全部字段。出现其他字段或取值的结果一律不算通过。",
)
SCHEMA_LEGEND = Text(
    en='A blank value is always allowed, and `[]` allows only blanks. Write `"any"` for a field '
    "that may change.",
    zh='空值总是允许的，`[]` 表示只能为空。可以随意变化的字段请写 `"any"`。',
)
KEYS_BESIDE_ROWS = Text(en="Keys beside the rows.", zh="结果行之外的键。")
LISTS_NOT_CHECKED = Text(
    en="Other lists of cases in the file, which the gate does not check.",
    zh="文件中的其他用例列表，门禁不会检查它们。",
)


def schema_lines(schema: Schema) -> list[str]:
    return [schema_line(name, allowed) for name, allowed in schema.items()]


def allowed_values(name: str, run: GradedRun) -> Allowed:
    """Return what one field of the rows may hold."""
    shards, fields = run.shards, run.rules.fields
    if any(name in fields.get(role, []) for role in ("passed", "skipped", "cached")):
        return pass_field_values(name, run)
    texts = texts_of_field(name, shards)
    values = filled_values(texts)
    if name in fields.get("grader", []):
        return pinned_values(values) if len(values) == 1 and can_be_pinned(name, values[0]) else ANY
    if name in (threshold.score for threshold in run.grading.thresholds):
        return score_bounds(name, shards, decides=True)
    if 0 < len(values) <= MOST_STATUSES and may_be_a_threshold(name, shards):
        return pinned_values(values)  # each case has a threshold of its own
    if is_left_open(name, values, fields) or any(text.startswith(("[", "{")) for text in values):
        return ANY
    if not values:
        return []

    if is_a_measure(name, values):
        return score_bounds(name, shards, decides=False)
    if names_a_status(name) and len(values) <= MOST_STATUSES:
        return pinned_values(values)
    if is_one_check(name) and all(normalized_cell(text) in OUTCOME_BY_WORD for text in values):
        return pinned_values(with_opposites(values))
    is_an_answer = names_an_answer(words_of(name)[-1])  # as in refused_pred, but not answer_source
    if is_constant(texts, shards) and not (looks_like_a_stamp(values[0]) or is_an_answer):
        return pinned_values(values)
    return ANY


def is_constant(texts: list[str], shards: list[Shard]) -> bool:
    """Return whether a field has the same text in every graded row, and in enough of them."""
    results = chain.from_iterable(shard.results for shard in shards)
    in_graded = [text for text, result in zip(texts, results, strict=True) if graded([result])]
    is_always_one = len(set(in_graded)) == 1 and in_graded[:1] == filled_values(texts)
    return is_always_one and len(in_graded) >= FEWEST_ROWS_TO_PIN


def can_be_pinned(name: str, text: str) -> bool:
    """Return whether the value of a grader or a status is fit to write down.

    A hash needs no line, since the role `grader` already refuses two runs that differ in it.
    """
    return not (may_be_a_secret(name) or looks_like_a_stamp(text))


def is_left_open(name: str, values: list[str], fields: Settings) -> bool:
    """Return whether a field may hold anything later, even if it is blank or constant now."""
    if any(name in fields.get(role, []) for role in FREE_ROLES) or may_be_a_secret(name):
        return True
    if fields.get("error_when", {}).get(name) == ["*"]:
        return True
    if has_usual_name(name, "position", "input", "expected", "output", "slice", "trial"):
        return True
    words = name_as_words(name)
    if re.fullmatch(r"fail(ure)? reasons?|root cause|(失败|未通过|不通过)原因", words):
        return True  # it is blank only until a case fails
    if describes_the_case(name):
        return True
    # A switch such as `dry_run` or `model_fallback` may say that a case was not really evaluated.
    is_a_switch = values and all(normalized_cell(text) in SWITCH_WORDS for text in values)
    if is_a_switch or names_a_status(name) or re.search(r"(\b(mode|notes?)|模式)$", words):
        return False
    is_error_or_grade = ERROR_LIKE_NAME.search(words) or GRADE_WORDS.search(words)
    return is_usage(name) or (changes_between_runs(name) and not is_error_or_grade)


SWITCH_WORDS = ("true", "false", "yes", "no", "是", "否")


def is_one_check(name: str) -> bool:
    """Return whether a field is named like one check of an answer, which may go either way."""
    if is_row_level(name) and has_usual_name(name, "passed", "maybe passed", "doubtful"):
        return bool(GRADE_WORDS.search(name_as_words(name)))
    return named_like_pass_field(name) or bool(GRADE_WORDS.search(name_as_words(name)))


def is_a_measure(name: str, values: list[str]) -> bool:
    """Return whether a field holds numbers that will move, even if they are all equal today."""
    numbers = [parse_number(normalized_cell(text)) for text in values]
    if None in numbers:
        return False
    if len(values) > 1 and any(value and value % 1 for value in numbers):
        return True
    words = name_as_words(name)
    is_named = GRADE_WORDS.search(words) or names_a_harm(name) or MEASURE_WORDS.search(words)
    return bool(is_named) and not (names_a_status(name) or ERROR_LIKE_VALUE.search(words))


MEASURE_WORDS = re.compile(
    r"metric|similar|cover|confiden|bleu|rouge|\b(rate|ratio|rank|mrr|ndcg|em|total)\b|率|度"
    r"|(ness|ence|ency|ity|性)$"  # a quality, such as fluency
)


def pass_field_values(name: str, run: GradedRun) -> Allowed:
    """Return the values of a yes-or-no field: those of this run, and their opposites."""
    cells = [
        texts
        for shard in run.shards
        if name in shard.table.columns
        for texts in shard.table.item_texts(name)
    ]
    given = (
        run.rules.fields.get("pass_when", []) if name in run.rules.fields.get("passed", []) else []
    )
    values = filled_values([*chain(*cells), *given])
    if len(values) > 4 * MOST_STATUSES:
        return ANY
    return pinned_values(with_opposites(values))


def with_opposites(values: list[str]) -> list[str]:
    """Add the opposite of each word for a pass or a failure, unless the values have one."""
    words = {normalized_cell(text): text for text in reversed(values)}
    completed = list(dict.fromkeys(words[normalized_cell(text)] for text in values))
    if any(parse_number(word) not in (None, 0, 1) for word in words):
        return completed  # among other numbers, 1 is a code and not a yes
    for word, text in words.items():
        opposites = [other for pair in OPPOSITES if word in pair for other in pair if other != word]
        if words.keys().isdisjoint(opposites):
            completed += [other.upper() if text.isupper() else other for other in opposites]
    return list(dict.fromkeys(completed))


def pinned_values(texts: list[str]) -> Allowed:
    """Return the list that allows only these values, or "any" if they are too long to show."""
    if any(len(text) > LONGEST_PINNED_TEXT or "://" in text for text in texts):
        return ANY
    booleans = {"true": True, "false": False}
    ordered = sorted(texts, key=lambda text: OUTCOME_BY_WORD.get(normalized_cell(text)) != "pass")
    return [booleans.get(text.lower(), as_toml_would_read(text)) for text in ordered]


def score_bounds(name: str, shards: list[Shard], decides: bool) -> Allowed:
    """Return the bounds of a score that is a fraction, or a deciding grade of 1 to 5."""
    tables = [shard.table for shard in shards if name in shard.table.columns]
    numbers = {x for table in tables for x in column_numbers(table, name)[0] if x is not None}
    if not numbers or is_usage(name) or measures_the_call(name) or is_list_path(name):
        return ANY
    has_fractions = any(value % 1 for value in numbers)
    is_a_grade = not has_fractions or GRADE_WORDS.search(name_as_words(name))
    if 0 <= min(numbers) <= max(numbers) <= 1 and (has_fractions or (decides and 1 in numbers)):
        return {"min": 0, "max": 1}
    if decides and 1 <= min(numbers) <= max(numbers) <= 5 and is_a_grade:
        return {"min": 1, "max": 5}
    return ANY


def with_objects_merged(schema: Schema, run: GradedRun) -> Schema:
    """Give an object one line if it may gain keys, and otherwise a line for each of its fields.

    It may gain keys if it is the input or the answer, describes the case, counts usage, or already
    has different keys in different rows.
    """
    fields = run.rules.fields
    inner = defaultdict(list)
    for name in schema:
        for dot in re.finditer(r"\.", name):
            if name[: dot.start()] in schema:
                inner[name[: dot.start()]].append(name)
    roles = ("passed", "skipped", "cached", "grader")
    kept = {*chain(*(fields.get(role, []) for role in roles))}
    kept |= {threshold.score for threshold in run.grading.thresholds}

    merged = dict(schema)
    for parent, names in inner.items():
        if parent not in merged:
            continue
        cells = [cell for shard in run.shards for cell in shard.table.columns.get(parent, [])]
        key_sets = {frozenset(cell) for cell in cells if type(cell) is dict}
        if any(filled_values([str(cell)]) for cell in cells if type(cell) is not dict):
            continue  # some rows hold a list or a value here, so it keeps its own line
        if is_left_open(parent, [], fields) or all(map(is_usage, names)):
            dropped = [name for name in not_among(names, kept) if not names_a_status(name)]
        elif len(key_sets) > 1 or plain_name(parent) in CASE_PARENTS.split():
            dropped = [name for name in names if schema[name] == ANY]
        else:
            dropped = [parent]
        for name in dropped:
            merged.pop(name, None)
    return merged


def pins_beside_rows(shards: list[Shard], fields: Settings) -> Schema:
    """Return the lines for the keys beside the rows that are the grader's, or the run's status.

    A key such as `completed` or `success` may be a total, or say that every case passed, so a
    status is pinned only if it is a word that means neither a pass nor a failure.
    """
    pinned: Schema = {}
    for name, text in constants_beside_rows(shards).items():
        is_a_word = parse_number(text) is None and normalized_cell(text) not in OUTCOME_BY_WORD
        is_status = names_a_status(name) and is_a_word
        if (is_status or name in fields.get("grader", [])) and can_be_pinned(name, text):
            pinned[name] = pinned_values([text])
    return {name: allowed for name, allowed in pinned.items() if allowed != ANY}
