"""Reading a zip file in memory."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

from eval_report.base.errors import InputError
from eval_report.base.sentences import Text
from eval_report.base.size_limits import FILE_IS_TOO_LARGE, MAX_BYTES


class Archive:
    """A zip file, read in memory. If two members have the same name, the later one is used."""

    ZSTANDARD = 93  # the zip format's number for this compression method

    def __init__(self, data: bytes) -> None:
        import zipfile

        self.data = data
        with self.unpacking():
            self.zip = zipfile.ZipFile(io.BytesIO(data))
        self.members = {member.filename: member for member in self.zip.infolist()}
        if sum(member.file_size for member in self.members.values()) > MAX_BYTES:
            raise InputError(FILE_IS_TOO_LARGE())

    @staticmethod
    @contextmanager
    def unpacking() -> Iterator[None]:
        """Turn a failure to unpack into an InputError."""
        try:
            yield
        except ImportError:
            raise InputError(LOG_NEEDS_ZSTANDARD()) from None
        except MemoryError:
            raise
        except Exception as error:  # each decompressor has error types of its own
            raise InputError(SYNTAX_IS_INVALID(syntax="zip", detail=str(error))) from None

    def read(self, name: str) -> bytes:
        """Unpack a member, up to its declared size, which was checked against the size limit."""
        member = self.members[name]
        with self.unpacking():
            if member.compress_type != self.ZSTANDARD:
                return self.zip.open(member).read(member.file_size)
            import struct

            from compression import zstd  # type: ignore[import-not-found,unused-ignore]

            # zipfile stops after one Zstandard frame, and Inspect writes several for a large
            # member. So skip the local header, with its name and extra field, and read them all.
            lengths = struct.unpack_from("<HH", self.data, member.header_offset + 26)
            start = member.header_offset + 30 + sum(lengths)
            frames = io.BytesIO(self.data[start : start + member.compress_size])
            return bytes(zstd.open(frames).read(member.file_size))


LOG_NEEDS_ZSTANDARD = Text(
    en="This log is packed with Zstandard, which needs Python 3.14 or newer.\n"
    "Use that Python, or write JSON with `inspect eval --log-format json` or "
    "`inspect log convert --to json`.",
    zh="该日志用 Zstandard 压缩，需要 Python 3.14 或更高版本。\n"
    "请升级 Python，或用 `inspect eval --log-format json`、`inspect log convert --to json` "
    "生成 JSON 日志。",
)
SYNTAX_IS_INVALID = Text(
    en="The file is not valid {syntax}: {detail}.\n"
    "Correct the file. If it was cut short, generate it again.",
    zh="文件不是合法的 {syntax}：{detail}。\n请修正；如果文件被截断，请重新生成。",
)
