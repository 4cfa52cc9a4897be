"""The largest input that the gate accepts."""

from eval_report.base.errors import NOWHERE, InputError, Where
from eval_report.base.sentences import Text

MAX_BYTES = 1 << 30  # of one file
MAX_CASES = 1_000_000
MAX_TRIALS = 1_000  # of one case
MAX_ID_LENGTH = 1_000
MAX_FIELDS = 5_000  # of a table of rows
MAX_BLANK_CELLS = 10_000_000  # of a table read from JSON, unless 200 for each row is more


def check_case_count(count: int, where: Where = NOWHERE) -> None:
    """Refuse too many cases, and stop reading, since the other files would be as large."""
    if count > MAX_CASES:
        raise InputError(TOO_MANY_CASES(n=count, limit=MAX_CASES), where, is_final=True)


TOO_MANY_CASES = Text(
    en="{n} cases are over the limit of {limit}.\nSplit the suite, and gate each part.",
    zh="用例数 {n} 超过上限 {limit}。\n请拆分用例集，分别比较。",
)
FILE_IS_TOO_LARGE = Text(
    en="The file is over the limit of 1 GiB. For an archive, the unpacked size counts.\n"
    "Split the run into shards.",
    zh="文件超过 1 GiB 上限（压缩包按解压后的大小计）。\n请把运行结果拆成多个分片。",
)
TOO_MANY_FIELDS = Text(
    en="The rows have more fields than the limit of {limit}.\n"
    "Leave out those that the gate does not need.",
    zh="字段数超过上限 {limit}。\n请去掉门禁用不到的字段。",
)
