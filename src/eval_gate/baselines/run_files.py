"""The files of one stored run, as bytes by name.

    run.json         the run's files, and how they were read
    001/FILE         each file, under its own name
    002/FILE.gz      one that was too large; run.json lists it as packed
    schema.toml      the `[schema]` and `[fields]` that it was held to, if the rules had a schema
    stand-ins.json   results for the cases that the files did not grade, if there are any

If run.json says `repeats`, the files are of several runs, in order, and each run may have several.
Later releases must go on reading this layout.
"""

import gzip
import json
import tomllib
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from eval_gate.base.task import Task
from eval_gate.evaluation.stand_ins import StandIns
from eval_report.base.errors import InputError, Where
from eval_report.base.results import Source
from eval_report.base.rules import Rules
from eval_report.base.sentences import Text, say
from eval_report.base.toml import toml_value
from eval_report.cli.arguments import read_assignment
from eval_report.read.files.load import read_text
from eval_report.read.rules_file import read_rules

MAX_FILE_MIB = 100  # GitHub refuses a push that holds a larger file


class Recording(NamedTuple):
    """A run's files on disk, and the settings that it was read with."""

    paths: list[str]
    where: dict[str, str]
    repeats: bool
    rules: str  # the rules file's path from the root; empty if there was none, or it is not known
    schema: str  # the text of schema.toml; empty if there is none
    stand_ins: StandIns | None

    @property
    def read_with(self) -> Rules:
        """The rules by which its rows are read for good, whatever schema later rules have."""
        return read_rules(Source("rules", "schema.toml", sha256=""), self.schema.encode())


def schema_of(rules: str | None) -> str:
    """Return the tables of a rules file that say how to read rows, if it has a `[schema]`."""
    tables = tomllib.loads(read_text(rules)) if rules else {}
    if "schema" not in tables:
        return ""
    return "".join(
        f"{name} = {toml_value(tables.get(name, {}))}\n" for name in ("schema", "fields")
    )


def files_of(recording: Recording) -> dict[str, bytes]:
    """Return what is to be stored. Each call gives run.json a new ID, by which to know it again."""
    files = {}
    packed = []
    for index, path in enumerate(map(Path, recording.paths), start=1):
        name = f"{index:03}/{path.name}"
        content = path.read_bytes()
        if is_too_large(content):
            name += ".gz"
            content = pack(path.name, content)
            packed.append(name)
        files[name] = content
    about = {
        "id": uuid.uuid4().hex,
        "files": list(files),
        "where": [f"{key}={value}" for key, value in recording.where.items()],
        "repeats": recording.repeats,
    }
    if recording.rules:
        about["rules"] = recording.rules
    if packed:
        about["packed"] = packed
    if recording.schema:
        about["schema"] = "schema.toml"
        files["schema.toml"] = recording.schema.encode()
    if recording.stand_ins:
        about["stand_ins"] = "stand-ins.json"
        files["stand-ins.json"] = json.dumps(recording.stand_ins._asdict()).encode() + b"\n"
    files["run.json"] = json.dumps(about, indent=2).encode() + b"\n"
    return files


def is_too_large(content: bytes) -> bool:
    return len(content) > MAX_FILE_MIB << 20


def pack(name: str, content: bytes) -> bytes:
    """Compress a file. Only large ones are, since git stores a series of plain ones better."""
    packed = gzip.compress(content, compresslevel=6, mtime=0)
    if is_too_large(packed):
        raise InputError(TOO_LARGE(size=len(packed) >> 20, limit=MAX_FILE_MIB), Where(name))
    return packed


TOO_LARGE = Text(
    en="This file is too large to push: {size} MiB when compressed, and the limit is {limit}.\n"
    "Leave traces and images out of it, or split it.",
    zh="文件过大，无法推送：压缩后仍有 {size} MiB，上限为 {limit} MiB。\n"
    "请去掉其中的调用链和图片，或拆分文件。",
)


def unpack(task: Task, read: Callable[[str], bytes]) -> Recording:
    """Write a stored run to disk. `read` returns one of its files by name."""
    home = task.scratch.new_folder("baseline")
    about = json.loads(read("run.json"))
    paths = []
    for index, name in enumerate(about["files"], start=1):
        content = read(name)
        copy = home / f"{index:03}" / Path(name).name
        if name in about.get("packed", []):
            content = gzip.decompress(content)
            copy = copy.with_suffix("")
        copy.parent.mkdir()
        copy.write_bytes(content)
        origin = say(STORED_FILE(n=index, total=len(about["files"])), task.lang)
        paths.append(task.scratch.name(copy, origin, copy.name))
    stand_ins = None
    if "stand_ins" in about:
        stand_ins = StandIns(**json.loads(read(about["stand_ins"])))
    return Recording(
        paths=paths,
        where=dict(filter(None, map(read_assignment, about["where"]))),
        repeats=about["repeats"],
        rules=about.get("rules", ""),
        schema=read(about["schema"]).decode() if "schema" in about else "",
        stand_ins=stand_ins,
    )


STORED_FILE = Text(en="baseline {n}/{total}", zh="基线 {n}/{total}")
