"""Running the whole evaluation, as opposed to a rerun of some cases."""

from eval_gate.base.task import Command, Task
from eval_gate.evaluation.gate_call import read_candidate
from eval_gate.evaluation.shell import CrashError, if_it_finished, run_evaluation
from eval_report.base.job import Job
from eval_report.base.sentences import Text


def run_whole(task: Task, command: Command, job: Job, number: int = 1, total: int = 1) -> list[str]:
    """Run every case, and return the files of their results, which `job` says how to read.

    Unless the rules list the exit codes, 1 must be explained by a case that did not pass.
    """
    finished = run_evaluation(task, command, RUN(n=number, total=total))
    needs_a_failure = finished.exit_code == 1 and not command.exit_codes
    if needs_a_failure and has_no_failure(job._replace(candidate=finished.paths)):
        raise CrashError(NOTHING_FAILED(), if_it_finished(command, 1), finished.tail)
    return finished.paths


RUN = Text(en="run {n}/{total}", zh="运行 {n}/{total}")
NOTHING_FAILED = Text(
    en="The command exited with 1 though no case failed, so it may have stopped early",
    zh="没有用例失败，命令的退出码却是 1，可能是中途停止了",
)


def has_no_failure(job: Job) -> bool:
    if job.candidate_where:  # the failure may be in the rows that are left out
        return False
    run = read_candidate(job)
    if run is None:  # the gate will say what is wrong with it
        return False
    results = [result for trials in run.trials.values() for result in trials]
    return all(result["passed"] or result.get("skipped") for result in results)
