"""The baseline branch: storing a run there, and finding the one for a commit.

    README.md                                   the charts, and the latest totals
    runs/NAME/BRANCH/history.jsonl              the totals of every run ever recorded
    runs/NAME/BRANCH/chart.svg
    runs/NAME/BRANCH/COMMIT/run.json            the run's files, and how they were read
    runs/NAME/BRANCH/COMMIT/001/FILE            each file, under its own name

Later releases must go on reading this layout.
"""

import json
import os
import random
import re
import time
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import sentences as says
from checkout import base_commit, checkout_under_test, first_parents, scratch_repository
from git import Entry, GitError
from history import Series, Totals, chart, history_line, read_history, readme
from job import Job

from eval_report import InputError

KEPT_RUNS = 30
MAX_PUSHES = 40  # each lost race means that another job has won
MAX_REFUSALS = 3  # pushes that fail although nobody else pushed
HISTORY_PATH = re.compile(r"runs/([^/]+)/([^/]+)/history\.jsonl")
RUN_PATH = re.compile(r"runs/([^/]+)/([^/]+)/(\w+)/run\.json")
AUTHOR = ("github-actions[bot]", "41898282+github-actions[bot]@users.noreply.github.com")


class Run(NamedTuple):
    """A run's files on disk, and the inputs that it was read with."""

    paths: list[str]
    where: list[str]
    repeats: bool


class Stored(NamedTuple):
    """The run that was found for a base commit."""

    run: Run
    commit: str
    base_commit: str
    behind: int  # first parents between the two
    history: list[Totals]


class Store:
    """The branch's tip, as it was when last fetched."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.branch = job.inputs.baseline_branch
        self.ref = f"refs/heads/{self.branch}"
        self.name = folder_name(job.inputs.artifact_name)
        self.checkout = checkout_under_test(job)
        self.git = scratch_repository(job, self.checkout)
        if not self.git.succeeds("check-ref-format", self.ref):
            raise InputError(says.BAD_BRANCH_NAME(branch=self.branch))
        self.refresh()

    def refresh(self) -> None:
        """Fetch the tip. Only a remote that answers, and lacks the branch, has nothing stored."""
        self.tip = ""
        self.files: dict[str, Entry] = {}
        for line in self.git.text("ls-remote", "origin", self.ref).splitlines():
            commit, _, ref = line.partition("\t")
            if ref == self.ref:
                self.git.fetch(commit, depth=1, leave_out="blob:none")
                self.tip = commit
                self.files = self.git.entries(commit, "-r")
        is_ours = any(HISTORY_PATH.fullmatch(path) for path in self.files)
        if not is_ours and self.files.keys() - {"README.md"}:
            raise InputError(says.BRANCH_IN_USE(branch=self.branch))

    def read(self, path: str) -> bytes:
        """A file of the tip, or nothing."""
        if path not in self.files:
            return b""
        return self.git.content(self.files[path])

    # --- Finding ---

    def is_empty(self) -> bool:
        """Whether nothing at all is stored under this name."""
        return not any(path.startswith(f"runs/{self.name}/") for path in self.files)

    def find(self) -> Stored:
        """The run of the base commit, or else of the nearest of its first parents."""
        base = base_commit(self.job, self.checkout)
        homes = self.homes()
        for behind, commit in enumerate(first_parents(self.job, self.checkout, base)):
            if home := homes.get(commit):
                return Stored(
                    run=self.copy_out(f"{home}/{commit}"),
                    commit=commit,
                    base_commit=base,
                    behind=behind,
                    history=read_history(self.read(f"{home}/history.jsonl")),
                )
        name = self.job.inputs.artifact_name
        raise InputError(says.NO_RUN_FOR_BASE(name=name, branch=self.branch, commit=base[:12]))

    def homes(self) -> dict[str, str]:
        """The folder that holds each commit's run. Of two, that of the target branch is taken."""
        target = self.job.event.branch
        if self.job.event.pull_request:
            target = self.job.event.pull_request.base_branch
        homes: dict[str, str] = {}
        for path in self.files:
            found = RUN_PATH.fullmatch(path)
            if not found:
                continue
            name, branch, commit = found.groups()
            if name == self.name and (commit not in homes or unquote(branch) == target):
                homes[commit] = f"runs/{name}/{branch}"
        return homes

    def copy_out(self, folder: str) -> Run:
        """Write a stored run to disk, whole or not at all."""
        try:
            about = json.loads(self.read(f"{folder}/run.json"))
            entries = [self.files[f"{folder}/{name}"] for name in about["files"]]
            run = Run(paths=[], where=about["where"], repeats=about["repeats"])
        except (ValueError, KeyError, TypeError):
            raise InputError(says.DAMAGED_RUN(path=folder, branch=self.branch)) from None
        home = self.job.new_folder("baseline")
        for index, (name, entry) in enumerate(zip(about["files"], entries, strict=True), start=1):
            copy = home / f"{index:03}" / Path(name).name
            copy.parent.mkdir()
            copy.write_bytes(self.git.content(entry))
            run.paths.append(str(copy))
        return run

    # --- Storing ---

    def add(self, run: Run, totals: Totals) -> list[Totals]:
        """Store a run of the event's branch, and return that branch's history with it.

        The push is never forced. If another job got there first, the commit is made again on top.
        """
        home = f"runs/{self.name}/{folder_name(self.job.event.branch)}"
        run_files = self.write_run(f"{home}/{totals.commit}", run)
        pushes = 0
        refusals = 0
        while True:
            history = with_line(self.read(f"{home}/history.jsonl"), history_line(totals))
            files = self.next_files(home, run_files, history)
            commit = self.commit(files, f"Record {self.name} at {totals.commit}")
            try:
                self.push(commit)
            except GitError as error:
                pushes += 1
                if not self.has_moved():
                    refusals += 1
                if pushes == MAX_PUSHES or refusals == MAX_REFUSALS:
                    refused = says.PUSH_REFUSED(branch=self.branch, cause=str(error))
                    raise InputError(refused) from None
            else:
                return read_history(history)

    def has_moved(self) -> bool:
        """Wait a moment, so that racing jobs fall out of step, and fetch the tip again."""
        time.sleep(random.random())
        before = self.tip
        self.refresh()
        return self.tip != before

    def write_run(self, folder: str, run: Run) -> dict[str, Entry]:
        files = {}
        names = []
        for index, path in enumerate(run.paths, start=1):
            name = f"{index:03}/{Path(path).name}"
            files[f"{folder}/{name}"] = self.write(Path(path).read_bytes())
            names.append(name)
        about = {"files": names, "where": run.where, "repeats": run.repeats}
        files[f"{folder}/run.json"] = self.write(json.dumps(about, indent=2).encode() + b"\n")
        return files

    def next_files(
        self, home: str, run_files: dict[str, Entry], history: bytes
    ) -> dict[str, Entry]:
        """The tip with the newest run added, the oldest dropped, and its pages redrawn."""
        runs = read_history(history)
        newest_first = list(dict.fromkeys(run.commit for run in reversed(runs)))
        # The newest is left out too: an earlier run of that commit is replaced whole.
        kept = tuple(f"{home}/{commit}/" for commit in newest_first[1:KEPT_RUNS])
        files = dict(run_files)
        for path, entry in self.files.items():
            if path.startswith(kept) or not path.startswith(f"{home}/"):
                files[path] = entry
        files[f"{home}/history.jsonl"] = self.write(history)
        files[f"{home}/chart.svg"] = self.write(chart(runs).encode())
        files["README.md"] = self.write(readme(self.all_series(files), self.job.lang).encode())
        return files

    def all_series(self, files: dict[str, Entry]) -> list[Series]:
        all_series = []
        for path in sorted(files):
            if found := HISTORY_PATH.fullmatch(path):
                series = Series(
                    name=unquote(found[1]),
                    branch=unquote(found[2]),
                    chart_path=f"runs/{found[1]}/{found[2]}/chart.svg",
                    runs=read_history(self.git.content(files[path])),
                )
                all_series.append(series)
        return all_series

    def write(self, content: bytes) -> Entry:
        object_id = self.git.text("hash-object", "-w", "--stdin", feed=content)
        return Entry(mode="100644", object_id=object_id)

    def commit(self, files: dict[str, Entry], message: str) -> str:
        """Make a commit on top of the tip that holds exactly these files."""
        git = self.git.with_variables(
            GIT_INDEX_FILE=str(self.job.new_folder("index") / "index"),
            GIT_AUTHOR_NAME=AUTHOR[0],
            GIT_AUTHOR_EMAIL=AUTHOR[1],
            GIT_COMMITTER_NAME=AUTHOR[0],
            GIT_COMMITTER_EMAIL=AUTHOR[1],
        )
        rows = [f"{entry.mode} {entry.object_id}\t{path}\0" for path, entry in files.items()]
        git.run("update-index", "-z", "--index-info", feed=os.fsencode("".join(rows)))
        tree = git.text("write-tree", "--missing-ok")  # the other runs were never fetched
        arguments = ["commit-tree", "--no-gpg-sign", tree]
        if self.tip:
            arguments += ["-p", self.tip]
        return git.text(*arguments, feed=f"{message}\n".encode())

    def push(self, commit: str) -> None:
        # A thin pack would fetch the files that it is built against.
        self.git.run(
            "push", "--quiet", "--no-verify", "--no-thin", "origin", f"{commit}:{self.ref}"
        )


def folder_name(name: str) -> str:
    """A name as one folder, percent-encoded where needed, so that no two names share one."""

    def encoded(found: re.Match[str]) -> str:
        return "".join(f"%{byte:02X}" for byte in os.fsencode(found[0]))

    return re.sub(r"^\.|[^\w.-]", encoded, name)


def with_line(history: bytes, line: bytes) -> bytes:
    """Append a line, even to a file that an editor left without its last line end."""
    if history and not history.endswith(b"\n"):
        history += b"\n"
    return history + line
