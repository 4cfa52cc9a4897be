"""The parts of a summary, and how many of them a blocked change shows without unfolding."""

import re
from typing import NamedTuple

from eval_report.base.sentences import Text
from eval_report.report.markup import Markdown

MAX_WORDS = 125  # with the links, the byline and the folds' titles, a comment stays under 150
# Chinese has no spaces, and takes about two characters to a word.
WORD = re.compile(r"[\u4e00-\u9fff]{1,2}|\w[^\s\u4e00-\u9fff]*")


class Outline(NamedTuple):
    """A summary's Markdown, in the order in which it is read."""

    opening: list[str]  # the heading, and then the reasons
    steps: list[str]
    facts: list[str]  # the lines of one list
    rule_table: str
    evidence: list[str]

    def brief(self) -> list[str]:
        """Return the blocks that come before the evidence."""
        facts = "\n".join(filter(None, self.facts))
        return list(filter(None, [*self.opening, *self.steps, facts, self.rule_table]))


def shortened(markdown: Markdown, whole: Outline) -> tuple[Outline, list[str]]:
    """Return the parts that fit in MAX_WORDS, and a fold with the others, if there are any.

    The heading, the first reason and the next steps are always shown.
    """
    heading_and_reason, other_reasons = whole.opening[:2], whole.opening[2:]
    shown = Outline(heading_and_reason, whole.steps, facts=[], rule_table="", evidence=[])
    folded = Outline(opening=[], steps=[], facts=[], rule_table="", evidence=[])

    def place_for(block: str) -> Outline:
        text = " ".join([*shown.brief(), *shown.evidence, block])
        return shown if len(WORD.findall(text)) <= MAX_WORDS else folded

    for reason in other_reasons:
        place_for(reason).opening.append(reason)
    if place_for(whole.rule_table) is shown:
        shown = shown._replace(rule_table=whole.rule_table)
    else:
        folded = folded._replace(rule_table=whole.rule_table)
    for fact in whole.facts:
        place_for(fact).facts.append(fact)
    for case in whole.evidence:
        place_for(case).evidence.append(case)
    hidden = [*folded.brief(), *folded.evidence]
    return shown, [markdown.fold(MORE_ABOUT_THE_BLOCK, hidden)] if hidden else []


MORE_ABOUT_THE_BLOCK = Text(en="More about what failed", zh="更多失败信息")
