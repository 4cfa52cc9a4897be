"""Recognising a tool call that a server left in the text, for want of the right parser.

Such an answer must not pass for a text reply, nor because it happens to contain the expected word.
"""

import re
from typing import Any

from eval_report.base.lookup import peek
from eval_report.base.sentences import Text
from eval_report.base.text import as_text
from eval_run.config.records import Target
from eval_run.json_values import as_list

CALL_LEFT_AS_TEXT = Text(
    en="The server returned a tool call as plain text. Check its chat template and tool parser.",
    zh="服务端把工具调用当作普通文本返回了。请检查其对话模板和工具调用解析设置。",
)

# The tags that chat templates put around a call, such as `<tool_call>`, `<|tool_calls_begin|>`,
# `[TOOL_CALLS]` and `<function=f>`.
CALL_MARKUP = re.compile(
    r"<[/\w:|｜]{0,20}(tool|function)[_▁-]?(call|use|code)[\w|｜▁]{0,20}\s*(>|\s\w+=)"
    r"|\[(tool|function)_(calls?|request)\]|<(function|invoke|tool)(=|\s+name=)|```tool_(call|code)"
    r"|<\|(python_tag|start_action|action_start|tools_prefix)\|>|✿function✿|\w\[args\]"
    r"|\bto=functions\.|<\|channel\|>\w+ to=",
    re.IGNORECASE,
)
# A call as JSON or a Python dict has one key of each of these two kinds, in any order.
NAME_KEY = re.compile(r"""["'](name|tool|tool_name|function|action)["']\s*:\s*["'][\w.-]+["']""")
ARGUMENTS_KEY = re.compile(r"""["'](arguments|args|parameters|params|(\w+_)?input)["']\s*:""")
CALL_KEY = re.compile(r"""["'](tool_calls|function_call)["']\s*:[\s\[]*\{""")
PYTHON_CALLS = re.compile(r"""\[?\s*[\w.]+\(((\w+\s*=|["'{]).*)?\)\s*\]?""", re.DOTALL)


def looks_like_call(text: str, tools: list[str]) -> bool:
    """Return whether the text has the shape of a call, or uses a tool's name as a call would."""
    if CALL_KEY.search(text) or (NAME_KEY.search(text) and ARGUMENTS_KEY.search(text)):
        return True
    if PYTHON_CALLS.fullmatch(text.strip()):
        return True
    return any(re.search(call_pattern(tool), text) for tool in tools)


def call_pattern(tool: str) -> str:
    """Return a pattern for the ways in which models write a call of the tool, here called f."""
    name = re.escape(tool)
    forms = [
        rf"""\b{name}\((\w+\s*=|[)"'{{\d])""",  # f(a=1), f() or f("a")
        rf"""\b{name}["':\s]*\{{""",  # "f": {"a": 1}
        rf"<{name}[\s/>]",  # <f>
        rf"""(name|tool|function|Action)["']?\s*:\s*["']?{name}\b""",  # "name": "f" or Action: f
    ]
    return "|".join(forms)


def describes_call(expected: Any) -> bool:
    """Return whether a case's `expected` is itself looking for a tool call."""
    text = " ".join(map(as_text, as_list(expected)))
    return bool("tool_call" in text.lower() or CALL_MARKUP.search(text) or NAME_KEY.search(text))


def tool_names(target: Target) -> list[str]:
    """Return the names of the tools that `params` offers, as `tools` or the older `functions`."""
    params = target.settings.get("params", {})
    names = []
    for tool in as_list(params.get("tools")) + as_list(params.get("functions")):
        for path in ("function.name", "custom.name", "name"):
            name = peek(tool, path)
            if name:
                names.append(as_text(name))
    return names
