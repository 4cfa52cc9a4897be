"""The journal, `<out>.partial`: each row is saved as it arrives, so that a run can be resumed.

Each line is `{"setup": <hash>, "row": <row>}`, which the gate does not mistake for a run. Users
resume journals that earlier releases wrote, so this form must never change.
"""

import json
import os
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from eval_report.base.errors import InputError, Where
from eval_report.base.lookup import peek
from eval_report.base.sentences import Text
from eval_report.read.files.load import read_text
from eval_run.json_values import json_or_none
from eval_run.rows import Row, row_key, saved_answer
from eval_run.stored import SetupHashes
from eval_run.trials import Trial, TrialKey


def journal_path(out: Path) -> Path:
    return out.with_name(f"{out.name}.partial")


class Journal:
    """The rows of a run so far, in memory and on disk."""

    def __init__(self, out: Path, setup: SetupHashes) -> None:
        self.out = out
        self.path = journal_path(out)
        self.setup = setup
        self.rows: dict[TrialKey, Row] = {}
        self.lock = threading.Lock()
        self.closed = False

    def __enter__(self) -> None:
        """Create the file now, so that a folder that cannot be written costs no call."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.touch()

    def __exit__(self, *_: object) -> None:
        """Remove a journal that holds no answer, so that the user can fix the config and retry."""
        if self.count_answers() == 0:
            self.path.unlink()

    def save(self, row: Row) -> None:
        """Append a row, which replaces any earlier row of its trial."""
        entry = json.dumps({"setup": self.setup.current, "row": row})
        with self.lock:
            if self.closed:
                return
            with self.path.open("a", encoding="utf-8") as stream:
                stream.write(f"\n{entry}\n")  # the first line break ends a half-written line
                stream.flush()
                os.fsync(stream.fileno())
            self.rows[row_key(row)] = row

    def close(self) -> None:
        """Ignore every row that is saved from now on."""
        with self.lock:
            self.closed = True

    def count_answers(self) -> int:
        return sum(saved_answer(row) is not None for row in self.rows.values())

    def restore(self, trials: list[Trial]) -> int:
        """Load the saved rows that can be reused.

        Return how many must be asked or graded again because the release that saved them did not
        record all of a command's files.
        """
        fingerprints = {trial.key: trial.fingerprint for trial in trials}
        outdated = 0
        for key, (setup, row) in self.latest_rows().items():
            # An earlier release may have meant something else by this case.
            if row["fingerprint"] != fingerprints[key]:
                continue
            if setup == self.setup.current:
                self.rows[key] = row
                continue
            outdated += 1
            if setup in self.setup.former_with_valid_answers:
                # The workers reuse the answer of a row that has an error, and replace the row.
                self.rows[key] = row | {"error": "to be graded again"}
        return outdated

    def latest_rows(self) -> dict[TrialKey, tuple[str, Row]]:
        """Return each trial's last saved row with its setup's hash. Refuse a changed setup."""
        latest = {}
        for setup, row in self.saved_rows():
            if setup != self.setup.current and setup not in self.setup.former:
                raise InputError(SETUP_HAS_CHANGED(), Where(file=str(self.out)))
            latest[row_key(row)] = setup, row
        return latest

    def saved_rows(self) -> Iterator[tuple[Any, Any]]:
        """Yield each setup hash and row: first the finished run's, then the journal's."""
        if self.out.exists():
            run = json_or_none(read_text(str(self.out)))
            if not peek(run, "metadata.setup"):
                raise InputError(NOT_OUR_RUN(), Where(file=str(self.out)))
            for row in run["results"]:
                yield run["metadata"]["setup"], row
        if self.path.exists():
            for line in self.path.read_text("utf-8").split("\n"):
                entry = json_or_none(line)
                if entry:  # a killed run may have left half a line
                    yield entry["setup"], entry["row"]


SETUP_HAS_CHANGED = Text(
    en="The suite, the options, the config or a file that it depends on has changed since this "
    "run began.\nUndo that, or use a new `--out`.",
    zh="本次运行开始后，用例集、命令行参数、配置或其依赖的文件发生了变化。\n"
    "请还原，或换一个 `--out` 重新运行。",
)
NOT_OUR_RUN = Text(
    en="This is not a run that eval-run wrote, so it cannot be resumed.\nUse a new `--out`.",
    zh="该文件不是 eval-run 生成的结果，无法继续运行。\n请换一个 `--out`。",
)
