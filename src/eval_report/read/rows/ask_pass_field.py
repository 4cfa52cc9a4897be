"""Ask which field or score says whether a case passed."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import chain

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
    OUTCOME_BY_WORD,
    column_outcomes,
    field_has_type,
    holds_pass_values,
    may_be_an_answer,
    normalized_cell,
    varies,
)
from eval_report.read.rows.field_names import (
    fields_with_roles,
    has_usual_name,
    is_row_level,
    named_like_pass_field,
    names_a_grade,
    names_an_answer,
)
from eval_report.read.rows.json_paths import value_at
from eval_report.read.rows.questions import Choice, describe_choices, describe_fields
from eval_report.read.rows.shards import shards_of_role, texts_across
from eval_report.read.rows.totals import FILE_HAS_NO_ROWS, holds_only_totals


def ask_what_passes(shards: list[Shard], job: Job, fields: Settings) -> InputError:
    """Return the refusal of files with no certain pass field, which lists what could decide."""
    first, table = shards[0], shards[0].table
    where = Where(file=first.source.path)
    ranges = score_ranges(shards_of_role(shards, first.source.role))
    if first.is_rows and not job.scorer and holds_only_totals(table):
        return InputError(
            FILE_HAS_NO_ROWS(names=list(table.columns), flag=field_flag("rows", "PATH")), where
        )
    if job.scorer and job.scorer not in first.scoring.names:
        return InputError(
            FILE_LACKS_SCORE(name=job.scorer, names=list(ranges), scorer=SCORER_FLAG), where
        )

    pass_fields = {}
    if first.is_rows and not job.scorer:
        shards = with_last_items(shards)
        table = shards[0].table
        pass_fields = pass_field_choices(shards)
    pass_at = [] if job.pass_at is not None else [Flag("--pass-at", "<MARK>")]
    scores = {
        name: Choice({}, SCORE_HAS_RANGE(low=low, high=high), [Flag("--scorer", name), *pass_at])
        for name, (low, high) in ranges.items()
        if name not in pass_fields
    }
    details = describe_fields(table) if first.is_rows else []
    details += describe_choices([*pass_fields.values(), *scores.values()])
    grades = [name for name in scores if not is_usage(name)]
    if not (pass_fields or grades or job.scorer):
        return InputError(
            RUN_HAS_NO_GRADES(flag=field_flag("passed", "NAME"), scorer=SCORER_FLAG), where, details
        )
    if not pass_fields:
        flags = pass_at if job.scorer else [Flag("--scorer", "<SCORE>"), *pass_at]
        return InputError(SCORES_NEED_A_PASS_MARK(), where, details, flags)
    chosen = None if fields.get("pass_when") else obvious_pass_fields(pass_fields, grades, shards)
    flags = field_flags(chosen or {"passed": ["<FIELD>"]})
    return InputError(PASS_FIELD_IS_UNCERTAIN(), where, details, flags)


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
PASS_FIELD_IS_UNCERTAIN = Text(
    en="It is not certain which field says whether a case passed.\n"
    "Name it. If you name several, all must pass.",
    zh="无法确定哪个字段表示用例是否通过。\n请指定该字段；指定多个时须全部通过。",
)


def score_ranges(shards: list[Shard]) -> dict[str, tuple[float, float]]:
    """Return the lowest and the highest value of each score."""
    values = defaultdict(list)
    for result in chain.from_iterable(shard.results for shard in shards):
        for name, value in (result.get("scores") or {}).items():
            values[name].append(value)
    names = [name for name in shards[0].scoring.names or values if name in values]
    return {name: (min(values[name]), max(values[name])) for name in names}


def with_last_items(shards: list[Shard]) -> list[Shard]:
    """Return copies of the files of rows, in which each field of lists also has its last item.

    A list may hold the outcomes of several tries, so `outcomes.-1` could be the pass field.
    """
    copies = []
    for shard in shards:
        if not shard.is_rows:
            continue
        last_items = {
            f"{name}.-1": [value_at(cell, "-1") for cell in cells]
            for name, cells in shard.table.columns.items()
            if field_has_type(shard.table, name, list)
        }
        table = replace(shard.table, columns=shard.table.columns | last_items)
        copies.append(replace(shard, table=table))
    return copies


def pass_field_choices(shards: list[Shard]) -> dict[str, Choice]:
    """Return a choice for each field that could be the pass field, by its name.

    Such a field holds pass values, or else is named like a grade and holds a few different words.
    """
    first, choices = shards[0], {}
    taken = fields_with_roles(first.roles, but=("scores", "slice"))
    for name in not_among(first.table.columns, taken):
        is_nested = field_has_type(first.table, name, dict, list)
        if is_usage(name) or is_nested or not first.table.sample(name):
            continue
        texts = texts_across(shards_of_role(shards, first.source.role), [name])
        all_runs = Table({name: texts_across(shards, [name])}, 0, first.where, delimiter=",")
        if not (varies(all_runs, name) or named_like_pass_field(name)):
            continue
        if holds_pass_values(all_runs, name) and not has_usual_name(name, "position"):
            fields, good = {"passed": [name]}, "pass"
            if names_a_harm(name):  # a row passes where `is_toxic` is false
                fields["pass_when"], good = ["false"], "fail"
            passes = sum(OUTCOME_BY_WORD.get(normalized_cell(text)) == good for text in texts)
            choices[name] = Choice(fields, SO_MANY_PASS(k=passes, n=len(texts)))
        elif names_a_grade(name) and name not in first.scoring.names and len(set(texts)) < 9:
            counts = [VALUE_AND_COUNT(value=text, n=n) for text, n in Counter(texts).most_common()]
            fields = {"passed": [name], "pass_when": ["<VALUE>"]}
            choices[name] = Choice(fields, A_LIST(items=counts))
    return choices


SO_MANY_PASS = Text(en="{k} of {n} pass", zh="{n} 条中 {k} 条通过")
VALUE_AND_COUNT = Text(en="{value} ({n})", zh="{value}（{n} 条）")


def obvious_pass_fields(
    choices: dict[str, Choice], scores: list[str], shards: list[Shard]
) -> Settings | None:
    """Return the settings that are safe to offer as a whole command, or None if there are none.

    They name the only field of pass values, or all of several checks of one kind, such as Azure's.
    `scores` are the other fields that could be the grade.
    """
    names = list(choices)
    first, are_several = names[0], len(names) > 1
    needs_a_value = choices[first].fields.get("pass_when") == ["<VALUE>"]
    if needs_a_value or names_an_answer(first) or first.endswith(".-1"):
        return None
    if are_several and not are_checks_of_one_kind(choices):
        return None

    has_rival_score = any(len(set(texts_across(shards, [name]))) > 1 for name in scores)
    is_overall = is_row_level(first) and has_usual_name(first, "passed", "maybe passed")
    if has_rival_score and not (is_overall or (are_several and named_like_pass_field(first))):
        return None
    # To refuse may be the right answer or the wrong one.
    if may_be_an_answer(shards[0].table, first, shards[0].roles) or "refus" in first.lower():
        return None

    # A field with an unknown name that is the same in both runs may say what kind of case it is.
    old, new = shards_of_role(shards, "baseline"), shards_of_role(shards, "candidate")
    is_named = names_a_grade(first) or names_a_harm(first)
    if not is_named and sorted(texts_across(old, names)) == sorted(texts_across(new or old, names)):
        return None
    # If no row of the baseline passed, no candidate could ever be blocked.
    fields = choices[first].fields | {"passed": names}
    if any(has_a_passing_row(shard.table, fields) for shard in old or shards):
        return fields
    return None


def are_checks_of_one_kind(choices: dict[str, Choice]) -> bool:
    """Return whether the fields pass in the same way, and share their last word or their parent."""
    endings = {(*choice.fields, words_of(name)[-1]) for name, choice in choices.items()}
    parents = {(*choice.fields, name.rpartition(".")[0]) for name, choice in choices.items()}
    return len(endings) == 1 or (len(parents) == 1 and "." in next(iter(choices)))


def has_a_passing_row(table: Table, fields: Settings) -> bool:
    """Return whether any row would pass under these settings of `passed` and `pass_when`."""
    names, pass_when = fields["passed"], fields.get("pass_when", [])
    if not_among(names, table.columns):
        return False
    rows = zip(*(column_outcomes(table, name, pass_when) for name in names), strict=True)
    return any(set(row) == {"pass"} for row in rows)
