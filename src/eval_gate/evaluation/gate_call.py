"""Calling the gate. It gives a verdict or a refusal as records, and writes nothing."""

import time
from dataclasses import dataclass
from functools import cache, cached_property, partial

from eval_gate.base.paths import is_lfs_pointer, on_disk
from eval_gate.base.task import Task
from eval_gate.evaluation.masking import Masker
from eval_gate.evaluation.refusal import refusal_lines
from eval_gate.evaluation.stand_ins import StandIns, with_stand_ins
from eval_gate.evaluation.zstandard import without_zstandard
from eval_gate.repo.run_table import rules_if_valid
from eval_report.base.errors import InputError, Where
from eval_report.base.job import Job
from eval_report.base.results import Case
from eval_report.base.sentences import Text
from eval_report.cli.error_lines import explain
from eval_report.cli.output import WriteUp, write_up
from eval_report.pipeline import compare, read_and_grade
from eval_report.report.findings import rule_name
from eval_report.verdict.judge import judge
from eval_report.verdict.records import ChangedSuiteError, Changes, Finding, Run, Verdict
from eval_report.verdict.runs import join_run
from eval_report.verdict.what_if import cases_to_rerun, rests_on_errors, unconfirmed_cases


@dataclass(eq=False)
class GateResult:
    """What the gate made of one job: a verdict, or else a refusal."""

    task: Task
    job: Job
    verdict: Verdict | None = None
    refusal: InputError | None = None
    rest: "GateResult | None" = None  # if changed cases were refused, the verdict on the others

    @property
    def status(self) -> str:
        """One of pass, blocked and error."""
        return self.verdict.word.lower() if self.verdict else "error"

    @property
    def changes(self) -> Changes | None:
        """The cases that were added, edited or retired, if the gate refuses runs that have any."""
        if isinstance(self.refusal, ChangedSuiteError):
            return self.refusal.comparison.changes
        return None

    @property
    def compared(self) -> "GateResult":
        """The result that has a verdict on as many cases as could be compared, if any could."""
        return self.rest or self

    def verdict_or_raise(self) -> Verdict:
        if self.verdict is None:
            raise self.refusal or InputError()
        return self.verdict

    @cached_property
    def words(self) -> WriteUp:
        """The verdict in words. Most results are never shown, so this is made on demand."""
        return write_up(self.verdict_or_raise(), self.job)

    @cached_property
    def error_lines(self) -> list[str]:
        return refusal_lines(self.task, self.refusal) if self.refusal else []

    def agrees_with(self, other: "GateResult") -> bool:
        """Whether both have the same verdict, for the same reasons."""
        if self.verdict and other.verdict:
            return self.words.markdown.reasons == other.words.markdown.reasons
        return self.error_lines == other.error_lines

    @property
    def broken(self) -> list[Finding]:
        findings = self.verdict.findings if self.verdict else []
        return [finding for finding in findings if not finding.passed]

    @property
    def broken_without_baseline(self) -> list[str]:
        """The broken rules that no newer baseline could mend, and that would block the next run."""
        names = [rule_name(finding) for finding in self.broken if not finding.needs_baseline]
        return list(dict.fromkeys(names))

    @property
    def blamed(self) -> list[str]:
        if self.verdict is None:
            return []
        named = map(self.verdict.cases_to_name, self.broken)
        return list(dict.fromkeys(case_id for ids in named for case_id in ids))

    @property
    def fails_a_critical_case(self) -> bool:
        return any(finding.table == "critical" for finding in self.broken)

    @property
    def cases(self) -> list[Case]:
        return list(self.verdict.comparison.suite.cases.values()) if self.verdict else []

    @property
    def critical_ids(self) -> list[str]:
        """The critical cases that are not waived."""
        pairs = self.verdict.cases.unwaived if self.verdict else []
        return [pair.case.id for pair in pairs if pair.case.critical]

    @cached_property
    def rests_on_errors(self) -> bool:
        return self.verdict is not None and rests_on_errors(self.verdict)

    @cached_property
    def suspects(self) -> list[str]:
        """The cases to run again. There are none unless that could lead to a pass."""
        return cases_to_rerun(self.verdict) if self.verdict else []

    @property
    def unconfirmed(self) -> list[str]:
        """The cases to run again in order to tell every loss from chance, whatever the verdict."""
        return unconfirmed_cases(self.verdict) if self.verdict and self.broken else []


def call_gate(task: Task, job: Job, stand_ins: StandIns | None = None) -> GateResult:
    """Compare the files of a job. Whatever goes wrong is the result's refusal."""
    if job.reruns and not takes_reruns(job.rules):
        job = job._replace(reruns=[])
    try:
        for path in filter(
            None, [job.suite, job.rules, *job.baseline, *job.candidate, *job.reruns]
        ):
            if is_lfs_pointer(path):
                raise InputError(FILE_IS_AN_LFS_POINTER(), Where(path))
        verdict = compare(job)
        if stand_ins:
            verdict = with_stand_ins(verdict, stand_ins)
        return GateResult(task, job, verdict=verdict)
    except ChangedSuiteError as refusal:
        rest = judge_the_rest(task, job, refusal, stand_ins)
        return GateResult(task, job, refusal=explain(refusal), rest=rest)
    except Exception as error:
        return GateResult(task, job, refusal=explain(error))


def judge_the_rest(
    task: Task, job: Job, refusal: ChangedSuiteError, stand_ins: StandIns | None
) -> GateResult | None:
    """Judge the cases that a change has left as they were. Return None if there are too few."""
    rules = refusal.rules
    try:
        verdict = judge(refusal.comparison, rules, rules.waivers_on(job.today), alone=False)
        if stand_ins:
            verdict = with_stand_ins(verdict, stand_ins)
    except InputError:
        return None
    return GateResult(task, job, verdict=verdict)


FILE_IS_AN_LFS_POINTER = Text(
    en="This is a Git LFS pointer, not the file itself.\nCheck out with `lfs: true`.",
    zh="这是 Git LFS 指针，不是文件本身。\n请在检出时设置 `lfs: true`。",
)


def read_candidate(job: Job) -> Run | None:
    """Read and grade a job's candidate, and apply no rule. Return None if the gate cannot."""
    job = candidate_alone(job, job.repeats)._replace(reruns=[])
    try:
        inputs, _ = read_and_grade(job)
        return join_run("candidate", inputs.candidate, job.repeats)
    except InputError:
        return None


def job_on_disk(task: Task) -> Job:
    """Return the job that the task's setup describes, with the files that the checkout has."""
    setup = task.setup
    return Job(
        now=time.gmtime(),
        suite=only_file(on_disk(setup.suite)),
        rules=only_file(on_disk(setup.rules)),
        baseline=on_disk(setup.baseline),
        candidate=on_disk(setup.candidate),
        baseline_where=setup.baseline_where,
        candidate_where=setup.candidate_where,
        repeats=setup.repeats,
        fields=setup.fields,
        scorer=setup.scorer,
        pass_at=setup.pass_at,
        lang=task.lang,
        # The table's command made the baseline too, so a whole rerun may well have the same bytes.
        own_reruns=not setup.rerun,
        make_readable=cache(partial(readable, Masker(task))),
    )


def readable(masker: Masker, data: bytes) -> bytes:
    """Return what the gate reads of a run. A job's file or an old baseline is not masked yet."""
    return masker.results(without_zstandard(masker.task.host, data))


def only_file(paths: list[str]) -> str | None:
    if len(paths) > 1:
        raise InputError(ONE_FILE_IS_NEEDED(names=paths))
    return paths[0] if paths else None


ONE_FILE_IS_NEEDED = Text(
    en="The rules and the suite are one file each, but several files match: {names}.\nName one.",
    zh="规则和用例集都只能是一个文件，但匹配到了多个：{names}。\n请只指定一个。",
)


def candidate_alone(job: Job, repeats: bool) -> Job:
    """Return the job of judging the candidate by the rules that need no baseline."""
    return job._replace(alone=True, baseline=[], baseline_where={}, repeats=repeats)


def baseline_alone(job: Job) -> Job:
    """Return the job of reading the baseline as if it were the candidate, with its own suite."""
    swapped = job._replace(
        suite=job.base_suite or job.suite,
        candidate=job.baseline,
        candidate_where=job.baseline_where,
        own_rules=job.recorded_rules,
        reruns=[],
    )
    return candidate_alone(swapped, job.repeats)


def takes_reruns(path: str | None) -> bool:
    """Whether these rules have a use for reruns. A change's rules and its base's may differ."""
    rules = rules_if_valid(path)
    return bool(rules.steady or rules.cases["retries"] or rules.critical["min_share"] < 1)
