"""What eval-gate is asked to do, and what it needs to know of the place where it runs."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

from eval_gate.base.git import Git
from eval_report.base.rules import Settings
from eval_report.base.sentences import Phrase

DEFAULT_RULES = "evals/rules.toml"
DEFAULT_NAME = "eval-report"
DEFAULT_LABEL = "eval-accepted"


class Command(NamedTuple):
    """How to run the evaluation, as the [run] table or the input `rerun` says."""

    text: str
    output: str
    baseline_runs: int = 1
    depends: Sequence[str] = ()  # none stands for everything
    exit_codes: Sequence[int] = ()  # none stands for 0, and for 1 with no sign of a crash
    folder: Path | None = None  # where it starts, if not at the repository's root

    @property
    def writes_a_folder(self) -> bool:
        """Whether `output` is a folder, whose result files are the run's shards."""
        return self.output.endswith("/")


@dataclass(frozen=True)
class Setup:
    """The action's inputs or the command's flags, with the [run] table filling their gaps."""

    rules: list[str]
    suite: list[str] = field(default_factory=list)
    suite_in_base: list[str] = field(default_factory=list)  # if a change moves or drops it
    baseline: list[str] = field(default_factory=list)
    candidate: list[str] = field(default_factory=list)  # if there is none, the command makes it
    fields: Settings = field(default_factory=dict)
    baseline_where: dict[str, str] = field(default_factory=dict)
    candidate_where: dict[str, str] = field(default_factory=dict)
    repeats: bool = False
    scorer: str | None = None
    pass_at: float | None = None
    given_name: str = ""
    from_base: bool = True
    baseline_branch: str = ""
    accept_label: str = ""
    rerun: str = ""
    force: bool = False  # record a run though it is short, far below the baseline or mixed
    command: Command | None = None
    new_place: tuple[str, str] | None = None  # the name and baseline branch that a change brings

    @property
    def name(self) -> str:
        """The name of the stored runs, the uploads and the comment."""
        return self.given_name or DEFAULT_NAME

    @property
    def command_to_run(self) -> Command | None:
        """The command, unless the candidate is given and it serves only for reruns."""
        return None if self.candidate else self.command


class Advice(NamedTuple):
    """The remedies that differ from host to host. Each is a whole sentence."""

    to_reach: Phrase  # origin
    to_push: Phrase
    to_record: Phrase
    to_record_branch: Phrase  # one that is not recorded yet
    to_force: Phrase  # a recording that was refused
    to_get_python: Phrase
    to_wait: Phrase  # for a provider that is down


class Host(Protocol):
    """Where a task runs. A question that it cannot answer raises an InputError or a GitError."""

    advice: Advice

    def checkout(self) -> Git:
        """Return the repository that is checked or recorded, able to log in to `origin`."""

    def checkout_at(self, folder: Path) -> Git | None:
        """Return the checkout whose top is this folder, if a change may have written its files."""

    def base_commit(self, checkout: Git) -> str:
        """Return the commit that a change would be merged into, or else the one at hand."""

    def merged_commit(self) -> str:
        """Return the base commit, leaving out any other changes that wait to be merged."""

    def is_accepted(self, label: str) -> bool:
        """Whether somebody has accepted the loss that this change may bring."""

    def has_accepted_any(self, commits: Iterable[str], label: str) -> bool:
        """Whether one of these commits merged a change whose loss was accepted."""

    def acceptance(self, label: str) -> Phrase:
        """Say what accepted the change, as the subject of a sentence."""

    def how_to_accept(self, label: str) -> Phrase:
        """Say how to accept a change, as the end of a sentence."""

    def author(self) -> tuple[str, str]:
        """Return the name and address for a commit on the baseline branch."""

    def environment(self) -> dict[str, str]:
        """Return the variables for a program that we start."""

    def keep_runs(self, paths: list[str]) -> Phrase:
        """Save the files of a recording that could not be stored, and say where they are."""


class Scratch(NamedTuple):
    """A folder outside the checkout, for all that a task copies, fetches or writes."""

    folder: Path
    fetched: dict[str, Git]  # the repository into which each commit was fetched
    names: dict[str, str]  # what a message calls each file here, whose path tells a reader nothing

    def new_folder(self, purpose: str) -> Path:
        return Path(tempfile.mkdtemp(prefix=f"{purpose}-", dir=self.folder))

    def name(self, path: Path, origin: str, name: str) -> str:
        """Have messages call a file `[origin] name`, and return its path."""
        self.names[str(path)] = f"[{origin}] {name}"
        return str(path)

    def copy(self, path: str) -> str:
        """Copy a file under the same name, since a reader may take a task from that name.

        A path that is no file is returned as it is, for the gate to refuse.
        """
        if not os.path.isfile(path):
            return path
        copy = str(shutil.copyfile(path, self.new_folder("copy") / Path(path).name))
        self.names[copy] = self.names.get(path, path)
        return copy

    def without_own_paths(self, text: str) -> str:
        """Put the name of each temporary file in the place of its path."""
        for path in sorted(self.names, key=len, reverse=True):
            text = text.replace(path, self.names[path])
        return text


class Task(NamedTuple):
    """One check or one recording."""

    setup: Setup
    host: Host
    is_change: bool  # otherwise it is a commit of a branch, which has no base
    branch: str  # the one that is recorded or proposed to; empty if there is none
    lang: str
    scratch: Scratch
    warnings: list[Phrase]  # any part may add one; they are told first
