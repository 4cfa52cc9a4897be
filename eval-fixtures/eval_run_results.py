"""A result for every case of a run: making the calls, giving up, and going on later."""

from __future__ import annotations

import json
import math
import os
import re
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from eval_run_calls import (
    CHILDREN,
    Answer,
    BadCase,
    CallError,
    Fatal,
    Question,
    Temporary,
    TimedOut,
    ask,
    end_process,
    parsed,
)
from eval_run_config import Config, Recording, Target
from eval_run_grading import (
    MEASURES,
    Grade,
    apply_check,
    ask_grader,
    check_of,
    fingerprint_of,
    grade_verdict,
    grader_text,
    is_refusal,
    judge_question,
)

from eval_report import Case, InputError, Text, Where, digest, emit, peek, read_text, say

Row = dict[str, Any]
Reply = TypeVar("Reply")

OUTAGE_AFTER = 5  # failed calls in a row


@dataclass(frozen=True, kw_only=True)
class Job:
    case: Case
    check: str
    trial: int | None  # None in a run without repeats
    fingerprint: str

    @property
    def key(self) -> tuple[str, int]:
        return self.case.id, self.trial or 0

    def row(self, outcome: Row) -> Row:
        """The job's whole row, given the fields that say how it went."""
        row: Row = {"id": self.case.id}
        if self.trial is not None:
            row["trial"] = self.trial
        return row | {"fingerprint": self.fingerprint} | outcome


def jobs_of(cases: list[Case], trials: int, config: Config) -> list[Job]:
    """Every trial of every case, in the order of the run file."""
    numbers: Sequence[int | None] = range(trials)
    if trials == 1:
        numbers = [None]
    jobs = []
    for case in cases:
        check = check_of(case, config)
        fingerprint = fingerprint_of(case, check)
        for trial in numbers:
            jobs.append(Job(case=case, check=check, trial=trial, fingerprint=fingerprint))
    return jobs


# === Asking and grading ===


class Runner:
    """Makes the calls that the journal lacks, and keeps a row in it for every job."""

    def __init__(self, config: Config, journal: Journal, lang: str) -> None:
        self.config = config
        self.journal = journal
        self.lang = lang
        self.stop = threading.Event()
        self.failures: list[Exception] = []
        self.retried = set(journal.rows)
        self.target_watch = OutageWatch(says=TARGET_FAILED)
        self.grader_watch = OutageWatch(says=GRADER_FAILED)
        self.judge_watch = OutageWatch(says=JUDGE_FAILED)

    def run(self, jobs: list[Job], workers: int) -> None:
        """Finish every job, or raise why not. Calls in flight end before a failure is raised."""
        # Each case once, then each case again: one slow case must not look like an outage.
        waiting = Backlog(sorted(jobs, key=lambda job: job.trial or 0), self.lang)
        # Daemons, so that Ctrl-C does not wait for a call.
        threads = [
            threading.Thread(target=self.work, args=(waiting,), daemon=True)
            for _ in range(min(workers, len(jobs)))
        ]
        try:
            for thread in threads:
                thread.start()
            for thread in threads:
                while thread.is_alive():
                    thread.join(0.2)  # on Windows, Ctrl-C cannot interrupt an endless wait
        except KeyboardInterrupt:
            self.stop.set()
            self.journal.close()  # first, or a command that we end is recorded as crashed
            for child in list(CHILDREN):
                end_process(child)
            raise InputError(STOPPED(says=INTERRUPTED)) from None
        if self.failures:
            raise self.failures[0]

    def work(self, waiting: Backlog) -> None:
        try:
            while not self.stop.is_set():
                job = waiting.take()
                if job is None:
                    return
                self.finish(job)
                waiting.count_done()
        except Exception as error:
            self.failures.append(error)
            self.stop.set()

    def finish(self, job: Job) -> None:
        """Ask and grade one job, starting from what the journal has of it."""
        kept = self.journal.rows.get(job.key, {})
        if is_finished(kept, job, self.config):
            return
        try:
            answer = kept_answer(kept) or self.answer(job)
        except CaseError as error:
            self.journal.keep(job.row({"passed": False, "output": None, "error": str(error)}))
            return
        if self.config.judge or job.check == "command":
            # Grading takes another call, and the answer must outlive a stop during it.
            ungraded = Grade(passed=False, error=say(NOT_GRADED, self.lang))
            self.journal.keep(job.row(self.outcome(answer, ungraded)))
            if self.stop.is_set():
                return
        self.journal.keep(job.row(self.graded(job, answer)))

    def answer(self, job: Job) -> Answer:
        target = self.config.target
        question = Question(id=job.case.id, system=target.system, prompt=job.case.prompt)
        answer = self.call(job, self.target_watch, partial(ask, target, question, self.stop))
        return replace(answer, text=self.config.without_keys(answer.text))

    def graded(self, job: Job, answer: Answer) -> Row:
        """The outcome of an answer. The job's check decides; any other judging only scores."""
        judge = self.config.judge
        if judge and job.check == "judge":
            return self.outcome(answer, self.judged(judge, job, answer))
        grade = self.checked(job, answer)
        if judge and not grade.error:
            grade = with_opinion(grade, self.judged(judge, job, answer))
        return self.outcome(answer, grade)

    def checked(self, job: Job, answer: Answer) -> Grade:
        """The grade by the user's grader or by a built-in check, with its `exact_match`."""
        grader = self.config.grading.grader
        if grader and job.check == "command":
            request = partial(ask_grader, grader, job.case, answer.text)
            try:
                grade = self.call(job, self.grader_watch, request)
            except CaseError as error:
                return Grade(passed=False, error=str(error))
            grade = replace(grade, remark=self.config.without_keys(grade.remark))
        else:
            vocabulary = self.config.grading.vocabulary
            grade = apply_check(job.check, answer.text, job.case.expected, vocabulary)
        return replace(grade, scores={"exact_match": int(grade.passed), **grade.scores})

    def judged(self, judge: Target, job: Job, answer: Answer) -> Grade:
        question = judge_question(judge, job.case, answer.text)
        try:
            reply = self.call(job, self.judge_watch, partial(ask, judge, question, self.stop))
        except CaseError as error:
            return Grade(passed=False, error=str(error))
        if reply.flagged and not reply.text:
            return Grade(passed=False, error=say(JUDGE_FILTERED, self.lang))
        verdict = self.config.without_keys(reply.text)
        return grade_verdict(verdict, judge.settings["pass_score"], self.lang)

    def call(self, job: Job, watch: OutageWatch, request: Callable[[], Reply]) -> Reply:
        """What the request gives. A failure is the case's error, or else it stops the run."""
        successes_before = watch.successes
        try:
            reply = request()
        except CallError as error:
            says = watch.says(says=error.phrase(self.config))
            if watch.is_outage(error, successes_before, is_retry=job.key in self.retried):
                raise InputError(STOPPED(says=says)) from None
            raise CaseError(say(says, self.lang)) from None
        watch.count_success()
        return reply

    def outcome(self, answer: Answer, grade: Grade) -> Row:
        """The fields of a row that say how an answered job went."""
        # Some cases expect "I cannot tell", so an answer that passes is no refusal.
        refused = not grade.passed and is_refusal(answer, self.config.grading.refusal_markers)
        scores = grade.scores | {"refused": int(refused), "length": len(answer.text)}
        scores |= answer.measures
        reasons = []
        if refused:
            reasons.append(say(REFUSED, self.lang))
        elif grade.fault:
            reasons.append(say(grade.fault, self.lang))
        if refused and "set_f1" in scores:
            scores["set_f1"] = 0
        if grade.remark:
            reasons.append(grade.remark)

        outcome: Row = {"passed": grade.passed, "output": answer.text, "scores": scores}
        if grade.error:
            outcome["error"] = grade.error
        if reasons:
            outcome["reason"] = "\n".join(reasons)
        return outcome


class CaseError(Exception):
    """A call failed, and the run goes on. Its text is the case's `error`."""


def with_opinion(grade: Grade, opinion: Grade) -> Grade:
    """Add a judge's scores and words to a check's grade, which stands even if the judge failed."""
    remarks = [grade.remark, opinion.remark or opinion.error]
    remark = "\n".join(filter(None, remarks))
    return replace(grade, scores=grade.scores | opinion.scores, remark=remark)


class Backlog:
    """Hands jobs to the workers, and shows how many are done."""

    def __init__(self, jobs: list[Job], lang: str) -> None:
        self.waiting = iter(jobs)
        self.total = len(jobs)
        self.done = 0
        self.lang = lang
        self.lock = threading.Lock()

    def take(self) -> Job | None:
        with self.lock:
            return next(self.waiting, None)

    def count_done(self) -> None:
        """On a terminal, one line updates. A log gets a line for each tenth."""
        with self.lock:
            self.done += 1
            line = say(PROGRESS(done=self.done, total=self.total), self.lang)
            if sys.stderr and sys.stderr.isatty():
                if self.done > 1:
                    line = f"\x1b[F{line}"  # up to the start of the line before
                emit(sys.stderr, [line])
                return
            step = max(10, math.ceil(self.total / 10))
            if self.done % step == 0 and self.done < self.total:
                emit(sys.stderr, [line])


# === When to give up ===


class OutageWatch:
    """Tells a failure that hits every call from one that belongs to a case.

    The target, the grader and the judge have one each: a working target must not hide a dead judge.
    """

    def __init__(self, says: Text) -> None:
        self.says = says
        self.lock = threading.Lock()
        self.successes = 0
        self.streak: list[str] = []  # what the latest failures have in common, once for each

    def count_success(self) -> None:
        with self.lock:
            self.successes += 1
            self.streak.clear()

    def is_outage(self, error: CallError, successes_before: int, is_retry: bool) -> bool:
        """Count a failed call, and say whether the run should stop."""
        if isinstance(error, Fatal):
            return True
        with self.lock:
            if self.successes > successes_before:
                return False  # other calls got through while this one was failing
            if is_retry and not isinstance(error, Temporary):
                return False  # --resume meets all the slow and crashing cases in a row
            if isinstance(error, BadCase):
                self.streak.clear()
                return False
            if isinstance(error, Temporary | TimedOut):
                return self.extend_streak("no reply")
            # A crash, or a 400 of no known kind, hits every call only if none ever worked.
            words = re.sub(r"\b\w*\d\w*", "", repr(error.values))  # without times and request IDs
            return self.extend_streak(words) and self.successes == 0

    def extend_streak(self, likeness: str) -> bool:
        """Whether enough failures in a row have now been alike."""
        if likeness not in self.streak:
            self.streak.clear()
        self.streak.append(likeness)
        return len(self.streak) >= OUTAGE_AFTER


# === Resuming ===


def journal_path(out: Path) -> Path:
    return out.with_name(f"{out.name}.partial")


class Journal:
    """Each row as it arrives, in a file that the gate does not take for a run."""

    def __init__(self, out: Path, setup: str) -> None:
        self.out = out
        self.path = journal_path(out)
        self.setup = setup
        self.rows: dict[tuple[str, int], Row] = {}
        self.lock = threading.Lock()
        self.closed = False

    def __enter__(self) -> None:
        """Make the file now: a folder that cannot be written should cost no call."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.touch()

    def __exit__(self, *_: object) -> None:
        """If nothing was paid for, leave nothing behind, so that the config is free to change."""
        if self.count_answers() == 0:
            self.path.unlink()

    def restore(self, jobs: list[Job]) -> None:
        """Take over the rows of an earlier run, which must have had the same setup."""
        fingerprints = {job.key: job.fingerprint for job in jobs}
        for setup, row in self.earlier_rows():
            if setup != self.setup:
                raise InputError(CHANGED(), Where(file=str(self.out)))
            # An earlier version of the runner may have meant something else by this case.
            if row["fingerprint"] == fingerprints[key_of(row)]:
                self.rows[key_of(row)] = row

    def earlier_rows(self) -> Iterator[tuple[Any, Any]]:
        """The finished run's rows, then the journal's newer ones, each after its setup."""
        if self.out.exists():
            run = parsed(read_text(str(self.out)))
            if not peek(run, "metadata.setup"):
                raise InputError(NOT_OUR_RUN(), Where(file=str(self.out)))
            for row in run["results"]:
                yield run["metadata"]["setup"], row
        if self.path.exists():
            for line in self.path.read_text("utf-8").split("\n"):
                entry = parsed(line)
                if entry:  # a kill may have torn a line
                    yield entry["setup"], entry["row"]

    def keep(self, row: Row) -> None:
        entry = json.dumps({"setup": self.setup, "row": row})
        with self.lock:
            if self.closed:
                return
            with self.path.open("a", encoding="utf-8") as stream:
                stream.write(f"\n{entry}\n")  # the first line break ends a torn line
                stream.flush()
                os.fsync(stream.fileno())
            self.rows[key_of(row)] = row

    def close(self) -> None:
        """Keep no more rows."""
        with self.lock:
            self.closed = True

    def count_answers(self) -> int:
        return sum(kept_answer(row) is not None for row in self.rows.values())


def key_of(row: Row) -> tuple[str, int]:
    return row["id"], row.get("trial", 0)


def kept_answer(row: Row) -> Answer | None:
    """The target's answer in a row, or None if that call failed or was never made."""
    if row.get("output") is None:
        return None
    scores = row["scores"]
    measures = {name: scores[name] for name in MEASURES if name in scores}
    return Answer(text=row["output"], flagged=bool(scores["refused"]), measures=measures)


def is_finished(row: Row, job: Job, config: Config) -> bool:
    """Whether the row holds an answer, and all the grading that it should."""
    if kept_answer(row) is None or "error" in row:
        return False
    if job.check == "judge":
        # Version 0.1.0 wrote no error for an unreadable verdict, only its score of 0.
        return bool(row["scores"].get("judge_score"))
    return config.judge is None or "judge_score" in row["scores"]


def setup_of(config: Config, suite_sha256: str, trials: int, cases: list[Case]) -> str:
    """A hash of all that must stay the same for `--resume`."""
    targets = [target_setup(target) for target in config.targets()]
    ids = [case.id for case in cases]
    return digest(config.run, grader_text(config), targets, [suite_sha256, trials, ids])


def target_setup(target: Target) -> list[Any]:
    """All that decides a target's answers. A time limit or a key may change."""
    settings = dict(target.settings)
    settings.pop("timeout", None)
    settings.pop("api_key_env", None)
    if target.files:
        settings["files"] = target.files
    recorded = {}
    if isinstance(target.source, Recording):
        recorded = target.source.outputs
    return [settings, target.system, recorded]


# === Sentences ===

CHANGED = Text(
    en="The suite, the options, the config or a file that it depends on has changed since this "
    "run began.\nUndo that, or use a new `--out`.",
    zh="本次运行开始后，用例集、命令行参数、配置或其依赖的文件发生了变化。\n"
    "请还原，或换一个 `--out` 重新运行。",
)
NOT_OUR_RUN = Text(
    en="This is not a run that the runner wrote, so it cannot be resumed.\nUse a new `--out`.",
    zh="该文件不是运行器生成的结果，无法继续运行。\n请换一个 `--out`。",
)
STOPPED = Text(
    en="Stopped. {says}\n"
    "Fix the cause, then run the same command with `--resume`: finished calls are kept.",
    zh="已停止。{says}\n排除故障后，在同一条命令后加上 `--resume` 继续，已完成的调用不会重复。",
)
INTERRUPTED = Text(en="Interrupted.", zh="运行被中断。")
PROGRESS = Text(en="Done: {done}/{total}", zh="已完成 {done}/{total}")
REFUSED = Text(en="The answer is a refusal.", zh="模型拒绝回答。")
TARGET_FAILED = Text(en="{says}", zh="{says}")
GRADER_FAILED = Text(en="Grader: {says}", zh="评分程序：{says}")
JUDGE_FAILED = Text(en="Judge: {says}", zh="裁判：{says}")
JUDGE_FILTERED = Text(
    en="Judge: The server's content filter withheld the verdict.",
    zh="裁判：请求被服务端的内容过滤拦截，没有结论。",
)
NOT_GRADED = Text(en="The answer has not been graded yet.", zh="回答尚未评分。")
