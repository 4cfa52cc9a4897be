"""A run's jobs, and the rows that are kept of them so that it can be resumed."""

import json
import os
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eval_report.base.errors import InputError, Where
from eval_report.base.hashing import digest
from eval_report.base.lookup import peek
from eval_report.base.results import Case
from eval_report.base.sentences import Text
from eval_report.read.files.load import read_text
from eval_run.calls import Answer, parsed
from eval_run.config import Config, Recording, Target
from eval_run.grading import MEASURES, check_of, fingerprint_of, grader_text

Row = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Job:
    case: Case
    check: str
    trial: int | None  # None in a run without repeats
    fingerprint: str

    @property
    def key(self) -> tuple[str, int]:
        return self.case.id, self.trial or 0

    def row(self, outcome: Row) -> Row:
        """The job's whole row, given the fields that say how it went."""
        row: Row = {"id": self.case.id}
        if self.trial is not None:
            row["trial"] = self.trial
        return row | {"fingerprint": self.fingerprint} | outcome


def jobs_of(cases: list[Case], trials: int, config: Config) -> list[Job]:
    """Every trial of every case, in the order of the run file."""
    numbers: Sequence[int | None] = range(trials)
    if trials == 1:
        numbers = [None]
    jobs = []
    for case in cases:
        check = check_of(case, config)
        fingerprint = fingerprint_of(case, check)
        for trial in numbers:
            jobs.append(Job(case=case, check=check, trial=trial, fingerprint=fingerprint))
    return jobs


@dataclass(frozen=True, kw_only=True)
class Setup:
    """A hash of all that must stay the same for `--resume`."""

    now: str
    # The hashes that earlier runners gave this setup, which left out some files. Each comes with
    # whether it covers all of the target's, so that the answers can be trusted, if not the grades.
    earlier: dict[str, bool]


def journal_path(out: Path) -> Path:
    return out.with_name(f"{out.name}.partial")


class Journal:
    """Each row as it arrives, in a file that the gate does not take for a run."""

    def __init__(self, out: Path, setup: Setup) -> None:
        self.out = out
        self.path = journal_path(out)
        self.setup = setup
        self.rows: dict[tuple[str, int], Row] = {}
        self.lock = threading.Lock()
        self.closed = False

    def __enter__(self) -> None:
        """Make the file now: a folder that cannot be written should cost no call."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.touch()

    def __exit__(self, *_: object) -> None:
        """If nothing was paid for, leave nothing behind, so that the config is free to change."""
        if self.count_answers() == 0:
            self.path.unlink()

    def restore(self, jobs: list[Job]) -> int:
        """Take over the rows of a run with the same setup, and count those that must be redone."""
        fingerprints = {job.key: job.fingerprint for job in jobs}
        doubted = 0
        for key, (setup, row) in self.latest_rows().items():
            # An earlier version of the runner may have meant something else by this case.
            if row["fingerprint"] != fingerprints[key]:
                continue
            if setup == self.setup.now:
                self.rows[key] = row
                continue
            doubted += 1
            if self.setup.earlier[setup]:
                self.rows[key] = row | {"error": "to be graded again"}
        return doubted

    def latest_rows(self) -> dict[tuple[str, int], tuple[str, Row]]:
        latest = {}
        for setup, row in self.earlier_rows():
            if setup != self.setup.now and setup not in self.setup.earlier:
                raise InputError(CHANGED(), Where(file=str(self.out)))
            latest[key_of(row)] = setup, row
        return latest

    def earlier_rows(self) -> Iterator[tuple[Any, Any]]:
        """The finished run's rows, then the journal's newer ones, each after its setup."""
        if self.out.exists():
            run = parsed(read_text(str(self.out)))
            if not peek(run, "metadata.setup"):
                raise InputError(NOT_OUR_RUN(), Where(file=str(self.out)))
            for row in run["results"]:
                yield run["metadata"]["setup"], row
        if self.path.exists():
            for line in self.path.read_text("utf-8").split("\n"):
                entry = parsed(line)
                if entry:  # a kill may have torn a line
                    yield entry["setup"], entry["row"]

    def keep(self, row: Row) -> None:
        entry = json.dumps({"setup": self.setup.now, "row": row})
        with self.lock:
            if self.closed:
                return
            with self.path.open("a", encoding="utf-8") as stream:
                stream.write(f"\n{entry}\n")  # the first line break ends a torn line
                stream.flush()
                os.fsync(stream.fileno())
            self.rows[key_of(row)] = row

    def close(self) -> None:
        """Keep no more rows."""
        with self.lock:
            self.closed = True

    def count_answers(self) -> int:
        return sum(kept_answer(row) is not None for row in self.rows.values())


def key_of(row: Row) -> tuple[str, int]:
    return row["id"], row.get("trial", 0)


def kept_answer(row: Row) -> Answer | None:
    """The target's answer in a row, or None if that call failed or was never made."""
    if row.get("output") is None:
        return None
    scores = row["scores"]
    measures = {name: scores[name] for name in MEASURES if name in scores}
    return Answer(text=row["output"], flagged=bool(scores["refused"]), measures=measures)


def is_finished(row: Row, job: Job, config: Config) -> bool:
    """Whether the row holds an answer, and all the grading that it should."""
    if kept_answer(row) is None or "error" in row:
        return False
    if job.check == "judge":
        # Version 0.1.0 wrote no error for an unreadable verdict, only its score of 0.
        return bool(row["scores"].get("judge_score"))
    return config.judge is None or "judge_score" in row["scores"]


# === What must stay the same ===


def setup_of(config: Config, suite_sha256: str, trials: int, cases: list[Case]) -> Setup:
    asked = [suite_sha256, trials, [case.id for case in cases]]

    def hashed(files: list[dict[str, str]], *more: Any) -> str:
        targets = list(map(target_setup, config.targets(), files))
        return digest(config.run, grader_text(config), targets, asked, *more)

    every = [target.files.every for target in config.targets()]
    declared = [target.files.declared for target in config.targets()]
    none: list[dict[str, str]] = [{} for _ in config.targets()]
    earlier = {hashed(files): files[0] == every[0] for files in (none, declared)}
    grader_files = config.grading.files
    if grader_files.every == grader_files.declared:  # and so `grader` has them all
        return Setup(now=hashed(every), earlier=earlier)
    return Setup(now=hashed(every, grader_files.every), earlier=earlier)


def target_setup(target: Target, files: dict[str, str]) -> list[Any]:
    """All that decides a target's answers. A time limit or a key may change."""
    settings = dict(target.settings)
    settings.pop("timeout", None)
    settings.pop("api_key_env", None)
    if files:
        settings["files"] = files
    recorded = {}
    if isinstance(target.source, Recording):
        recorded = target.source.outputs
    return [settings, target.system, recorded]


# === Sentences ===

CHANGED = Text(
    en="The suite, the options, the config or a file that it depends on has changed since this "
    "run began.\nUndo that, or use a new `--out`.",
    zh="本次运行开始后，用例集、命令行参数、配置或其依赖的文件发生了变化。\n"
    "请还原，或换一个 `--out` 重新运行。",
)
NOT_OUR_RUN = Text(
    en="This is not a run that the runner wrote, so it cannot be resumed.\nUse a new `--out`.",
    zh="该文件不是运行器生成的结果，无法继续运行。\n请换一个 `--out`。",
)
