"""Running git."""

import os
import subprocess
from pathlib import Path
from typing import NamedTuple

TIMEOUT_SECONDS = 600

Setting = tuple[str, str]  # a key of git's configuration, and its value


class GitError(Exception):
    """A command failed. The text is what git said."""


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
        """A command's output, or a GitError."""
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
            raise GitError(" ".join(done.stderr.decode(errors="replace").split()))
        return done.stdout

    def text(self, *arguments: str, feed: bytes = b"") -> str:
        return self.run(*arguments, feed=feed).decode(errors="replace").strip()

    def succeeds(self, *arguments: str) -> bool:
        try:
            self.run(*arguments)
        except GitError:
            return False
        return True

    def with_variables(self, **variables: str) -> "Git":
        return self._replace(environment=self.environment | variables)

    def with_settings(self, settings: list[Setting]) -> "Git":
        """Add settings through the environment, so that a secret is in no file or command line."""
        count = int(self.environment.get("GIT_CONFIG_COUNT") or 0)
        variables = {"GIT_CONFIG_COUNT": str(count + len(settings))}
        for index, (key, value) in enumerate(settings, start=count):
            variables[f"GIT_CONFIG_KEY_{index}"] = key
            variables[f"GIT_CONFIG_VALUE_{index}"] = value
        return self.with_variables(**variables)

    def has_commit(self, commit: str) -> bool:
        """Whether the commit is here, without asking the remote of a partial clone."""
        offline = self.with_variables(GIT_NO_LAZY_FETCH="1")
        return offline.succeeds("cat-file", "commit", commit)

    def parents(self, commit: str) -> list[str]:
        """A commit's parents. Unlike `git log`, this sees past the edge of a shallow clone."""
        header = self.text("cat-file", "commit", commit).partition("\n\n")[0]
        lines = header.split("\n")
        return [line.removeprefix("parent ") for line in lines if line.startswith("parent ")]

    def entries(self, tree: str, *options: str) -> dict[str, Entry]:
        """What a tree or a commit holds, by name."""
        entries = {}
        for line in self.run("ls-tree", "-z", "--full-tree", *options, tree).split(b"\0")[:-1]:
            facts, _, name = line.partition(b"\t")
            mode, _, object_id = facts.decode().split()
            entries[os.fsdecode(name)] = Entry(mode=mode, object_id=object_id)
        return entries

    def content(self, entry: Entry) -> bytes:
        return self.run("cat-file", "blob", entry.object_id)

    def fetch(self, commit: str, *, depth: int, leave_out: str) -> None:
        """Fetch a commit from `origin`. What the filter leaves out, git fetches when it is read."""
        self.run(
            "fetch",
            "--quiet",
            "--no-tags",
            "--no-auto-gc",
            "--no-write-fetch-head",
            f"--depth={depth}",
            f"--filter={leave_out}",
            "--",
            "origin",
            commit,
        )
