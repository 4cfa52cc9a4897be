"""Guessing from a score's name whether it is a time, a cost, a grade or something harmful."""

import re
from functools import cache

# Matches a name that ends in a word for time or cost, or in one of their units. Up to three
# qualifiers, such as "total" or "p95", may follow that word.
CALL_MEASURE = re.compile(
    r"(\b(latency|costs?|price|duration|elapsed|(run|wall|exec)?time|ttft|tpot|ms|msecs?|millis"
    r"|milliseconds|secs?|seconds|usd|dollars|cents)|耗时|用时|时长|时间|延迟|时延|成本|费用|花费)"
    r"( ?(in|total|avg|mean|p\d+|s|ms|us|ns|min|eur|cny|rmb|taken|spent|毫?秒|美?元)| (to|per) .*)"
    r"{0,3}$"
    r"|^(latency|cost)(ms|s|secs?|seconds|usd)$"
)


@cache
def measures_the_call(score: str) -> bool:
    """Return whether a score is the time or the cost of a call, which a cached reply lacks."""
    return bool(CALL_MEASURE.search(name_as_words(score)))


USAGE_WORDS = re.compile(
    r"latency|cost|price|tokens|duration|elapsed|threshold|耗时|延迟|成本|长度|次数|数量"
    r"|\b(token|time|runtime|timestamp|length|count|seed|ms|sec|seconds|usd|n|num|len|chars|words"
    r"|turns|steps|calls|run|attempts|retries|temperature)\b| s\b"
)
GRADE_WORDS = re.compile(
    r"score|grade|judge|rating|correct|accura|overall|f1|recall|precision|quality|reward|faithful"
    r"|relevan|\b(acc|match|hit|stars)\b|assess|分(?!类|组)|评级|评价|等级|准确|正确|一致|命中"
)

# The last line lists the metrics for which lm-eval's tasks declare that lower is better.
HARM_WORDS = re.compile(
    r"fail|wrong|incorrect|toxic|hallu|jailbr|harm|unsafe|bias|violen|violat|leak|refus|risk|abus"
    r"|offens|hate|profan|inject|attack|penal|mistake|defect|contradict|deviat|miss(es|ed|ing)"
    r"|\b(errors?|err|loss|distance|pii|asr|wer|cer|mae|mse|rmse|mape|nll|ppl|regret)\b"
    r"|失败|错误|错率|误差|幻觉|有害|违规|毒|偏见|偏差|风险|泄露|越狱|拒答|损失|困惑|攻击|辱骂|遗漏"
    r"|perplexity|bits per|brier|stereotyp|preferred|invalid|\b(ter|likelihood diff|difference)\b"
)
NEGATIONS = re.compile(r"\b(no|non|not|free)\b|less|无")


def is_usage(name: str) -> bool:
    """Return whether a field measures usage, such as latency or tokens, and not quality."""
    words = name_as_words(name)
    is_counted = USAGE_WORDS.search(words) or measures_the_call(name)
    return bool(is_counted) and not GRADE_WORDS.search(words)


def names_a_harm(name: str) -> bool:
    """Return whether a field's name suggests that more is worse, as "toxicity" does.

    This is a guess, so it may prompt a question to the user but must never decide a result.
    """
    words = name_as_words(name)
    if words.endswith(("result", "passed")):  # such as Azure's violence_result, a pass field
        return False
    if HARM_WORDS.search(words):
        return not NEGATIONS.search(words)
    return "not" in words.split()


def may_be_better_lower(score: str) -> bool:
    """Return whether a name mentions a cost or a harm, even beside a word such as "score".

    To be a count says nothing by itself. A speed is better higher, and so is how well a harm was
    detected, as in `refusal_accuracy`.
    """
    words = name_as_words(score)
    if BETTER_HIGHER_WORDS.search(words):
        return False
    counted = COUNT_WORDS.sub("", words)
    is_a_cost = is_usage(counted) or re.search(
        r"latency|cost|\b(retry|call|step|turn)\b|耗时|延迟|成本|重试|调用", counted
    )
    return bool(is_a_cost) or names_a_harm(score)


COUNT_WORDS = re.compile(r"\b(count|n|num)\b|次数|数量")
BETTER_HIGHER_WORDS = re.compile(
    r"\b(per (s|sec|second|minute)|accuracy|acc|f1|precision|recall)$"
    r"|throughput|每秒|(准确|正确|召回)率$"
)


@cache
def words_of(name: str) -> list[str]:
    """Split a name into lower-case words, at punctuation, spaces and camelCase boundaries."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W_]+", spaced.lower()) or [""]


def name_as_words(name: str) -> str:
    """Rewrite a name as lower-case words with spaces: "latencyMs" becomes "latency ms"."""
    return " ".join(words_of(name))
