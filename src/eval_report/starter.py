"""Draft a rules file from one run, for `--init`."""

import math
import os
import re
from itertools import chain, starmap

from eval_report.base.job import Job
from eval_report.base.lookup import not_among
from eval_report.base.numbers import mean, plain_number
from eval_report.base.results import Grading, Shard, Suite, graded
from eval_report.base.rules import Rules, Settings
from eval_report.base.score_names import is_usage, may_be_better_lower, name_as_words
from eval_report.base.sentences import Phrase, Text, Verbatim, say
from eval_report.base.text import log_line
from eval_report.base.toml import toml_field, toml_value
from eval_report.doubts.changes import may_be_the_expected_answer, may_name_the_grader
from eval_report.doubts.fields import fields_to_doubt
from eval_report.doubts.ungraded import possible_error_values
from eval_report.read.files.reading import Reading
from eval_report.read.grading import check_reader_output, choose_grading, grade
from eval_report.read.inputs import (
    read_runs,
    reading_for,
    refuse_a_file_twice,
    rules_for_job,
    sorted_by_file_name,
)
from eval_report.read.native import load_suite
from eval_report.read.rows.ask_pass_field import (
    ask_what_passes,
    obvious_pass_fields,
    pass_field_choices,
    score_ranges,
    with_last_items,
)
from eval_report.read.rows.field_names import ERROR_LIKE_NAME, has_clear_pass_name, has_usual_name
from eval_report.read.rows.questions import choice_lines
from eval_report.read.rows.shards import has_role
from eval_report.read.rules_file import FIELD_ROLES
from eval_report.verdict.critical import slice_names
from eval_report.verdict.pairs import complete_suite
from eval_report.verdict.records import Run
from eval_report.verdict.runs import join_run
from eval_report.verdict.steady import STEADY_TRIALS


def starter_rules(job: Job) -> list[str]:
    """Return the lines of a rules file that fits one run. Any guess is left in a comment."""
    refuse_a_file_twice(job)
    rules = rules_for_job(job)
    reading = reading_for(job, rules)
    (shards,) = read_runs({"baseline": sorted_by_file_name(job.init)}, reading)
    first, grading = shards[0], None
    if first.scoring.pass_fields or first.scoring.default or reading.by_score:
        grading = choose_grading(job, rules, shards)
        for shard in shards:
            check_reader_output(shard)
            grade(shard, grading)
    elif not has_possible_grades(shards):
        raise ask_what_passes(shards, job, rules.fields)
    run = join_run("baseline", shards, job.repeats)
    suite = complete_suite(load_suite(job.suite) if job.suite else None, run, run)

    passes = [
        [trial["passed"] for trial in graded(trials)] for trials in run.trials.values() if grading
    ]
    flaky = sum(any(trials) and not all(trials) for trials in passes)
    parts: list[Draft] = [
        describe_run(run, job, passes, flaky),
        starter_fields(shards, reading),
        starter_critical(run, suite),
        starter_overall(run, passes, flaky),
        [STARTER_CASES(), "[cases]", "retries = 2", "may_change = true"],
        *starter_scores(shards, grading, rules),
    ]
    lines = []
    for part in filter(None, parts):
        lines += [toml_line(line, job.lang) for line in part]
        lines.append("")
    return lines[:-1]


STARTER_CASES = Text(
    en="Try a call that errored twice more. Allow new cases, and a few edited or retired ones.",
    zh="出错的调用再重试两次；允许新增用例，以及修改或下线少量用例。",
)

Draft = list[str | Phrase]  # lines of TOML; a phrase is a comment


def has_possible_grades(shards: list[Shard]) -> bool:
    """Return whether any score or field could say which cases pass."""
    if not all(map(is_usage, score_ranges(shards))):
        return True
    return bool(shards[0].is_rows and pass_field_choices(with_last_items(shards)))


def toml_line(line: str | Phrase, lang: str) -> str:
    return line if isinstance(line, str) else log_line(f"# {say(line, lang)}")


def describe_run(run: Run, job: Job, passes: list[list[bool]], flaky: int) -> Draft:
    """Draft the opening comment, which says what was found in the run."""
    files = [os.path.basename(shard.source.path) for shard in run.shards]
    trials = max(map(len, run.trials.values()))
    lines: Draft = [
        STARTER_TITLE(files=files),
        STARTER_FOUND(format=run.shards[0].source.format, cases=len(run.trials), trials=trials),
    ]
    if passes:
        passed = sum(map(sum, passes))
        lines.append(STARTER_PASSES(passed=passed, total=run.result_count, flaky=flaky))
    flags = ["--repeats"] if job.repeats else []
    flags += ["--baseline-where", "--candidate-where"] if job.baseline_where else []
    if flags:
        lines.append(STARTER_KEEP_FLAGS(flags=flags))
    return lines


STARTER_TITLE = Text(
    en="Rules for eval-report, drafted from {files:few}. Pass this file with `--rules`.",
    zh="eval-report 的规则，根据 {files:few} 生成。请用 `--rules` 传入本文件。",
)
STARTER_FOUND = Text(
    en="Format: {format}. Cases: {cases}. Trials of each: {trials}.",
    zh="格式：{format}。共 {cases} 个用例，每个 {trials} 次试验。",
)
STARTER_PASSES = Text(
    en="Results that passed: {passed} of {total}. Flaky cases: {flaky}.",
    zh="{total} 条结果中通过 {passed} 条，不稳定的用例 {flaky} 个。",
)
STARTER_KEEP_FLAGS = Text(
    en="These flags have no key here, so give them to the comparison too: {flags}.",
    zh="这些参数无法写入规则，比较时也需要加上：{flags}。",
)


def starter_fields(shards: list[Shard], reading: Reading) -> Draft:
    """Draft `[fields]` with the roles that were found or given, so that no later file changes them.

    A role that is written down is never doubted, so one that rests on a guess is left in a comment.
    """
    first = shards[0]
    roles: Settings = {role: first.roles[role] for role in FIELD_ROLES if first.roles.get(role)}
    roles.pop("scores", None)  # so that a score which is added later is shown too
    if re.search(r"(^|\.)\d+(\.|$)", "".join(roles.get("rows", []))):
        del roles["rows"]  # a run that is appended to the list would go unread
    choices: Draft = []
    is_found = first.scoring.pass_fields and not (
        reading.fields.get("passed") or "pass_when" in roles
    )
    if is_found and first.is_rows and not has_clear_pass_name(first.scoring.pass_fields[0]):
        choices = [STARTER_PASS_FIELD(), f"# {toml_field('passed', roles.pop('passed'))}"]
    if first.source.format in ("rows", "promptfoo"):
        roles |= reading.fields
    if not roles:
        return []
    if first.is_rows and not (first.scoring.pass_fields or reading.by_score):
        shards = with_last_items(shards)
        choices = starter_pass_fields(shards)
    if first.is_rows:
        choices += starter_doubts(shards, reading.fields, roles)
    return [STARTER_FIELDS(), "[fields]", *starmap(toml_field, roles.items()), *choices]


STARTER_PASS_FIELD = Text(
    en="Name the field that says whether a case passed, once you are sure of it.",
    zh="确认哪个字段表示用例是否通过后，请在此指定。",
)
STARTER_FIELDS = Text(en="Which field has which role.", zh="各字段的用途。")


def starter_pass_fields(shards: list[Shard]) -> Draft:
    """Draft comments that show what each possible pass field gives, and the lines to uncomment."""
    choices = pass_field_choices(shards)
    if not choices:
        return []
    chosen = obvious_pass_fields(choices, [], shards) or {"passed": ["<FIELD>"]}
    lines = [f"# {toml_field(role, names)}" for role, names in chosen.items()]
    return [STARTER_PASS_FIELD(), *choice_lines(list(choices.values())), *lines]


def starter_doubts(shards: list[Shard], fields: Settings, roles: Settings) -> Draft:
    """Draft a comment for each field that a comparison could doubt, under the role it may have."""
    names = fields_to_doubt(shards, fields)
    graders = chain(names, not_among(shards[0].table.about, fields.get("ignore", [])))
    found: Settings = {
        "error_when": {
            name: values for name in names if (values := error_values_to_draft(name, shards))
        },
        "expected": [name for name in names if may_be_the_expected_answer(name, shards, fields)],
        "grader": [name for name in dict.fromkeys(graders) if may_name_the_grader(name, shards)],
    }
    found["ignore"] = [*chain(*found.values())]
    lines: Draft = []
    for role in found:
        if not found[role]:
            continue
        if role in roles:  # TOML takes a key only once
            lines.append(STARTER_ADD_TO(role=Verbatim(role), names=list(found[role])))
        else:
            lines += [STARTER_DOUBTS[role](), f"# {toml_field(role, found[role])}"]
    return lines


STARTER_ADD_TO = Text(
    en="These may belong under {role} too: {names}.",
    zh="这些字段可能也应列入 {role}：{names}。",
)
STARTER_DOUBTS = {
    "error_when": Text(
        en="If these values mark a trial that was not graded:",
        zh="如果这些取值表示试验未被评分：",
    ),
    "expected": Text(en="If this is the expected answer:", zh="如果这是期望答案："),
    "grader": Text(en="If this names the grader:", zh="如果这表示评分器："),
    "ignore": Text(
        en="List here those that mean no such thing:", zh="不是上述含义的字段请列在这里："
    ),
}


def error_values_to_draft(name: str, shards: list[Shard]) -> list[str]:
    """Return the values that may mark an error, or `*` for a field such as `judge_error`."""
    if not all("passed" in result for shard in shards for result in shard.results):
        return []
    if ERROR_LIKE_NAME.search(name_as_words(name)) and not has_role(name, shards, "reason"):
        return ["*"]
    suspected = possible_error_values(name, shards, lower_passes=False)
    return sorted({value for suspect in suspected for value in suspect.values})[:5]


def starter_critical(run: Run, suite: Suite) -> Draft:
    """Draft `[critical]`, with one of the run's IDs and slices as examples in comments."""
    slices = slice_names(suite.cases.values())
    lines: Draft = [STARTER_CRITICAL(), "[critical]", f"# ids = {toml_value([*run.trials][:1])}"]
    if slices:
        lines += [STARTER_SLICES(names=slices), f"# slices = {toml_value(slices[:1])}"]
    return lines


STARTER_CRITICAL = Text(
    en="The cases that must never fail. `*` is a wildcard.",
    zh="绝不能失败的用例。`*` 是通配符。",
)
STARTER_SLICES = Text(en="Slices found: {names}.", zh="找到的切片：{names}。")


def starter_overall(run: Run, passes: list[list[bool]], flaky: int) -> Draft:
    """Draft `[overall]`: allow no regression if no case is flaky, and otherwise allow for noise."""
    trials = max(map(len, run.trials.values()))
    if not flaky:
        lines: Draft = [STARTER_NO_REGRESSIONS(), "[overall]", "max_regressions = 0"]
        if trials == 1:
            lines.append(STARTER_ONE_TRIAL())
        return lines
    # Set the floor so far below the run's pass rate that chance alone is unlikely to reach it.
    rates = [sum(case_passes) / len(case_passes) for case_passes in passes if case_passes]
    noise = math.sqrt(sum(rate * (1 - rate) for rate in rates)) / len(rates)
    floor = max(math.floor(100 * (mean(rates) - max(4 * noise, 0.05))), 0) / 100
    lines = [STARTER_NOISE(), "[overall]", "alpha = 0.03"]
    lines += [STARTER_FLOOR(), f"min_pass_rate = {floor}", "", STARTER_STEADY()]
    if trials >= STEADY_TRIALS:
        return [*lines, "[steady]", "alpha = 0.02"]
    return [*lines, STARTER_MORE_TRIALS(n=STEADY_TRIALS), "# [steady]", "# alpha = 0.02"]


STARTER_NO_REGRESSIONS = Text(
    en="Let no case regress, so that a fix cannot hide a break.",
    zh="不允许任何用例退步，避免修好一个掩盖了弄坏另一个。",
)
STARTER_ONE_TRIAL = Text(
    en="One trial cannot show noise. If answers vary, give `--init` five runs, with `--repeats`.",
    zh="只有一次试验，看不出随机波动。如果回答每次不同，请把 5 次运行连同 `--repeats` 一起传给 "
    "`--init`。",
)
STARTER_NOISE = Text(
    en="Some cases are flaky, so let a drop block only if chance is unlikely to explain it.",
    zh="部分用例不稳定，因此只在降幅难以用随机波动解释时才拦截。",
)
STARTER_FLOOR = Text(
    en="Small drops add up from one baseline to the next, so keep a floor below today's rate.",
    zh="小幅下降会随着基线更新不断累积，因此在当前通过率之下设一条底线。",
)
STARTER_STEADY = Text(
    en="Guard the cases that always passed. One that fails is confirmed with `--rerun`.",
    zh="保护一直通过的用例；失败后用 `--rerun` 重跑确认。",
)
STARTER_MORE_TRIALS = Text(
    en="This needs a baseline of {n} trials or more.",
    zh="这条规则要求基线至少有 {n} 次试验。",
)


def starter_scores(shards: list[Shard], grading: Grading | None, rules: Rules) -> list[Draft]:
    """Draft a table for each score, commented out unless its pass mark and direction are known."""
    thresholds = {}
    if grading and not grading.pass_at_is_default:
        thresholds = {threshold.score: threshold for threshold in grading.thresholds}
    ranges = score_ranges(shards)
    parts: list[Draft] = []
    if ranges and not thresholds:
        parts.append([STARTER_SCORES() if grading else STARTER_NEEDS_PASS_MARK()])
    others = [
        name
        for name in not_among(ranges, thresholds)
        if "threshold" not in name and not has_usual_name(name, "trial")
    ]
    for name in [*thresholds, *sorted(others, key=is_usage)[:20]]:
        better = "lower" if may_be_better_lower(name) else "higher"
        limit = 'max_worsening = "10%"' if grading or is_usage(name) else 'pass_at = "<MARK>"'
        if name in thresholds:
            better = thresholds[name].better if name in rules.scores else better
            limit = f"pass_at = {plain_number(thresholds[name].pass_at)}"
        lines = [f"[scores.{toml_value(name)}]", f'better = "{better}"', limit]
        if name in thresholds and better == thresholds[name].better:
            parts.append([*lines])
        else:
            low, high = ranges[name]
            parts.append([STARTER_RANGE(name=name, low=low, high=high), *(f"# {x}" for x in lines)])
    return parts


STARTER_SCORES = Text(
    en="To gate a score, uncomment its table, and check its direction and its limit.",
    zh="要限制某项分数，请取消对应表的注释，并核对方向和限值。",
)
STARTER_NEEDS_PASS_MARK = Text(
    en="Nothing says yet which cases pass. Uncomment a score, and check its direction and "
    "`pass_at`.",
    zh="目前还无法判定用例是否通过。请取消至少一项分数的注释，并核对方向和 `pass_at`。",
)
STARTER_RANGE = Text(
    en="{name} is from {low} to {high} in this run.",
    zh="本次运行中 {name} 的范围是 {low} 至 {high}。",
)
