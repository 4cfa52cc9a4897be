"""A result for every job: the workers that ask and grade."""

from __future__ import annotations

import math
import sys
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from eval_run_asking import OutageWatch, ask
from eval_run_calls import (
    CHILDREN,
    Answer,
    CallError,
    Question,
    end_process,
)
from eval_run_checks import Grade, apply_check, is_refusal
from eval_run_config import Config, Target
from eval_run_grading import (
    ask_grader,
)
from eval_run_journal import Job, Journal, Row, is_finished, kept_answer
from eval_run_judge import grade_verdict, judge_question

from eval_report import InputError, Text, emit, say

Reply = TypeVar("Reply")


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


# === Sentences ===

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
