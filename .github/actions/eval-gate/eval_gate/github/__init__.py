"""The action: all that eval-gate knows of GitHub. Nothing outside this folder imports it.

Each file has one job:

    step.py       the first step; read this first
    inputs.py     the inputs of action.yml
    event.py      the event that started the workflow
    workspace.py  the host: the job's checkouts, the base commit and the label
    publish.py    the step's outputs, summary and log
    comment.py    the comment on the pull request
    links.py      a later step, which links the uploaded pages
    api.py        the REST API
    sentences.py  what only the action says, in two languages
"""
