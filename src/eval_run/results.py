"""A result for every job: the workers that ask and grade."""

import math
import sys
import threading
from collections import deque
from contextlib import suppress
from dataclasses import replace
from functools import partial

from eval_gate.base.process import end_process
from eval_report.base.errors import InputError
from eval_report.base.sentences import Phrase, Text, say
from eval_report.base.text import log_line
from eval_report.cli.console import emit
from eval_run.asking import STOPPED, Caller, CaseError, ask
from eval_run.calls import CHILDREN, Answer, Question
from eval_run.checks import Grade, apply_check, is_refusal
from eval_run.config import Config, Target
from eval_run.grading import ask_grader
from eval_run.journal import Job, Journal, Row, is_finished, kept_answer
from eval_run.judge import grade_verdict, judge_question


class Runner:
    """Makes the calls that the journal lacks, and keeps a row in it for every job."""

    def __init__(self, jobs: list[Job], config: Config, journal: Journal, lang: str) -> None:
        self.config = config
        self.journal = journal
        self.lang = lang
        # Each case once, then each case again: one slow case must not look like an outage.
        self.waiting = deque(sorted(jobs, key=lambda job: job.trial or 0))
        self.progress = Progress(len(jobs), lang)
        self.stop = threading.Event()
        self.failures: list[Exception] = []
        self.retried = set(journal.rows)
        self.target = Caller(TARGET_FAILED, config, self.stop, self.progress.tell)
        self.grader = Caller(GRADER_FAILED, config, self.stop, self.progress.tell)
        self.judge = Caller(JUDGE_FAILED, config, self.stop, self.progress.tell)

    def run(self, workers: int) -> None:
        """Finish every job, or raise why not. Calls in flight end before a failure is raised."""
        # Daemons, so that Ctrl-C does not wait for a call.
        threads = [
            threading.Thread(target=self.work, daemon=True)
            for _ in range(min(workers, len(self.waiting)))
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

    def work(self) -> None:
        try:
            while not self.stop.is_set() and (job := self.take()):
                self.finish(job)
                self.progress.count_done()
        except Exception as error:
            self.failures.append(error)
            self.stop.set()

    def take(self) -> Job | None:
        with suppress(IndexError):
            return self.waiting.popleft()
        return None

    def finish(self, job: Job) -> None:
        """Ask and grade one job, starting from what the journal has of it."""
        kept = self.journal.rows.get(job.key, {})
        if is_finished(kept, job, self.config):
            return
        try:
            answer = kept_answer(kept) or self.answer(job)
        except CaseError as error:
            failed = {"passed": False, "output": None, "error": say(error.says, self.lang)}
            self.journal.keep(job.row(failed))
            return
        if self.config.judge or job.check == "command":
            # Grading takes another call, and the answer must outlive a stop during it.
            ungraded = Grade(passed=False, error=say(NOT_GRADED, self.lang))
            self.journal.keep(job.row(self.outcome(answer, ungraded)))
        self.journal.keep(job.row(self.graded(job, answer)))

    def answer(self, job: Job) -> Answer:
        target = self.config.target
        question = Question(id=job.case.id, system=target.system, prompt=job.case.prompt)
        answer = self.target.call(partial(ask, target.source, question), job.key in self.retried)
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
                grade = self.grader.call(request, job.key in self.retried)
            except CaseError as error:
                return Grade(passed=False, error=say(error.says, self.lang))
            grade = replace(grade, remark=self.config.without_keys(grade.remark))
        else:
            grade = apply_check(job.check, answer.text, job.case.expected, self.config)
        return replace(grade, scores={"exact_match": int(grade.passed), **grade.scores})

    def judged(self, judge: Target, job: Job, answer: Answer) -> Grade:
        question = judge_question(judge, job.case, answer.text)
        try:
            reply = self.judge.call(partial(ask, judge.source, question), job.key in self.retried)
        except CaseError as error:
            return Grade(passed=False, error=say(error.says, self.lang))
        if reply.flagged and not reply.text:
            return Grade(passed=False, error=say(JUDGE_FAILED(says=FILTERED), self.lang))
        verdict = self.config.without_keys(reply.text)
        return grade_verdict(verdict, answer.text, judge.settings["pass_score"], self.lang)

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


def with_opinion(grade: Grade, opinion: Grade) -> Grade:
    """Add a judge's scores and words to a check's grade, which stands even if the judge failed."""
    remarks = [grade.remark, opinion.remark or opinion.error]
    remark = "\n".join(filter(None, remarks))
    return replace(grade, scores=grade.scores | opinion.scores, remark=remark)


class Progress:
    """What the workers say on stderr while the run lasts."""

    def __init__(self, total: int, lang: str) -> None:
        self.total = total
        self.done = 0
        self.lang = lang
        self.lock = threading.Lock()
        self.rewind = ""  # what takes a terminal back over the last line, if that was a count

    def count_done(self) -> None:
        """On a terminal, one line updates. A log gets a line for each tenth."""
        with self.lock:
            self.done += 1
            line = say(PROGRESS(done=self.done, total=self.total), self.lang)
            step = max(10, math.ceil(self.total / 10))
            if sys.stderr and sys.stderr.isatty():
                emit(sys.stderr, [self.rewind + line])
                self.rewind = "\x1b[F"
            elif self.done % step == 0 and self.done < self.total:
                emit(sys.stderr, [line])

    def tell(self, sentence: Phrase) -> None:
        with self.lock:
            emit(sys.stderr, [log_line(say(sentence, self.lang))])
            self.rewind = ""


# === Sentences ===

INTERRUPTED = Text(en="Interrupted.", zh="运行被中断。")
PROGRESS = Text(en="Done: {done}/{total}", zh="已完成 {done}/{total}")
REFUSED = Text(en="The answer is a refusal.", zh="模型拒绝回答。")
TARGET_FAILED = Text(en="{says}", zh="{says}")
GRADER_FAILED = Text(en="Grader: {says}", zh="评分程序：{says}")
JUDGE_FAILED = Text(en="Judge: {says}", zh="裁判：{says}")
FILTERED = Text(
    en="The server's content filter withheld the verdict.",
    zh="请求被服务端的内容过滤拦截，没有结论。",
)
NOT_GRADED = Text(en="The answer has not been graded yet.", zh="回答尚未评分。")
