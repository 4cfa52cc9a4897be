"""Asking which field says whether a case passed."""

from collections import Counter, defaultdict
from itertools import chain, filterfalse

from eval_report.base.errors import InputError, Where
from eval_report.base.flags import SCORER_FLAG, Flag, field_flag, field_flags
from eval_report.base.job import Job
from eval_report.base.lookup import not_among
from eval_report.base.results import Shard
from eval_report.base.rules import Settings
from eval_report.base.score_names import is_usage, names_a_harm, words_of
from eval_report.base.sentences import A_LIST, Text
from eval_report.base.table import Table
from eval_report.read.rows.cells import (
    LABELS,
    field_has,
    holds_labels,
    labels_of,
    may_be_an_answer,
    plain_value,
    varies,
)
from eval_report.read.rows.field_names import (
    fields_in,
    has_a_verdicts_name,
    is_usual,
    names_a_grade,
    names_an_answer,
    speaks_for_the_row,
)
from eval_report.read.rows.from_json import value_at
from eval_report.read.rows.questions import (
    FILE_HAS_NO_ROWS,
    Choice,
    describe_fields,
    holds_only_totals,
    listed,
    of_role,
    texts_in,
)


def ask_what_passes(shards: list[Shard], job: Job, fields: Settings) -> InputError:
    """Refuse files with no pass flag, and list what could decide."""
    first, table = shards[0], shards[0].table
    where, ranges = Where(file=first.source.path), score_ranges(of_role(shards, first.source.role))
    if table and not job.scorer and holds_only_totals(table):
        return InputError(
            FILE_HAS_NO_ROWS(names=list(table.columns), flag=field_flag("rows", "PATH")), where
        )
    if job.scorer and job.scorer not in first.score_names:
        return InputError(
            FILE_LACKS_SCORE(name=job.scorer, names=list(ranges), scorer=SCORER_FLAG), where
        )
    tables = [shard for shard in shards if shard.table]
    verdicts = verdict_choices(tables) if table and not job.scorer else {}
    mark = [] if job.pass_at is not None else [Flag("--pass-at", "<MARK>")]
    scores = {
        name: Choice({}, SCORE_HAS_RANGE(low=low, high=high), [Flag("--scorer", name), *mark])
        for name, (low, high) in ranges.items()
        if name not in verdicts
    }
    details = describe_fields(table) if table else []
    details += listed([*verdicts.values(), *scores.values()])
    grades = list(filterfalse(is_usage, scores))
    if not (verdicts or grades or job.scorer):
        return InputError(
            RUN_HAS_NO_GRADES(flag=field_flag("passed", "NAME"), scorer=SCORER_FLAG), where, details
        )
    if not verdicts:
        flags = mark if job.scorer else [Flag("--scorer", "<SCORE>"), *mark]
        return InputError(SCORES_NEED_A_PASS_MARK(), where, details, flags)
    chosen = None if fields.get("pass_when") else verdict_that_stands_out(verdicts, grades, tables)
    flags = field_flags(chosen or {"passed": ["<FIELD>"]})
    return InputError(VERDICT_IS_UNCERTAIN(), where, details, flags)


FILE_LACKS_SCORE = Text(
    en="The file has no score {name} to decide by.\n"
    "Both runs need each score that {scorer} or `pass_at` names. Found: {names}.",
    zh="文件里没有可用于判定的分数 {name}。\n"
    "两侧都必须有 {scorer} 或 `pass_at` 指定的分数。现有：{names}。",
)
SCORE_HAS_RANGE = Text(en="from {low} to {high}", zh="{low} 至 {high}")
RUN_HAS_NO_GRADES = Text(
    en="The run has neither pass flags nor scores that grade its cases.\n"
    "Grade it before comparing. If a field does hold the grade, name it with "
    "{flag} or {scorer}.",
    zh="运行结果里既没有通过标记，也没有评分。\n"
    "请先评分再比较；如果某个字段就是评分，请用 {flag} 或 {scorer} 指定。",
)
SCORES_NEED_A_PASS_MARK = Text(
    en="The file has scores, and nothing says which cases pass.\n"
    "Name a score and its lowest passing value. For several scores, or one where lower is better, "
    "set `pass_at` in the rules: `--init` drafts them.",
    zh="文件里只有分数，没有说明哪些用例算通过。\n"
    "请指定分数及其及格线。如果要看多项分数，或分数越低越好，请在规则中设置 `pass_at`"
    "（可用 `--init` 生成草稿）。",
)
VERDICT_IS_UNCERTAIN = Text(
    en="It is not certain which field says whether a case passed.\n"
    "Name it. If you name several, all must pass.",
    zh="无法确定哪个字段表示用例是否通过。\n请指定该字段；指定多个时须全部通过。",
)


def score_ranges(shards: list[Shard]) -> dict[str, tuple[float, float]]:
    """The lowest and the highest value of each score."""
    values = defaultdict(list)
    for result in chain.from_iterable(shard.results for shard in shards):
        for name, value in (result.get("scores") or {}).items():
            values[name].append(value)
    names = [name for name in shards[0].score_names or values if name in values]
    return {name: (min(values[name]), max(values[name])) for name in names}


def verdict_choices(shards: list[Shard]) -> dict[str, Choice]:
    """The fields of labels, and those of a few words that are named like a grade."""
    for table in (shard.table for shard in shards):
        for name in [name for name in table.columns if field_has(table, name, list)]:
            table.columns[f"{name}.-1"] = [value_at(cell, "-1") for cell in table.columns[name]]
    first, choices = shards[0], {}
    for name in not_among(first.table.columns, fields_in(first.roles, but=("scores", "slice"))):
        if (
            is_usage(name)
            or field_has(first.table, name, dict, list)
            or not first.table.sample(name)
        ):
            continue
        texts = texts_in(of_role(shards, first.source.role), [name])
        everywhere = Table({name: texts_in(shards, [name])}, 0, first.where, delimiter=",")
        if not (varies(everywhere, name) or has_a_verdicts_name(name)):
            continue
        if holds_labels(everywhere, name) and not is_usual(name, "position"):
            good = "fail" if names_a_harm(name) else "pass"
            passes = sum(LABELS.get(plain_value(text)) == good for text in texts)
            fields = {"passed": [name]} | ({"pass_when": ["false"]} if good == "fail" else {})
            choices[name] = Choice(fields, SO_MANY_PASS(k=passes, n=len(texts)))
        elif names_a_grade(name) and name not in first.score_names and len(set(texts)) < 9:
            counts = [VALUE_AND_COUNT(value=text, n=n) for text, n in Counter(texts).most_common()]
            fields = {"passed": [name], "pass_when": ["<VALUE>"]}
            choices[name] = Choice(fields, A_LIST(items=counts))
    return choices


SO_MANY_PASS = Text(en="{k} of {n} pass", zh="{n} 条中 {k} 条通过")
VALUE_AND_COUNT = Text(en="{value} ({n})", zh="{value}（{n} 条）")


def verdict_that_stands_out(
    choices: dict[str, Choice], scores: list[str], shards: list[Shard]
) -> Settings | None:
    """A lone field of labels, or all of several checks of one kind, such as Azure's."""
    first, *others = names = list(choices)
    is_in_words = choices[first].fields.get("pass_when") == ["<VALUE>"]
    if is_in_words or names_an_answer(first) or first.endswith(".-1"):
        return None
    kinds = {(*choices[name].fields, name.rpartition(".")[0]) for name in names}
    endings = {(*choices[name].fields, words_of(name)[-1]) for name in names}
    if others and not (len(endings) == 1 or (len(kinds) == 1 and "." in first)):
        return None
    fields = choices[first].fields | {"passed": names}
    old, new = (of_role(shards, role) for role in ("baseline", "candidate"))
    rivals = [name for name in scores if len(set(texts_in(shards, [name]))) > 1]
    is_the_rows = speaks_for_the_row(first) and is_usual(first, "passed", "maybe passed")
    if rivals and not (is_the_rows or (others and has_a_verdicts_name(first))):
        return None
    if may_be_an_answer(shards[0].table, first, shards[0].roles) or "refus" in first.lower():
        return None
    # A field with an unknown name that is the same in both runs may say what kind of case it is.
    is_named = names_a_grade(first) or names_a_harm(first)
    if not is_named and sorted(texts_in(old, names)) == sorted(texts_in(new or old, names)):
        return None
    for shard in old or shards:
        if not not_among(names, shard.table.columns):
            labels = [labels_of(shard.table, name, fields.get("pass_when", [])) for name in names]
            if {"pass"} in map(set, zip(*labels, strict=True)):
                return fields
    return None
