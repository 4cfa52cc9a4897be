"""The action's first step: find the files, take the baseline and the rules from the base commit, and run the gate.

It exits 0 whatever the verdict, so that the report is uploaded. The action's last step fails the job.
"""

import gc
import glob
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[3]))
import eval_report as gate
from eval_report import InputError, Phrase, Text

FROM_BASE = Text(
    "{role}: {path}, from the base commit {commit}", "{role}：{path}，取自目标分支的提交 {commit}"
)
NOT_IN_BASE = Text(
    "{role}: {path}, from this checkout, as the base commit lacks it",
    "{role}：{path}，目标分支上没有该文件，取自本次检出",
)
FROM_CHECKOUT = Text("{role}: {path}, from this checkout", "{role}：{path}，取自本次检出")
TURNED_OFF = Text(
    "`from-base` is off: this pull request is judged by its own baseline and rules.",
    "`from-base` 已关闭：本 PR 按它自己的基线和规则判定。",
)
ORIGINS = Text("Where the files came from", "文件来源")
NOT_A_SWITCH = Text(
    "`from-base` is {found}.\nWrite `true` or `false`.",
    "`from-base` 的值是 {found}。\n请写 `true` 或 `false`。",
)
NO_BASE = Text(
    "The base commit could not be read: {cause}.\nCheck the repository out with git, and with `fetch-depth: 2`.",
    "无法读取目标分支的提交：{cause}。\n请用 git 检出仓库，并设置 `fetch-depth: 2`。",
)


def given(name: str) -> str:
    return os.environ.get(f"GATE_{name.upper().replace('-', '_')}", "").strip()


def git(repository: Path, *arguments: str) -> bytes:
    try:
        return subprocess.run(
            ["git", "-C", repository, *arguments], input=b"", capture_output=True, check=True
        ).stdout
    except subprocess.CalledProcessError as error:
        raise InputError(NO_BASE(cause=error.stderr.decode(errors="replace").strip())) from None
    except OSError as error:
        raise InputError(NO_BASE(cause=str(error))) from None


def pull_request() -> tuple[str, str] | None:
    """The base and head commits that the event names, if it is a pull request or a merge queue."""
    path = os.environ.get("GITHUB_EVENT_PATH")
    event = json.loads(Path(path).read_bytes()) if path else {}
    base = gate.peek(event, "pull_request.base.sha") or gate.peek(event, "merge_group.base_sha")
    if not base and os.environ.get("GITHUB_EVENT_NAME") != "pull_request":
        return None
    return base or "", gate.peek(event, "pull_request.head.sha") or ""


def base_commit(repository: Path, base: str, head: str) -> str:
    """The first parent of GitHub's test merge, since the event's base can be older; else the event's base."""
    header = (
        git(repository, "cat-file", "commit", "HEAD").decode(errors="replace").partition("\n\n")[0]
    )
    parents = re.findall(r"^parent (\w+)$", header, re.MULTILINE)
    commit = parents[0] if len(parents) == 2 and head in ("", parents[1]) else base
    try:
        git(repository, "cat-file", "commit", commit)
    except InputError:
        git(
            repository,
            "fetch",
            "--quiet",
            "--no-tags",
            "--depth=1",
            "origin",
            f"+{commit}:refs/eval-gate/base",
        )
    return commit


def from_base(pattern: str, commits: tuple[str, str], folder: Path) -> tuple[list[str], str]:
    """Copy the base commit's files that match into a folder. No link is followed: a pull request could add one."""
    workspace, path = Path.cwd(), Path(os.path.abspath(pattern))
    if not path.is_relative_to(workspace):
        return [], ""
    above = (parent for parent in reversed(path.parents) if parent.is_relative_to(workspace))
    repository = next((parent for parent in above if (parent / ".git").exists()), workspace)
    commit, name = base_commit(repository, *commits), path.relative_to(repository).as_posix()
    nothing = git(repository, "hash-object", "-t", "tree", "--stdin").decode().strip()
    listed = git(
        repository, "diff-tree", "-r", "-z", "--name-only", nothing, commit, "--", f":(glob){name}"
    )
    copies = []
    for found in map(os.fsdecode, filter(None, listed.split(b"\0"))):
        copy = folder / found
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(git(repository, "cat-file", "--filters", f"{commit}:{found}"))
        copies.append(str(copy))
    return copies, commit


def from_checkout(pattern: str) -> list[str]:
    """A pattern that matches nothing is passed on as it is, for the gate to refuse."""
    paths = (
        [pattern]
        if os.path.exists(pattern)
        else sorted(glob.glob(pattern, recursive=True)) or [pattern]
    )
    return [f"./{path}" if path.startswith("-") else path for path in paths]


def file_arguments(folder: Path, origins: list[Phrase]) -> list[str]:
    """The gate's file options. Where each file came from is added to `origins`."""
    switch, commits, arguments = given("from-base").lower() or "true", pull_request(), []
    if switch not in ("true", "false"):
        raise InputError(NOT_A_SWITCH(found=switch))
    if commits and switch == "false":
        origins.append(TURNED_OFF())
    for role, label in gate.ROLES.items():
        for pattern in filter(None, map(str.strip, given(role).splitlines())):
            paths: list[str] = []
            origin, commit = FROM_CHECKOUT, ""
            if commits and switch == "true" and role in ("baseline", "rules"):
                paths, commit = from_base(pattern, commits, folder / "base")
                origin = FROM_BASE if paths else NOT_IN_BASE
            origins.append(origin(role=label, path=pattern, commit=commit[:12]))
            arguments += [f"--{role}", *(paths or from_checkout(pattern))]
    return arguments


def main() -> None:
    gc.disable()
    lang = "zh" if given("lang") == "zh" else "en"
    folder = Path(tempfile.mkdtemp(prefix="eval-gate-", dir=os.environ.get("RUNNER_TEMP")))
    origins: list[Phrase] = []
    try:
        arguments = file_arguments(folder, origins)
    except InputError as error:
        gate.announce_error(error, lang)
        return
    arguments += [
        f"--{name}={given(name)}" for name in ("lang", "scorer", "pass-at") if given(name)
    ]
    if gate.main([*arguments, f"--out-dir={folder / 'report'}"]) != 2:
        # An unzipped artifact takes its file's name.
        page = folder / (re.sub(r"[^\w.-]+", "-", given("artifact-name")).strip(".") + ".html")
        shutil.copyfile(folder / "report" / "report.html", page)
        gate.set_outputs({"page": str(page)})
    lines = [gate.md_line("-", *gate.pieces(origin, lang)) for origin in origins]
    gate.append_summary([gate.md_line("###", gate.say(ORIGINS, lang)), gate.md_join(lines, "\n")])


if __name__ == "__main__":
    main()
