"""What a config holds, once it has been read."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from eval_report.base.results import Case
from eval_run.config.command_files import CommandFiles

# A local server's key may be any common word, and blanking that would spoil the answers.
SHORTEST_REDACTED_KEY = 8


@dataclass(frozen=True, kw_only=True)
class Recording:
    """Answers that are replayed from a file."""

    path: str
    outputs: dict[str, Any]  # by case ID


@dataclass(frozen=True, kw_only=True)
class Command:
    """A program of the user's, which is run once for each answer or grade."""

    argv: list[str]
    folder: Path
    timeout: float


@dataclass(frozen=True, kw_only=True)
class Server:
    """An OpenAI-compatible server."""

    url: str
    model: str
    params: dict[str, Any]
    key: str = field(repr=False)
    timeout: float


@dataclass(frozen=True, kw_only=True)
class Target:
    """The table `[target]` or `[judge]`."""

    source: Recording | Command | Server
    system: str | None  # the system prompt's text
    settings: dict[str, Any]  # the table's keys and values
    files: CommandFiles


@dataclass(frozen=True, kw_only=True)
class Grading:
    """The table `[grading]`."""

    check: str
    vocabulary: dict[str, list[Any]]
    refusal_markers: list[str]
    grader: Command | None
    settings: dict[str, Any]  # the table's keys and values
    files: CommandFiles  # the grader's


@dataclass(frozen=True, kw_only=True)
class Config:
    run: str  # the run's name
    target: Target
    grading: Grading
    judge: Target | None

    def targets(self) -> list[Target]:
        """Return the target, and then the judge if there is one."""
        if self.judge:
            return [self.target, self.judge]
        return [self.target]

    def check_for(self, case: Case) -> str:
        """Return the check that the case names, or else the config's."""
        if case.check is None:
            return self.grading.check
        return case.check

    def redact_keys(self, text: str, shortest: int = SHORTEST_REDACTED_KEY) -> str:
        """Replace each API key that has at least `shortest` characters with `***`."""
        for target in self.targets():
            if isinstance(target.source, Server) and len(target.source.key) >= shortest:
                text = text.replace(target.source.key, "***")
        return text
