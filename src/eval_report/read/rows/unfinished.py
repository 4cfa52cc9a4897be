"""Refuse a file of rows that says, beside its rows, that its run did not finish."""

import re

from eval_report.base.errors import InputError
from eval_report.base.flags import field_flag
from eval_report.base.lookup import not_among
from eval_report.base.score_names import name_as_words
from eval_report.base.sentences import Text
from eval_report.base.table import Table
from eval_report.read.rows.cells import OUTCOME_BY_WORD

# A key is about the run if only such words come before its last. `server.status` is not.
ABOUT_THE_RUN = (
    r"((run|eval\w*|job|test|experiment|exit|final|summary|meta\w*|info|progress|is|was|has) "
    r"|(运行|评测|测试|任务|执行|汇总|元数据|是否|已) ?)*"
)
UNFINISHED = (
    r"(abort(ed)?|in ?progress|running|started|pending|interrupted|incomplete|unfinished|crashed"
    r"|cancell?ed|killed|terminated|stopped( early)?|timed? ?out|not (completed?|finished)"
    r"|(已|被)?(中断|中止|终止|取消|停止)|(进行|运行|执行|评测)中|未完成|超时)"
)
STATUS_KEY = re.compile(rf"{ABOUT_THE_RUN}(status|state|状态)")
UNFINISHED_KEY = re.compile(rf"{ABOUT_THE_RUN}({UNFINISHED}|partial( run| results)?)")
FINISHED_KEY = re.compile(rf"{ABOUT_THE_RUN}(completed?|finished|done|完成|结束)")


def refuse_an_unfinished_run(table: Table, ignored: list[str]) -> None:
    """Refuse a table that has a key such as `"status": "aborted"` or `"complete": false`."""
    for key in not_among(table.about, ignored):
        if says_unfinished(name_as_words(key), table.about[key]):
            deny = field_flag("ignore", key)
            raise InputError(RUN_DID_NOT_FINISH(name=key, value=table.about[key], no=deny))


RUN_DID_NOT_FINISH = Text(
    en="The file says that its run did not finish: {name} is {value}.\n"
    "Run it again to the end. If that key means something else, add {no}.",
    zh="文件表明这次运行没有完成：{name} 为 {value}。\n"
    "请重新完整运行；如果该字段另有含义，请加上 {no}。",
)


def says_unfinished(key: str, value: str) -> bool:
    """Return whether a key, given as words, says so with this value. A count never does."""
    if STATUS_KEY.fullmatch(key):
        return bool(re.fullmatch(UNFINISHED, name_as_words(value)))
    answer = None if value.isdecimal() else OUTCOME_BY_WORD.get(value.lower())
    if answer == "pass":
        return bool(UNFINISHED_KEY.fullmatch(key))
    return answer == "fail" and bool(FINISHED_KEY.fullmatch(key))
