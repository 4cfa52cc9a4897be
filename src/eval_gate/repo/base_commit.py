"""Reading files as the base commit has them, where a change cannot edit them."""

import os
from pathlib import Path
from typing import NamedTuple

from eval_gate.base.git import LINK, SUBMODULE, Entry, Git, GitError
from eval_gate.base.paths import LFS_POINTER, BrokenLinkError, Disk, Kind, Place, find, on_disk
from eval_gate.base.task import Scratch, Task
from eval_gate.repo.origin import holder_of, unreachable
from eval_report.base.errors import InputError, Where
from eval_report.base.sentences import Text

KINDS = {"040000": Kind.FOLDER, SUBMODULE: Kind.FOLDER, LINK: Kind.LINK}


class Found(NamedTuple):
    """What a pattern stands for in the base."""

    paths: list[str]  # none if the base lacks it
    commit: str  # empty if the files are outside the checkout under test
    unchanged: bool  # the change has the same files there


class Commit:
    """One commit of a checkout, read by the paths that its files would have on disk."""

    def __init__(self, scratch: Scratch, checkout: Git, commit_id: str) -> None:
        self.id = commit_id
        self.checkout = checkout
        self.source = holder_of(scratch, checkout, commit_id)
        self.listings: dict[Path, dict[str, Entry]] = {}

    def name(self, path: Path) -> str:
        return path.relative_to(self.checkout.folder).as_posix()

    def entry(self, path: Path) -> Entry | None:
        return self.listing(path.parent).get(path.name)

    def listing(self, folder: Path) -> dict[str, Entry]:
        """Return a folder's entries. A submodule is refused, since its files are not here."""
        if folder not in self.listings:
            tree = self.id
            if folder != self.checkout.folder:
                entry = self.listing(folder.parent)[folder.name]
                if entry.mode == SUBMODULE:
                    raise InputError(BASE_SUBMODULE(path=self.name(folder)))
                tree = entry.object_id
            self.listings[folder] = self.source.entries(tree)
        return self.listings[folder]

    def stored(self, path: Path) -> bytes:
        """Return a file's bytes as git keeps them, or a link's target."""
        return self.source.content(self.listing(path.parent)[path.name])

    def checked_out(self, path: Path) -> bytes:
        """Return a file's bytes after the checkout's filters, such as Git LFS."""
        is_pointer = self.stored(path).startswith(LFS_POINTER)  # this fetches it, if need be
        git = self.checkout.borrowing_from(self.source)
        object_id = self.listing(path.parent)[path.name].object_id
        try:
            content = git.run("cat-file", "--filters", f"--path={self.name(path)}", object_id)
        except GitError:
            if not is_pointer:
                raise
            content = LFS_POINTER
        if content.startswith(LFS_POINTER):
            raise InputError(BASE_LFS_POINTER(path=self.name(path)))
        return content


BASE_SUBMODULE = Text(
    en="{path} is a submodule, so its files cannot be read from the base commit.\n"
    "Keep the rules and the baseline in this repository, and keep globs out of the submodule.",
    zh="{path} 是子模块，无法从目标分支的提交中读取其中的文件。\n"
    "请把规则和基线放在本仓库中，并避免通配符匹配到子模块。",
)
BASE_LFS_POINTER = Text(
    en="In the base commit {path} is a Git LFS pointer, and its content could not be fetched.\n"
    "Install Git LFS and check out with `lfs: true`, or use `baseline-branch`.",
    zh="{path} 在目标分支的提交中是 Git LFS 指针，且无法获取其内容。\n"
    "请安装 Git LFS 并在检出时设置 `lfs: true`，或改用 `baseline-branch`。",
)


class Base(Disk):
    """The disk as it would be if each checkout under test were at the base commit."""

    def __init__(self, task: Task) -> None:
        self.host = task.host
        self.scratch = task.scratch
        self.folder = task.scratch.folder / "base"  # for the copies
        self.commits: dict[Path, Commit | None] = {}

    def kind(self, path: Path) -> Kind:
        commit = self.commit_over(path.parent)
        if commit is None:
            return super().kind(path)
        entry = commit.entry(path)
        if entry is None:
            return Kind.ABSENT
        return KINDS.get(entry.mode, Kind.FILE)

    def names(self, folder: Path) -> list[str]:
        if commit := self.commit_over(folder):
            return list(commit.listing(folder))
        return super().names(folder)

    def target(self, link: Path) -> Path:
        if commit := self.commit_over(link.parent):
            return Path(os.fsdecode(commit.stored(link)))
        return super().target(link)

    def commit_over(self, folder: Path) -> Commit | None:
        """Return the base commit of the outermost checkout under test that holds this folder."""
        for root in [*reversed(folder.parents), folder]:
            if root not in self.commits:
                self.commits[root] = self.open_commit(root)
            if self.commits[root]:
                return self.commits[root]
        return None

    def open_commit(self, root: Path) -> Commit | None:
        checkout = self.host.checkout_at(root)
        if checkout is None:
            return None
        return Commit(self.scratch, checkout, self.host.base_commit(checkout))

    def read(self, pattern: str) -> Found:
        """Copy out the files that a pattern stands for. What cannot be read is an InputError."""
        try:
            self.require_checkout(pattern)
            places = find(self, pattern)
            if not places and self.is_checked_out_apart(pattern):
                return Found(paths=on_disk([pattern]), commit="", unchanged=True)
            paths = [self.copy(place) for place in places]
            commit_id = ""
            for place in places:
                if commit := self.commit_over(place.real.parent):
                    commit_id = commit.id
            unchanged = self.is_unchanged(pattern, places, paths)
        except BrokenLinkError as error:
            link = os.path.relpath(error.link)
            raise InputError(BASE_BROKEN_LINK(path=link), Where(pattern)) from None
        except GitError as error:
            raise unreachable(self.host.advice, error) from None
        return Found(paths=paths, commit=commit_id, unchanged=unchanged)

    def require_checkout(self, pattern: str) -> None:
        """Refuse a workspace that is no checkout.

        Without git, actions/checkout unpacks an archive. Its files would seem to be outside any
        checkout, and so out of the change's reach.
        """
        if Path(os.path.realpath(pattern)).is_relative_to(Path.cwd()):
            self.host.checkout()  # which raises if there is none

    def is_checked_out_apart(self, pattern: str) -> bool:
        """Whether these files belong to a second checkout, in a folder of the one under test."""
        paths = [Path(os.path.realpath(path)) for path in on_disk([pattern])]
        return all(path.is_file() and self.is_in_other_checkout(path) for path in paths)

    def is_in_other_checkout(self, path: Path) -> bool:
        """Whether the nearest checkout above a file is one that the change has no part in."""
        for folder in path.parents:
            if self.host.checkout_at(folder):
                return False
            if (folder / ".git").is_dir():  # a submodule's is a file
                return True
        return False

    def copy(self, place: Place) -> str:
        """Copy a file of the base to where the gate can read it, and return that path."""
        commit = self.commit_over(place.real.parent)
        if commit is None:
            return str(place.real)
        copy = self.folder / commit.id[:12] / commit.name(place.real)
        if place.named.name != place.real.name:
            copy = self.scratch.new_folder("base-link") / place.named.name
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(commit.checked_out(place.real))
        return self.scratch.name(copy, commit.id[:12], commit.name(place.real))

    def is_unchanged(self, pattern: str, places: list[Place], paths: list[str]) -> bool:
        """Whether the change has these same files, and no others, under this pattern."""
        try:
            in_checkout = find(Disk(), pattern)
        except BrokenLinkError:
            return False
        if not in_checkout:
            return all(self.is_only_left_out(place) for place in places)
        if in_checkout != places:
            return False
        return all(map(self.has_same_bytes, places, paths))

    def has_same_bytes(self, place: Place, copy: str) -> bool:
        commit = self.commit_over(place.real.parent)
        if commit is None:
            return True
        # A checkout made without `lfs: true` holds the bytes as git keeps them.
        return place.real.read_bytes() in (Path(copy).read_bytes(), commit.stored(place.real))

    def is_only_left_out(self, place: Place) -> bool:
        """Whether a file is off the disk only because the checkout is sparse."""
        commit = self.commit_over(place.real.parent)
        if commit is None:
            return False
        try:
            in_head = commit.checkout.text("rev-parse", f"HEAD:{commit.name(place.real)}")
        except GitError:
            return False
        return in_head == commit.listing(place.real.parent)[place.real.name].object_id


BASE_BROKEN_LINK = Text(
    en="{path} is a link that leads to nothing in the base commit.\n"
    "Name the file itself, or commit what the link points to.",
    zh="{path} 是符号链接，但在目标分支的提交中找不到它指向的内容。\n"
    "请直接指定文件本身，或提交链接指向的文件。",
)
