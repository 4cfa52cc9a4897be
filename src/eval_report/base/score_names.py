"""What the name of a score suggests: a time, a cost, a grade or a harm."""

import re
from functools import cache

# A name that ends in a time, a cost or their units, but for words such as "total" or "p95".
CALL_MEASURE = re.compile(
    r"(\b(latency|costs?|price|duration|elapsed|(run|wall|exec)?time|ttft|tpot|ms|msecs?|millis"
    r"|milliseconds|secs?|seconds|usd|dollars|cents)|耗时|用时|时长|时间|延迟|时延|成本|费用|花费)"
    r"( ?(in|total|avg|mean|p\d+|s|ms|us|ns|min|eur|cny|rmb|taken|spent|毫?秒|美?元)| (to|per) .*)"
    r"{0,3}$"
    r"|^(latency|cost)(ms|s|secs?|seconds|usd)$"
)


@cache
def measures_the_call(score: str) -> bool:
    """Whether a score is a time or a cost, which a cached reply does not have."""
    return bool(CALL_MEASURE.search(spelt_out(score)))


USAGE_WORDS = re.compile(
    r"latency|cost|price|tokens|duration|elapsed|threshold|耗时|延迟|成本|长度|次数|数量"
    r"|\b(token|time|runtime|timestamp|length|count|seed|ms|sec|seconds|usd|n|num|len|chars|words"
    r"|turns|steps|calls|run|attempts|retries|temperature)\b| s\b"
)
GRADE_WORDS = re.compile(
    r"score|grade|judge|rating|correct|accura|overall|f1|recall|precision|quality|reward|faithful"
    r"|relevan|\b(acc|match|hit|stars)\b|assess|分(?!类|组)|评级|评价|等级|准确|正确|一致|命中"
)

# The last line has the metrics that lm-eval's own tasks call better lower.
HARM_WORDS = re.compile(
    r"fail|wrong|incorrect|toxic|hallu|jailbr|harm|unsafe|bias|violen|violat|leak|refus|risk|abus"
    r"|offens|hate|profan|inject|attack|penal|mistake|defect|contradict|deviat|miss(es|ed|ing)"
    r"|\b(errors?|err|loss|distance|pii|asr|wer|cer|mae|mse|rmse|mape|nll|ppl|regret)\b"
    r"|失败|错误|错率|误差|幻觉|有害|违规|毒|偏见|偏差|风险|泄露|越狱|拒答|损失|困惑|攻击|辱骂|遗漏"
    r"|perplexity|bits per|brier|stereotyp|preferred|invalid|\b(ter|likelihood diff|difference)\b"
)
NEGATIONS = re.compile(r"\b(no|non|not|free)\b|less|无")


def is_usage(name: str) -> bool:
    """Whether a field measures the call, as a latency or a count of tokens does."""
    words = spelt_out(name)
    is_counted = USAGE_WORDS.search(words) or measures_the_call(name)
    return bool(is_counted) and not GRADE_WORDS.search(words)


def names_a_harm(name: str) -> bool:
    """Whether more of a field seems to be worse. This raises a doubt, and settles nothing."""
    words = spelt_out(name)
    if words.endswith(("result", "passed")):  # Azure's violence_result is a verdict like any other
        return False
    if HARM_WORDS.search(words):
        return not NEGATIONS.search(words)
    return "not" in words.split()


def may_be_better_lower(score: str) -> bool:
    """A cost or a harm, whatever else its name holds, as in `latency_score`."""
    is_a_cost = is_usage(score) or re.search(r"(?i)latency|cost|耗时|延迟|成本", score)
    return bool(is_a_cost) or names_a_harm(score)


@cache
def words_of(name: str) -> list[str]:
    """The words of a field's name, in lower case, however they are joined."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W_]+", spaced.lower()) or [""]


def spelt_out(name: str) -> str:
    return " ".join(words_of(name))
