"""Masking secrets in what an evaluation writes, before anything reads, shows or stores it."""

import io
import os
import zipfile
from contextlib import suppress
from pathlib import Path

from eval_gate.base.git import Git
from eval_gate.base.secrets import MASK, Secret, read_dotenv, secrets_among, spellings_of
from eval_gate.base.task import Task
from eval_gate.evaluation.zstandard import without_zstandard
from eval_report.base.errors import InputError
from eval_report.base.sentences import Text
from eval_report.read.files.archive import Archive
from eval_report.read.files.load import load


class Masker:
    """Masks the secrets of the environment, and those of the `.env` in the repository's root."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.checkout: Git | None = None
        with suppress(InputError):  # a job that only compares files needs no checkout
            self.checkout = task.host.checkout()
        root = self.checkout.folder if self.checkout else Path.cwd()
        self.secrets = secrets_among([*read_dotenv(root / ".env"), *os.environ.items()])
        self.is_committed: dict[Secret, bool] = {}

    def line(self, text: str) -> str:
        """Mask a line for the log."""
        masked, _ = self.replace(text.encode(errors="replace"))
        return masked.decode(errors="replace")

    def file(self, path: str) -> None:
        """Mask a result file of our own in place."""
        Path(path).write_bytes(load("candidate", path, lambda _, data: self.results(data)))

    def results(self, data: bytes) -> bytes:
        """Mask the content of a result file. One that holds no secret keeps its bytes."""
        if self.secrets and data.startswith(b"PK\x03\x04"):
            return self.archive(data)
        return self.replace_and_warn(data)

    def archive(self, data: bytes) -> bytes:
        """Mask each member of a zip file. One that cannot be unpacked is refused."""
        archive = Archive(without_zstandard(self.task.host, data))
        members = {name.encode(): archive.read(name) for name in archive.members}
        masked = {
            self.replace_and_warn(name): self.replace_and_warn(content)
            for name, content in members.items()
        }
        # A member that a later one has replaced is still in the file, and was not searched.
        if masked == members and len(Archive(data).zip.infolist()) == len(members):
            return data
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as copy:
            for name, content in masked.items():
                copy.writestr(zipfile.ZipInfo(name.decode()), content, zipfile.ZIP_DEFLATED)
        return packed.getvalue()

    def replace_and_warn(self, data: bytes) -> bytes:
        masked, variables = self.replace(data)
        for variable in variables:
            warning = SECRET_WAS_MASKED(variable=variable)
            if warning not in self.task.warnings:
                self.task.warnings.append(warning)
        return masked

    def replace(self, data: bytes) -> tuple[bytes, list[str]]:
        """Return the data with each secret masked, and the variables whose values were found."""
        variables = []
        for secret in self.secrets:
            pattern = spellings_of(secret.value)
            if pattern.search(data) and not self.is_public(secret):
                data = pattern.sub(MASK, data)
                variables.append(secret.variable)
        return data, variables

    def is_public(self, secret: Secret) -> bool:
        """Whether a committed file holds a value, as it does a test's password or a canary.

        The working tree is not asked, since the evaluation may have written a secret there.
        """
        if self.checkout and secret not in self.is_committed:
            search = ["grep", "--quiet", "--fixed-strings", "-f", "-", "HEAD", "--"]
            feed = os.fsencode(secret.value)  # an argument would show in `ps`
            self.is_committed[secret] = self.checkout.succeeds(*search, feed=feed)
        return self.is_committed.get(secret, False)


SECRET_WAS_MASKED = Text(
    en="The results held the value of {variable}, which was replaced with `***`.",
    zh="运行结果中含有 {variable} 的值，已替换为 `***`。",
)
