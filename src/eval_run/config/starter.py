"""A config to start from, with the lines that its owner must fill in."""

from pathlib import Path
from typing import Any

from eval_report.base.errors import InputError
from eval_report.base.sentences import Text
from eval_report.base.toml import toml_value

PLACEHOLDER = "FILL IN"


def starter_config(suite_path: str, lang: str) -> str:
    """Return the text of a commented config for a suite, which is refused until it is filled in."""
    template: str = getattr(STARTER, lang)
    return template.format(run=toml_value(Path(suite_path).stem), blank=toml_value(PLACEHOLDER))


STARTER = Text(
    en="""\
# The config of eval-run. Fill in three lines: base_url, model and system.
run = {run}  # the name that reports show

[target]
base_url = {blank}  # an OpenAI-compatible server, such as "http://127.0.0.1:8000/v1"
model = {blank}     # the name that the server knows the model by
system = {blank}    # your system prompt's file, from this folder. Delete the line if you have none
api_key_env = "LLM_API_KEY"  # the variable that holds the key. Delete the line if none is needed

[grading]
# An answer must contain the expected text. But "not allowed" contains "allowed", so put such
# denials in the suite's column forbidden, or write exact in its column check.
check = "contains"
""",
    zh="""\
# eval-run 的配置。请填写三行：base_url、model 和 system。
run = {run}  # 报告中显示的名称

[target]
base_url = {blank}  # 兼容 OpenAI 接口的服务地址，如 "http://127.0.0.1:8000/v1"
model = {blank}     # 服务端使用的模型名称
system = {blank}    # 系统提示词文件，路径从本目录算起。没有就删掉这一行
api_key_env = "LLM_API_KEY"  # 存放密钥的环境变量名。不需要密钥就删掉这一行

[grading]
# 回答中必须包含期望答案。但“不可以”也包含“可以”，所以请把这类否定说法
# 写进用例集的“不应包含”列，或在“检查方式”列填 exact。
check = "contains"
""",
)


def refuse_unfilled(table: dict[str, Any]) -> None:
    """Refuse a table that still has any of the starter's placeholders."""
    unfilled = [key for key, value in table.items() if value == PLACEHOLDER]
    if unfilled:
        raise InputError(LINES_ARE_UNFILLED(keys=unfilled, blank=PLACEHOLDER))


LINES_ARE_UNFILLED = Text(
    en="The config is not filled in yet: {keys}.\n"
    "Replace each {blank} as the comment beside it says, and run the command again.",
    zh="配置还没有填完：{keys}。\n请按旁边的注释替换每一处 {blank}，然后重新运行。",
)
