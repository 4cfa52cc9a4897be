"""The action's first step: record the run or judge it, and say what came of it.

It exits 0 whatever the verdict, so that the report is uploaded. The last step fails the job.
It is run with `python -I`, and reads each input from the variable GATE_<NAME>.

Each file beside this one has one job:

    job.py           the inputs, and the event that started the run
    recording.py     whether a run is stored as a baseline
    judging.py       the verdict on any other run; read this first
    bar.py           which rules and baseline judge a run
    comparison.py    one call of the gate
    rerun.py         more attempts for suspects
    interpreter.py   a newer Python, for logs that need one

    paths.py         what a path or a glob means
    base.py          the same paths in the base commit
    checkout.py      the workspace's repositories, and their remote
    git.py           running git
    store.py         the baseline branch
    history.py       the totals of recorded runs, and their chart

    summary.py       a verdict in Markdown
    rule_changes.py  what differs between two rules files
    publish.py       the step's outputs, summary and log
    comment.py       the comment on the pull request
    api.py           GitHub's REST API
    link_page.py     a later step, which links the uploaded pages
    sentences.py     all that the action says, in two languages
"""

import gc
import sys
from pathlib import Path

# `python -I` searches neither this folder nor the top of the repository, where the gate is.
sys.path.insert(0, str(Path(__file__).resolve().parents[3]))
sys.path.insert(0, str(Path(__file__).resolve().parent))

from job import Job, check_inputs, read_job
from judging import judge
from publish import Outcome, publish
from recording import is_recorded, record
from summary import describe, describe_error


def outcome_of(job: Job) -> Outcome:
    """Record the run or judge it. Whatever goes wrong is the verdict `error`."""
    try:
        check_inputs(job.inputs)
        if is_recorded(job):
            return record(job)
        return describe(job, judge(job))
    except Exception as error:
        return describe_error(job, error)


def main() -> None:
    gc.disable()  # as the gate's own command does, for speed on large runs
    job = read_job()
    publish(job, outcome_of(job))


if __name__ == "__main__":
    main()
