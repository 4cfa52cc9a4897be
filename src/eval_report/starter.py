"""Draft a rules file from one run, and try it on that run before anyone sees it."""

import os
from dataclasses import replace
from typing import NamedTuple

from eval_report.base.errors import InputError
from eval_report.base.flags import REPEATS_FLAG, SUITE_FLAG, WHERE_FLAGS, Flag
from eval_report.base.job import Job
from eval_report.base.results import Threshold, graded
from eval_report.base.rules import Rules, Settings
from eval_report.base.sentences import Phrase, Text, Verbatim
from eval_report.base.text import encode
from eval_report.base.toml import toml_value
from eval_report.draft.ask import read_graded_run
from eval_report.draft.fields import draft_fields
from eval_report.draft.limits import (
    STARTER_RUNS,
    deciding_thresholds,
    draft_cases,
    draft_critical,
    draft_pass_limits,
    draft_pass_mark,
    draft_score_limits,
    pass_rates,
)
from eval_report.draft.lines import Section, sections_as_text
from eval_report.draft.schema import draft_schema
from eval_report.pipeline import compare
from eval_report.read.inputs import refuse_a_file_twice, rules_for_job
from eval_report.read.native import load_suite
from eval_report.verdict.pairs import complete_suite
from eval_report.verdict.records import Run, Verdict
from eval_report.verdict.runs import join_run


class Draft(NamedTuple):
    """A rules file, and what to tell the user about it."""

    text: str
    how_it_was_read: list[Phrase]  # one for each line


def draft_rules(job: Job, run_table: Settings | None = None) -> Draft:
    """Draft rules from the files in `job.init`. Raise InputError to ask, or to refuse the run.

    `run_table` has the keys of `[run]`, and means that the rules are for eval-gate. They then have
    the whole starter, however few trials the files hold, and name none of the gate's flags.
    """
    for_eval_gate = run_table is not None
    refuse_a_file_twice(job)
    given = replace(rules_for_job(job), schema=None)
    first_reading = read_graded_run(job, given)
    fields, fields_section = draft_fields(first_reading, given.fields)
    deciding = deciding_thresholds(first_reading, job)

    # The guesses may change which trials pass, so the rest is drafted from a second reading.
    scores = {each.score: {"better": each.better, "pass_at": each.pass_at} for each in deciding}
    reading = read_graded_run(without_reading_flags(job), Rules(fields=fields, scores=scores))
    run = join_run("baseline", reading.shards, job.repeats)
    suite = complete_suite(load_suite(job.suite) if job.suite else None, run, run)

    how_it_was_read = describe_reading(run, reading.grading.thresholds)
    opening: Section = [*opening_comments(job, run, for_eval_gate), *how_it_was_read]
    sections = [
        opening,
        draft_critical(run, suite),
        draft_pass_limits(run, records_baselines=for_eval_gate),
        draft_cases(run, given),
        *(draft_pass_mark(threshold, given) for threshold in deciding),
        fields_section,
        draft_schema(reading),
        *draft_score_limits(reading, deciding),
        draft_run_table(run_table, job) if run_table is not None else [],
    ]
    if job.suite or not needs_a_suite(run):
        verdict = judge_own_run(sections_as_text(sections, job.lang), job, alone=for_eval_gate)
        warnings = warnings_unless_blocked(verdict)
        opening += warnings
        how_it_was_read += warnings
    return Draft(sections_as_text(sections, job.lang), how_it_was_read)


def without_reading_flags(job: Job) -> Job:
    """Return the job without the flags that a draft has turned into rules."""
    return job._replace(rules=None, fields={}, scorer=None, pass_at=None)


def needs_a_suite(run: Run) -> bool:
    return run.shards[0].source.format == "native"


def opening_comments(job: Job, run: Run, for_eval_gate: bool) -> list[Phrase]:
    """Say where the rules came from, and which flags a comparison still needs."""
    if for_eval_gate:
        return [DRAFTED_FOR_EVAL_GATE()]
    flags = [Flag("--rules", "FILE")]
    if job.suite or needs_a_suite(run):
        flags.append(Flag("--suite", job.suite) if job.suite else SUITE_FLAG)
    if job.repeats:
        flags.append(REPEATS_FLAG)
    for flag in WHERE_FLAGS.values():
        flags += [Flag(flag.name, f"{key}={value}") for key, value in job.baseline_where.items()]
    files = [os.path.basename(shard.source.path) for shard in run.shards]
    return [DRAFTED_FROM(files=files), COMPARE_WITH(flags=flags)]


DRAFTED_FOR_EVAL_GATE = Text(
    en="Rules for eval-gate, drafted from the evaluation's results.",
    zh="eval-gate 的规则，根据评测的运行结果生成。",
)
DRAFTED_FROM = Text(
    en="Rules for eval-report, drafted from {files:few}.",
    zh="eval-report 的规则，根据 {files:few} 生成。",
)
COMPARE_WITH = Text(en="Compare runs with {flags}.", zh="比较时请加上 {flags}。")


def describe_reading(run: Run, thresholds: list[Threshold]) -> list[Phrase]:
    """Say how the run was read, with counts that its owner can check against their own."""
    first = run.shards[0]
    passed = sum(trial["passed"] for shard in run.shards for trial in graded(shard.results))
    return [
        RUN_HOLDS(
            format=Verbatim(first.source.format),
            cases=len(run.trials),
            trials=max(map(len, run.trials.values())),
            ids=list(run.trials)[:2],
        ),
        PASSED_BY(
            names=[threshold.score for threshold in thresholds] or list(first.scoring.pass_fields),
            passed=passed,
            total=run.result_count,
        ),
        OTHER_COUNTS(
            errors=len(run.errored),
            skips=len(run.skipped),
            flaky=sum(0 < rate < 1 for rate in pass_rates(run)),
        ),
    ]


RUN_HOLDS = Text(
    en="Format: {format}. Cases: {cases}, such as {ids:few}. Trials of each: {trials}.",
    zh="格式：{format}。共 {cases} 个用例（如 {ids:few}），每个运行 {trials} 次。",
)
PASSED_BY = Text(
    en="Trials that passed, by {names:few}: {passed} of {total}.",
    zh="按 {names:few} 判定，{total} 条结果中通过 {passed} 条。",
)
OTHER_COUNTS = Text(
    en="Errors: {errors}. Skipped: {skips}. Flaky cases: {flaky}.",
    zh="出错 {errors} 条，跳过 {skips} 条，不稳定的用例 {flaky} 个。",
)


def draft_run_table(run_table: Settings, job: Job) -> Section:
    """Draft `[run]` from the caller's keys, the suite, and the starter's number of runs."""
    keys = run_table | ({"suite": job.suite} if job.suite and "suite" not in run_table else {})
    keys.setdefault("baseline_runs", STARTER_RUNS)
    return [RUN_COMMENT(), "[run]", *(f"{key} = {toml_value(keys[key])}" for key in keys)]


RUN_COMMENT = Text(
    en="How eval-gate runs the evaluation. If results never vary, one baseline run is enough.",
    zh="eval-gate 运行评测的方式。如果结果从不波动，基线运行一次即可。",
)


def judge_own_run(draft: str, job: Job, alone: bool) -> Verdict:
    """Run the gate under a draft, with the run as the candidate and a copy of it as the baseline.

    With `alone` there is no baseline, as when eval-gate has not yet recorded one.
    """
    import shutil
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        rules = os.path.join(folder, "draft.toml")
        with open(rules, "wb") as file:
            file.write(encode(draft))
        copies = []
        for index, path in enumerate([] if alone else job.init):
            os.mkdir(os.path.join(folder, str(index)))
            copies.append(
                shutil.copyfile(path, os.path.join(folder, str(index), os.path.basename(path)))
            )
        return compare(
            without_reading_flags(job)._replace(
                init=[],
                baseline=copies,
                candidate=job.init,
                candidate_where=job.baseline_where,
                rules=rules,
                alone=alone,
            )
        )


def warnings_unless_blocked(verdict: Verdict) -> list[Phrase]:
    """Refuse a draft that blocks its own run, and return a warning if the suite does.

    A case that the suite marks as critical blocks under any rules, so that is no fault of a draft.
    """
    broken = [finding for finding in verdict.findings if not finding.passed]
    if keys := [f"{each.table}.{each.key}" for each in broken if each.table != "critical"]:
        raise InputError(DRAFT_BLOCKS_ITS_RUN(keys=keys))
    return [CRITICAL_CASES_FAIL(ids=finding.blame) for finding in broken]


DRAFT_BLOCKS_ITS_RUN = Text(
    en="The drafted rules would block the run that they were drafted from, because of {keys}.\n"
    "This is a bug. Please report it, with the inputs if you can.",
    zh="生成的规则会拦截这次运行本身：{keys}。\n"
    "这是本工具的缺陷，欢迎反馈，方便的话请附上输入文件。",
)
CRITICAL_CASES_FAIL = Text(
    en="These critical cases fail in this run, and will block until they are fixed: {ids}.",
    zh="这些关键用例在本次运行中未通过，修好之前会一直拦截：{ids}。",
)
