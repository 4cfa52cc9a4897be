"""Finding the rules and the baseline that judge a run, in the base commit and on the branch."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from eval_gate.base.paths import on_disk
from eval_gate.base.task import Task
from eval_gate.baselines.store import Store, Stored
from eval_gate.evaluation.gate_call import job_on_disk, only_file
from eval_gate.evaluation.rerun import can_rerun
from eval_gate.evaluation.stand_ins import StandIns
from eval_gate.repo.base_commit import Base
from eval_gate.repo.depends import Dependencies
from eval_gate.repo.run_table import rules_if_valid, suite_in
from eval_report.base.errors import InputError
from eval_report.base.job import Job
from eval_report.base.results import ROLE_NAMES
from eval_report.base.sentences import Phrase, Text
from eval_report.read.native import load_suite


class Jobs(NamedTuple):
    """The two ways to judge a run. A file that the change leaves alone has one path in both."""

    by_base: Job  # with the base's rules and baseline, which decide
    by_change: Job  # with the change's own, which will decide once it is merged
    origins: list[Phrase]  # where each file came from
    stored: Stored | None
    problem: InputError | None  # why `by_base` is incomplete, and must not be used

    @property
    def differ(self) -> bool:
        """Whether the change edits the rules, or the committed baseline that judges it."""
        old, new = self.by_base, self.by_change
        return old.rules != new.rules or old.baseline != new.baseline

    @property
    def stand_ins(self) -> StandIns | None:
        """The stored baseline's, unless other rows of it are selected than were recorded."""
        if self.stored and self.stored.recording.where == self.by_base.baseline_where:
            return self.stored.recording.stand_ins
        return None

    def with_run(self, candidate: list[str], reruns: Sequence[str] = ()) -> "Jobs":
        return self._replace(
            by_base=self.by_base._replace(candidate=candidate, reruns=list(reruns)),
            by_change=self.by_change._replace(candidate=candidate, reruns=list(reruns)),
        )


class Versions(NamedTuple):
    """The files of one input: those that judge, and the change's own."""

    judging: list[str]
    in_change: list[str]
    origins: list[Phrase]


def find_jobs(task: Task, dependencies: Dependencies | None) -> Jobs:
    """Gather the files. If some cannot be had, `problem` says why, and `by_change` still serves."""
    job = job_on_disk(task)._replace(can_rerun=can_rerun(task))
    origins = from_checkout(ROLE_NAMES["suite"], task.setup.suite)
    origins += from_checkout(ROLE_NAMES["candidate"], task.setup.candidate)
    jobs = Jobs(by_base=job, by_change=job, origins=origins, stored=None, problem=None)
    base = None
    if task.is_change and task.setup.from_base:
        base = Base(task)
    stored = None
    try:
        stored = find_stored(task, dependencies)
    except InputError as problem:
        jobs = jobs._replace(problem=problem)
    try:
        jobs = with_rules(task, jobs, base, stored)
        if jobs.problem:
            return jobs
        jobs = with_baseline(task, jobs, base, stored)
    except InputError as problem:
        return jobs._replace(problem=problem)
    return with_base_suite(task, jobs, base)


def with_rules(task: Task, jobs: Jobs, base: Base | None, stored: Stored | None) -> Jobs:
    found = moved_rules(task, base, stored) or versions(
        task, ROLE_NAMES["rules"], task.setup.rules, base
    )
    judging, in_change = only_file(found.judging), only_file(found.in_change)
    by_base = jobs.by_base._replace(rules=judging)
    if in_change != judging:
        own = rules_if_valid(in_change)
        by_base = by_base._replace(own_rules=own, own_retired=own.cases["retired"])
    return jobs._replace(
        by_base=by_base,
        by_change=jobs.by_change._replace(rules=in_change),
        origins=jobs.origins + found.origins,
    )


def moved_rules(task: Task, base: Base | None, stored: Stored | None) -> Versions | None:
    """If a change moves the rules that the baseline was recorded with, return both versions."""
    if not (base and stored and stored.recording.rules and task.setup.rules):
        return None
    old = os.path.relpath(task.host.checkout().folder / stored.recording.rules)
    in_change = on_disk(task.setup.rules)
    if share_a_file([old], in_change):
        return None
    if os.path.exists(old) and base.read(task.setup.rules[0]).paths:  # two files, and no move
        return None
    in_base = base.read(old)
    if not in_base.paths:
        return None
    origin = FROM_BASE(role=ROLE_NAMES["rules"](), path=old, commit=in_base.commit[:12])
    return Versions(judging=in_base.paths, in_change=in_change, origins=[origin])


def with_baseline(task: Task, jobs: Jobs, base: Base | None, stored: Stored | None) -> Jobs:
    """Add the stored baseline. A committed one serves only while nothing at all is stored."""
    setup = task.setup
    if not setup.baseline_branch:
        return with_committed_baseline(task, jobs, base)
    if stored:
        return with_stored_baseline(task, jobs, stored)
    if not setup.baseline:
        empty = NOTHING_STORED(
            name=setup.name,
            branch=setup.baseline_branch,
            advice=task.host.advice.to_record,
            how=task.host.how_to_accept(setup.accept_label),
        )
        raise InputError(empty)
    origin = COMMITTED_FOR_NOW(name=setup.name, branch=setup.baseline_branch)
    return with_committed_baseline(task, jobs._replace(origins=[*jobs.origins, origin]), base)


COMMITTED_FOR_NOW = Text(
    en="The branch {branch} holds nothing for {name} yet, so the input `baseline` is used.",
    zh="分支 {branch} 上还没有 {name} 的记录，暂时使用输入 `baseline`。",
)
NOTHING_STORED = Text(
    en="The branch {branch} holds no baseline for {name} yet.\n"
    "{advice} If this change sets the check up, {how}.",
    zh="分支 {branch} 上还没有 {name} 的基线。\n{advice}如果本次改动是首次接入，{how}。",
)


def find_stored(task: Task, dependencies: Dependencies | None) -> Stored | None:
    """Return the stored run for this base, or None if nothing at all is stored under this name.

    A branch that is out of reach raises a GitError, which the label cannot excuse.
    """
    if not task.setup.baseline_branch:
        return None
    store = Store(task)
    if store.is_empty():
        return None
    stored = store.find()
    if stored.behind and dependencies:
        behind = dependencies.commits_between(stored.commit, stored.base_commit, stored.behind)
        return stored._replace(behind=behind)
    return stored


def with_stored_baseline(task: Task, jobs: Jobs, stored: Stored) -> Jobs:
    """Add a stored run. It is read as it was when recorded, unless the setup says otherwise."""
    run = stored.recording
    repeats = task.setup.repeats or run.repeats
    where = task.setup.baseline_where or run.where
    history = stored.history.counts_at(stored.commit) if where == run.where else {}

    def against_run(job: Job) -> Job:
        return job._replace(
            baseline=run.paths,
            baseline_where=where,
            repeats=repeats,
            branch=stored.branch,
            history=history,
            recorded_rules=run.read_with,
        )

    origins = [FROM_BRANCH(branch=task.setup.baseline_branch, commit=stored.commit[:12])]
    if run.stand_ins and run.stand_ins.kept:
        origins.append(FROM_AN_EARLIER_RUN(ids=list(run.stand_ins.kept)))
    return jobs._replace(
        by_base=against_run(jobs.by_base),
        by_change=against_run(jobs.by_change),
        origins=jobs.origins + origins,
        stored=stored,
    )


FROM_BRANCH = Text(
    en="baseline: the run of commit {commit}, from the branch {branch}",
    zh="基线：提交 {commit} 的运行结果，取自分支 {branch}",
)
FROM_AN_EARLIER_RUN = Text(
    en="baseline: the last graded results of the cases that this run did not grade: {ids:few}",
    zh="基线：该次运行中出错或被跳过的用例，沿用上一次的有效结果：{ids:few}",
)


def with_committed_baseline(task: Task, jobs: Jobs, base: Base | None) -> Jobs:
    baseline = versions(task, ROLE_NAMES["baseline"], task.setup.baseline, base)
    in_change = baseline.in_change
    if in_change != baseline.judging and share_a_file(in_change, jobs.by_change.candidate):
        # One committed file is both sides: the base's version, and the change's. The gate
        # refuses a file that is compared with itself, so the look ahead is given a copy.
        in_change = list(map(task.scratch.copy, in_change))
    return jobs._replace(
        by_base=jobs.by_base._replace(baseline=baseline.judging),
        by_change=jobs.by_change._replace(baseline=in_change),
        origins=jobs.origins + baseline.origins,
    )


def share_a_file(first: list[str], second: list[str]) -> bool:
    return not set(map(os.path.realpath, first)).isdisjoint(map(os.path.realpath, second))


def with_base_suite(task: Task, jobs: Jobs, base: Base | None) -> Jobs:
    """Keep critical what the base's suite makes critical. If it cannot be read, warn."""
    in_base_rules = suite_in(task, rules_if_valid(jobs.by_base.rules).run)  # which may have moved
    patterns = task.setup.suite_in_base or in_base_rules or task.setup.suite
    if base is None or not patterns:
        return jobs
    pattern = patterns[0]
    try:
        found = base.read(pattern)
        if found.paths and found.unchanged and patterns == task.setup.suite:
            return jobs
        (path,) = found.paths
        load_suite(path)
    except (InputError, ValueError):
        task.warnings.append(NO_BASE_SUITE(path=pattern))
        return jobs
    origin = CRITICAL_FROM_BASE(path=pattern, commit=found.commit[:12])
    return jobs._replace(
        by_base=jobs.by_base._replace(base_suite=path), origins=[*jobs.origins, origin]
    )


NO_BASE_SUITE = Text(
    en="The suite {path} could not be read from the base commit, so only this change's suite "
    "and the rules say which cases are critical.",
    zh="无法从目标分支的提交中读取用例集 {path}，关键用例只能以本次改动的用例集和规则为准。",
)
CRITICAL_FROM_BASE = Text(
    en="critical cases: also those of {path} in the base commit {commit}",
    zh="关键用例：还包括目标分支提交 {commit} 中 {path} 的关键用例",
)


def versions(task: Task, role: Text, patterns: list[str], base: Base | None) -> Versions:
    """Find an input's files in the base and in the change. If the base lacks one, use the other."""
    if base is None:
        paths = on_disk(patterns)
        return Versions(judging=paths, in_change=paths, origins=from_checkout(role, patterns))
    found = Versions(judging=[], in_change=[], origins=[])
    for pattern in patterns:
        in_base = base.read(pattern)
        in_change = on_disk([pattern])
        origin = FROM_BASE
        if not in_base.paths:
            origin = NOT_IN_BASE
            task.warnings.append(BASE_LACKS(role=role(), path=pattern))
        elif not in_base.commit:
            origin = FROM_ELSEWHERE
        if in_base.paths and in_base.unchanged:
            in_change = in_base.paths
        found.judging.extend(in_base.paths or in_change)
        found.in_change.extend(in_change)
        found.origins.append(origin(role=role(), path=pattern, commit=in_base.commit[:12]))
    return found


BASE_LACKS = Text(
    en="The base commit lacks the {role} {path}, so this change's own is used. Review it.",
    zh="目标分支上没有{role} {path}，因此使用了本次改动中的文件，请仔细审查。",
)
FROM_BASE = Text(
    en="{role}: {path}, from the base commit {commit}",
    zh="{role}：{path}，取自目标分支的提交 {commit}",
)
NOT_IN_BASE = Text(
    en="{role}: {path}, from this checkout, as the base commit lacks it",
    zh="{role}：{path}，目标分支上没有该文件，取自本次检出",
)
FROM_ELSEWHERE = Text(
    en="{role}: {path}, as the job has it, since it is outside the pull request's checkout",
    zh="{role}：{path}，位于本 PR 的检出目录之外，直接使用作业中的文件",
)


def from_checkout(role: Text, patterns: list[str]) -> list[Phrase]:
    return [FROM_CHECKOUT(role=role(), path=pattern) for pattern in patterns]


FROM_CHECKOUT = Text(en="{role}: {path}, from this checkout", zh="{role}：{path}，取自本次检出")
