"""Refusing a path that leads nowhere, with the folder that it starts from."""

import os
from pathlib import Path

from eval_report.base.errors import InputError, Where
from eval_report.base.sentences import Text


def path_from_flag(name: str) -> str:
    """Return a path that was given on the command line, if it exists."""
    if not os.path.exists(name):
        raise InputError(NOT_IN_CURRENT_FOLDER(name=name, folder=os.getcwd()))
    return name


NOT_IN_CURRENT_FOLDER = Text(
    en="There is no such file: {name}.\nA flag's path starts from the current folder, {folder}.",
    zh="文件不存在：{name}。\n命令行中的路径从当前目录 {folder} 算起。",
)


def path_from_config(name: str, folder: Path, key: str) -> str:
    """Return the whole path of a file that a key of the config names, if it exists."""
    if not os.path.exists(folder / name):
        raise InputError(NOT_IN_CONFIG_FOLDER(name=name, folder=str(folder)), Where(path=key))
    return str(folder / name)


NOT_IN_CONFIG_FOLDER = Text(
    en="There is no such file: {name}.\nA path in the config starts from its folder, {folder}.",
    zh="文件不存在：{name}。\n配置中的路径从配置文件所在目录 {folder} 算起。",
)
