"""Matching a glob against a path, one name at a time.

`*`, `?` and `[]` match within a name, and `**` matches any depth of folders. A name always matches
itself, so one such as `[id].ts` needs no escaping. The standard library's glob cannot serve, since
it looks only at the disk, and these globs must also match the files of a commit.
"""

from collections.abc import Iterator
from fnmatch import fnmatchcase

Pattern = tuple[str, ...]  # one glob for each part of a path; with none, it matches everything


def tails_after(pattern: Pattern, name: str, *, hide_dots: bool = False) -> Iterator[Pattern]:
    """Yield what can be left of a pattern after the next name of a path.

    With `hide_dots`, a name that starts with a dot is matched only by a glob that does too.
    """
    if not pattern:
        yield pattern
        return
    glob, rest = pattern[0], pattern[1:]
    is_hidden = hide_dots and name.startswith(".") and not glob.startswith(".")
    if glob == "**":
        if not is_hidden:
            yield pattern
        if rest or not is_hidden:
            yield from tails_after(rest, name, hide_dots=hide_dots)
    elif name == glob or (fnmatchcase(name, glob) and not is_hidden):
        yield rest
