"""The files that an evaluation depends on, and which of them have changed.

A file that is wrongly left out turns the gate off, while one too many only costs a run. So unlike
in paths.py, a wildcard matches dot-files and folders too. Only the files that git tracks or would
track are seen.
"""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

from eval_gate.base.git import LINK, SUBMODULE, Git
from eval_gate.base.globs import Pattern, tails_after
from eval_gate.base.paths import MAX_LINKS, from_root
from eval_gate.base.task import Command, Task
from eval_gate.repo.origin import holder_of, with_trees
from eval_report.base.errors import InputError, Where
from eval_report.base.sentences import Text

WORKFLOWS = (".github/workflows", ".github/actions", ".gitlab-ci.yml", "Jenkinsfile")


class Dependencies:
    """The files of the working tree that count. A pattern that matches none is refused."""

    def __init__(self, task: Task, command: Command) -> None:
        self.task = task
        self.checkout = task.host.checkout()
        self.states = self.status()
        self.modes = self.checkout.index_modes()
        root = self.checkout.folder
        self.links = link_targets(root, [*self.with_mode(LINK), *self.states])
        self.patterns: set[Pattern] = set()
        for text in command.depends or ["**"]:
            patterns = through_links({pattern_of(text)}, self.links)
            if not any(map(self.matches_a_file, patterns)):
                where = Where(task.setup.rules[0], path="run.depends")
                raise InputError(DEPENDS_ON_NOTHING(pattern=text), where)
            self.patterns |= patterns
        self.listed = set(self.patterns)  # those of `depends` alone
        always = [*WORKFLOWS, *named_by_setup(task, root), *named_by_command(command.text)]
        self.patterns |= through_links(set(filter(None, map(pattern_of, always))), self.links)

    def status(self) -> dict[str, str]:
        return self.checkout.status(self.task.scratch.new_folder("index"))

    def with_mode(self, wanted: str) -> list[str]:
        return [name for name, mode in self.modes.items() if mode == wanted]

    def matches_a_file(self, pattern: Pattern) -> bool:
        """Whether a pattern matches any file, or leads into a submodule, whose files are unseen."""
        if any(() in tails(pattern, name) for name in [*self.modes, *self.states]):
            return True
        leads_in = any(tails(pattern, name) for name in self.with_mode(SUBMODULE))
        return leads_in and pattern[0] != "**"

    def counts(self, name: str, old_mode: str = "") -> bool:
        """Whether a pattern matches this file, or could go on through this link or submodule."""
        left = {tail for pattern in self.patterns for tail in tails(pattern, name)}
        if name in self.links or {old_mode, self.modes.get(name)} & {LINK, SUBMODULE}:
            return bool(left)
        return () in left

    def uncommitted(self) -> list[str]:
        return [name for name in self.states if self.counts(name)]

    def edited_meanwhile(self) -> list[str]:
        """Return the tracked files that count, and that were edited since we first looked."""
        edited = [name for name in self.status() if name not in self.states]
        return [name for name in edited if name in self.modes and self.counts(name)]

    def is_listed(self, name: str) -> bool:
        """Whether `depends` itself matches a file. One that the command names may be its cache."""
        return any(() in tails(pattern, name) for pattern in self.listed)

    def changed_since(self, commit: str) -> list[str]:
        """Return the files that count and differ between a commit and the working tree."""
        git = self.checkout.borrowing_from(holder_of(self.task.scratch, self.checkout, commit))
        unstaged = [name for name in self.uncommitted() if self.states[name][1] != " "]
        return self.among(git, "diff-index", "--cached", commit) + unstaged

    def has_changed_at_all(self, old: str, new: str, distance: int) -> bool:
        """Whether a file that counts has changed since `old`, even if the change was undone.

        That commit's own recording may still be running, and would then stay the baseline.
        """
        if self.changed_since(old):
            return True
        if distance < 2:
            return False
        git = with_trees(self.task.scratch, self.checkout, new, old, distance)
        each_commit = ["--first-parent", "--raw", "--format=", "--no-show-signature"]
        return bool(self.among(git, "log", *each_commit, f"{old}..{new}"))

    def commits_between(self, old: str, new: str, distance: int) -> int:
        """Count the first parents from `new` back to `old` that changed a file that counts."""
        git = with_trees(self.task.scratch, self.checkout, new, old, distance)
        names = self.among(git, "diff-tree", "-r", old, new)
        if not names:
            return 0
        feed = os.fsencode("\n".join([f"{old}..{new}", "--", *names, ""]))
        literal = git.with_variables(GIT_LITERAL_PATHSPECS="1")
        return int(literal.text("rev-list", "--first-parent", "--count", "--stdin", feed=feed))

    def among(self, git: Git, *diff: str) -> list[str]:
        return [name for name, mode in git.changes(*diff).items() if self.counts(name, mode)]


DEPENDS_ON_NOTHING = Text(
    en="{pattern} matches no file that git tracks or would track.\n"
    "Correct it or remove it. A pattern starts from the repository's root.",
    zh="{pattern} 没有匹配到任何文件（被 git 忽略的不算）。\n请更正或删除。路径从仓库根目录算起。",
)


# --- Patterns ---


def pattern_of(text: str) -> Pattern:
    """Parse a glob from the repository's root. As in a workflow, `**.py` is `**/*.py`."""
    spelt_out = re.sub(r"\*\*(?=[^/*])", "**/*", posixpath.normpath(text))
    return tuple(part for part in spelt_out.split("/") if part not in ("", "."))


def tails(pattern: Pattern, name: str) -> set[Pattern]:
    """Return what can be left of a pattern once it has come to this path.

    An empty tail is a match. It stays one, since a folder stands for all below it.
    """
    left = {pattern}
    for part in name.split("/"):
        left = {tail for rest in left for tail in tails_after(rest, part)}
        if not left:
            break
    return left


def link_targets(root: Path, names: Iterable[str]) -> dict[str, Pattern]:
    """Return where each link among these files points, from the root."""
    targets = {}
    for name in names:
        link = root / name
        if link.is_symlink():
            targets[name] = pattern_of(from_root(root, link.parent / link.readlink()))
    return targets


def through_links(patterns: set[Pattern], links: dict[str, Pattern]) -> set[Pattern]:
    """Return these patterns, and what each goes on to match beyond the links that it meets."""
    found = set(patterns)
    for _ in range(MAX_LINKS):
        beyond = {
            target + tail
            for pattern in patterns
            for name, target in links.items()
            for tail in tails(pattern, name)
        }
        patterns = beyond - found
        found |= patterns
    return found


# --- What counts without being listed ---


def named_by_setup(task: Task, root: Path) -> Iterator[str]:
    for path in task.setup.rules + task.setup.suite + task.setup.baseline:
        yield from_root(root, path)
        yield from_root(root, os.path.realpath(path))  # the way to the root may have a link


def named_by_command(command: str) -> Iterator[str]:
    """Yield each path that the command may mean. Most words name nothing, which does no harm."""
    command = re.sub(r"\$\{?\w+\}?", "", command)  # as in $PWD/evals/run.py
    words = re.findall(r"""[^\s"'`=;&|()<>,:]+""", command)
    quoted = [found[2] for found in re.finditer(r"""(["'])(.*?)\1""", command)]
    folders = ["."]
    for before, word in pairwise(["", *words, *quoted]):
        if before in ("cd", "pushd"):  # what runs there may read any file there
            folders += [posixpath.join(folders[-1], word), word]
            yield from folders[-2:]
            continue
        paths = [word, re.sub(r"(?<=\w)@\w+$", "", word)]  # as in Inspect's task.py@name
        if before == "-m":
            module = word.replace(".", "/")
            paths = [module, f"{module}.py"]
        yield from (posixpath.join(folder, path) for folder in folders for path in paths)
