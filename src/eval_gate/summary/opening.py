"""How a summary opens: with the verdict, and the reasons for it."""

from collections.abc import Sequence
from typing import NamedTuple

from eval_gate.base.task import Task
from eval_gate.check.deciding import Decision
from eval_gate.evaluation.gate_call import GateResult
from eval_gate.summary.losses import losses, lost_cases
from eval_gate.summary.next_step import retired_line
from eval_gate.summary.on_the_base import already_failing
from eval_report.base.errors import InputError
from eval_report.base.sentences import CAPTION, Phrase, Text, say
from eval_report.base.text import log_line
from eval_report.report.brief import Fact
from eval_report.report.figures import pairs_with
from eval_report.report.markdown_report import MarkdownParts, markdown_case
from eval_report.report.markup import Markdown


class Opening(NamedTuple):
    """The verdict and its reasons, for the comment and for the log."""

    blocks: list[str]  # Markdown, with the heading first
    lines: list[str]  # for the log, above its table
    reasons: list[Fact]  # the first rows of that table
    evidence: Sequence[str]  # Markdown, with the answers of the first cases
    gist: Phrase | None = None  # one sentence on an accepted change
    is_inherited: bool = False  # the base fails the blamed cases too


def opening_of(task: Task, decision: Decision, lead: GateResult) -> Opening:
    """Return the opening for a verdict. `lead` is the result that the verdict rests on."""
    if decision.verdict == "error":
        return opening_of_a_refusal(task, decision, lead)
    if decision.verdict == "accepted":
        return opening_of_an_acceptance(task, decision.results.comparison, lead)
    parts, reasons = markdown_of(lead), lead.words.brief.reasons
    if decision.verdict == "blocked" and (already := already_failing(task, decision, lead)):
        blocks = [Markdown(task.lang).heading(2, BLOCKED_AND(words=already)), *parts.reasons]
        lines = [log_line(say(already, task.lang))]
        return Opening(blocks, lines, reasons, parts.evidence, is_inherited=True)
    return Opening([*parts.heading, *parts.reasons], [], reasons, parts.evidence)


BLOCKED_AND = Text(en="❌ BLOCKED: {words}", zh="❌ BLOCKED 已拦截：{words}")


def markdown_of(result: GateResult) -> MarkdownParts:
    """Return the gate's blocks of Markdown. A refusal has none."""
    return result.words.markdown if result.verdict else MarkdownParts([], [], [], [], [], [])


def opening_of_a_refusal(task: Task, decision: Decision, lead: GateResult) -> Opening:
    """Give the refusal. If cases changed, add all else that it takes, and how the others did."""
    markdown, comparison = Markdown(task.lang), decision.results.comparison
    lines = list(lead.error_lines)
    if comparison.changes and not comparison.agrees_with(lead):
        lines = comparison.error_lines + lines
    if line := retired_line(decision):
        lines += [say(TO_RETIRE_THEM, task.lang), log_line(f"  {line}")]
    blocks = error_blocks(markdown, NO_VERDICT, lines)
    if comparison.rest is None:
        return Opening(blocks, lines, reasons=[], evidence=[])
    reasons = [Fact(OTHER_CASES, says) for says in losses(comparison.rest) or [NO_RULE_IS_BROKEN()]]
    blocks += [markdown.line(CAPTION(label=fact.label, says=fact.says)) for fact in reasons]
    return Opening(blocks, lines, reasons, evidence_of_losses(markdown, comparison.rest))


NO_VERDICT = Text(en="No verdict", zh="没有结论")
TO_RETIRE_THEM = Text(
    en="If you removed or renamed cases on purpose, put this line under `[cases]` in the rules:",
    zh="如果是有意删除用例或给用例改名，请把这一行写到规则的 `[cases]` 下：",
)
OTHER_CASES = Text(en="The other cases", zh="其余用例")
NO_RULE_IS_BROKEN = Text(en="They break no rule.", zh="没有违反任何规则。")


def error_blocks(markdown: Markdown, title: Text, lines: list[str]) -> list[str]:
    return [markdown.heading(2, WARNING_SIGN(words=title)), markdown.block("\n".join(lines))]


WARNING_SIGN = Text(en="⚠️ {words}", zh="⚠️ {words}")


def opening_of_an_acceptance(task: Task, comparison: GateResult, lead: GateResult) -> Opening:
    """Say what the label accepts, and name every loss."""
    markdown, lost = Markdown(task.lang), losses(lead)
    acceptance = task.host.acceptance(task.setup.accept_label)
    if comparison.rest:
        sentence = ACCEPTS_CHANGED_CASES_AND_A_LOSS if lost else ACCEPTS_CHANGED_CASES
        gist = sentence(acceptance=acceptance)
    elif comparison.refusal:
        gist = ACCEPTS_UNCOMPARED(acceptance=acceptance, cause=cause_of(task, comparison.refusal))
    else:
        gist = (ACCEPTS_A_LOSS if lost else NOTHING_TO_ACCEPT)(acceptance=acceptance)
    return Opening(
        blocks=[markdown.heading(2, ACCEPTED), *map(markdown.line, [gist, *lost])],
        lines=[log_line(say(gist, task.lang))],
        reasons=[Fact(GIVEN_UP, says) for says in lost],
        evidence=evidence_of_losses(markdown, lead),
        gist=gist,
    )


ACCEPTED = Text(en="☑️ ACCEPTED", zh="☑️ ACCEPTED 已接受")
ACCEPTS_A_LOSS = Text(en="{acceptance} accepts a loss.", zh="已按{acceptance} 接受以下退步。")
ACCEPTS_CHANGED_CASES = Text(
    en="{acceptance} accepts the changes to the cases. The other cases break no rule.",
    zh="已按{acceptance} 接受对用例的改动。其余用例没有违反任何规则。",
)
ACCEPTS_CHANGED_CASES_AND_A_LOSS = Text(
    en="{acceptance} accepts the changes to the cases, and a loss among the other cases.",
    zh="已按{acceptance} 接受对用例的改动，以及其余用例的以下退步。",
)
ACCEPTS_UNCOMPARED = Text(
    en="{acceptance} accepts this change, which could not be compared with the base: {cause}",
    zh="已按{acceptance} 接受本次改动，但它无法与目标分支比较：{cause}",
)
NOTHING_TO_ACCEPT = Text(
    en="{acceptance} was not needed: every rule is met.", zh="所有规则均满足，无需{acceptance}。"
)
GIVEN_UP = Text(en="Given up", zh="接受的退步")


def cause_of(task: Task, refusal: InputError) -> Phrase:
    """Return a refusal's first sentence, without its remedy and without a temporary path."""
    text, values = refusal.problems[0].says
    cause = Text(en=text.en.partition("\n")[0], zh=text.zh.partition("\n")[0])
    names = task.scratch.names
    named = {key: names[v] for key, v in values.items() if isinstance(v, str) and v in names}
    return cause(**(values | named))


def evidence_of_losses(markdown: Markdown, result: GateResult) -> list[str]:
    """Return the answers of the first three cases that were lost, or that another rule blames."""
    verdict, report = result.verdict_or_raise(), result.words.report
    others = [finding for finding in report.broken if finding.table not in ("overall", "slices")]
    ids = lost_cases(verdict) + [case_id for finding in others for case_id in finding.blame]
    return [markdown_case(markdown, report, pair) for pair in pairs_with(ids, report.pairs)[:3]]
