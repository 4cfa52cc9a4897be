"""eval-gate: run an evaluation, keep its baselines on a branch, and check a change against them.

It has two front ends, which each make a Task, hand it to the pipeline, and tell the Statement that
comes back. The core between them knows git and the gate, and nothing of either.

    command.py       the command `eval-gate`
    local.py         its host: the repository that it is started in
    github/          the action, which has a map of its own

    pipeline.py      check and record; read this first
    task.py          what is asked for, and what a host must be able to answer
    run_table.py     the [run] table of the rules
    depends.py       the files that an evaluation depends on, and which of them have changed
    deciding.py      the verdict on a change
    bar.py           which rules and baseline it has to meet
    label.py         what the label does not excuse
    rerun.py         more attempts for errors and suspects
    recording.py     whether a run is fit to be a baseline
    short_run.py     whether it stopped early

    shell.py         running the user's command
    ruling.py        one call of the gate
    interpreter.py   a newer Python, for logs that need one
    paths.py         what a path or a glob means
    base.py          the same paths in the base commit
    git.py           running git
    origin.py        commits and branches that only the remote may have
    store.py         the baseline branch

    totals.py        the totals of every recorded run
    history.py       each case's passes in the last recordings
    alarm.py         what has declined in a history
    chance.py        the test behind that
    listing.py       a history as lines and as JSON
    front_page.py    the branch's README and its pictures

    summary.py       a verdict in words
    next_step.py     what to do about it
    on_the_base.py   what the base's history says of it
    rule_changes.py  what differs between two rules files
    flags.py         the gate's flags, put as settings
    sentences.py     those words, in two languages

Its own words, besides the gate's:

    task       one check or one recording
    host       where a task runs: a GitHub job, or any other checkout
    proposal   a change that is to be merged: a pull request, or a working tree
    base       the commit that a proposal would be merged into
    bar        the rules and the baseline that a proposal has to meet
    ruling     what one call of the gate made of some files
    decision   a verdict, weighed from several rulings
    recording  a run as the baseline branch keeps it
    mark       how one case did in one run
    track      one case's marks in a branch's history
    statement  a verdict in words, ready to be told
"""
