"""The threads that ask and grade each trial, and save its row in the journal."""

import threading
from collections import deque
from dataclasses import replace
from functools import partial

from eval_report.base.errors import InputError
from eval_report.base.sentences import Phrase, Text, say
from eval_run.calls.ask import ask
from eval_run.calls.commands import end_running_commands
from eval_run.calls.records import Answer, Question
from eval_run.calls.retries import RUN_STOPPED, Caller, TrialError
from eval_run.config.records import Config, Target
from eval_run.grading.checks import apply_check, apply_forbidden
from eval_run.grading.grade import Grade
from eval_run.grading.grader import ask_grader
from eval_run.grading.judge import grade_from_reply, judge_question, with_judge_scores
from eval_run.journal import Journal
from eval_run.progress import Progress
from eval_run.rows import answered_row, error_row, is_finished, saved_answer
from eval_run.trials import Trial


class Workers:
    """Makes the calls whose results the journal does not have yet."""

    def __init__(self, trials: list[Trial], config: Config, journal: Journal, lang: str) -> None:
        self.config = config
        self.journal = journal
        self.lang = lang
        unfinished = [
            trial
            for trial in trials
            if not is_finished(journal.rows.get(trial.key, {}), trial, config)
        ]
        # Ask in rounds, so that the trials of one slow case do not look like an outage.
        self.queue = deque(sorted(unfinished, key=lambda trial: trial.number or 0))
        self.progress = Progress(len(trials), reused=len(trials) - len(unfinished), lang=lang)
        self.stop = threading.Event()
        self.failures: list[Exception] = []
        self.resumed = set(journal.rows)
        self.target = Caller(TARGET_FAILED, config, self.stop, self.progress.log)
        self.grader = Caller(GRADER_FAILED, config, self.stop, self.progress.log)
        self.judge = Caller(JUDGE_FAILED, config, self.stop, self.progress.log)

    def run(self, count: int) -> None:
        """Finish every trial with `count` threads, or raise what stopped the run.

        After a failure, the calls in flight are allowed to finish. After Ctrl-C they are not.
        """
        # Daemons, so that Ctrl-C does not wait for a call.
        threads = [
            threading.Thread(target=self.work, daemon=True)
            for _ in range(min(count, len(self.queue)))
        ]
        self.progress.start()
        try:
            for thread in threads:
                thread.start()
            for thread in threads:
                while thread.is_alive():
                    thread.join(0.2)  # on Windows, Ctrl-C cannot interrupt an endless wait
        except KeyboardInterrupt:
            self.stop.set()
            self.journal.close()  # first, or a command that we end is recorded as crashed
            end_running_commands()
            raise InputError(RUN_STOPPED(says=INTERRUPTED)) from None
        if self.failures:
            raise self.failures[0]

    def work(self) -> None:
        """Take trials from the queue until it is empty or the run stops."""
        try:
            while not self.stop.is_set():
                try:
                    trial = self.queue.popleft()
                except IndexError:
                    return
                self.run_trial(trial)
                self.progress.count_done()
        except Exception as error:
            self.failures.append(error)
            self.stop.set()

    def run_trial(self, trial: Trial) -> None:
        """Ask and grade one trial, reusing whatever the journal has of it."""
        saved = self.journal.rows.get(trial.key, {})
        try:
            answer = saved_answer(saved) or self.ask_target(trial)
        except TrialError as error:
            self.journal.save(error_row(trial, say(error.says, self.lang)))
            return
        if self.config.judge or trial.check == "command":
            # Grading takes another call. Save the answer first, in case the run stops during it.
            self.save(trial, answer, self.ungraded(NOT_GRADED_YET()))
        grade = apply_forbidden(self.grade(trial, answer), answer.text, trial.case.forbidden)
        self.save(trial, answer, grade)

    def save(self, trial: Trial, answer: Answer, grade: Grade) -> None:
        markers = self.config.grading.refusal_markers
        self.journal.save(answered_row(trial, answer, grade, markers, self.lang))

    def ask_target(self, trial: Trial) -> Answer:
        target = self.config.target
        question = Question(id=trial.case.id, system=target.system, prompt=trial.case.prompt)
        request = partial(ask, target.source, question)
        answer = self.target.call(request, is_resumed=trial.key in self.resumed)
        return replace(answer, text=self.config.redact_keys(answer.text))

    def grade(self, trial: Trial, answer: Answer) -> Grade:
        """Grade an answer by the trial's check. Under any other check, a judge only adds scores."""
        judge = self.config.judge
        if judge and trial.check == "judge":
            return self.grade_by_judge(judge, trial, answer)
        grade = self.grade_by_check(trial, answer)
        if judge and not grade.error:
            return with_judge_scores(grade, self.grade_by_judge(judge, trial, answer))
        return grade

    def grade_by_check(self, trial: Trial, answer: Answer) -> Grade:
        """Grade an answer by the user's grader or a built-in check, and add `exact_match`."""
        grader = self.config.grading.grader
        if grader and trial.check == "command":
            request = partial(ask_grader, grader, trial.case, answer.text)
            try:
                grade = self.grader.call(request, is_resumed=trial.key in self.resumed)
            except TrialError as error:
                return self.ungraded(error.says)
            grade = replace(grade, comment=self.config.redact_keys(grade.comment))
        else:
            grade = apply_check(trial.check, answer.text, trial.case.expected, self.config)
        return replace(grade, scores={"exact_match": int(grade.passed), **grade.scores})

    def grade_by_judge(self, judge: Target, trial: Trial, answer: Answer) -> Grade:
        request = partial(ask, judge.source, judge_question(judge, trial.case, answer.text))
        try:
            reply = self.judge.call(request, is_resumed=trial.key in self.resumed)
        except TrialError as error:
            return self.ungraded(error.says)
        if reply.flagged and not reply.text:
            return self.ungraded(JUDGE_FAILED(says=GRADE_WAS_FILTERED))
        text = self.config.redact_keys(reply.text)
        return grade_from_reply(text, answer.text, judge.settings["pass_score"], self.lang)

    def ungraded(self, why: Phrase) -> Grade:
        return Grade(passed=False, error=say(why, self.lang))


TARGET_FAILED = Text(en="{says}", zh="{says}")
GRADER_FAILED = Text(en="Grader: {says}", zh="评分器：{says}")
JUDGE_FAILED = Text(en="Judge: {says}", zh="评委模型：{says}")
INTERRUPTED = Text(en="Interrupted.", zh="运行被中断。")
NOT_GRADED_YET = Text(en="The answer has not been graded yet.", zh="回答尚未评分。")
GRADE_WAS_FILTERED = Text(
    en="The server's content filter withheld the grade.",
    zh="请求被服务端的内容过滤拦截，没有评分。",
)
