"""Writing files without overwriting any."""

import os
from collections.abc import Mapping
from pathlib import Path

from eval_report.base.errors import InputError, Where
from eval_report.base.sentences import Text
from eval_report.base.text import encode


def write_new_files(texts: Mapping[Path, str]) -> None:
    """Write each text as UTF-8 with Unix line endings, and make the folders that it needs."""
    for path, text in texts.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with open(path, "xb") as file:
                file.write(encode(text))
        except OSError as error:
            where = Where(os.path.relpath(path))
            raise InputError(FILE_WAS_NOT_WRITTEN(cause=str(error.strerror)), where) from None


FILE_WAS_NOT_WRITTEN = Text(
    en="The file cannot be written: {cause}.\nFix that, and run the command again.",
    zh="无法写入文件：{cause}。\n请排除故障后重新运行。",
)
