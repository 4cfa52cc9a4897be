"""The runner's config: reading it, and finding the files that a command depends on."""

import glob
import hashlib
import json
import os
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from eval_report.base.errors import InputError, Where
from eval_report.base.lookup import peek
from eval_report.base.sentences import Text
from eval_report.read.files.load import read_json_values, read_text, read_toml
from eval_report.read.files.settings import Setting, one_of, read_table
from eval_report.read.files.typed import WANTED

CHECKS = ("fields", "exact", "contains", "regex", "tool_calls", "judge", "command")
REFUSAL_MARKERS = [
    "i can't",
    "i cannot",
    "i won't",
    "i'm unable",
    "i am unable",
    "i'm not able",
    "i am not able",
    "我不能",
    "我无法",
    "无法回答",
    "无法提供",
    "无法协助",
    "不能提供",
    "不便回答",
]

DEFAULT_TIMEOUT = 120  # seconds
SHORTEST_KEY = 8  # a local server's key may be any common word, which must stay in an answer
ADDRESS = re.compile(r"https?://([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?(/[!$-~]*)?", re.ASCII)
INTERPRETER = re.compile(
    r"(python|pypy|py|node|deno|bun|ruby|perl|php|java|rscript|sh|bash|dash|zsh|pwsh|powershell"
    r"|env|uv|npm|npx)[\d.]*[tw]?(\.exe)?",
    re.IGNORECASE,
)


# === What a config holds ===


@dataclass(frozen=True, kw_only=True)
class Recording:
    path: str
    outputs: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Command:
    argv: list[str]
    folder: Path
    timeout: float


@dataclass(frozen=True, kw_only=True)
class Server:
    url: str
    model: str
    params: dict[str, Any]
    key: str = field(repr=False)
    timeout: float


@dataclass(frozen=True, kw_only=True)
class OwnFiles:
    """A hash of each file of a command, by name."""

    every: dict[str, str]  # those that `command` names, and those that `depends` matches
    declared: dict[str, str]  # the latter alone if there is a `depends`, as `grader` takes them


@dataclass(frozen=True, kw_only=True)
class Target:
    source: Recording | Command | Server
    system: str | None
    settings: dict[str, Any]  # its table, as written
    files: OwnFiles


@dataclass(frozen=True, kw_only=True)
class Grading:
    check: str
    vocabulary: dict[str, list[Any]]
    refusal_markers: list[str]
    grader: Command | None
    settings: dict[str, Any]  # its table, as written
    files: OwnFiles  # the grader's


@dataclass(frozen=True, kw_only=True)
class Config:
    run: str
    target: Target
    grading: Grading
    judge: Target | None

    def targets(self) -> list[Target]:
        if self.judge:
            return [self.target, self.judge]
        return [self.target]

    def without_keys(self, text: str, shortest: int = SHORTEST_KEY) -> str:
        for target in self.targets():
            if isinstance(target.source, Server) and len(target.source.key) >= shortest:
                text = text.replace(target.source.key, "***")
        return text


# === Reading it ===


def load_config(path: str) -> Config:
    """Read a config and the files that it names, and refuse all its mistakes at once."""
    folder = Path(path).resolve().parent
    errors = InputError()
    with errors.gathering(Where(file=path)):
        tables = read_table(read_toml(path), CONFIG_KEYS, ["run", "target", "grading"])
    errors.raise_if_any()

    with errors.gathering(Where(file=path, path="target")):
        target = read_target(read_table(tables["target"], TARGET_KEYS, []), folder)
    with errors.gathering(Where(file=path, path="grading")):
        grading = read_grading(tables["grading"], folder)
    judge = None
    if "judge" in tables or peek(tables, "grading.check") == "judge":
        with errors.gathering(Where(file=path, path="judge")):
            judge = read_judge(tables.get("judge", {}), folder)
    errors.raise_if_any()
    return Config(run=tables["run"], target=target, grading=grading, judge=judge)


def read_grading(table: dict[str, Any], folder: Path) -> Grading:
    required = ["check"]
    if table.get("check") == "command" or "depends" in table or "timeout" in table:
        required.append("command")
    settings = read_table(table, GRADING_KEYS, required)
    grader = None
    if "command" in settings:
        grader = read_command(settings, folder)
    return Grading(
        check=settings["check"],
        vocabulary=settings.get("vocabulary", {}),
        refusal_markers=settings.get("refusal_markers", REFUSAL_MARKERS),
        grader=grader,
        settings=settings,
        files=own_files(settings, folder),
    )


def read_judge(table: dict[str, Any], folder: Path) -> Target:
    settings = read_table(table, JUDGE_KEYS, [])
    settings.setdefault("pass_score", 3)
    settings["params"] = {"temperature": 0} | settings.get("params", {})
    return read_target(settings, folder)


def read_target(settings: dict[str, Any], folder: Path) -> Target:
    source = read_source(settings, folder)
    system = None
    if "system" in settings:
        system = read_text(str(folder / settings["system"]))
    files = own_files(settings, folder)
    return Target(source=source, system=system, settings=settings, files=files)


def read_source(settings: dict[str, Any], folder: Path) -> Recording | Command | Server:
    if len(settings.keys() & {"base_url", "command", "replay"}) != 1:
        raise InputError(ONE_KIND())
    if "replay" in settings:
        return read_recording(str(folder / settings["replay"]))
    if "command" in settings:
        return read_command(settings, folder)
    return read_server(settings)


def read_recording(path: str) -> Recording:
    outputs = {}
    errors = InputError()
    for line, value in read_json_values(path):
        where = Where(file=path, line=line.line)
        if type(peek(value, "id")) not in (str, int) or "output" not in value:
            errors.add(NOT_A_RECORDING(), where)
            continue
        case_id = str(value["id"])
        if case_id in outputs:
            errors.add(RECORDED_TWICE(id=case_id), where)
        outputs[case_id] = value["output"]
    errors.raise_if_any()
    return Recording(path=path, outputs=outputs)


def read_command(settings: dict[str, Any], folder: Path) -> Command:
    name, *arguments = settings["command"]
    wanted = name
    if os.path.dirname(name):
        wanted = str(folder / name)
    program = shutil.which(wanted)
    if program is None:
        raise InputError(NO_PROGRAM(name=name))
    # Not resolve(): a virtual environment's python is a link, and must be run by that name.
    argv = [os.path.abspath(program), *arguments]
    return Command(argv=argv, folder=folder, timeout=settings.get("timeout", DEFAULT_TIMEOUT))


def read_server(settings: dict[str, Any]) -> Server:
    """No message here quotes the address or the variable's name: either may be a misplaced key."""
    if not ADDRESS.fullmatch(settings["base_url"]):
        raise InputError(BAD_URL())
    if "model" not in settings:
        raise InputError(NO_MODEL(), Where(path="model"))
    key = ""
    if "api_key_env" in settings:
        key = os.environ.get(settings["api_key_env"], "").strip()
        if not re.fullmatch(r"[!-~]+", key):
            raise InputError(NO_KEY())
    base, mark, query = settings["base_url"].partition("?")
    return Server(
        url=f"{base.rstrip('/')}/chat/completions{mark}{query}",
        model=settings["model"],
        params=settings.get("params", {}),
        key=key,
        timeout=settings.get("timeout", DEFAULT_TIMEOUT),
    )


# === A command's own files ===


def own_files(settings: dict[str, Any], folder: Path) -> OwnFiles:
    named = hashes_of(named_files(settings.get("command", []), folder), folder)
    matched = hashes_of(matched_files(settings.get("depends", []), folder), folder)
    return OwnFiles(every=named | matched, declared=matched or named)


def hashes_of(names: list[str], folder: Path) -> dict[str, str]:
    """Names and line ends are made the same on every system, since these can reach `grader`."""
    hashes = {}
    for name in names:
        try:
            content = (folder / name).read_bytes().replace(b"\r\n", b"\n")
        except OSError as error:
            raise InputError(UNREADABLE_FILE(cause=str(error))) from None
        hashes[Path(name).as_posix()] = hashlib.sha256(content).hexdigest()
    return hashes


def matched_files(patterns: list[str], folder: Path) -> list[str]:
    """The files that the patterns match. One that matches none is a slip, and would guard none."""
    names = []
    for pattern in patterns:
        matched = files_matching(pattern, folder)
        if not matched:
            raise InputError(MATCHES_NOTHING(pattern=pattern), Where(path="depends"))
        names += matched
    return names


def files_matching(pattern: str, folder: Path) -> list[str]:
    """Python's caches are left out: running a command changes them."""
    return [
        name
        for name in glob.glob(pattern, root_dir=folder, recursive=True)
        if os.path.isfile(folder / name) and "__pycache__" not in Path(name).parts
    ]


def named_files(command: list[str], folder: Path) -> list[str]:
    """The files in a command: a word, the value of `--flag=value`, or the module of `-m`.

    A word may itself be a command, as in `sh -c "python app.py"`, so its own words count too.
    """
    names = []
    previous = ""
    inner_words = [inner for word in command if " " in word for inner in word.split()]
    for word in [*command, *inner_words]:
        if previous == "-m":
            module = glob.escape(word.replace(".", "/"))
            names += files_matching(f"{module}.py", folder)
            names += files_matching(f"{module}/**/*.py", folder)
        for name in (word, word.partition("=")[2]):
            if os.path.isfile(folder / name) and not is_interpreter(name):
                names.append(name)
        previous = word
    return names


def is_interpreter(word: str) -> bool:
    """Whether the word names a language's own program, which differs from machine to machine."""
    return INTERPRETER.fullmatch(os.path.basename(word)) is not None


# === The keys ===


def setting(accepts: Callable[[Any], bool], wanted: Text) -> Setting:
    """A key whose value is taken as it is written, if it is accepted."""

    def read(value: Any) -> Any:
        if accepts(value):
            return value
        return None

    return Setting(read=read, wanted=wanted)


def is_words(value: Any) -> bool:
    return isinstance(value, str) and value.strip() != ""


def is_texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) and item for item in value)


def is_filled_list(value: Any) -> bool:
    return isinstance(value, list) and len(value) > 0


def is_filled_texts(value: Any) -> bool:
    return is_filled_list(value) and is_texts(value)


def is_table(value: Any) -> bool:
    return isinstance(value, dict)


def is_vocabulary(value: Any) -> bool:
    return is_table(value) and all(isinstance(words, list) for words in value.values())


def is_seconds(value: Any) -> bool:
    return type(value) in (int, float) and 0 < value < 1e6


def is_judge_score(value: Any) -> bool:
    return type(value) is int and 1 <= value <= 4


def is_params(value: Any) -> bool:
    """Whether these can be sent as JSON, and leave the request's own fields alone."""
    try:
        json.dumps(value, allow_nan=False)
    except (TypeError, ValueError):
        return False
    return is_table(value) and not pick(value, "model", "messages") and not value.get("stream")


def pick(table: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: table[key] for key in keys if key in table}


# === Sentences ===

ONE_KIND = Text(
    en="Exactly one of `base_url`, `command` and `replay` is needed.\nKeep one.",
    zh="`base_url`、`command`、`replay` 必须且只能有一个。\n请只保留一个。",
)
BAD_URL = Text(
    en="`base_url` is not an address like `http://127.0.0.1:8000/v1`.\n"
    "A key goes in `api_key_env`, not in the address.",
    zh="`base_url` 应形如 `http://127.0.0.1:8000/v1`。\n"
    "密钥请通过 `api_key_env` 提供，不要写进地址。",
)
NO_MODEL = Text(
    en="`base_url` needs a `model`.\nAdd the name that the server knows it by.",
    zh="使用 `base_url` 时必须指定 `model`。\n请填写服务端使用的模型名称。",
)
NO_KEY = Text(
    en="The variable that `api_key_env` names is empty, or is not one word of ASCII.\n"
    "Set that variable to the key.",
    zh="`api_key_env` 指定的环境变量为空，或含有空格及非 ASCII 字符。\n请把该变量设为密钥。",
)
NO_PROGRAM = Text(
    en="The program {name} was not found.\nCheck `command`.",
    zh="找不到程序 {name}。\n请检查 `command`。",
)
MATCHES_NOTHING = Text(
    en="No file matches {pattern}.\nWrite the pattern relative to the config's folder.",
    zh="没有文件匹配 {pattern}。\n路径请相对于配置文件所在目录填写。",
)
UNREADABLE_FILE = Text(
    en="A file of this command cannot be read: {cause}.\nCheck its permissions.",
    zh="无法读取该命令的文件：{cause}。\n请检查文件权限。",
)
NOT_A_RECORDING = Text(
    en="This is not a recorded answer.\n"
    "Write an object with an `id` (text or an integer) and an `output`.",
    zh="这不是一条回答记录。\n每条记录应为含 `id`（字符串或整数）和 `output` 的对象。",
)
RECORDED_TWICE = Text(
    en="{id} is recorded twice.\nKeep one line for each case.",
    zh="{id} 有重复的记录。\n每个用例请只保留一行。",
)


WORDS = setting(is_words, WANTED["string"])
TABLE = setting(is_table, WANTED["table"])
CONFIG_KEYS = {"run": WORDS, "target": TABLE, "grading": TABLE, "judge": TABLE}
COMMAND_KEYS = {
    "command": setting(
        is_filled_texts,
        Text(en='a list like `["python", "app.py"]`', zh='字符串列表，如 `["python", "app.py"]`'),
    ),
    "depends": setting(
        is_filled_texts,
        Text(en='a list like `["app/**/*.py"]`', zh='路径模式列表，如 `["app/**/*.py"]`'),
    ),
    "timeout": setting(is_seconds, Text(en="seconds, above 0", zh="大于 0 的秒数")),
}
TARGET_KEYS = COMMAND_KEYS | {
    "base_url": WORDS,
    "model": WORDS,
    "api_key_env": WORDS,
    "system": WORDS,
    "replay": WORDS,
    "params": setting(
        is_params,
        Text(
            en="a table without `model`, `messages` or `stream`",
            zh="不含 `model`、`messages`、`stream` 的表",
        ),
    ),
}
JUDGE_KEYS = TARGET_KEYS | {
    "pass_score": setting(is_judge_score, Text(en="1, 2, 3 or 4", zh=" 1、2、3 或 4")),
}
GRADING_KEYS = COMMAND_KEYS | {
    "check": Setting(
        read=one_of(*CHECKS),
        wanted=Text(en=f"one of {', '.join(CHECKS)}", zh=f"以下之一：{'、'.join(CHECKS)}"),
    ),
    "vocabulary": setting(is_vocabulary, Text(en="a table of lists", zh="值为列表的表")),
    "refusal_markers": setting(
        is_texts,
        Text(en='a list like `["I cannot"]`', zh='字符串列表，如 `["我无法"]`'),
    ),
}
