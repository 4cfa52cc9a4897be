"""Finding and hashing the files that a user's command depends on.

Stored runs hold these hashes (see stored.py), so which files are found, and how each is named and
hashed, must never change. That is also why `depends` is matched by the standard library's glob:
eval-gate's would take a folder for all the files below it.
"""

import glob
import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eval_report.base.errors import InputError, Where
from eval_report.base.sentences import Text

FileHashes = dict[str, str]  # each file's SHA-256, by its name


@dataclass(frozen=True, kw_only=True)
class CommandFiles:
    all: FileHashes  # those that `command` names, and those that `depends` matches
    declared: FileHashes  # those that `depends` matches, or without it, those that `command` names


def command_files(settings: dict[str, Any], folder: Path) -> CommandFiles:
    """Hash the files of a table's `command` and `depends`."""
    named = hash_files(files_in_command(settings.get("command", []), folder), folder)
    matched = hash_files(files_in_depends(settings.get("depends", []), folder), folder)
    return CommandFiles(all=named | matched, declared=matched or named)


def hash_files(names: list[str], folder: Path) -> FileHashes:
    """Hash each file, with its name and its line ends made the same on every system."""
    hashes = {}
    for name in names:
        try:
            content = (folder / name).read_bytes().replace(b"\r\n", b"\n")
        except OSError as error:
            raise InputError(FILE_IS_UNREADABLE(cause=str(error))) from None
        hashes[Path(name).as_posix()] = hashlib.sha256(content).hexdigest()
    return hashes


FILE_IS_UNREADABLE = Text(
    en="A file of this command cannot be read: {cause}.\nCheck its permissions.",
    zh="无法读取该命令的文件：{cause}。\n请检查文件权限。",
)


def files_in_depends(patterns: list[str], folder: Path) -> list[str]:
    """Return the files that the patterns match. Refuse a pattern that matches none, as a typo."""
    names = []
    for pattern in patterns:
        matched = files_matching(pattern, folder)
        if not matched:
            says = PATTERN_MATCHES_NOTHING(pattern=pattern, folder=str(folder))
            raise InputError(says, Where(path="depends"))
        names += matched
    return names


PATTERN_MATCHES_NOTHING = Text(
    en="No file matches {pattern}.\nA path in the config starts from its folder, {folder}.",
    zh="没有文件匹配 {pattern}。\n配置中的路径从配置文件所在目录 {folder} 算起。",
)


def files_matching(pattern: str, folder: Path) -> list[str]:
    """Return the files that match, except Python's caches, which running the command changes."""
    return [
        name
        for name in glob.glob(pattern, root_dir=folder, recursive=True)
        if os.path.isfile(folder / name) and "__pycache__" not in Path(name).parts
    ]


def files_in_command(command: list[str], folder: Path) -> list[str]:
    """Return the files that a command names: as a word, in `--flag=file`, or as a module after -m.

    A word may itself be a command, as in `sh -c "python app.py"`, so the words inside it count too.
    """
    words = list(command)
    for word in command:
        if " " in word:
            words += word.split()

    names = []
    previous = ""
    for word in words:
        if previous == "-m":
            module = glob.escape(word.replace(".", "/"))
            names += files_matching(f"{module}.py", folder)
            names += files_matching(f"{module}/**/*.py", folder)
        _, _, flag_value = word.partition("=")
        for name in (word, flag_value):
            if os.path.isfile(folder / name) and not is_interpreter(name):
                names.append(name)
        previous = word
    return names


INTERPRETER = re.compile(
    r"(python|pypy|py|node|deno|bun|ruby|perl|php|java|rscript|sh|bash|dash|zsh|pwsh|powershell"
    r"|env|uv|npm|npx)[\d.]*[tw]?(\.exe)?",
    re.IGNORECASE,
)


def is_interpreter(word: str) -> bool:
    """Return whether a word names a program such as python, which differs between machines."""
    return INTERPRETER.fullmatch(os.path.basename(word)) is not None
