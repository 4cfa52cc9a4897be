"""What a path or a glob means. One search serves the disk and the base commit, so they agree.

No wildcard matches a name that starts with a dot. A glob stands for files only, and a folder for
every file below it.
"""

import os
import shutil
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from eval_gate.base.globs import Pattern, tails_after

MAX_LINKS = 40  # within one another; more is taken for a loop
LFS_POINTER = b"version https://git-lfs.github.com/spec/"


class Kind(Enum):
    FILE = auto()
    FOLDER = auto()
    LINK = auto()
    ABSENT = auto()


class Place(NamedTuple):
    """A file or folder that a search has reached."""

    named: Path  # as the user would write it
    real: Path  # absolute, and free of links


class BrokenLinkError(Exception):
    def __init__(self, link: Path) -> None:
        self.link = link


class Disk:
    """The files as they are. No method follows a link."""

    def kind(self, path: Path) -> Kind:
        if os.path.islink(path):
            return Kind.LINK
        if os.path.isdir(path):
            return Kind.FOLDER
        if os.path.exists(path):
            return Kind.FILE
        return Kind.ABSENT

    def names(self, folder: Path) -> list[str]:
        try:
            return os.listdir(folder)
        except OSError:
            return []

    def target(self, link: Path) -> Path:
        return link.readlink()


def on_disk(patterns: list[str]) -> list[str]:
    """Return the files that match. A pattern with no match is kept, for the gate to refuse."""
    paths = []
    for pattern in patterns:
        try:
            found = [str(place.named) for place in find(Disk(), pattern)]
        except BrokenLinkError as error:
            found = [str(error.link)]
        paths += found or [pattern]
    return paths


def find(disk: Disk, pattern: str) -> list[Place]:
    """Return the files that a pattern stands for, in the order of their names."""
    start = Place(named=Path(), real=Path.cwd())
    parts = Path(pattern).parts
    exact = walk(disk, start.real, parts)
    if exact and disk.kind(exact) is Kind.FOLDER:
        start = Place(named=Path(pattern), real=exact)
        parts = ("**",)
    if parts[-1] == "**":
        parts = (*parts, "*")
    return sorted(set(files_matching(disk, start, parts, above=[])))


def files_matching(
    disk: Disk, place: Place, pattern: Pattern, above: list[Path]
) -> Iterator[Place]:
    """Yield the files that the rest of a pattern matches, from this place on.

    `above` are the folders that a `**` has come through. A link back to one is not followed.
    """
    if not pattern and disk.kind(place.real) is Kind.FILE:
        yield place
    if not pattern or disk.kind(place.real) is not Kind.FOLDER or place.real in above:
        return
    if real := walk(disk, place.real, pattern[:1]):  # a name that exists is no glob
        yield from files_matching(disk, Place(place.named / pattern[0], real), pattern[1:], [])
        return
    for name in disk.names(place.real):
        for tail in tails_after(pattern, name, hide_dots=True):
            try:
                real = walk(disk, place.real, [name])
            except BrokenLinkError:
                if not tail:  # it should have been one of the files
                    raise
                continue
            through = [*above, place.real] if tail == pattern else []
            if real:
                yield from files_matching(disk, Place(place.named / name, real), tail, through)


def walk(disk: Disk, path: Path, names: Sequence[str], links: int = 0) -> Path | None:
    """Return where these names lead from a folder, through any links, or else None."""
    for name in names:
        if disk.kind(path) is not Kind.FOLDER:
            return None
        if name == "..":
            path = path.parent
            continue
        path = path / name
        if disk.kind(path) is Kind.ABSENT:
            return None
        if disk.kind(path) is Kind.LINK:
            path = follow(disk, path, links + 1)
    return path


def follow(disk: Disk, link: Path, links: int) -> Path:
    if links <= MAX_LINKS:
        target = walk(disk, link.parent, disk.target(link).parts, links)
        if target:
            return target
    raise BrokenLinkError(link)


def from_root(root: Path, path: str | Path) -> str:
    return os.path.relpath(path, root).replace(os.sep, "/")


def copy_numbered(paths: list[str], folder: Path) -> None:
    """Copy files that may share a name, as 001/FILE, 002/FILE and so on."""
    for number, path in enumerate(paths, start=1):
        (folder / f"{number:03}").mkdir(parents=True)
        shutil.copy(path, folder / f"{number:03}")


def is_lfs_pointer(path: str) -> bool:
    try:
        with open(path, "rb") as stream:
            return stream.read(len(LFS_POINTER)) == LFS_POINTER
    except OSError:  # the gate will say what is wrong with the file
        return False
