"""Judge from a field's name alone which role it may have."""

import re
from collections.abc import Collection
from functools import cache

from eval_report.base.lookup import not_among
from eval_report.base.matching import plain_spelling
from eval_report.base.results import Roles
from eval_report.base.score_names import GRADE_WORDS, is_usage, name_as_words, words_of

UNNAMED = "Unnamed: 0"  # pandas' name for the index column, which it writes with none

# The usual names of each role, the likeliest first, as `plain_name` spells them. Five keys are not
# roles that a user can set. A "name" or a "position" can stand in for an ID, and a "prompt" for an
# input. A "maybe passed" field may instead hold an answer, and a "doubtful" one may only say that
# the call returned.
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

# A nested field, such as `vars.question`, gets a role by its name only under one of these parents.
CASE_PARENTS = "inputs input vars metadata meta case testcase test sample item example doc data row"
ANSWER_PARENTS = "outputs output result response inputs"
GRADER_PARENTS = "grade grading grader judge judgment eval evaluation result score scores metrics"

# A field that begins like should_pass says what ought to happen, and not what did.
CASE_PREFIXES = ("expect", "gold", "reference", "inputs", "should", "must")


@cache
def plain_name(name: str) -> str:
    """Return a field's name without letter case, character width, spaces or separators."""
    return re.sub(r"[_?/-]", "", plain_spelling(name))


@cache
def usual_name_rank(name: str, role: str) -> int | None:
    """Return how likely a field is to have a role, where 0 is the likeliest.

    Return None if its name is not a usual one for the role. A nested field ranks just after a
    top-level field of the same name.
    """
    parent, _, last = name.rpartition(".")
    parents = ANSWER_PARENTS if role in ("output", "error", "cached") else CASE_PARENTS
    is_pass_role = role in ("passed", "maybe passed", "doubtful")
    if parent and not is_pass_role and plain_name(parent) not in parents.split():
        return None
    usual = USUAL_NAMES[role].split()
    if plain_name(last) not in usual:
        return None
    return 2 * usual.index(plain_name(last)) + bool(parent)


def has_usual_name(name: str, *roles: str) -> bool:
    """Return whether a field has a usual name for any of these roles."""
    return any(usual_name_rank(name, role) is not None for role in roles)


def named_like_pass_field(name: str) -> bool:
    """Return whether a name suggests a pass field, as `correct` and `tone_result` do.

    Names such as `should_pass` and `not_correct` do not count.
    """
    words = words_of(name)
    names_a_check = len(words) > 1 and words[-1] in (
        "passed",
        "pass",
        "result",
        "correct",
        "verdict",
    )
    is_an_expectation = words[0].startswith(CASE_PREFIXES)
    is_pass_name = names_a_check or has_usual_name(name, "passed", "maybe passed")
    return is_pass_name and not is_an_expectation and "not" not in words


def has_clear_pass_name(name: str) -> bool:
    """Return whether a name can hardly mean anything but that the row passed, as `passed` does."""
    return is_row_level(name) and has_usual_name(name, "passed")


def names_a_grade(name: str) -> bool:
    """Return whether a field is named like a grade of any kind: a pass field, rating or score."""
    words = name_as_words(name)
    if EXPECTED_NAME.search(words) or names_a_variant(name) or is_usage(name):
        return False
    may_say_passed = named_like_pass_field(name) or has_usual_name(name, "doubtful")
    return may_say_passed or bool(GRADE_WORDS.search(words))


def names_an_answer(name: str) -> bool:
    """Return whether a field is named like the expected answer, or like the model's answer."""
    patterns = (EXPECTED_NAME, MAYBE_EXPECTED_NAME, ANSWER_NAME)
    has_answer_word = any(pattern.search(name_as_words(name)) for pattern in patterns)
    return (has_answer_word or has_usual_name(name, "output")) and not names_a_variant(name)


def fields_with_roles(roles: Roles, but: Collection[str] = ()) -> set[str]:
    """Return the fields that have a role, leaving out the roles in `but`."""
    return {name for role in not_among(roles, but) for name in roles[role]}


def touches_any(name: str, others: Collection[str]) -> bool:
    """Return whether a field is one of these, lies within one, or is an object that holds one."""
    return any(
        f"{name}.".startswith(f"{other}.") or other.startswith(f"{name}.") for other in others
    )


def is_row_level(name: str) -> bool:
    """Return whether a field is about the whole row, and not about one check of it.

    `passed` and `judge.passed` are about the row. `tone.passed` is not.
    """
    parent = name.rpartition(".")[0]
    return not parent or plain_name(parent) in GRADER_PARENTS.split()


def names_a_variant(name: str) -> bool:
    """Return whether a field says what was run, as `model` and `prompt_version` do."""
    return bool(VARIANT_NAME.search(name_as_words(name)))


# These patterns match broadly. They shape the questions and doubts, and give no field a role.
ERROR_LIKE_NAME = re.compile(
    r"err(or)?s?\b|errored|exception|\bexc\b|time ?d? ?out|crash|traceback|fail|fault\b|skip"
    r"|abort|cancel|outage|throttl|limited|invalid|un(graded|scored|pars)|infra|problem|issue"
    r"|错误|异常|报错|出错|超时|失败|故障|跳过|限流|无效"
)
ERROR_LIKE_VALUE = re.compile(  # this must not match "Wrong: an arithmetic error"
    r"(?i)^\W*((error|errored|err|exception|skip|skipped|aborted|crashed|cancell?ed|[45]\d\d)\b"
    r"|异常|出错|报错|跳过)|(?-i:[a-z](Error|Exception))"
    r"|(api|judge|grad\w+|http|server|connection|network|internal|provider|system|infra\w*|llm"
    r"|call|request|pars\w+|eval\w*)[ _-]?(error|exception|fail|crash|down)"
    r"|time[ d_-]*out|rate[ _-]?limit|quota\b|overloaded|unavailable|traceback"
    r"|(http|status)\W*[45]\d\d"
    r"|(\bnot|n't|\bun|failed to)[ _-]?(be )?(grade|judge|score|evaluate|pars)"
    r"|not[ _-]?(yet )?(run|tested|executed|attempted|started|reached)|untested|^(pending|todo)$"
    r"|超时|限流|不可用|[未待](评|测)|未(执行|运行|跑)|无法(评|解析)"
    r"|(接口|调用|请求|服务|网络|系统|裁判|评[分测审]|解析)(异常|错误|失败|出错)"
)
EXPECTED_NAME = re.compile(
    r"expect|reference(?!s)|\bref\b|gold|truth|ideal|solution|answer key|rubric|criteri|\bgt\b"
    r"|(correct|right|true|desired|wanted) (answer|output|label|value|class|response)|y true"
    r"|期望|预期|参考(?!文献|资料)|标准|正确答案|真实|真值"
)
MAYBE_EXPECTED_NAME = re.compile(r"\b(labels?|targets?|answers?|class)\b|标注|答案|标签")
ANSWER_NAME = re.compile(r"pred|guess|actual|generat|model|retriev|cited|y hat|预测|模型|实际|检索")
VARIANT_NAME = re.compile(
    r"(\b(model|llm|provider|variant|version|strategy|architecture|config|prompt|system|params"
    r"|parameters|temperature)|模型|版本|方案|策略|提示词)( name| id| sha256|名称?)?$"
)
JUDGE_COMMENT_NAME = re.compile(
    r"reason|rationale|expla|justif|comment|feedback|critique|judge?ment|note|response|output|raw"
    r"|理由|原因|评语|意见|说明|备注"
)
PER_RUN_NAME = re.compile(  # such a field has a new value on each run or trial
    r"\b(run|seed|trial|repeat|attempt|round|trace|request|span|session|uuid|timestamp|time|date"
    r"|at)\b|时间|日期|轮|次"
)
