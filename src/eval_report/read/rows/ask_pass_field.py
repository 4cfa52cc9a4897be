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
from eval_report.base.table import Table, is_list_path
from eval_report.read.rows.cells import (
    OUTCOME_BY_WORD,
    column_outcomes,
    distinct_cells,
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
from eval_report.read.rows.pass_field import list_pass_fields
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
        pass_fields = pass_field_choices(shards)
        shards = with_paths_into_lists(shards)
        table = shards[0].table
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
    en="The file has no score {name}, which is needed to decide which cases pass.\n"
    "Write each score that {scorer} or `pass_at` names in both runs, or choose from: {names}.",
    zh="文件里没有分数 {name}，无法判断哪些用例通过。\n"
    "{scorer} 或 `pass_at` 指定的分数必须在基线和候选中都存在。现有的分数：{names}。",
)
SCORE_HAS_RANGE = Text(en="from {low} to {high}", zh="{low} 至 {high}")
RUN_HAS_NO_GRADES = Text(
    en="The run has no pass field, and no scores that grade its cases.\n"
    "Grade the run before comparing it. If a field does hold the grade, name it with {flag} or "
    "{scorer}.",
    zh="运行结果里既没有通过字段，也没有评分。\n"
    "请先评分再比较。如果某个字段就是评分，请用 {flag} 或 {scorer} 指定。",
)
SCORES_NEED_A_PASS_MARK = Text(
    en="The file has scores, and nothing says which cases pass.\n"
    "Name a score and its lowest passing value. To use several scores, or one where lower is "
    "better, set `better` and `pass_at` for each in the rules.",
    zh="文件里只有分数，没有说明哪些用例算通过。\n"
    "请指定分数及其及格线。如果要看多项分数，或分数越低越好，请在规则中分别设置 `better` 和 "
    "`pass_at`。",
)
PASS_FIELD_IS_UNCERTAIN = Text(
    en="It is not certain which field says whether a case passed.\n"
    "Name the pass field. If you name several, a case passes only when all of them do.",
    zh="无法确定哪个字段表示用例是否通过。\n"
    "请指定通过字段。如果指定多个，则每个都通过，用例才算通过。",
)


def score_ranges(shards: list[Shard]) -> dict[str, tuple[float, float]]:
    """Return the lowest and the highest value of each score."""
    values = defaultdict(list)
    for result in chain.from_iterable(shard.results for shard in shards):
        for name, value in (result.get("scores") or {}).items():
            values[name].append(value)
    names = [name for name in shards[0].scoring.names or values if name in values]
    return {name: (min(values[name]), max(values[name])) for name in names}


def ask_which_values_pass(shard: Shard, names: list[str]) -> InputError:
    """Return the refusal of pass fields that also hold a third value, such as `partial`."""
    choices = [choice_of_pass_values(name, [shard]) for name in names]
    values = chain.from_iterable(choice.fields.get("pass_when", []) for choice in choices)
    flags = field_flags({"passed": names, "pass_when": dict.fromkeys(values)})
    where = Where(file=shard.source.path)
    return InputError(
        PASS_FIELD_HAS_OTHER_VALUES(names=names), where, describe_choices(choices), flags
    )


PASS_FIELD_HAS_OTHER_VALUES = Text(
    en="{names} has values that are neither a pass nor a failure.\nList each value that passes.",
    zh="{names} 中有些取值无法判断是否通过。\n请列出所有算作通过的取值。",
)


def with_paths_into_lists(shards: list[Shard]) -> list[Shard]:
    """Return copies of the files of rows, with a column for each path into a list that may pass.

    A list may hold the outcomes of several tries, so `outcomes.-1` could be the pass field. Or it
    may hold checks that must all pass, as `checks.*.passed` says.
    """
    copies = []
    for shard in shards:
        if not shard.is_rows:
            continue
        last_items = {
            f"{name}.-1": [value_at(cell, "-1") for cell in cells]
            for name, cells in shard.table.columns.items()
            if field_has_type(shard.table, name, list) and not is_list_path(name)
        }
        columns = shard.table.columns | last_items | list_pass_fields(shard.table)
        copies.append(replace(shard, table=replace(shard.table, columns=columns)))
    return copies


def pass_field_choices(shards: list[Shard]) -> dict[str, Choice]:
    """Return a choice for each field that could be the pass field, by its name.

    Such a field holds pass values, or else is named like a grade and holds a few different words.
    """
    shards = with_paths_into_lists(shards)
    first, choices = shards[0], {}
    one_run = shards_of_role(shards, first.source.role)
    taken = fields_with_roles(first.roles, but=("scores", "slice", "passed"))
    for name in not_among(first.table.columns, taken):
        is_nested = field_has_type(first.table, name, dict, list) and not is_list_path(name)
        if is_usage(name) or is_nested or not first.table.sample(name):
            continue
        texts = item_texts_across(shards, name)
        all_runs = Table({"": texts}, len(texts), first.where, delimiter=",")
        says_pass = names_a_grade(name) and WORDS_FOR_PASS & distinct_cells(all_runs, "")
        if not (varies(all_runs, "") or named_like_pass_field(name) or says_pass):
            continue
        if holds_pass_values(all_runs, "") and not has_usual_name(name, "position"):
            choices[name] = choice_of_pass_values(name, shards)
        elif may_hold_graded_words(name, first) and len(set(item_texts_across(one_run, name))) < 9:
            counts = Counter(item_texts_across(one_run, name)).most_common()
            gives = A_LIST(items=[VALUE_AND_COUNT(value=text, n=n) for text, n in counts])
            choices[name] = Choice({"passed": [name], "pass_when": ["<VALUE>"]}, gives)
    return choices


def item_texts_across(shards: list[Shard], name: str) -> list[str]:
    """Return a field's texts in every file that has it. A path with `*` gives every item's."""
    tables = [shard.table for shard in shards if name in shard.table.columns]
    return [text for table in tables for texts in table.item_texts(name) for text in texts]


def may_hold_graded_words(name: str, shard: Shard) -> bool:
    """Return whether a field is named like a grade in words, or like a final label or status."""
    words = words_of(name)
    if words[-1] in ("label", "status", "decision") and GRADING_WORDS.intersection(words):
        return True
    return names_a_grade(name) and name not in shard.scoring.names


GRADING_WORDS = {"final", "overall", "eval", "evaluation", "judge", "review", "test"}


def choice_of_pass_values(name: str, shards: list[Shard]) -> Choice:
    """Return the choice of a field that holds pass values, with the first run's count of passes.

    If it has a third value, the choice lists the passing ones, so that the gate will accept it.
    """
    texts = list(dict.fromkeys(item_texts_across(shards, name)))
    meanings = {text: OUTCOME_BY_WORD.get(normalized_cell(text)) for text in texts}
    others = [text for text in texts if meanings[text] is None]
    fields = {"passed": [name]}
    if names_a_harm(name):  # a row passes where `is_toxic` is false
        fields["pass_when"] = ["false"]
    elif others:
        fields["pass_when"] = [text for text in texts if meanings[text] == "pass"][:1] or [
            "<VALUE>"
        ]
    outcomes = [
        outcome
        for shard in shards_of_role(shards, shards[0].source.role)
        if name in shard.table.columns
        for outcome in column_outcomes(shard.table, name, fields.get("pass_when", []))
    ]
    gives = SO_MANY_PASS(k=outcomes.count("pass"), n=len(outcomes))
    return Choice(fields, OTHERS_DO_NOT_PASS(count=gives, values=others) if others else gives)


OTHERS_DO_NOT_PASS = Text(
    en="{count}; not counted as a pass: {values:few}", zh="{count}；{values:few} 不算通过"
)
SO_MANY_PASS = Text(en="{k} of {n} pass", zh="{n} 条中 {k} 条通过")
VALUE_AND_COUNT = Text(en="{value} ({n})", zh="{value}（{n} 条）")


def obvious_pass_fields(
    choices: dict[str, Choice], scores: list[str], shards: list[Shard]
) -> Settings | None:
    """Return the settings that are safe to offer as a whole command, or None if there are none.

    They name the only field of pass values, or all of several checks of one kind, such as Azure's.
    `scores` are the other fields that could be the grade.
    """
    if name := field_that_spells_out_pass(choices, shards):
        return choices[name].fields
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


def field_that_spells_out_pass(choices: dict[str, Choice], shards: list[Shard]) -> str | None:
    """Return the only choice that is about the whole row, if it holds the very word "pass".

    A `status` that never fails may only say that the call returned, so it must have no rival.
    """
    plain = [name for name in choices if not is_list_path(name)]
    roles = ("passed", "maybe passed", "doubtful")
    overall = [name for name in plain if has_usual_name(name, *roles)]
    if len(overall) != 1 or not is_row_level(overall[0]):
        return None
    baseline = shards_of_role(shards, shards[0].source.role)
    values = set(map(normalized_cell, item_texts_across(baseline, overall[0])))
    can_fail = len(values) > 1 or len(plain) == 1
    return overall[0] if can_fail and values & WORDS_FOR_PASS else None


WORDS_FOR_PASS = {"pass", "passed", "通过"}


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
