"""A verdict in words, for a job's summary, the comment and the log. Nothing is decided here."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from eval_gate.base.git import GitError
from eval_gate.base.task import Advice, Task
from eval_gate.baselines.recording import Recorded, RefusedError
from eval_gate.baselines.totals import drift
from eval_gate.check.bar import Bar
from eval_gate.check.deciding import Decision
from eval_gate.evaluation.ruling import Ruling
from eval_gate.evaluation.shell import CrashError
from eval_gate.repo.origin import unreachable
from eval_gate.summary.next_step import next_steps
from eval_gate.summary.on_the_base import already_failing, drift_line, how_far_behind, records
from eval_gate.summary.rule_changes import rule_changes
from eval_report.base.errors import InputError
from eval_report.base.lookup import peek
from eval_report.base.sentences import Phrase, Text, say
from eval_report.base.text import log_line
from eval_report.cli.console import columns
from eval_report.cli.error_lines import error_lines
from eval_report.report.markup import Markdown

WOULD_PASS = Text(en="It would then pass.", zh="届时本次运行可以通过。")
WOULD_BE_BLOCKED = Text(en="It would then be blocked.", zh="届时本次运行会被拦截。")
WOULD_BE_REFUSED = Text(en="It would then get no verdict.", zh="届时本次运行无法得出结论。")

PREVIEWS = {
    "pass": WOULD_PASS,
    "blocked": WOULD_BE_BLOCKED,
    "error": WOULD_BE_REFUSED,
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
        *(markdown.line(CAPTION(label=NEXT, words=step)) for step in steps),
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


CAPTION = Text(en="{label}: {words}", zh="{label}：{words}")
NEXT = Text(en="Next", zh="下一步")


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
        return error_blocks(markdown, NO_VERDICT, lead.lines), None
    if already:
        return [markdown.heading(2, BLOCKED_AND(words=already)), *parts["reasons"]], None
    if decision.verdict != "accepted":
        return parts["heading"] + parts["reasons"], None
    sentence = {
        "pass": NOTHING_TO_ACCEPT,
        "blocked": ACCEPTS_A_LOSS,
        "error": ACCEPTS_UNCOMPARED,
    }[decision.rulings.comparison.verdict]
    gist = sentence(acceptance=task.host.acceptance(task.setup.accept_label))
    return [markdown.heading(2, ACCEPTED), markdown.line(gist), *parts["reasons"]], gist


BLOCKED_AND = Text(en="❌ BLOCKED: {words}", zh="❌ BLOCKED 已拦截：{words}")
NO_VERDICT = Text(en="No verdict", zh="没有结论")
ACCEPTED = Text(en="☑️ ACCEPTED", zh="☑️ ACCEPTED 已接受")
ACCEPTS_A_LOSS = Text(en="{acceptance} accepts a loss.", zh="已按{acceptance} 接受以下退步。")
ACCEPTS_UNCOMPARED = Text(
    en="{acceptance} accepts this change, which could not be compared with the base.",
    zh="本次改动无法与目标分支比较，已按{acceptance} 接受。",
)
NOTHING_TO_ACCEPT = Text(
    en="{acceptance} was not needed: every rule holds.", zh="所有规则均满足，无需{acceptance}。"
)


def remarks_on(task: Task, decision: Decision, lead: Ruling) -> list[Remark]:
    """What only eval-gate knows: the base's history, and what merging would change."""
    bar, has_failed = decision.bar, decision.verdict in ("blocked", "error")
    history = drift_line(bar.stored)
    if decision.verdict == "blocked":
        history = records(bar.stored, lead) + history
    notes = how_far_behind(task, bar.stored, has_failed=has_failed)
    if task.is_proposal and not task.setup.from_base:
        notes.append(FROM_BASE_OFF_BUT_STORED() if bar.stored else FROM_BASE_OFF())
    if decision.unguarded:
        notes.append(NO_LONGER_CRITICAL(ids=decision.unguarded))
    if bar.is_changed:
        notes.append(change_of_bar(bar, decision.preview))
    return [(HISTORY, own) for own in history] + [(NOTE, own) for own in notes]


FROM_BASE_OFF = Text(
    en="`from-base` is off: this pull request is judged by its own baseline and rules.",
    zh="`from-base` 已关闭：本 PR 按它自己的基线和规则判定。",
)
FROM_BASE_OFF_BUT_STORED = Text(
    en="`from-base` is off: this pull request is judged by its own rules and the stored baseline.",
    zh="`from-base` 已关闭：本 PR 按它自己的规则和已记录的基线判定。",
)
NOTE = Text(en="Note", zh="提示")
HISTORY = Text(en="History", zh="历史")
NO_LONGER_CRITICAL = Text(
    en="No longer critical once this is merged: {ids}.", zh="合并后不再是关键用例：{ids}。"
)


def change_of_bar(bar: Bar, preview: Ruling | None) -> Phrase:
    changed = BOTH_CHANGED
    if bar.own.rules == bar.files.rules:
        changed = BASELINE_CHANGED
    elif bar.own.baseline == bar.files.baseline:
        changed = RULES_CHANGED
    return AND_THEN(first=changed, second=PREVIEWS[preview.verdict]) if preview else changed()


AND_THEN = Text(en="{first} {second}", zh="{first}{second}")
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


def rule_table(markdown: Markdown, bar: Bar) -> str:
    if bar.own.rules == bar.files.rules:
        return ""
    changes = rule_changes(bar.files.rules[0], bar.own.rules[0])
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


def folds(task: Task, decision: Decision, lead: Ruling) -> list[str]:
    """The details, and each other ruling that has something else to tell."""
    markdown, bar = Markdown(task.lang), decision.bar
    context = bar.origins
    if bar.stored:
        context = drift(bar.stored.totals, peek(lead.report, "runs.candidate")) + context
    details = [markdown.bullets(context), *lead.words.parts.get("details", [])]
    found: list[str] = [markdown.fold(DETAILS, details)]

    comparison, own, _ = decision.rulings
    others = {AGAINST_THE_BASE: comparison, UNDER_OWN_RULES: decision.preview}
    if own and not decision.preview and adds_to(own, lead):
        others[UNDER_OWN_RULES] = own
    for title, ruling in others.items():
        if ruling and not ruling.agrees_with(lead):
            found.append(markdown.fold(title, in_short(markdown, ruling), FOLD_BYTES))
    return found


DETAILS = Text(en="Details", zh="详情")
AGAINST_THE_BASE = Text(en="The comparison with the base", zh="与目标分支的比较")
UNDER_OWN_RULES = Text(en="Under this change's own files", zh="按本次改动自己的文件判定")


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
        reasons = [(say(GIVEN_UP, task.lang), words) for _, words in reasons]
        annotations = []  # they would mark a check that has passed as failed
    table = reasons + rows_of([(NEXT, step) for step in steps]) + facts + rows_of(remarks)
    opening = [log_line(say(headline, task.lang))] if headline else []
    return [*opening, *lead.lines, *columns(table), *annotations]


GIVEN_UP = Text(en="Given up", zh="接受的退步")


# --- A run that was to be recorded ---


def describe_recorded(task: Task, recorded: Recorded) -> Statement:
    markdown = Markdown(task.lang)
    run = recorded.run
    stored = STORED(
        commit=run.commit[:12],
        branch=task.setup.baseline_branch,
        passed=run.passed,
        results=run.results,
    )
    brief: list[str] = [markdown.heading(2, RECORDED), markdown.line(stored)]
    if len(recorded.totals) > 1:
        brief.append(markdown.bullets(drift(recorded.totals, run._asdict())))
    gist = say(stored, task.lang)
    return Statement("recorded", brief, lines=[], gist=gist, alarm=bool(recorded.alarms))


RECORDED = Text(en="📌 RECORDED", zh="📌 RECORDED 已记录")
STORED = Text(
    en="{commit} is a baseline on {branch}. Trials passed: {passed}/{results}.",
    zh="提交 {commit} 的基线已存入分支 {branch}，试验通过 {passed}/{results}。",
)


# --- No run, or no verdict ---


def describe_skipped(task: Task, commit: str) -> Statement:
    markdown = Markdown(task.lang)
    why = NOTHING_DIFFERS(commit=commit[:12])
    brief: list[str] = [markdown.heading(2, SKIPPED), markdown.line(why)]
    return Statement(verdict="skipped", brief=brief, lines=[], gist=say(why, task.lang))


SKIPPED = Text(en="⏭️ SKIPPED", zh="⏭️ SKIPPED 已跳过")
NOTHING_DIFFERS = Text(
    en="Nothing that the evaluation depends on differs from {commit}.",
    zh="与提交 {commit} 相比，评测依赖的文件没有变化。",
)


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
        lines += [f"  {line}" for line in [say(END_OF_OUTPUT, lang), *error.tail]]
    return lines


END_OF_OUTPUT = Text(en="The end of its output:", zh="最后几行输出：")


def cause_lines(error: BaseException, advice: Advice, lang: str) -> list[str]:
    if isinstance(error, RefusedError):
        return error.lines
    if isinstance(error, CrashError):
        error = InputError(NO_RESULT(cause=error.cause))
    if isinstance(error, GitError):
        error = unreachable(advice, error)
    return error_lines(error, lang)


NO_RESULT = Text(
    en="{cause}.\nIt must write its results to `$EVAL_OUT`, and exit with 0 or 1.",
    zh="{cause}。\n命令必须把结果写入 `$EVAL_OUT`，且退出码为 0 或 1。",
)


def error_blocks(markdown: Markdown, title: Text, lines: list[str]) -> list[str]:
    return [markdown.heading(2, WARNING_SIGN(words=title)), markdown.block("\n".join(lines))]


WARNING_SIGN = Text(en="⚠️ {words}", zh="⚠️ {words}")


NOT_RECORDED = Text(en="Not recorded", zh="未记录基线")
