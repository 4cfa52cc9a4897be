"""What a path or a glob means. One search serves the disk and the base commit, so they agree.

`*`, `?` and `[]` match within a name, and `**` any depth of folders. No wildcard matches a name
that starts with a dot. A glob stands for files only, and a folder for every file below it.
"""

import os
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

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
    """The files that match. A pattern with no match is passed on, for the gate to refuse."""
    paths = []
    for pattern in patterns:
        try:
            found = [str(place.named) for place in find(Disk(), pattern)]
        except BrokenLinkError as error:
            found = [str(error.link)]
        paths += found or [pattern]
    return paths


def find(disk: Disk, pattern: str) -> list[Place]:
    """The files that a pattern stands for, in the order of their names."""
    start = Place(named=Path(), real=Path.cwd())
    parts = Path(pattern).parts
    exact = walk(disk, start.real, parts)
    if exact and disk.kind(exact) is Kind.FOLDER:
        start = Place(named=Path(pattern), real=exact)
        parts = ("**",)
    if parts[-1] == "**":
        parts = (*parts, "*")
    places = set(matches(disk, start, parts))
    return sorted(place for place in places if disk.kind(place.real) is Kind.FILE)


def matches(disk: Disk, place: Place, parts: Sequence[str]) -> Iterator[Place]:
    """Whatever the rest of a pattern matches, from this place on."""
    if not parts:
        yield place
    elif disk.kind(place.real) is Kind.FOLDER:
        for reached in step(disk, place, parts[0], is_last=len(parts) == 1):
            yield from matches(disk, reached, parts[1:])


def step(disk: Disk, folder: Place, part: str, *, is_last: bool) -> list[Place]:
    """The places that one part of a pattern leads to. A name that exists is no glob."""
    if part == "**":
        return list(folders_below(disk, folder, above=[]))
    if real := walk(disk, folder.real, [part]):
        return [Place(named=folder.named / part, real=real)]
    return children(disk, folder, part, allow_broken=not is_last)


def children(disk: Disk, folder: Place, glob: str, *, allow_broken: bool) -> list[Place]:
    """A folder's entries that fit a glob."""
    places = []
    for name in disk.names(folder.real):
        is_hidden = name.startswith(".") and not glob.startswith(".")
        if is_hidden or not fnmatchcase(name, glob):
            continue
        try:
            if real := walk(disk, folder.real, [name]):
                places.append(Place(named=folder.named / name, real=real))
        except BrokenLinkError:
            if not allow_broken:
                raise
    return places


def folders_below(disk: Disk, folder: Place, above: list[Path]) -> Iterator[Place]:
    """A folder and all below it. A link back to a folder above is not followed."""
    yield folder
    above = [*above, folder.real]
    for child in children(disk, folder, "*", allow_broken=True):
        if disk.kind(child.real) is Kind.FOLDER and child.real not in above:
            yield from folders_below(disk, child, above)


def walk(disk: Disk, path: Path, names: Sequence[str], links: int = 0) -> Path | None:
    """Where these names lead from a folder, through any links. None if nothing is there."""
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


def is_lfs_pointer(path: str) -> bool:
    try:
        with open(path, "rb") as stream:
            return stream.read(len(LFS_POINTER)) == LFS_POINTER
    except OSError:  # the gate will say what is wrong with the file
        return False
