"""Running git."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from eval_gate.base.secrets import masked_message

TIMEOUT_SECONDS = 600

LINK = "120000"
SUBMODULE = "160000"
# A hook is started with these, which would lead each command back to the hook's repository.
HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX")

ConfigItem = tuple[str, str]  # a key of git's configuration, and its value


class GitError(Exception):
    """A command failed. The text is what git said, less any secret."""


class Entry(NamedTuple):
    """A file, link, folder or submodule in a commit."""

    mode: str
    object_id: str


class Git(NamedTuple):
    """A repository, and how to run commands in it."""

    git_dir: Path
    folder: Path  # where commands start
    environment: dict[str, str]

    def run(self, *arguments: str, feed: bytes = b"") -> bytes:
        """Return a command's output, or raise a GitError."""
        # Git checks who owns a repository only when it has to search for one. Naming it lets a
        # `container:` job read a checkout that belongs to the runner's user.
        command = ["git", f"--git-dir={self.git_dir}", *arguments]
        try:
            done = subprocess.run(
                command,
                cwd=self.folder,
                env=self.environment,
                input=feed,
                capture_output=True,
                timeout=TIMEOUT_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise GitError(str(error)) from None
        if done.returncode != 0:
            message = masked_message(done.stderr).decode(errors="replace")
            raise GitError(" ".join(message.split()))
        return done.stdout

    def text(self, *arguments: str, feed: bytes = b"") -> str:
        return self.run(*arguments, feed=feed).decode(errors="replace").strip()

    def succeeds(self, *arguments: str, feed: bytes = b"") -> bool:
        try:
            self.run(*arguments, feed=feed)
        except GitError:
            return False
        return True

    def with_variables(self, **variables: str) -> "Git":
        return self._replace(environment=self.environment | variables)

    def with_settings(self, settings: list[ConfigItem]) -> "Git":
        """Add settings through the environment, so that a secret is in no file or command line."""
        count = int(self.environment.get("GIT_CONFIG_COUNT") or 0)
        variables = {"GIT_CONFIG_COUNT": str(count + len(settings))}
        for index, (key, value) in enumerate(settings, start=count):
            variables[f"GIT_CONFIG_KEY_{index}"] = key
            variables[f"GIT_CONFIG_VALUE_{index}"] = value
        return self.with_variables(**variables)

    def borrowing_from(self, other: "Git") -> "Git":
        """Return this repository, able to read another's objects too."""
        if other.git_dir == self.git_dir:
            return self
        quoted = json.dumps(other.own_file("objects"), ensure_ascii=False)  # it may hold a colon
        return self.with_variables(GIT_ALTERNATE_OBJECT_DIRECTORIES=quoted)

    def own_file(self, name: str) -> str:
        """Return the path of one of git's own files, which differs in a worktree."""
        path = self.run("rev-parse", "--path-format=absolute", "--git-path", name)
        return os.fsdecode(path).rstrip("\n")

    # --- Commits ---

    def head(self) -> str:
        return self.text("rev-parse", "HEAD")

    def is_shallow(self) -> bool:
        return self.text("rev-parse", "--is-shallow-repository") == "true"

    def is_ancestor(self, old: str, new: str) -> bool:
        """Whether `new` is `old` or comes from it, as far as this repository can see."""
        has_both = self.has_commit(old) and self.has_commit(new)
        return has_both and self.succeeds("merge-base", "--is-ancestor", old, new)

    def has_commit(self, commit: str) -> bool:
        """Whether the commit is here, without asking the remote of a partial clone."""
        offline = self.with_variables(GIT_NO_LAZY_FETCH="1")
        return offline.succeeds("cat-file", "commit", commit)

    def parents(self, commit: str) -> list[str]:
        """Return a commit's parents. Unlike `git log`, this sees past a shallow clone's edge."""
        header = self.text("cat-file", "commit", commit).partition("\n\n")[0]
        lines = header.split("\n")
        return [line.removeprefix("parent ") for line in lines if line.startswith("parent ")]

    # --- Files ---

    def items(self, *arguments: str) -> list[str]:
        """Run a command that ends each item with a NUL, and return the items."""
        return os.fsdecode(self.run(*arguments)).split("\0")[:-1]

    def index_modes(self) -> dict[str, str]:
        """Return the mode of each tracked file."""
        return {item.partition("\t")[2]: item[:6] for item in self.items("ls-files", "-z", "-s")}

    def status(self, spare_folder: Path) -> dict[str, str]:
        """Return each uncommitted or untracked file with git's two letters: staged, unstaged."""
        options = ["--no-renames", "--untracked-files=all", "--ignore-submodules=none"]
        git = self.seeing_every_edit(spare_folder / "index")
        items = git.items("--no-optional-locks", "status", "--porcelain", "-z", *options)
        return {item[3:].removesuffix("/"): item[:2] for item in items}

    def seeing_every_edit(self, index_copy: Path) -> "Git":
        """Return this checkout with an index that hides no edit.

        A file that is marked assume-unchanged or skip-worktree would not show as edited, so those
        marks are cleared in a copy of the index.
        """
        marked = [item[2:] for item in self.items("ls-files", "-z", "-v") if item[0] in "hsS"]
        on_disk = [name for name in marked if os.path.lexists(self.folder / name)]
        if not on_disk:
            return self
        shutil.copy2(self.own_file("index"), index_copy)
        git = self.with_variables(GIT_INDEX_FILE=str(index_copy))
        for flag in ("--no-assume-unchanged", "--no-skip-worktree"):  # git takes one at a time
            git.run("update-index", flag, "-z", "--stdin", feed=os.fsencode("\0".join(on_disk)))
        return git

    def changes(self, diff: str, *arguments: str) -> dict[str, str]:
        """Run a command such as `diff-tree`, and return each changed file with its old mode."""
        items = self.items(diff, "-z", "--no-renames", "--ignore-submodules=none", *arguments, "--")
        return {name: facts[1:7] for facts, name in zip(items[::2], items[1::2], strict=True)}

    def entries(self, tree: str, *options: str) -> dict[str, Entry]:
        """Return what a tree or a commit holds, by name."""
        entries = {}
        for item in self.items("ls-tree", "-z", "--full-tree", *options, tree):
            facts, _, name = item.partition("\t")
            mode, _, object_id = facts.split()
            entries[name] = Entry(mode=mode, object_id=object_id)
        return entries

    def content(self, entry: Entry) -> bytes:
        return self.run("cat-file", "blob", entry.object_id)

    def fetch(self, *objects: str, leave_out: str, depth: int | None = None) -> None:
        """Fetch from `origin`. What the filter leaves out, git fetches when it is read."""
        options = ["--quiet", "--no-tags", "--no-auto-gc", "--no-write-fetch-head"]
        if depth:
            options.append(f"--depth={depth}")
        self.run("fetch", *options, f"--filter={leave_out}", "--", "origin", *objects)


def is_checkout(folder: Path) -> bool:
    return os.path.exists(folder / ".git")


def open_checkout(root: Path, environment: dict[str, str]) -> Git:
    variables = {name: value for name, value in environment.items() if name not in HOOK_VARIABLES}
    variables["GIT_TERMINAL_PROMPT"] = "0"
    return Git(git_dir=root / ".git", folder=root, environment=variables)


def hide_from_git(folder: Path) -> None:
    """Have git ignore a folder of ours, with no change to the user's own `.gitignore`."""
    (folder / ".gitignore").write_bytes(b"*\n")
