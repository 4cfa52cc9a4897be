"""Reading the score in a judge's reply, which may be JSON, English or Chinese prose, or a mix.

A misread score could pass a wrong answer, so this errs toward calling a reply unreadable. It finds
every score that the reply mentions. They must all agree, and the judge must award at least one.
"""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from eval_report.base.text import as_text
from eval_run.json_values import JSON_DECODER, finite_number


@dataclass(frozen=True, kw_only=True)
class Mention:
    """A score that a reply mentions, for whatever purpose."""

    score: float | None  # None for a range, or a score on another scale
    is_awarded: bool  # the judge gives it, and does not just quote, deny or suppose it
    reason: str | None = None  # only a JSON object has one


# A fence starts or ends a line, so this never matches within a JSON string.
CODE_FENCE = re.compile(r"^ *```[A-Za-z]*|```$", re.MULTILINE)


def read_reply(reply: str, answer: str) -> tuple[int | None, str]:
    """Return the score from 1 to 4, or None if it is unreadable, and the judge's reason."""
    text = CODE_FENCE.sub("\n", reply).strip()
    mentions = []
    prose = text
    for source, fields in objects_with_score(text):
        mentions += mentions_in_object(fields, source, text, answer)
        prose = prose.replace(source, "\n")
    mentions += mentions_in_prose(prose, answer)

    awarded = [mention for mention in mentions if mention.is_awarded]
    if not awarded:
        return None, reply
    score, reason = awarded[0].score, awarded[0].reason
    if score not in (1, 2, 3, 4) or any(mention.score != score for mention in mentions):
        return None, reply
    return int(score), reply if reason is None else reason


def objects_with_score(text: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the source text and the fields of each outermost JSON object that has a score."""
    end = 0
    for brace in re.finditer(r'\{\s*"', text):
        if brace.start() < end:
            continue
        with suppress(ValueError, RecursionError):
            fields, end = JSON_DECODER.raw_decode(text, brace.start())
            if values_under(fields, SCORE_KEYS):
                yield text[brace.start() : end], fields


SCORE_KEYS = ("score", "评分", "得分", "分数", "打分")
REASON_KEYS = ("reason", "理由", "原因", "评语")
SCALE_KEYS = ("max", "max_score", "out_of", "scale", "满分")


def values_under(fields: dict[str, Any], keys: tuple[str, ...]) -> list[Any]:
    return [fields[key] for key in keys if key in fields]


def mentions_in_object(
    fields: dict[str, Any], source: str, text: str, answer: str
) -> list[Mention]:
    """Return the object's score, and any score that its reason awards."""
    written = map(as_text, values_under(fields, SCORE_KEYS))
    score, *others = {finite_number(value.removesuffix("分")) for value in written}
    if others or any(scale not in (4, "4", "1-4") for scale in values_under(fields, SCALE_KEYS)):
        score = None
    reason = " ".join(map(as_text, values_under(fields, REASON_KEYS)))
    is_awarded = is_judges_object(fields, source, text, answer)
    mentions = [Mention(score=score, is_awarded=is_awarded, reason=reason)]
    # A reason may discuss other scores. One that it awards must agree, but decides nothing alone.
    for mention in mentions_in_prose(reason, answer):
        if mention.is_awarded:
            mentions.append(replace(mention, is_awarded=False))
    return mentions


def is_judges_object(fields: dict[str, Any], source: str, text: str, answer: str) -> bool:
    """Return whether an object is the judge's own grade, and not an example or a quotation.

    Among prose it must end its line, and either have a reason, or open or close the reply.
    """
    if source == text:
        return True
    before, _, after = text.partition(source)
    rest_of_line, _, _ = after.partition("\n")
    if rest_of_line.strip(" ].。") or is_quoted(source, answer):
        return False
    if values_under(fields, REASON_KEYS) or not before:
        return True
    return not after and before.rstrip(" ").endswith(("\n", ".", ":", "。", "："))


def is_quoted(words: str, answer: str) -> bool:
    """Return whether the words come from the answer being judged, which may well score itself."""
    return "".join(normalize(words).split()) in "".join(normalize(answer).split())


def normalize(text: str) -> str:
    """Return the text in lower case, without full-width forms, emphasis, or a key's quotes."""
    text = unicodedata.normalize("NFKC", text).lower().replace("_", " ")
    text = re.sub(r"[*`]", "", text)
    return re.sub(r"""["']([a-z 一-鿿]+)["'](?=\s*:)""", r"\1", text)


# "On a scale of 1 to 4" and the like, whose numbers are not scores.
OUR_SCALE = re.compile(
    r"\(?(?:(?:on a |a )?scale (?:of|from) )?\b1\s*(?:-|–|~|to|到|至)\s*4(?!\d)(?: scale|\s*分)?\)?"
    r"|\(?(?:满分\s*[为是]?\s*[4四]\s*分?|[4四]\s*分制|(?:on a )?4-point scale)\)?"
)
OTHER_SCALE = re.compile(
    r"\b[01]\s*(?:-|–|~|to|到|至)\s*(?:5|10|100)\b|\d-point|满分\s*[为是]?\s*[\d五十]|分制"
)

# A Chinese numeral is an amount only before 分.
AMOUNT = r"(?:(?<!\d)-?\d++(?:\.\d+)?|十?[一二两三四五六七八九](?=\s*分))"
CHINESE_DIGITS = str.maketrans("一二两三四", "12234")
POINTS = r"\s*(?:points?\b|分(?![钟之析]))"
OUT_OF = r"\s*\(?(?:/|out of)\s*(?P<scale>\d+)"
UP_TO = rf"(?:,|\s*(?:-|–|~|to|or|或者?|到|至)\s*(?:an? )?){AMOUNT}"
IT = r"(?:it|this|(?:this|the) (?:answer|response))"
CUE = (
    r"(?:\b(?:score[ds]?|rating|grade|(?:verdict|overall|revised|awarded):|make (?:it|that)"
    r"|(?:deserves|earns|gets) a"
    rf"|(?:give|rate|award|assign)(?: {IT})?)|评分|得分|分数|打分)"
)
FILLER = r"""(?:[\s"':=为是]|is|of|an?|it)*"""
# An amount after a word for scoring, or before a unit or a scale, or alone on its line.
SCORE_IN_PROSE = re.compile(
    rf"(?:{CUE}{FILLER}|(?={AMOUNT}(?:{POINTS}|\s*(?:/|out of)\s*4\b))|^(?={AMOUNT}[.。]?$))"
    rf"(?P<amount>{AMOUNT})(?:{POINTS})?(?P<range>{UP_TO})?(?:{OUT_OF})?(?:{POINTS})?",
    re.MULTILINE,
)
BARE_AMOUNT = re.compile(rf"{AMOUNT}\s*(?:points?)?")  # such as "3 points", which may be any count
LONGEST_SENTENCE = 500  # characters


def mentions_in_prose(prose: str, answer: str) -> Iterator[Mention]:
    """Yield every score that the prose mentions."""
    text = OUR_SCALE.sub(" ", normalize(prose)).strip()
    if OTHER_SCALE.search(text):
        yield Mention(score=None, is_awarded=False)
    for found in SCORE_IN_PROSE.finditer(text):
        score = finite_number(found["amount"].translate(CHINESE_DIGITS))
        if found["range"] or found["scale"] not in (None, "4"):
            score = None
        before = text[max(0, found.start() - LONGEST_SENTENCE) : found.start()]
        after = text[found.end() : found.end() + LONGEST_SENTENCE]
        yield Mention(score=score, is_awarded=awards_score(before, found[0], after, answer))


def awards_score(before: str, words: str, after: str, answer: str) -> bool:
    """Return whether the words that mention a score award it, given the text around them.

    They must be the whole reply, or a clause of their own in a sentence that supposes nothing.
    """
    is_whole_reply = not (before + after).strip(".。")
    if is_whole_reply:
        return True
    if BARE_AMOUNT.fullmatch(words) or is_quoted(words, answer):
        return False
    opening = SENTENCE_END.split(before)[-1]
    closing = SENTENCE_END.split(after)[0]
    if SUPPOSITION.search(opening + words + closing):
        return False
    return bool(CLAUSE_OPENS.search(opening) and CLAUSE_CLOSES.match(closing))


SENTENCE_END = re.compile(r"(?<!\d)\.|\.(?!\d)|[!。\n]")
# The words that make a whole sentence hypothetical, or that take its score back.
SUPPOSITION = re.compile(
    r"\b(?:if|unless|otherwise|then)\b|^\W*(?:had|were|with|without|for)\b.*(?:would|'d)\b"
    r"|(?:\d|分)(?:\W*(?:but\b|not\b|但)|[^\w·•]*不)|如果|假如|若|否则|才|(?<!基)本[可应来]"
)
# A clause that awards a score says nothing else, as in "so I give it a 3". These are the words that
# may stand around the score there. A list of the ways to deny a score could never be complete.
CLAUSE_STARTS = r"^|[,;({]|\s[-–]\s|—|\b(?:so|therefore)\b"
LEAD_WORD = (
    r"(?:so|thus|hence|overall|final|total|verdict:|my|its|the|an?|i|i'd|would|will|earning"
    rf"|(?:give|award|assign)(?: {IT})?|{IT}(?: (?:gets|earns|deserves|receives))?)\s"
    r"|综上|因此|所以|故|最终|综合|总体|总|我的?|认为|可以?|给出?|打|得|评为|[该此]回答"
)
CLAUSE_OPENS = re.compile(
    rf"(?:{CLAUSE_STARTS}|\band (?:gets|earns|deserves)\b)[\s#+-]*+(?:(?:{LEAD_WORD})\s*+)*$"
)
CLAUSE_CLOSES = re.compile(r"""["')]?\s*(?:$|[,;(}—·•]|[-–]\s|because\b|since\b|as\b)""")
