"""Draft `[fields]`: the roles that were found or given, and the few that must be guessed.

Where a field may have a role, the draft takes the reading that can only refuse, and says so.
"""

import re
from collections import defaultdict
from itertools import chain

from eval_report.base.lookup import not_among
from eval_report.base.numbers import parse_number
from eval_report.base.results import Shard
from eval_report.base.rules import Settings
from eval_report.base.schema import filled_values
from eval_report.base.score_names import is_usage, name_as_words
from eval_report.base.sentences import Phrase, Text
from eval_report.base.toml import toml_field
from eval_report.doubts.changes import (
    DATA_SET_NAME,
    may_be_the_expected_answer,
    may_name_the_grader,
)
from eval_report.doubts.fields import fields_to_doubt, graded_cells, graded_texts
from eval_report.doubts.ungraded import sentinel_scores
from eval_report.draft.ask import GradedRun, has_weak_pass_field
from eval_report.draft.guesses import (
    UNDER_TEST_NAME,
    constants_beside_rows,
    describes_the_case,
    fields_of_run,
    may_be_a_secret,
    names_a_status,
    names_the_data_set,
    texts_of_field,
)
from eval_report.draft.lines import Section
from eval_report.read.rows.cells import NO_ERROR, OUTCOME_BY_WORD, normalized_cell
from eval_report.read.rows.field_names import (
    ERROR_LIKE_NAME,
    ERROR_LIKE_VALUE,
    EXPECTED_NAME,
    JUDGE_COMMENT_NAME,
    has_usual_name,
    names_a_grade,
)
from eval_report.read.rows.shards import has_role
from eval_report.read.rules_file import FIELD_ROLES


def draft_fields(run: GradedRun, given: Settings) -> tuple[Settings, Section]:
    """Return the settings of `[fields]`, and its lines. `given` are those that the user gave."""
    first = run.shards[0]
    if not first.is_rows:  # of the tools' files, only promptfoo's take a role
        fields = given if first.source.format == "promptfoo" else {}
        return fields, field_lines(fields, {})

    fields = roles_found(run.shards) | run.rules.fields
    comments: dict[str, Phrase] = {}
    if has_weak_pass_field(first, given):
        comments["passed"] = CHECK_THE_PASS_FIELD()

    open_fields = fields_to_doubt(run.shards, fields)
    errors = error_values_by_field(open_fields, run.shards) | fields.get("error_when", {})
    if errors != given.get("error_when", {}):
        fields["error_when"], comments["error_when"] = errors, GUESSED_ERRORS()
    open_fields = not_among(open_fields, errors)
    if "error" not in fields and may_gain_an_error_key(run.shards):
        fields["error"], comments["error"] = ["error"], GUESSED_ERROR_KEY()
    if "expected" not in fields and (names := expected_answer_fields(open_fields, run.shards)):
        fields["expected"], comments["expected"] = names, GUESSED_EXPECTED()
        open_fields = not_among(open_fields, names)
    if "grader" not in fields and (names := grader_fields(open_fields, run, fields)):
        fields["grader"], comments["grader"] = names, GUESSED_GRADER()

    lines = field_lines(fields, comments)
    unsure = [name for name in open_fields if may_hold_expected_answers(name, run.shards)]
    if unsure and "expected" not in fields:
        lines += [MAY_BE_EXPECTED(), f"# {toml_field('expected', unsure)}"]
    return fields, lines


CHECK_THE_PASS_FIELD = Text(
    en="Check that this says whether the answer was right, and not only that the call returned.",
    zh="请确认这个字段表示回答是否正确，而不只是调用是否成功。",
)
GUESSED_ERRORS = Text(
    en="A guess: these values mark an error, which never passes. Remove any that is not an error.",
    zh="推测：这些取值表示出错，不会算作通过。如有不符请删除。",
)
GUESSED_ERROR_KEY = Text(
    en="No row has this key yet. If your script reports errors under another key, name that one.",
    zh="目前没有任何一行带有这个键。如果脚本用别的键记录错误，请改成那个键。",
)
GUESSED_EXPECTED = Text(
    en="A guess: this is the expected answer, so a change to it is an edit of the case.",
    zh="推测：这是期望答案，它变化时用例视为已修改。",
)
GUESSED_GRADER = Text(
    en="A guess: this names the grader, a threshold or the data set. If it changes, the gate "
    "refuses to compare.",
    zh="推测：这表示评分器、阈值或数据集，两次运行不一致时将拒绝比较。",
)
MAY_BE_EXPECTED = Text(
    en="If this field is the expected answer, uncomment the line, so that the gate notices edits "
    "to it:",
    zh="如果这个字段是期望答案，请取消下一行的注释，以便门禁发现对它的修改：",
)


def field_lines(fields: Settings, comments: dict[str, Phrase]) -> Section:
    """Write `[fields]` with its roles in their usual order, each under its comment."""
    if not fields:
        return []
    lines: Section = [FIELDS_COMMENT(), "[fields]"]
    for role in FIELD_ROLES:
        if role in comments:
            lines.append(comments[role])
        if role in fields:
            lines.append(toml_field(role, fields[role]))
    return lines


FIELDS_COMMENT = Text(en="Which field has which role.", zh="各字段的用途。")


def roles_found(shards: list[Shard]) -> Settings:
    """Return the roles that the reader found in any file, and a usual error field that is blank."""
    roles: Settings = {}
    for shard in shards:
        roles = shard.roles | roles
    roles.pop("scores", None)  # so that a score which is added later is shown too
    if re.search(r"(^|\.)\d+(\.|$)", "".join(roles.get("rows", []))):
        del roles["rows"]  # a run that is appended to the list would go unread
    for name in fields_of_run(shards):
        if has_usual_name(name, "error") and not filled_values(texts_of_field(name, shards)):
            roles.setdefault("error", [name])
    return roles


def may_gain_an_error_key(shards: list[Shard]) -> bool:
    """Return whether the rows are JSON with no error field, which a day with an error may add.

    Without the role, that trial would be a failure that no rerun can clear.
    """
    has_error_field = any(has_usual_name(name, "error") for name in fields_of_run(shards))
    return not shards[0].table.delimiter and not has_error_field


def error_values_by_field(names: list[str], shards: list[Shard]) -> dict[str, list[str]]:
    """Return the values that seem to mark an error, in these fields and in the pass fields."""
    found = {name: error_values_of(name, shards) for name in names if not describes_the_case(name)}
    for name in chain(shards[0].scoring.pass_fields, shards[0].shown.overridden_fields):
        found[name] = error_patterns(graded_texts(name, shards))
    return {name: values for name, values in found.items() if values}


def error_values_of(name: str, shards: list[Shard]) -> list[str]:
    """Return the values or patterns of one field that seem to mark an error.

    A baseline's error is left out of the comparison, so a field that may describe the case, such
    as a topic of "timeout", is not searched.
    """
    words = name_as_words(name)
    values = {text for text in graded_texts(name, shards) if text.lower() not in NO_ERROR}
    on_passes = values & graded_texts(name, shards, passed=True)
    if not values or is_usage(name) or may_be_a_secret(name) or has_role(name, shards, "slice"):
        return []
    if all(OUTCOME_BY_WORD.get(normalized_cell(text)) == "pass" for text in values):
        is_a_switch = ERROR_LIKE_VALUE.search(words) and not has_role(name, shards, "output")
        return ["*"] if is_a_switch else []  # such as timed_out
    if names_a_status(name):
        return error_patterns(values)
    if any(parse_number(text) is not None for text in values):
        return sorted(sentinel_scores(name, shards)) if names_a_grade(name) else []
    if ERROR_MESSAGE_NAME.search(words) and (on_passes or error_patterns(values)):
        return ["*"]
    if has_role(name, shards, "output"):  # a right answer may be about an error
        patterns = error_patterns(values)
        return [] if error_patterns(on_passes) else patterns
    if ERROR_LIKE_NAME.search(words) or JUDGE_COMMENT_NAME.search(words):
        return error_patterns(values)
    return []


ERROR_MESSAGE_NAME = re.compile(
    r"(\b(err|error|exception|traceback)( message| msg)?|(错误|异常|报错)(信息)?)$"
)


def error_patterns(texts: set[str]) -> list[str]:
    """Return patterns for the texts that begin like an error message.

    A short text stands for itself. A longer one is cut after the words that gave it away.
    """
    patterns = set()
    for text in texts:
        found = ERROR_LIKE_VALUE.search(text, 0, 60)
        if found and len(text) <= 15:
            patterns.add(text)
        elif found and found.start() <= 10:
            patterns.add(f"{text[: found.end()]}*")
    return sorted(patterns)


def may_hold_expected_answers(name: str, shards: list[Shard]) -> bool:
    """Return whether a field may be the expected answer. A setting such as `prompt_ref` is not."""
    is_a_setting = UNDER_TEST_NAME.match(name_as_words(name)) and "target" not in name.lower()
    return not is_a_setting and may_be_the_expected_answer(name, shards, {})


def expected_answer_fields(names: list[str], shards: list[Shard]) -> list[str]:
    """Return the fields that may be the expected answer, and are safe to take for it.

    A field that changes with the answer would make every case an edited one. So it must be the same
    in several trials of each case, or else be plain text under a name such as `gold_label`.
    """
    chosen = []
    for name in names:
        if not may_hold_expected_answers(name, shards):
            continue
        by_case = defaultdict(list)
        for case_id, _, text in graded_cells(name, shards):
            by_case[case_id].append(text)
        values = filled_values(chain(*by_case.values()))
        if any(len(texts) > 1 for texts in by_case.values()):
            is_safe = all(len(set(texts)) == 1 for texts in by_case.values())
        else:
            is_plain = not any(text.startswith(("[", "{")) for text in values)
            is_graded = all(normalized_cell(text) in OUTCOME_BY_WORD for text in values)
            is_safe = bool(EXPECTED_NAME.search(name_as_words(name))) and is_plain and not is_graded
        if len(values) > 1 and is_safe:
            chosen.append(name)
    return chosen


def grader_fields(names: list[str], run: GradedRun, fields: Settings) -> list[str]:
    """Return the constants, in or beside the rows, that may say how the run was graded.

    A data set's hash changes with every new case. It is needed only where the rows do not show an
    edit themselves, by holding both the input and the expected answer.
    """
    shards = run.shards
    deciding = [threshold.score for threshold in run.grading.thresholds]
    constants = [
        name
        for name in not_among(names, [*deciding, *run.rules.scores])
        if len(filled_values(texts_of_field(name, shards))) == 1
        and all(shard.table.values(name) for shard in shards)
        and not has_role(name, shards, "slice", "output", "reason")
    ]
    for name in not_among(constants_beside_rows(shards), fields.get("ignore", [])):
        if not ERROR_LIKE_NAME.search(name_as_words(name)):  # it may be absent when all pass
            constants.append(name)
    rows_show_edits = fields.get("input") and fields.get("expected")

    def says_how_it_was_graded(name: str) -> bool:
        if names_the_data_set(name):
            return not (rows_show_edits or is_a_figure(name, shards))
        return may_name_the_grader(name, shards)

    return [
        name for name in constants if says_how_it_was_graded(name) and not may_be_a_secret(name)
    ]


def is_a_figure(name: str, shards: list[Shard]) -> bool:
    """Return whether a constant that is named for the data set is a count or a mean over it."""
    is_a_number = all(parse_number(text) is not None for text in shards[0].table.values(name))
    return is_a_number and not DATA_SET_NAME.search(name_as_words(name))
