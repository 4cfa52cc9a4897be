"""Finding the bash that runs the user's command."""

import shutil
import sys
from pathlib import Path

from eval_report.base.errors import InputError
from eval_report.base.sentences import Text

WSL_LAUNCHER_FOLDERS = ("system32", "windowsapps")


def find_bash() -> str:
    """Return the path of bash, or refuse if there is none."""
    on_path = shutil.which("bash")
    if sys.platform == "win32":
        return windows_bash(shutil.which("git"), on_path)
    if on_path is None:
        raise InputError(NO_BASH())
    return on_path


NO_BASH = Text(
    en="The command is run by bash, which is not on the PATH.\nInstall it.",
    zh="评测命令需要用 bash 运行，但 PATH 中没有 bash。\n请先安装。",
)


def windows_bash(git: str | None, on_path: str | None) -> str:
    """Return the bash that came with git, or else the one on the PATH.

    Git for Windows puts only Git/cmd on the PATH, and its own shell adds Git/mingw64/bin. The bash
    on the PATH is often WSL's launcher, which cannot open a Windows path.
    """
    if git:
        for folder in Path(git).parents[:3]:
            if (folder / "bin/bash.exe").is_file():
                return str(folder / "bin/bash.exe")
    if on_path is None or Path(on_path).parent.name.lower() in WSL_LAUNCHER_FOLDERS:
        raise InputError(NO_GIT_BASH())
    return on_path


NO_GIT_BASH = Text(
    en="The command is run by Git for Windows' bash, which is neither beside `git.exe` nor on the "
    "PATH. WSL's bash will not do.\n"
    "Install Git for Windows, or put its `bin` folder first on the PATH.",
    zh="评测命令需要用 Git for Windows 自带的 bash 运行，但在 `git.exe` 的安装目录和 PATH 中都没有"
    "找到。WSL 的 bash 不能代替。\n"
    "请安装 Git for Windows，或把它的 `bin` 目录放到 PATH 的最前面。",
)
