"""A verdict in words, for a job's summary, the comment and the log. Nothing is decided here."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from eval_report import (
    InputError,
    Markdown,
    Phrase,
    Text,
    columns,
    error_lines,
    log_line,
    peek,
    say,
)

from . import sentences as says
from .bar import Bar
from .deciding import Decision
from .git import GitError
from .next_step import next_steps
from .on_the_base import already_failing, drift_line, how_far_behind, records
from .origin import unreachable
from .recording import Recorded, RefusedError
from .rule_changes import rule_changes
from .ruling import Ruling
from .shell import CrashError
from .task import Advice, Task
from .totals import drift

PREVIEWS = {
    "pass": says.WOULD_PASS,
    "blocked": says.WOULD_BE_BLOCKED,
    "error": says.WOULD_BE_REFUSED,
}
FOLD_BYTES = 9_000  # for a ruling that is not the verdict

Remark = tuple[Text, Phrase]  # with its label on the console


class Statement(NamedTuple):
    verdict: str  # pass, blocked, error, accepted, skipped or recorded
    brief: list[str]  # blocks of Markdown: the verdict, why, what to do, what else to know
    lines: list[str]  # for the log, before the closing line
    rest: Sequence[str] = ()  # more blocks: the evidence, and the folds
    gist: str = ""  # one sentence, where no report of the gate's has the same verdict
    report: Path | None = None  # the folder of the reports that the verdict rests on
    preview: Path | None = None
    unmasked: str = ""  # Markdown that may hold a secret, for where the host masks those
    alarm: bool = False


def closing_line(statement: Statement) -> str:
    """The last line of the log, which starts with the verdict. An error has none."""
    about = statement.gist
    if statement.report:
        about = str(statement.report / "report.html")
    return log_line(f"{statement.verdict.upper()}: {about}")


# --- A run that was checked ---


def describe(task: Task, decision: Decision) -> Statement:
    """May it merge; if not, why, and what to do. Then the facts, the evidence and the folds."""
    markdown, lead = Markdown(task.lang), leading_ruling(decision)
    already = already_failing(task, decision, lead) if decision.verdict == "blocked" else None
    steps = next_steps(task, decision, lead, is_inherited=already is not None)
    remarks = remarks_on(task, decision, lead)

    opening, gist = opening_of(task, decision, lead, already)
    facts = [*lead.words.parts.get("facts", []), markdown.bullets(own for _, own in remarks)]
    brief = [
        *opening,
        *(markdown.line(says.CAPTION(label=says.NEXT, words=step)) for step in steps),
        "\n".join(filter(None, facts)),
        rule_table(markdown, decision.bar),
    ]
    preview = decision.preview
    return Statement(
        verdict=decision.verdict,
        brief=list(filter(None, brief)),
        lines=console_lines(task, decision, lead, steps, remarks, already or gist),
        rest=[*lead.words.parts.get("evidence", []), *folds(task, decision, lead)],
        gist=say(gist, task.lang) if gist else "",
        report=lead.folder,
        preview=preview.folder if preview and preview is not lead else None,
    )


def leading_ruling(decision: Decision) -> Ruling:
    """The ruling that the verdict rests on, or that best shows what was accepted."""
    comparison = decision.rulings.comparison
    own = decision.rulings.once_merged
    if own is None:
        return comparison
    if decision.verdict == "accepted":
        with_reports = [comparison, decision.preview or own, own]
        return next(ruling for ruling in with_reports if ruling.folder)
    if own.verdict == "error" and decision.bar.problem is None:
        return own
    obstacles = decision.rulings.obstacles(decision.labelled)
    deciding = [ruling for ruling in obstacles if ruling.verdict == decision.verdict]
    return min(deciding, key=lambda ruling: ruling.rests_on_errors, default=comparison)


def opening_of(
    task: Task, decision: Decision, lead: Ruling, already: Phrase | None
) -> tuple[list[str], Phrase | None]:
    """The heading and the reasons; and of an accepted change, the gist."""
    markdown, parts = Markdown(task.lang), lead.words.parts
    if decision.verdict == "error":
        return error_blocks(markdown, says.NO_VERDICT, lead.lines), None
    if already:
        return [markdown.heading(2, says.BLOCKED_AND(words=already)), *parts["reasons"]], None
    if decision.verdict != "accepted":
        return parts["heading"] + parts["reasons"], None
    sentence = {
        "pass": says.NOTHING_TO_ACCEPT,
        "blocked": says.ACCEPTS_A_LOSS,
        "error": says.ACCEPTS_UNCOMPARED,
    }[decision.rulings.comparison.verdict]
    gist = sentence(acceptance=task.host.acceptance(task.setup.accept_label))
    return [markdown.heading(2, says.ACCEPTED), markdown.line(gist), *parts["reasons"]], gist


def remarks_on(task: Task, decision: Decision, lead: Ruling) -> list[Remark]:
    """What only eval-gate knows: the base's history, and what merging would change."""
    bar, has_failed = decision.bar, decision.verdict in ("blocked", "error")
    history = drift_line(bar.stored)
    if decision.verdict == "blocked":
        history = records(bar.stored, lead) + history
    notes = how_far_behind(task, bar.stored, has_failed=has_failed)
    if task.is_proposal and not task.setup.from_base:
        notes.append(says.FROM_BASE_OFF_BUT_STORED() if bar.stored else says.FROM_BASE_OFF())
    if decision.unguarded:
        notes.append(says.NO_LONGER_CRITICAL(ids=decision.unguarded))
    if bar.is_changed:
        notes.append(change_of_bar(bar, decision.preview))
    return [(says.HISTORY, own) for own in history] + [(says.NOTE, own) for own in notes]


def change_of_bar(bar: Bar, preview: Ruling | None) -> Phrase:
    changed = says.BOTH_CHANGED
    if bar.own.rules == bar.files.rules:
        changed = says.BASELINE_CHANGED
    elif bar.own.baseline == bar.files.baseline:
        changed = says.RULES_CHANGED
    return says.AND_THEN(first=changed, second=PREVIEWS[preview.verdict]) if preview else changed()


def rule_table(markdown: Markdown, bar: Bar) -> str:
    if bar.own.rules == bar.files.rules:
        return ""
    changes = rule_changes(bar.files.rules[0], bar.own.rules[0])
    if changes is None:
        return markdown.line(says.RULES_NOT_LISTED)
    if not changes:
        return markdown.line(says.NO_RULE_CHANGED)
    rows = [[key, old or says.NOT_SET, new or says.NOT_SET] for key, old, new in changes]
    return markdown.table([says.RULE, says.BEFORE, says.AFTER], rows)


def folds(task: Task, decision: Decision, lead: Ruling) -> list[str]:
    """The details, and each other ruling that has something else to tell."""
    markdown, bar = Markdown(task.lang), decision.bar
    context = bar.origins
    if bar.stored:
        context = drift(bar.stored.totals, peek(lead.report, "runs.candidate")) + context
    details = [markdown.bullets(context), *lead.words.parts.get("details", [])]
    found: list[str] = [markdown.fold(says.DETAILS, details)]

    comparison, own, _ = decision.rulings
    others = {says.AGAINST_THE_BASE: comparison, says.UNDER_OWN_RULES: decision.preview}
    if own and not decision.preview and adds_to(own, lead):
        others[says.UNDER_OWN_RULES] = own
    for title, ruling in others.items():
        if ruling and not ruling.agrees_with(lead):
            found.append(markdown.fold(title, in_short(markdown, ruling), FOLD_BYTES))
    return found


def adds_to(own: Ruling, lead: Ruling) -> bool:
    broken = set(own.broken_without_baseline) - set(lead.broken_without_baseline)
    return own.verdict == "error" or bool(broken)


def in_short(markdown: Markdown, ruling: Ruling) -> list[str]:
    """A ruling without its heading, since a comment has one verdict."""
    if parts := ruling.words.parts:
        return parts["reasons"] + parts["facts"] + parts["evidence"]
    return [markdown.block("\n".join(ruling.lines))]


def console_lines(
    task: Task,
    decision: Decision,
    lead: Ruling,
    steps: list[Phrase],
    remarks: list[Remark],
    headline: Phrase | None,
) -> list[str]:
    """The gate's rows or its error, with our next step in the place of its own."""

    def rows_of(found: list[Remark]) -> list[tuple[str, str]]:
        return [(say(label, task.lang), say(words, task.lang)) for label, words in found]

    parts, rows, annotations = lead.words
    reasons = rows[: len(parts.get("reasons", []))]
    facts = rows[len(reasons) + len(parts.get("next", [])) :]
    if decision.verdict == "accepted":
        reasons = [(say(says.GIVEN_UP, task.lang), words) for _, words in reasons]
        annotations = []  # they would mark a check that has passed as failed
    table = reasons + rows_of([(says.NEXT, step) for step in steps]) + facts + rows_of(remarks)
    opening = [log_line(say(headline, task.lang))] if headline else []
    return [*opening, *lead.lines, *columns(table), *annotations]


# --- A run that was to be recorded ---


def describe_recorded(task: Task, recorded: Recorded) -> Statement:
    markdown = Markdown(task.lang)
    run = recorded.run
    stored = says.STORED(
        commit=run.commit[:12],
        branch=task.setup.baseline_branch,
        passed=run.passed,
        results=run.results,
    )
    brief: list[str] = [markdown.heading(2, says.RECORDED), markdown.line(stored)]
    if len(recorded.totals) > 1:
        brief.append(markdown.bullets(drift(recorded.totals, run._asdict())))
    gist = say(stored, task.lang)
    return Statement("recorded", brief, lines=[], gist=gist, alarm=bool(recorded.alarms))


# --- No run, or no verdict ---


def describe_skipped(task: Task, commit: str) -> Statement:
    markdown = Markdown(task.lang)
    why = says.NOTHING_DIFFERS(commit=commit[:12])
    brief: list[str] = [markdown.heading(2, says.SKIPPED), markdown.line(why)]
    return Statement(verdict="skipped", brief=brief, lines=[], gist=say(why, task.lang))


def describe_failure(task: Task, error: Exception, title: Text) -> Statement:
    """The statement when a task could not get as far as a decision or a recording."""
    markdown = Markdown(task.lang)
    brief = error_blocks(markdown, title, cause_lines(error, task.host.advice, task.lang))
    unmasked = ""
    if isinstance(error, CrashError) and error.tail:
        unmasked = markdown.block("\n".join(error.tail))
    lines = failure_lines(error, task.host.advice, task.lang)
    return Statement(verdict="error", brief=brief, lines=lines, unmasked=unmasked)


def failure_lines(error: BaseException, advice: Advice, lang: str) -> list[str]:
    lines = cause_lines(error, advice, lang)
    if isinstance(error, CrashError) and error.tail:
        lines += [f"  {line}" for line in [say(says.END_OF_OUTPUT, lang), *error.tail]]
    return lines


def cause_lines(error: BaseException, advice: Advice, lang: str) -> list[str]:
    if isinstance(error, RefusedError):
        return error.lines
    if isinstance(error, CrashError):
        error = InputError(says.NO_RESULT(cause=error.cause))
    if isinstance(error, GitError):
        error = unreachable(advice, error)
    return error_lines(error, lang)


def error_blocks(markdown: Markdown, title: Text, lines: list[str]) -> list[str]:
    return [markdown.heading(2, says.WARNING_SIGN(words=title)), markdown.block("\n".join(lines))]
