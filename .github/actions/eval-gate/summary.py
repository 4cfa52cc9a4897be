"""A verdict in words, for the job's summary, the comment and the log. Nothing is decided here."""

from typing import Any

import sentences as says
from bar import Bar
from comparison import Result
from history import Totals, drift
from job import Job
from judging import Judgement, broken_without_baseline
from publish import Outcome
from rule_changes import rule_changes

from eval_report import Markdown, Phrase, annotation, error_lines, log_line, peek, say

VERDICT_WORDS = {"pass": says.PASS, "blocked": says.BLOCKED, "error": says.NO_VERDICT}


# --- A run that was judged ---


def describe(job: Job, judgement: Judgement) -> Outcome:
    """The verdict and what it rests on, then what to do, then the context."""
    markdown = Markdown(job.lang)
    lead = leading_result(judgement)
    remarks = [*why_own_files_count(judgement), *how_far_behind(judgement.bar)]
    if judgement.verdict == "blocked" and lead.suspects and not job.inputs.rerun:
        remarks.append(says.SET_UP_RERUN())
    remarks += ways_out(job, judgement)
    if judgement.verdict == "accepted":
        blocks, lines = accepted(job, judgement)
    else:
        blocks = result_blocks(markdown, lead)
        lines = result_lines(job, lead)
    blocks += [markdown.line(remark) for remark in remarks]
    blocks += other_results(markdown, judgement, lead)
    blocks += change_blocks(markdown, judgement, lead)
    blocks += stored_drift_blocks(markdown, judgement)
    blocks += origin_blocks(job, judgement.bar)
    preview = None
    if judgement.preview and judgement.preview is not lead:
        preview = judgement.preview.folder
    return Outcome(
        verdict=judgement.verdict,
        blocks=blocks,
        lines=[log_line(say(remark, job.lang)) for remark in remarks] + lines,
        report=lead.folder,
        preview=preview,
    )


def leading_result(judgement: Judgement) -> Result:
    """The result that the verdict rests on, or that best shows what was accepted."""
    comparison = judgement.comparison
    own = judgement.once_merged
    if own is None:
        return comparison
    if judgement.verdict == "accepted":
        with_reports = [comparison, judgement.preview or own, own]
        return next(result for result in with_reports if result.folder)
    if own.verdict == "error" and judgement.bar.problem is None:
        return own
    if comparison.verdict == judgement.verdict and not judgement.labelled:
        return comparison
    return own


def accepted(job: Job, judgement: Judgement) -> tuple[list[str], list[str]]:
    """The Markdown and the log lines that open the summary of an accepted pull request."""
    markdown = Markdown(job.lang)
    why = says.ACCEPTED_BY_LABEL(label=job.inputs.accept_label)
    title = says.WHAT_WAS_ACCEPTED(verdict=VERDICT_WORDS[judgement.comparison.verdict]())
    blocks = [
        markdown.heading(2, says.ACCEPTED()),
        markdown.line(why),
        folded(markdown, title, judgement.comparison, is_open=True),
    ]
    return blocks, [annotation("notice", f"ACCEPTED: {say(why, job.lang)}")]


def why_own_files_count(judgement: Judgement) -> list[Phrase]:
    """What the pull request's own files did to the verdict, beyond what the comparison shows."""
    own = judgement.once_merged
    if own is None:
        return []
    if own.verdict == "error":
        if own.lines == judgement.comparison.lines:
            return []
        return [says.OWN_FILES_REFUSED()]
    broken = broken_without_baseline(own)
    if broken and judgement.labelled:
        return [says.LABEL_DOES_NOT_EXCUSE(rules=broken)]
    if broken and broken != broken_without_baseline(judgement.comparison):
        return [says.OWN_RULES_BLOCK(rules=broken)]
    if judgement.verdict == "accepted" and own.verdict == "blocked" and not own.suspects:
        return [says.COMMIT_A_BASELINE()]
    return []


def how_far_behind(bar: Bar) -> list[Phrase]:
    stored = bar.stored
    if stored is None or stored.behind == 0:
        return []
    return [says.BEHIND(n=stored.behind, commit=stored.commit[:12], base=stored.base_commit[:12])]


def ways_out(job: Job, judgement: Judgement) -> list[Phrase]:
    """How to merge a pull request that only the base's files hold back."""
    own = judgement.once_merged
    if own is None or judgement.verdict in ("pass", "accepted") or judgement.bar.problem:
        return []
    how = says.SET_UP_A_LABEL()
    if job.inputs.accept_label:
        how = says.ADD_THE_LABEL(label=job.inputs.accept_label)
    own_files_hold = own.verdict != "error" and not broken_without_baseline(own)
    if judgement.comparison.verdict == "error":
        # After a rerun, the error can only be in the file that the rerun wrote.
        if not judgement.was_rerun and (own_files_hold or blames_base(job, judgement)):
            return [says.IF_NOT_COMPARABLE(how=how)]
    elif own_files_hold and (job.inputs.accept_label or judgement.bar.is_changed):
        return [says.IF_ON_PURPOSE(how=how)]
    return []


def blames_base(job: Job, judgement: Judgement) -> bool:
    """Whether the comparison's error names rules or a baseline that were copied from the base."""
    files = judgement.bar.files
    copied = [path for path in files.rules + files.baseline if path.startswith(str(job.scratch))]
    error = "\n".join(judgement.comparison.lines)
    return any(job.without_scratch(path) in error for path in copied)


def other_results(markdown: Markdown, judgement: Judgement, lead: Result) -> list[str]:
    """The results that are neither the lead nor the preview, where they have more to tell."""
    if judgement.verdict == "accepted":
        return []
    comparison = judgement.comparison
    own = judgement.once_merged
    if comparison.lines != lead.lines:
        title = says.AGAINST_THE_BASE(verdict=VERDICT_WORDS[comparison.verdict]())
        return [folded(markdown, title, comparison)]
    if own and own is not lead and own is not judgement.preview and why_own_files_count(judgement):
        title = says.UNDER_OWN_RULES(verdict=VERDICT_WORDS[own.verdict]())
        return [folded(markdown, title, own)]
    return []


def change_blocks(markdown: Markdown, judgement: Judgement, lead: Result) -> list[str]:
    """What the pull request changes about the bar, and the verdict under its own files."""
    bar = judgement.bar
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
    if preview := judgement.preview:
        verdict = VERDICT_WORDS[preview.verdict]()
        blocks.append(markdown.line(says.PREVIEW(verdict=verdict)))
        if preview.lines != lead.lines or judgement.verdict == "accepted":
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


def stored_drift_blocks(markdown: Markdown, judgement: Judgement) -> list[str]:
    if judgement.bar.stored is None:
        return []
    counts = peek(judgement.comparison.report, "runs.candidate")
    if counts is None and judgement.once_merged:
        counts = peek(judgement.once_merged.report, "runs.candidate")
    return drift_blocks(markdown, judgement.bar.stored.history, counts)


def origin_blocks(job: Job, bar: Bar) -> list[str]:
    markdown = Markdown(job.lang)
    origins = bar.origins
    if job.event.pull_request and not job.inputs.from_base:
        switched = says.FROM_BASE_OFF()
        if bar.stored:
            switched = says.FROM_BASE_OFF_BUT_STORED()
        origins = [switched, *origins]
    return [markdown.heading(3, says.ORIGINS()), markdown.bullets(origins)]


# --- A run that was to be recorded ---


def describe_recorded(job: Job, history: list[Totals]) -> Outcome:
    """The outcome for the last run of this history."""
    markdown = Markdown(job.lang)
    run = history[-1]
    stored = says.STORED(
        name=job.inputs.artifact_name,
        commit=run.commit[:12],
        branch=job.inputs.baseline_branch,
        passed=run.passed,
        results=run.results,
        cases=run.cases,
    )
    blocks: list[str] = [markdown.heading(2, says.RECORDED()), markdown.line(stored)]
    if len(history) > 1:
        blocks += drift_blocks(markdown, history, run._asdict())
    lines = [log_line(f"RECORDED: {say(stored, job.lang)}")]
    return Outcome(verdict="recorded", blocks=blocks, lines=lines)


def describe_not_recorded(job: Job, error: list[str]) -> Outcome:
    markdown = Markdown(job.lang)
    blocks: list[str] = [
        markdown.heading(2, says.WARNING_SIGN(words=says.NOT_RECORDED())),
        markdown.block("\n".join(error)),
        markdown.line(says.EARLIER_RUNS_STAY()),
    ]
    lines = annotated_error(job, says.NOT_RECORDED(), error)
    return Outcome(verdict="error", blocks=blocks, lines=lines)


# --- The parts that they share ---


def describe_error(job: Job, error: Exception) -> Outcome:
    """The outcome when the action could not get as far as the gate."""
    lines = error_lines(error, job.lang)
    return Outcome(
        verdict="error",
        blocks=error_blocks(Markdown(job.lang), lines),
        lines=annotated_error(job, says.NOT_EVALUATED(), lines),
    )


def result_blocks(markdown: Markdown, result: Result) -> list[str]:
    if result.folder is None:
        return error_blocks(markdown, result.lines)
    return [(result.folder / "report.md").read_bytes().decode().strip()]


def error_blocks(markdown: Markdown, lines: list[str]) -> list[str]:
    heading = markdown.heading(2, says.WARNING_SIGN(words=says.NOT_EVALUATED()))
    return [heading, markdown.block("\n".join(lines))]


def result_lines(job: Job, result: Result) -> list[str]:
    if result.folder is None:
        return annotated_error(job, says.NOT_EVALUATED(), result.lines)
    return result.lines


def annotated_error(job: Job, title: Phrase, lines: list[str]) -> list[str]:
    first_problem = " ".join(line.strip() for line in lines[:3])
    return [*lines, annotation("error", f"{say(title, job.lang)}. {first_problem}")]


def folded(markdown: Markdown, title: Phrase, result: Result, *, is_open: bool = False) -> str:
    """A result that is not the verdict, set apart. The title must hold none of the user's text."""
    tag = "<details>"
    if is_open:
        tag = "<details open>"
    opening = f"{tag}<summary>{say(title, markdown.lang)}</summary>"
    return "\n\n".join([opening, *result_blocks(markdown, result), "</details>"])


def drift_blocks(
    markdown: Markdown, history: list[Totals], counts: dict[str, Any] | None
) -> list[str]:
    lines = drift(history, counts)
    if not lines:
        return []
    return [markdown.heading(3, says.DRIFT()), markdown.bullets(lines)]
