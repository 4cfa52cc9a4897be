"""What the name of a field suggests about its role."""

import re
from collections.abc import Collection
from functools import cache

from eval_report.base.lookup import not_among
from eval_report.base.matching import plain_spelling
from eval_report.base.results import Roles, Shard
from eval_report.base.score_names import GRADE_WORDS, is_usage, spelt_out, words_of

UNNAMED = "Unnamed: 0"  # pandas' name for the index column, which it writes with none

# The usual names of each role, the likeliest first, as `plain_name` spells them.
USUAL_NAMES = {
    "id": """(key) exampleid caseid testcaseid testid questionid queryid sampleid taskid instanceid
        scenarioid fixtureid problemid itemid qid id uid 用例id 用例编号 问题id 编号 题号""",
    "name": """casename testname testcase evalname name case test eval scenario fixture
        用例名称 用例""",
    "position": "index idx no number row rownumber linenumber 序号 # unnamed:0",
    "input": """question userinput userquery userquestion query input inputs inputtext problem
        instruction utterance usermessage task intent request text
        问题 用户问题 输入 用户输入 题目 提问""",
    "prompt": "prompt userprompt 提示词",
    "expected": """expected expectedoutput expectedanswer expectedresponse groundtruth groundtruths
        referenceanswer reference truth gold goldanswer correctanswer ideal target targets
        期望答案 期望输出 期望结果 预期答案 预期输出 预期结果 标准答案 参考答案""",
    "output": """output actualoutput modeloutput response modelresponse actual actualanswer
        generatedanswer generated predictedanswer prediction predicted finalanswer modelanswer
        completion answer outputs 回答 模型回答 模型答案 输出 模型输出 实际输出 实际回答 答案""",
    "error": "error errormessage errormsg err exception 错误信息 报错 异常",
    "trial": """trial trialindex repeat repetition rep epoch attempt iteration 试验 轮次
        repetitionnumber trialnumber repeatindex""",
    "slice": """slice category topic domain subject type questiontype querytype tasktype dataset
        group difficulty tags tag 切片 类别 分类 类型 主题 领域 难度 标签""",
    "skipped": "skipped isskipped 跳过 已跳过 是否跳过",
    "cached": "cached iscached cachehit fromcache wascached cache 缓存 命中缓存 缓存命中 是否缓存",
    "passed": "passed pass ispassed ispass passfail iscorrect 通过 是否通过 是否正确 是否准确",
    "maybe passed": """correct verdict result outcome grade judgment judgement resolved
        正确 结果 判定 结论 评测结果 测试结果 判定结果""",
    "doubtful": "success succeeded ok status exactmatch match 成功 是否成功 状态",
}

# A nested field has a role by its name only under one of these.
CASE_HOLDERS = "inputs input vars metadata meta case testcase test sample item example doc data row"
ANSWER_HOLDERS = "outputs output result response inputs"
VERDICT_HOLDERS = "grade grading grader judge judgment eval evaluation result score scores metrics"

# A field that begins like should_pass says what ought to happen, and not what did.
CASE_PREFIXES = ("expect", "gold", "reference", "inputs", "should", "must")


@cache
def plain_name(name: str) -> str:
    """A field's name without letter case, width, spaces and joining marks."""
    return re.sub(r"[_?/-]", "", plain_spelling(name))


@cache
def usual_rank(name: str, role: str) -> int | None:
    """How likely a field is to have a role, from 0; None if its name is not one of the usual."""
    holder, _, last = name.rpartition(".")
    holders = ANSWER_HOLDERS if role in ("output", "error", "cached") else CASE_HOLDERS
    is_verdict = role in ("passed", "maybe passed", "doubtful")
    if holder and not is_verdict and plain_name(holder) not in holders.split():
        return None
    usual = USUAL_NAMES[role].split()
    if plain_name(last) not in usual:
        return None
    return 2 * usual.index(plain_name(last)) + bool(holder)


def is_usual(name: str, *roles: str) -> bool:
    return any(usual_rank(name, role) is not None for role in roles)


def has_a_verdicts_name(name: str) -> bool:
    words = words_of(name)
    is_part = len(words) > 1 and words[-1] in ("passed", "pass", "result", "correct", "verdict")
    of_the_case = words[0].startswith(CASE_PREFIXES)
    is_usual_one = is_part or is_usual(name, "passed", "maybe passed")
    return is_usual_one and not of_the_case and "not" not in words


def has_a_strong_name(name: str) -> bool:
    """Whether a field can hardly be anything but the row's verdict."""
    return speaks_for_the_row(name) and is_usual(name, "passed")


def names_a_grade(name: str) -> bool:
    words = spelt_out(name)
    if GOLD_NAME.search(words) or names_a_variant(name) or is_usage(name):
        return False
    is_a_verdict = has_a_verdicts_name(name) or is_usual(name, "doubtful")
    return is_a_verdict or bool(GRADE_WORDS.search(words))


def names_an_answer(name: str) -> bool:
    """Whether a field is named like the right answer, or like the model's."""
    named = (names.search(spelt_out(name)) for names in (GOLD_NAME, MAYBE_GOLD_NAME, ANSWER_NAME))
    return (any(named) or is_usual(name, "output")) and not names_a_variant(name)


def has_role(name: str, shards: list[Shard], *roles: str) -> bool:
    return any(name in shard.roles.get(role, []) for shard in shards for role in roles)


def fields_in(roles: Roles, but: Collection[str] = ()) -> set[str]:
    """The fields that have a role, other than these."""
    return {name for role in not_among(roles, but) for name in roles[role]}


def speaks_for_the_row(name: str) -> bool:
    """Whether a field is the row's own or its grader's, and not a part of one check."""
    holder = name.rpartition(".")[0]
    return not holder or plain_name(holder) in VERDICT_HOLDERS.split()


def names_a_variant(name: str) -> bool:
    """Whether a field says what was run, as `model` and `prompt_version` do."""
    return bool(VARIANT_NAME.search(spelt_out(name)))


# Broad kinds of name and value, for doubts and questions. They settle nothing.
OUTAGE_NAME = re.compile(
    r"err(or)?s?\b|errored|exception|\bexc\b|time ?d? ?out|crash|traceback|fail|fault\b|skip"
    r"|abort|cancel|outage|throttl|limited|invalid|un(graded|scored|pars)|infra|problem|issue"
    r"|错误|异常|报错|出错|超时|失败|故障|跳过|限流|无效"
)
STATUS_NAME = re.compile(
    r"\b(status|state|http|outcome|completed?|finished|graded|judged|scored|evaluated)\b"
    r"|^((judge|grade\w*|eval|api|call|request|run|parse) )?(is )?(ok|success|succeeded|valid)$"
    r"|(^|return ?|exit ?|response )code$|\bparsed\b|状态|成功|完成|有效|已评"
)
OUTAGE_VALUE = re.compile(  # "Wrong: an arithmetic error" is none
    r"(?i)^\W*((error|errored|err|exception|skip|skipped|aborted|crashed|cancell?ed|[45]\d\d)\b"
    r"|异常|出错|报错|跳过)|(?-i:[a-z](Error|Exception))"
    r"|(api|judge|grad\w+|http|server|connection|network|internal|provider|system|infra\w*|llm"
    r"|call|request|pars\w+|eval\w*)[ _-]?(error|exception|fail|crash|down)"
    r"|time[ d_-]*out|rate[ _-]?limit|quota\b|overloaded|unavailable|traceback"
    r"|(http|status)\W*[45]\d\d"
    r"|(\bnot|n't|\bun|failed to)[ _-]?(be )?(grade|judge|score|evaluate|pars)"
    r"|not[ _-]run|超时|限流|不可用|未评|无法(评|解析)"
    r"|(接口|调用|请求|服务|网络|系统|裁判|评[分测审]|解析)(异常|错误|失败|出错)"
)
FINE_STATUSES = {"ok", "success", "succeeded", "completed", "done", "200", "成功", "完成", "正常"}
GOLD_NAME = re.compile(
    r"expect|reference(?!s)|\bref\b|gold|truth|ideal|solution|answer key|rubric|criteri|\bgt\b"
    r"|(correct|right|true|desired|wanted) (answer|output|label|value|class|response)|y true"
    r"|期望|预期|参考(?!文献|资料)|标准|正确答案|真实|真值"
)
MAYBE_GOLD_NAME = re.compile(r"\b(labels?|targets?|answers?|class)\b|标注|答案|标签")
ANSWER_NAME = re.compile(r"pred|guess|actual|generat|model|retriev|cited|y hat|预测|模型|实际|检索")
GRADER_NAME = re.compile(
    r"judg|grad(er|ing)|evaluator|scor(er|ing)|rater|critic\b|verifier|checker|reviewer|rubric"
    r"|\beval\w* (model|llm|prompt)|^(pass )?threshold|裁判|评委|评审|评分|打分|评[估测]模型|及格线"
)
MEASURE_WORDS = re.compile(r"rank|overlap|similar|found|cover|met\b|pass|相似")  # as in gold_rank
COUNT_NAME = re.compile(  # its 0 and 1 are no labels, as those of over_threshold may be
    r"((n|num|tool|retry) )*(retries|attempts|calls|count)|(重试|调用)次数"
)
VARIANT_NAME = re.compile(
    r"(\b(model|llm|provider|variant|version|strategy|architecture|config|prompt|system|params"
    r"|parameters|temperature)|模型|版本|方案|策略|提示词)( name| id| sha256|名称?)?$"
)
JUDGES_WORDS = re.compile(
    r"reason|rationale|expla|justif|comment|feedback|critique|judge?ment|note|response|output|raw"
    r"|理由|原因|评语|意见|说明|备注"
)
RUN_WORDS = re.compile(  # of a field that is new on each run or trial
    r"\b(run|seed|trial|repeat|attempt|round|trace|request|span|session|uuid|timestamp|time|date"
    r"|at)\b|时间|日期|轮|次"
)
