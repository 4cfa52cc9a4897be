"""A verdict in words, for a job's summary, the comment and the log. Nothing is decided here."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from eval_gate.base.git import GitError
from eval_gate.base.task import Advice, Task
from eval_gate.baselines.recording import Recorded
from eval_gate.check.deciding import Decision
from eval_gate.check.jobs import Jobs
from eval_gate.evaluation.gate_call import GateResult
from eval_gate.evaluation.refusal import refusal_lines
from eval_gate.evaluation.rerun import cost_of_whole_reruns
from eval_gate.evaluation.shell import CrashError
from eval_gate.repo.origin import unreachable
from eval_gate.repo.run_table import rules_if_valid
from eval_gate.summary.next_step import next_steps
from eval_gate.summary.on_the_base import (
    drift_line,
    fixed_cases,
    histories_of_blamed,
    how_far_behind,
    unguarded_failures,
)
from eval_gate.summary.opening import Opening, error_blocks, markdown_of, opening_of
from eval_gate.summary.outline import Outline, shortened
from eval_gate.summary.rule_changes import rule_changes
from eval_report.base.errors import InputError
from eval_report.base.sentences import AND_THEN, CAPTION, Phrase, Text, join_phrases, say
from eval_report.cli.console import columns, verdict_line
from eval_report.cli.output import WriteUp, annotations_of, console_rows
from eval_report.report.brief import NEXT, NOTE, Brief, Fact
from eval_report.report.headings import DETAILS
from eval_report.report.markup import Markdown

WOULD_PASS = Text(en="It would then pass.", zh="届时本次运行可以通过。")
WOULD_BE_BLOCKED = Text(en="It would then be blocked.", zh="届时本次运行会被拦截。")
WOULD_BE_REFUSED = Text(en="It would then get no verdict.", zh="届时本次运行无法得出结论。")

PREVIEWS = {
    "pass": WOULD_PASS,
    "blocked": WOULD_BE_BLOCKED,
    "error": WOULD_BE_REFUSED,
}
FOLD_BYTES = 9_000  # for a result that is not the verdict


class Summary(NamedTuple):
    """A verdict in words, ready to be printed or posted."""

    verdict: str  # pass, blocked, error, accepted, skipped or recorded
    brief: list[str]  # blocks of Markdown: the verdict, why, what to do, what else to know
    lines: list[str]  # for the log, before the closing line
    rest: Sequence[str] = ()  # more blocks: the evidence, and the folds
    gist: str = ""  # one sentence, where no report of the gate's has the same verdict
    report: WriteUp | None = None  # the gate's verdict that this one rests on
    preview: WriteUp | None = None
    output: str = ""  # Markdown for the job's summary alone, where GitHub masks all its secrets
    alarm: bool = False
    run_files: Sequence[str] = ()  # kept with the report; never a job's own, which are not masked


def closing_line(summary: Summary, folder: str | None) -> str:
    """Return the last line of the log, which starts with the verdict. An error has none."""
    about = os.path.join(folder, "report.html") if folder else summary.gist
    return verdict_line(summary.verdict.upper(), about)


# --- A run that was checked ---


def describe(task: Task, decision: Decision) -> Summary:
    """Say whether a change may merge, why, and what to do. Then give the facts and evidence."""
    markdown, lead = Markdown(task.lang), leading_result(decision)
    opening = opening_of(task, decision, lead)
    steps = next_steps(task, decision, lead, is_inherited=opening.is_inherited)
    fixed, remarks = fixed_cases(lead), remarks_on(task, decision, lead)

    facts = [
        *markdown_of(lead).facts,
        markdown.bullets(CAPTION(label=fact.label, says=fact.says) for fact in fixed),
        markdown.bullets(fact.says for fact in remarks),
    ]
    outline = Outline(
        opening=opening.blocks,
        steps=[markdown.line(CAPTION(label=NEXT, says=step)) for step in steps],
        facts="\n".join(facts).split("\n"),
        rule_table=rule_table(markdown, decision.jobs),
        evidence=list(opening.evidence),
    )
    overflow: list[str] = []
    if decision.verdict == "blocked":  # any other verdict is short, or must name all that it covers
        outline, overflow = shortened(markdown, outline)
    preview = decision.preview
    return Summary(
        verdict=decision.verdict,
        brief=outline.brief(),
        lines=console_lines(lead, opening, steps, fixed + remarks + details_of(decision, lead)),
        rest=[*outline.evidence, *overflow, *folds(task, decision, lead)],
        gist=say(opening.gist, task.lang) if opening.gist else "",
        report=lead.words if lead.verdict else None,
        preview=preview.words if preview and preview.verdict and preview is not lead else None,
        run_files=decision.jobs.by_change.candidate if task.setup.command_to_run else [],
    )


def leading_result(decision: Decision) -> GateResult:
    """Return the result that the verdict rests on, or that best shows what was accepted."""
    comparison = decision.results.comparison
    once_merged = decision.results.once_merged
    if once_merged is None:
        return comparison
    if decision.verdict == "accepted":
        with_reports = [
            comparison.compared,
            (decision.preview or once_merged).compared,
            once_merged,
        ]
        return next(result for result in with_reports if result.verdict)
    if once_merged.status == "error" and decision.jobs.problem is None:
        return once_merged
    obstacles = decision.results.obstacles(decision.labelled)
    deciding = [result for result in obstacles if result.status == decision.verdict]
    return min(deciding, key=lambda result: result.rests_on_errors, default=comparison)


def remarks_on(task: Task, decision: Decision, lead: GateResult) -> list[Fact]:
    """Say what only eval-gate knows: the base's history, and what merging would change."""
    jobs, has_failed = decision.jobs, decision.verdict in ("blocked", "error")
    history = drift_line(jobs.stored)
    if decision.verdict == "blocked":
        history = histories_of_blamed(jobs.stored, lead) + history
    notes = how_far_behind(task, jobs.stored, has_failed=has_failed)
    if task.is_change and not task.setup.from_base:
        notes.append(FROM_BASE_OFF_BUT_STORED() if jobs.stored else FROM_BASE_OFF())
    if decision.no_longer_critical:
        notes.append(NO_LONGER_CRITICAL(ids=decision.no_longer_critical))
    if jobs.differ:
        notes.append(change_of_files(jobs, decision.preview))
    return [Fact(HISTORY, remark) for remark in history] + [Fact(NOTE, remark) for remark in notes]


FROM_BASE_OFF = Text(
    en="`from-base` is off: this pull request is judged by its own baseline and rules.",
    zh="`from-base` 已关闭：本 PR 按它自己的基线和规则判定。",
)
FROM_BASE_OFF_BUT_STORED = Text(
    en="`from-base` is off: this pull request is judged by its own rules and the stored baseline.",
    zh="`from-base` 已关闭：本 PR 按它自己的规则和已记录的基线判定。",
)
HISTORY = Text(en="History", zh="历史")
NO_LONGER_CRITICAL = Text(
    en="No longer critical once this is merged: {ids}.", zh="合并后不再是关键用例：{ids}。"
)


def change_of_files(jobs: Jobs, preview: GateResult | None) -> Phrase:
    changed = BOTH_CHANGED
    if jobs.by_change.rules == jobs.by_base.rules:
        changed = BASELINE_CHANGED
    elif jobs.by_change.baseline == jobs.by_base.baseline:
        changed = RULES_CHANGED
    says = [changed()]
    if preview and not preview.changes:  # once it is merged and recorded, no case is a changed one
        says.append(PREVIEWS[preview.status]())
    own = jobs.by_base.own_rules
    if own and own.schema not in (None, rules_if_valid(jobs.by_base.rules).schema):
        says.append(SCHEMA_APPLIES_NOW())
    return join_phrases(AND_THEN, says)


SCHEMA_APPLIES_NOW = Text(
    en="Its own `[schema]` applies to this run already.",
    zh="其中的 `[schema]` 对本次运行已经生效。",
)
RULES_CHANGED = Text(
    en="This change edits the rules, which apply once it is merged.",
    zh="本次改动修改了规则，合并后生效。",
)
BASELINE_CHANGED = Text(
    en="This change replaces the baseline, which applies once it is merged.",
    zh="本次改动更换了基线，合并后生效。",
)
BOTH_CHANGED = Text(
    en="This change edits the rules and the baseline, which apply once it is merged.",
    zh="本次改动修改了规则和基线，合并后生效。",
)


def rule_table(markdown: Markdown, jobs: Jobs) -> str:
    if jobs.by_change.rules == jobs.by_base.rules:
        return ""
    changes = rule_changes(str(jobs.by_base.rules), str(jobs.by_change.rules))
    if changes is None:
        return markdown.line(RULES_NOT_LISTED)
    if not changes:
        return markdown.line(NO_RULE_CHANGED)
    rows = [[key, old or NOT_SET, new or NOT_SET] for key, old, new in changes]
    return markdown.table([RULE, BEFORE, AFTER], rows)


RULE = Text(en="Rule", zh="规则")
BEFORE = Text(en="Before", zh="修改前")
AFTER = Text(en="After", zh="修改后")
NOT_SET = Text(en="not set", zh="未设置")
NO_RULE_CHANGED = Text(en="No rule has a new value.", zh="各项规则的取值没有变化。")
RULES_NOT_LISTED = Text(
    en="The edits cannot be listed, since one version is missing or is not TOML.",
    zh="其中一个版本缺失或不是合法的 TOML，无法列出差异。",
)


def details_of(decision: Decision, lead: GateResult) -> list[Fact]:
    """Return what the log shows and the comment folds, since most ordinary checks have it."""
    verdict = decision.results.comparison.compared.verdict
    costs = cost_of_whole_reruns(verdict.comparison, decision.asked_for) if verdict else []
    return unguarded_failures(lead) + [Fact(NOTE, cost) for cost in costs]


def folds(task: Task, decision: Decision, lead: GateResult) -> list[str]:
    """Return the folded blocks: the details, and each other result that says something else."""
    markdown, jobs = Markdown(task.lang), decision.jobs
    ours = [CAPTION(label=fact.label, says=fact.says) for fact in details_of(decision, lead)]
    details = [markdown.bullets([*ours, *jobs.origins]), *markdown_of(lead).details]
    found: list[str] = [markdown.fold(DETAILS, details)]

    comparison, once_merged, _ = decision.results
    others = {AGAINST_THE_BASE: comparison, UNDER_OWN_RULES: decision.preview}
    if once_merged and not decision.preview and adds_to(once_merged, lead):
        others[UNDER_OWN_RULES] = once_merged
    shown = [lead, comparison] if comparison.changes and lead.refusal else [lead]
    for title, result in others.items():
        if result and not any(map(result.agrees_with, shown)):
            shown.append(result)
            found.append(markdown.fold(title, in_short(markdown, result), FOLD_BYTES))
    return found


AGAINST_THE_BASE = Text(en="The comparison with the base", zh="与目标分支的比较")
UNDER_OWN_RULES = Text(en="Under this change's own files", zh="按本次改动自己的文件判定")


def adds_to(once_merged: GateResult, lead: GateResult) -> bool:
    broken = set(once_merged.broken_without_baseline) - set(lead.broken_without_baseline)
    return once_merged.status == "error" or bool(broken)


def in_short(markdown: Markdown, result: GateResult) -> list[str]:
    """Return a result without its heading, since a comment has one verdict."""
    if result.verdict:
        parts = result.words.markdown
        return parts.reasons + parts.facts + parts.evidence
    return [markdown.block("\n".join(result.error_lines))]


def console_lines(
    lead: GateResult, opening: Opening, steps: list[Phrase], remarks: list[Fact]
) -> list[str]:
    """Return the gate's rows or its error, with our reasons and next step in place of its own."""
    brief, annotations = Brief([], [], [], [], [], []), []
    if lead.verdict:
        brief = lead.words.brief
        if not opening.gist:  # they would mark an accepted change, which has passed, as failed
            annotations = annotations_of(lead.words)
    brief = brief._replace(
        reasons=opening.reasons,
        next_steps=[Fact(NEXT, step) for step in steps],
        asides=brief.asides + remarks,
    )
    return [*opening.lines, *columns(console_rows(brief, lead.job)), *annotations]


# --- A run that was to be recorded ---


def describe_recorded(task: Task, recorded: Recorded) -> Summary:
    markdown = Markdown(task.lang)
    run = recorded.run
    stored = STORED(
        commit=run.commit[:12],
        branch=task.setup.baseline_branch,
        passed=run.passed,
        results=run.results,
    )
    brief: list[str] = [markdown.heading(2, RECORDED), markdown.line(stored)]
    gist = say(stored, task.lang)
    return Summary("recorded", brief, lines=[], gist=gist, alarm=bool(recorded.alarms))


RECORDED = Text(en="📌 RECORDED", zh="📌 RECORDED 已记录")
STORED = Text(
    en="{commit} is a baseline on {branch}. Trials passed: {passed}/{results}.",
    zh="提交 {commit} 的基线已存入分支 {branch}，共运行 {results} 次，通过 {passed} 次。",
)


# --- No run, or no verdict ---


def describe_skipped(task: Task, why: Phrase) -> Summary:
    markdown = Markdown(task.lang)
    brief: list[str] = [markdown.heading(2, SKIPPED), markdown.line(why)]
    return Summary(verdict="skipped", brief=brief, lines=[], gist=say(why, task.lang))


SKIPPED = Text(en="⏭️ SKIPPED", zh="⏭️ SKIPPED 已跳过")


def describe_failure(task: Task, error: Exception, title: Text) -> Summary:
    """Describe a task that could not get as far as a decision or a recording."""
    markdown = Markdown(task.lang)
    lines = refusal_lines(task, as_refusal(error, task.host.advice))
    brief = error_blocks(markdown, title, lines)
    if not isinstance(error, CrashError):
        return Summary(verdict="error", brief=brief, lines=lines)
    if task.is_change:  # many a script dies when its provider does not answer
        brief.append(markdown.line(CAPTION(label=NEXT, says=task.host.advice.to_wait)))
    output = ""
    if error.tail:
        output = markdown.block("\n".join(error.tail))
        lines = lines + [f"  {line}" for line in [say(END_OF_OUTPUT, task.lang), *error.tail]]
    return Summary(verdict="error", brief=brief, lines=lines, output=output)


END_OF_OUTPUT = Text(en="The end of its output:", zh="最后几行输出：")


def as_refusal(error: BaseException, advice: Advice) -> BaseException:
    """Turn a failure of the user's command or of git into a refusal with its remedy."""
    if isinstance(error, CrashError):
        return InputError(NO_RESULT(cause=error.cause, advice=error.advice))
    if isinstance(error, GitError):
        return unreachable(advice, error)
    return error


NO_RESULT = Text(en="{cause}.\n{advice}", zh="{cause}。\n{advice}")


NOT_RECORDED = Text(en="Not recorded", zh="未记录基线")
