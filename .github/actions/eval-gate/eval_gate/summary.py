"""A verdict in words, for a job's summary, the comment and the log. Nothing is decided here."""

from pathlib import Path
from typing import Any, NamedTuple

from eval_report import InputError, Markdown, Phrase, Text, error_lines, log_line, peek, say

from . import sentences as says
from .bar import Bar
from .deciding import Decision
from .git import GitError
from .on_the_base import already_failing, drift_line, records
from .origin import unreachable
from .recording import Recorded, RefusedError
from .rerun import can_rerun
from .rule_changes import rule_changes
from .ruling import Ruling
from .shell import CrashError
from .task import Advice, Task
from .totals import Totals, drift

VERDICT_WORDS = {"pass": says.PASS, "blocked": says.BLOCKED, "error": says.NO_VERDICT}


class Statement(NamedTuple):
    verdict: str  # pass, blocked, error, accepted, skipped or recorded
    blocks: list[str]  # finished Markdown, the most important first
    lines: list[str]  # for the log, before the closing line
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
    """The verdict and what it rests on, then what to do, then the context."""
    markdown = Markdown(task.lang)
    lead = leading_ruling(decision)
    remarks = [*why_own_files_count(decision), *how_far_behind(task, decision.bar)]
    if decision.unguarded:
        remarks.append(says.NO_LONGER_CRITICAL(ids=decision.unguarded))
    if decision.verdict == "blocked" and lead.suspects and not can_rerun(task):
        remarks.append(says.SET_UP_RERUN())
    if decision.verdict == "blocked":
        remarks += records(decision.bar.stored, lead)
    remarks += ways_out(task, decision) + drift_line(decision.bar.stored)
    opening = Statement(
        verdict=decision.verdict, blocks=ruling_blocks(markdown, lead), lines=reasons_of(lead)
    )
    if decision.verdict == "accepted":
        opening = accepted(task, decision)
    elif decision.verdict == "blocked" and (already := already_failing(task, decision, lead)):
        heading = markdown.heading(2, says.BLOCKED_AND(words=already))
        rest = opening.blocks[0].partition("\n\n")[2]
        lines = [log_line(say(already, task.lang)), *opening.lines]
        opening = opening._replace(blocks=[heading, rest], lines=lines)
    blocks = opening.blocks + [markdown.line(remark) for remark in remarks]
    blocks += other_rulings(markdown, decision, lead)
    blocks += change_blocks(markdown, decision, lead)
    blocks += stored_drift_blocks(markdown, decision)
    blocks += origin_blocks(task, decision.bar)
    preview = None
    if decision.preview and decision.preview is not lead:
        preview = decision.preview.folder
    remarks = [*judged_by_the_base(decision), *remarks]
    lines = opening.lines + [log_line(say(remark, task.lang)) for remark in remarks]
    return opening._replace(blocks=blocks, lines=lines, report=lead.folder, preview=preview)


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


def accepted(task: Task, decision: Decision) -> Statement:
    """The opening of what is said of an accepted proposal."""
    markdown = Markdown(task.lang)
    comparison = decision.rulings.comparison
    why = says.HELD_TO_OWN_RULES(acceptance=task.host.acceptance(task.setup.accept_label))
    title = says.WHAT_WAS_ACCEPTED(verdict=VERDICT_WORDS[comparison.verdict]())
    blocks = [
        markdown.heading(2, says.ACCEPTED()),
        markdown.line(why),
        folded(markdown, title, comparison, is_open=True),
    ]
    # The gate's annotations would mark a check that has passed as failed.
    given_up = [line for line in reasons_of(comparison) if not line.startswith("::")]
    lines = [say(title, task.lang), *given_up]
    return Statement(verdict="accepted", blocks=blocks, lines=lines, gist=say(why, task.lang))


def judged_by_the_base(decision: Decision) -> list[Phrase]:
    """For the log, which has no room for the table of changed rules."""
    if decision.preview is None:
        return []
    return [says.BASE_STILL_DECIDES(verdict=VERDICT_WORDS[decision.preview.verdict]())]


def why_own_files_count(decision: Decision) -> list[Phrase]:
    """What the proposal's own files did to the verdict, beyond what the comparison shows."""
    own = decision.rulings.once_merged
    if own is None:
        return []
    if own.verdict == "error":
        if own.lines == decision.rulings.comparison.lines:
            return []
        return [says.OWN_FILES_REFUSED()]
    broken = own.broken_without_baseline
    if broken and decision.labelled:
        return [says.LABEL_DOES_NOT_EXCUSE(rules=broken)]
    if broken and broken != decision.rulings.comparison.broken_without_baseline:
        return [says.OWN_RULES_BLOCK(rules=broken)]
    if decision.verdict == "accepted" and own.verdict == "blocked" and not own.suspects:
        return [says.COMMIT_A_BASELINE()]
    return []


def how_far_behind(task: Task, bar: Bar) -> list[Phrase]:
    stored = bar.stored
    if stored is None or stored.behind == 0:
        return []
    advice = says.FOR_A_NEWER_BASELINE(advice=task.host.advice.to_record)
    if not stored.is_target_recorded:
        advice = says.TARGET_NOT_RECORDED(branch=task.branch)
    base = stored.base_commit[:12]
    return [says.BEHIND(n=stored.behind, commit=stored.commit[:12], base=base, advice=advice)]


def ways_out(task: Task, decision: Decision) -> list[Phrase]:
    """How to merge a proposal that only the base's files hold back."""
    own = decision.rulings.once_merged
    if own is None or decision.verdict in ("pass", "accepted") or decision.bar.problem:
        return []
    how = task.host.how_to_accept(task.setup.accept_label)
    own_files_hold = not decision.rulings.obstacles(labelled=True)
    if decision.rulings.comparison.verdict == "error":
        # After a rerun, the error can only be in the file that the rerun wrote.
        if not decision.bar.files.reruns and (own_files_hold or blames_base(task, decision)):
            return [says.IF_NOT_COMPARABLE(how=how)]
    elif decision.rulings.comparison.rests_on_errors:
        return []
    elif own_files_hold and (task.setup.accept_label or decision.bar.is_changed):
        return [says.IF_ON_PURPOSE(how=how)]
    return []


def blames_base(task: Task, decision: Decision) -> bool:
    """Whether the comparison's error names rules or a baseline that were copied from the base."""
    files = decision.bar.files
    scratch = task.scratch
    copied = [path for path in files.rules + files.baseline if path.startswith(str(scratch.folder))]
    error = "\n".join(decision.rulings.comparison.lines)
    return any(scratch.hidden_in(path) in error for path in copied)


def other_rulings(markdown: Markdown, decision: Decision, lead: Ruling) -> list[str]:
    """The rulings that are neither the lead nor the preview, where they have more to tell."""
    if decision.verdict == "accepted":
        return []
    comparison = decision.rulings.comparison
    own = decision.rulings.once_merged
    if comparison.lines != lead.lines:
        title = says.AGAINST_THE_BASE(verdict=VERDICT_WORDS[comparison.verdict]())
        return [folded(markdown, title, comparison)]
    if own and own is not lead and own is not decision.preview and why_own_files_count(decision):
        title = says.UNDER_OWN_RULES(verdict=VERDICT_WORDS[own.verdict]())
        return [folded(markdown, title, own)]
    return []


def change_blocks(markdown: Markdown, decision: Decision, lead: Ruling) -> list[str]:
    """What the proposal changes about the bar, and the verdict under its own files."""
    bar = decision.bar
    if not bar.is_changed:
        return []
    blocks: list[str] = [
        markdown.heading(3, says.CHANGES_THE_BAR()),
        markdown.line(says.APPLIES_ONCE_MERGED()),
    ]
    if bar.own.rules != bar.files.rules:
        blocks.append(rule_table(markdown, bar.files.rules[0], bar.own.rules[0]))
    if bar.own.baseline != bar.files.baseline:
        blocks.append(markdown.line(says.BASELINE_CHANGED()))
    if preview := decision.preview:
        verdict = VERDICT_WORDS[preview.verdict]()
        blocks.append(markdown.line(says.PREVIEW(verdict=verdict)))
        if preview.lines != lead.lines or decision.verdict == "accepted":
            blocks.append(folded(markdown, says.PREVIEW_REPORT(), preview))
    return blocks


def rule_table(markdown: Markdown, old_path: str, new_path: str) -> str:
    changes = rule_changes(old_path, new_path)
    if changes is None:
        return markdown.line(says.RULES_NOT_LISTED())
    if not changes:
        return markdown.line(says.NO_RULE_CHANGED())
    not_set = says.NOT_SET()
    rows = [[change.key, change.old or not_set, change.new or not_set] for change in changes]
    return markdown.table([says.RULE(), says.IN_BASE(), says.IN_PULL_REQUEST()], rows)


def stored_drift_blocks(markdown: Markdown, decision: Decision) -> list[str]:
    if decision.bar.stored is None:
        return []
    counts = peek(decision.rulings.comparison.report, "runs.candidate")
    if counts is None and decision.rulings.once_merged:
        counts = peek(decision.rulings.once_merged.report, "runs.candidate")
    return drift_blocks(markdown, decision.bar.stored.totals, counts)


def origin_blocks(task: Task, bar: Bar) -> list[str]:
    markdown = Markdown(task.lang)
    origins = bar.origins
    if task.is_proposal and not task.setup.from_base:
        switched = says.FROM_BASE_OFF()
        if bar.stored:
            switched = says.FROM_BASE_OFF_BUT_STORED()
        origins = [switched, *origins]
    return [markdown.heading(3, says.ORIGINS()), markdown.bullets(origins)]


# --- A run that was to be recorded ---


def describe_recorded(task: Task, recorded: Recorded) -> Statement:
    markdown = Markdown(task.lang)
    run = recorded.run
    stored = says.STORED(
        name=task.setup.name,
        commit=run.commit[:12],
        branch=task.setup.baseline_branch,
        passed=run.passed,
        results=run.results,
        cases=run.cases,
    )
    blocks: list[str] = [markdown.heading(2, says.RECORDED()), markdown.line(stored)]
    if len(recorded.totals) > 1:
        blocks += drift_blocks(markdown, recorded.totals, run._asdict())
    gist = say(stored, task.lang)
    return Statement("recorded", blocks, lines=[], gist=gist, alarm=bool(recorded.alarms))


# --- No run, or no verdict ---


def describe_skipped(task: Task, commit: str) -> Statement:
    markdown = Markdown(task.lang)
    why = says.NOTHING_DIFFERS(commit=commit[:12])
    blocks: list[str] = [markdown.heading(2, says.SKIPPED()), markdown.line(why)]
    return Statement(verdict="skipped", blocks=blocks, lines=[], gist=say(why, task.lang))


def describe_failure(task: Task, error: Exception, title: Text) -> Statement:
    """The statement when a task could not get as far as a decision or a recording."""
    markdown = Markdown(task.lang)
    blocks = error_blocks(markdown, title, cause_lines(error, task.host.advice, task.lang))
    unmasked = ""
    if isinstance(error, CrashError) and error.tail:
        unmasked = markdown.block("\n".join(error.tail))
    lines = failure_lines(error, task.host.advice, task.lang)
    return Statement(verdict="error", blocks=blocks, lines=lines, unmasked=unmasked)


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


# --- The parts that they share ---


def ruling_blocks(markdown: Markdown, ruling: Ruling) -> list[str]:
    if ruling.folder is None:
        return error_blocks(markdown, says.NOT_EVALUATED, ruling.lines)
    return [(ruling.folder / "report.md").read_bytes().decode().strip()]


def error_blocks(markdown: Markdown, title: Text, lines: list[str]) -> list[str]:
    heading = markdown.heading(2, says.WARNING_SIGN(words=title()))
    return [heading, markdown.block("\n".join(lines))]


def reasons_of(ruling: Ruling) -> list[str]:
    """The gate's lines but for its last, since the verdict and the report's place are ours."""
    if ruling.folder is None:
        return ruling.lines
    return ruling.lines[:-1]


def folded(markdown: Markdown, title: Phrase, ruling: Ruling, *, is_open: bool = False) -> str:
    """A ruling that is not the verdict, set apart. The title must hold none of the user's text."""
    tag = "<details>"
    if is_open:
        tag = "<details open>"
    opening = f"{tag}<summary>{say(title, markdown.lang)}</summary>"
    return "\n\n".join([opening, *ruling_blocks(markdown, ruling), "</details>"])


def drift_blocks(
    markdown: Markdown, history: list[Totals], counts: dict[str, Any] | None
) -> list[str]:
    lines = drift(history, counts)
    if not lines:
        return []
    return [markdown.heading(3, says.DRIFT()), markdown.bullets(lines)]
