"""The baseline branch: storing a run there, and finding the one for a commit.

    README.md                                   the pictures, and the latest totals
    runs/NAME/BRANCH/history.jsonl              the totals of every run ever recorded
    runs/NAME/BRANCH/chart.svg
    runs/NAME/BRANCH/cases.jsonl                each case's history; an older release wrote none
    runs/NAME/BRANCH/cases.svg
    runs/NAME/BRANCH/COMMIT/                    one run; see run_files.py

Later releases must go on reading this layout.
"""

import gzip
import json
import os
import random
import re
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, TypeVar
from urllib.parse import unquote

from eval_gate.base.git import Entry, GitError
from eval_gate.base.task import Task
from eval_gate.baselines.front_page import Series, chart, picture, readme
from eval_gate.baselines.history import KEPT_RECORDINGS, History, history_bytes, read_history
from eval_gate.baselines.run_files import Recording, files_of, unpack
from eval_gate.baselines.totals import Totals, read_totals
from eval_gate.repo.origin import branch_tips, first_parents, scratch_repository, tip_of
from eval_report.base.errors import InputError
from eval_report.base.sentences import Text

MAX_PUSHES = 40  # each lost race means that another job has won
MAX_FAILURES = 4  # fetches or pushes in a row that fail although nobody else pushed
HISTORY_PATH = re.compile(r"runs/([^/]+)/([^/]+)/history\.jsonl")
RUN_PATH = re.compile(r"runs/([^/]+)/([^/]+)/(\w+)/run\.json")

T = TypeVar("T")


class Stored(NamedTuple):
    """The run that was found for a base commit."""

    recording: Recording
    commit: str
    branch: str  # the one that recorded it
    base_commit: str
    behind: int  # first parents between the two
    is_target_recorded: bool  # if not, no newer run is on its way
    cases: int  # how many it has; 0 if its totals are lost
    history: History


class Ledger(NamedTuple):
    """What a branch remembers of its recordings, besides their runs."""

    totals: bytes  # the file, which keeps the lines that this release cannot read
    history: History


class Store:
    """The branch's tip, as it was when last fetched."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.branch = task.setup.baseline_branch
        self.ref = f"refs/heads/{self.branch}"
        self.name = folder_name(task.setup.name)
        self.home = f"runs/{self.name}/{folder_name(task.branch)}"
        self.checkout = task.host.checkout()
        self.git = scratch_repository(task.scratch, self.checkout)
        if not self.git.succeeds("check-ref-format", self.ref):
            raise InputError(BAD_BRANCH_NAME(branch=self.branch))
        self.tip = ""
        self.files: dict[str, Entry] = {}
        self.refresh()
        if not self.tip:
            self.refuse_a_clash()

    def refuse_a_clash(self) -> None:
        """Refuse a name that git cannot create, as `evals` beside the branch `evals/new-cases`."""
        for other in branch_tips(self.git):
            if other.startswith(f"{self.branch}/") or self.branch.startswith(f"{other}/"):
                raise InputError(BRANCH_NAMES_CLASH(branch=self.branch, other=other))

    def refresh(self) -> None:
        """Fetch the tip, if it has moved. If that fails, the store stays as it was."""
        tip = tip_of(self.git, self.branch)
        if tip == self.tip:
            return
        files = {}
        if tip:
            self.git.fetch(tip, depth=1, leave_out="blob:none")
            files = self.git.entries(tip, "-r")
        is_ours = any(HISTORY_PATH.fullmatch(path) for path in files)
        if not is_ours and files.keys() - {"README.md"}:
            raise InputError(BRANCH_IN_USE(branch=self.branch))
        self.tip, self.files = tip, files

    def read(self, path: str) -> bytes:
        """Return a file of the tip, or no bytes if there is none."""
        if path not in self.files:
            return b""
        return self.git.content(self.files[path])

    # --- Finding ---

    def is_empty(self) -> bool:
        """Whether nothing at all is stored under this name."""
        return not any(path.startswith(f"runs/{self.name}/") for path in self.files)

    def nearest(self) -> tuple[str, str, int] | None:
        """Find the base commit, or its nearest first parent, that has a run.

        Return that commit, the folder of the branch that recorded it, and how far back it is.
        """
        homes = self.homes()
        if not homes:
            return None
        line = first_parents(self.task.scratch, self.checkout, self.base_commit())
        for distance, commit in enumerate(line):
            if commit in homes:
                return commit, homes[commit], distance
        return None

    def base_commit(self) -> str:
        return self.task.host.base_commit(self.checkout)

    def find(self) -> Stored:
        """Find the nearest run, and copy it to disk."""
        task = self.task
        nearest = self.nearest()
        if nearest is None:
            missing = NO_RUN_FOR_BASE(
                name=task.setup.name,
                branch=self.branch,
                commit=self.base_commit()[:12],
                advice=task.host.advice.to_record_branch,
            )
            raise InputError(missing)
        commit, home, behind = nearest
        self.fetch_together(f"{home}/{commit}/", f"{home}/history.jsonl", f"{home}/cases.jsonl")
        return Stored(
            recording=self.copy_out(f"{home}/{commit}"),
            commit=commit,
            branch=unquote(home.rpartition("/")[2]),
            base_commit=self.base_commit(),
            behind=behind,
            is_target_recorded=not task.branch or self.home in self.homes().values(),
            cases=self.size_of(home, commit),
            history=self.history(home),
        )

    def totals(self, home: str) -> list[Totals]:
        return read_totals(self.read(f"{home}/history.jsonl"))

    def history(self, home: str) -> History:
        return read_history(self.read(f"{home}/cases.jsonl"))

    def size_of(self, home: str, commit: str) -> int:
        """Count the cases of a commit's run, without reading it."""
        return next((run.cases for run in reversed(self.totals(home)) if run.commit == commit), 0)

    def commits_after(self, commit: str) -> set[str]:
        """Return the commits that the task's branch has gained since this one, if it holds it."""
        tip = tip_of(self.git, self.task.branch)
        if not tip:
            return set()
        later: set[str] = set()
        for parent in first_parents(self.task.scratch, self.checkout, tip):
            if parent == commit:
                return later
            later.add(parent)
        return set()

    def last_recorded(self, commit: str) -> tuple[str, int] | None:
        """Find the nearest first parent that this very branch recorded, and how far back it is.

        Another branch's run will not do, since that branch drops it as it moves on.
        """
        commits = {recorded for recorded, home in self.homes().items() if home == self.home}
        if not commits:
            return None
        line = first_parents(self.task.scratch, self.checkout, commit)
        return next(((parent, far) for far, parent in enumerate(line) if parent in commits), None)

    def last_rules(self) -> str:
        """Return the rules file of this branch's newest run, if that is known."""
        runs = self.totals(self.home)
        try:
            return str(json.loads(self.read(f"{self.home}/{runs[-1].commit}/run.json"))["rules"])
        except (ValueError, LookupError, TypeError):
            return ""

    def homes(self) -> dict[str, str]:
        """Return the folder that holds each commit's run. Of two, the task's branch's is taken."""
        homes: dict[str, str] = {}
        for path in self.files:
            found = RUN_PATH.fullmatch(path)
            if not found:
                continue
            name, branch, commit = found.groups()
            if name == self.name and (commit not in homes or unquote(branch) == self.task.branch):
                homes[commit] = f"runs/{name}/{branch}"
        return homes

    def fetch_together(self, *prefixes: str) -> None:
        """Fetch these files in one trip, where git would make one for each as it is read."""
        ids = {entry.object_id for path, entry in self.files.items() if path.startswith(prefixes)}
        with suppress(GitError):
            self.git.fetch(*ids, leave_out="blob:none")

    def copy_out(self, folder: str) -> Recording:
        """Write a stored run to disk, whole or not at all."""
        try:
            return unpack(self.task, lambda name: self.git.content(self.files[f"{folder}/{name}"]))
        except (
            ValueError,
            KeyError,
            TypeError,
            AttributeError,
            EOFError,
            gzip.BadGzipFile,
            zlib.error,
        ):
            advice = self.task.host.advice.to_record
            damaged = DAMAGED_RUN(path=folder, branch=self.branch, advice=advice)
            raise InputError(damaged) from None

    # --- Storing ---

    def try_login(self) -> None:
        """Fail now, before a run is paid for, if origin would not take a push from us."""
        # A dry run logs in and sends nothing. An unused name cannot be behind another job's push.
        target = f"{self.commit({}, 'Try the login')}:refs/heads/eval-gate-login"
        try:
            self.git.run("push", "--dry-run", "--quiet", "--no-verify", "origin", target)
        except GitError as error:
            says = LOGIN_REFUSED(cause=str(error), advice=self.task.host.advice.to_push)
            raise InputError(says) from None

    def add(
        self, commit: str, recording: Recording, enter: Callable[[Ledger], tuple[Ledger, T]]
    ) -> T:
        """Store a run of the task's branch. `enter` adds it to the ledger, and gives the result.

        The push is never forced. If another job got there first, the commit is made again on top.
        """
        folder = f"{self.home}/{commit}"
        run_files = {
            f"{folder}/{name}": self.write(content) for name, content in files_of(recording).items()
        }
        results: list[T] = []  # one for each push that was started
        failures = 0
        for _ in range(MAX_PUSHES):
            tip_before = self.tip
            try:
                self.refresh()
                if not run_files.items() <= self.files.items():  # a failed push may have landed
                    ledger, result = enter(self.ledger())
                    files = self.next_files(commit, run_files, ledger)
                    results.append(result)
                    self.push(self.commit(files, f"Record {self.name} at {commit}"))
                return results[-1]
            except GitError as error:
                cause = str(error)
            failures = failures + 1 if self.tip == tip_before else 1
            if failures == MAX_FAILURES:
                break
            time.sleep(random.random() * 2 ** (failures - 1))  # racing jobs fall out of step too
        advice = self.task.host.advice.to_push
        raise InputError(PUSH_REFUSED(branch=self.branch, cause=cause, advice=advice))

    def ledger(self) -> Ledger:
        """Return the ledger of the task's branch.

        A branch with none takes over that of the branch which it continues, as after a rename.
        """
        home = self.home
        if f"{home}/history.jsonl" not in self.files and (nearest := self.nearest()):
            commit, other, _ = nearest
            if [run.commit for run in self.totals(other)[-1:]] == [commit]:
                home = other
        return Ledger(self.read(f"{home}/history.jsonl"), self.history(home))

    def next_files(self, new: str, run_files: dict[str, Entry], ledger: Ledger) -> dict[str, Entry]:
        """Return the tip's files with this run added, the oldest dropped, and the pages redrawn."""
        home = self.home
        runs = read_totals(ledger.totals)
        newest = list(dict.fromkeys(run.commit for run in reversed(runs)))[:KEPT_RECORDINGS]
        # An earlier run of the new commit is replaced whole.
        kept = tuple(f"{home}/{commit}/" for commit in newest if commit != new)
        files = dict(run_files)
        for path, entry in self.files.items():
            if path.startswith(kept) or not path.startswith(f"{home}/"):
                files[path] = entry
        files[f"{home}/history.jsonl"] = self.write(ledger.totals)
        files[f"{home}/chart.svg"] = self.write(chart(runs).encode())
        files[f"{home}/cases.jsonl"] = self.write(history_bytes(ledger.history))
        if drawn := picture(ledger.history, self.task.lang):
            files[f"{home}/cases.svg"] = self.write(drawn.encode())
        files["README.md"] = self.write(readme(self.all_series(files), self.task.lang).encode())
        return files

    def all_series(self, files: dict[str, Entry]) -> list[Series]:
        all_series = []
        for path in sorted(files):
            if found := HISTORY_PATH.fullmatch(path):
                picture_path = f"runs/{found[1]}/{found[2]}/cases.svg"
                series = Series(
                    name=unquote(found[1]),
                    branch=unquote(found[2]),
                    chart_path=f"runs/{found[1]}/{found[2]}/chart.svg",
                    picture_path=picture_path if picture_path in files else None,
                    runs=read_totals(self.git.content(files[path])),
                )
                all_series.append(series)
        return all_series

    def write(self, content: bytes) -> Entry:
        object_id = self.git.text("hash-object", "-w", "--stdin", feed=content)
        return Entry(mode="100644", object_id=object_id)

    def commit(self, files: dict[str, Entry], message: str) -> str:
        """Make a commit on top of the tip that holds exactly these files."""
        name, address = self.task.host.author()
        git = self.git.with_variables(
            GIT_INDEX_FILE=str(self.task.scratch.new_folder("index") / "index"),
            GIT_AUTHOR_NAME=name,
            GIT_AUTHOR_EMAIL=address,
            GIT_COMMITTER_NAME=name,
            GIT_COMMITTER_EMAIL=address,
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


BAD_BRANCH_NAME = Text(
    en="{branch} cannot be the name of a branch.\n"
    "Give the baseline branch a name such as `eval-baselines`.",
    zh="{branch} 不是合法的分支名。\n请把基线分支命名为 `eval-baselines` 之类的名称。",
)
BRANCH_IN_USE = Text(
    en="The branch {branch} holds files that are not baselines.\n"
    "Give the baseline branch a new name, such as `eval-baselines`. Recording creates it.",
    zh="分支 {branch} 上存放的不是基线。\n"
    "请给基线分支换一个新名称，例如 `eval-baselines`，记录时会自动创建。",
)
BRANCH_NAMES_CLASH = Text(
    en="Git cannot create the branch {branch} beside the branch {other}.\n"
    "Give the baseline branch another name, such as `eval-baselines`.",
    zh="已有分支 {other}，git 无法再创建分支 {branch}。\n"
    "请给基线分支换一个名称，例如 `eval-baselines`。",
)
LOGIN_REFUSED = Text(
    en="Nothing was run, since a push to `origin` would fail: {cause}.\n{advice}",
    zh="无法推送到 `origin`，因此没有运行评测：{cause}。\n{advice}",
)
PUSH_REFUSED = Text(
    en="The push to {branch} failed: {cause}.\n"
    "Record again. If the repository has a rule such as signed commits, exempt that branch "
    "from it. {advice}",
    zh="推送到 {branch} 失败：{cause}。\n"
    "请重新记录。如有要求提交签名之类的规则，请排除该分支。{advice}",
)
NO_RUN_FOR_BASE = Text(
    en="The branch {branch} holds no run of {name} for the commit {commit} or one before it.\n"
    "Bring this change up to date with its target branch. {advice}",
    zh="分支 {branch} 上没有 {name} 在提交 {commit} 或更早提交上的运行结果。\n"
    "请把本次改动更新到目标分支的最新提交。{advice}",
)
DAMAGED_RUN = Text(
    en="The run {path} on the branch {branch} is damaged.\n{advice}",
    zh="分支 {branch} 上的运行结果 {path} 已损坏。\n{advice}",
)


def folder_name(name: str) -> str:
    """Turn a name into one folder name, percent-encoded so that no two names share one."""

    def encoded(found: re.Match[str]) -> str:
        return "".join(f"%{byte:02X}" for byte in os.fsencode(found[0]))

    return re.sub(r"^\.|[^\w.-]", encoded, name)
