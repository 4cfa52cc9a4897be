"""The gate's remedies without its flags, which nobody can give to eval-gate."""

import json
import re
import shlex
from collections import defaultdict
from functools import partial

from eval_gate.base.task import Setup, Task
from eval_report.base.sentences import Text, say

NAMES = "field|scorer|pass-at|suite|repeats|baseline-where|candidate-where"
# Flags stand in a code span, or end a line that offers a command.
FLAGS = re.compile(rf"(?<=`)--(?:{NAMES})(?:[ =][^`]*)?(?=`)|(?<=: )--(?:{NAMES})[ =][^`]*$")


def without_flags(task: Task, lines: list[str]) -> list[str]:
    """Each flag as its key in the rules file, or if it has none, as the action's input."""
    changed = [FLAGS.sub(partial(as_settings, task.setup), line) for line in lines]
    if changed != lines and re.search(r"\[fields\]|\[scores|pass_at", "".join(changed)):
        changed.append(say(SETTINGS_GO_IN_RULES, task.lang))
    return changed


SETTINGS_GO_IN_RULES = Text(
    en="Such settings go in the rules file.", zh="以上设置请写在规则文件中。"
)


def as_settings(setup: Setup, found: re.Match[str]) -> str:
    try:
        words = shlex.split(found[0])
    except ValueError:  # the user's own text, which only starts like a flag
        return found[0]
    values: dict[str, list[str]] = {}
    for word in words:
        if word.startswith("--"):
            flag, *value = word.removeprefix("--").split("=", 1)
            values.setdefault(flag, []).extend(value)
        else:
            values[flag].append(word)
    return " ".join(setting(setup, flag, own) for flag, own in values.items())


def setting(setup: Setup, flag: str, values: list[str]) -> str:
    has_inputs = setup.scorer or setup.pass_at  # which win over the rules
    if flag == "field":
        return f"[fields] {keys_of(values)}".rstrip()
    if flag == "scorer" and not has_inputs:
        return f"[scores.{written(values or ['NAME'])}]"
    if flag == "pass-at" and not has_inputs:
        return " = ".join(["pass_at", *values])
    if flag == "suite" and setup.command:
        return "[run] suite"
    return ": ".join([flag, *values])


def keys_of(pairs: list[str], *, is_nested: bool = False) -> str:
    """KEY=VALUE pairs as TOML. The values of `error_when` are such pairs themselves."""
    by_key = defaultdict(list)
    for pair in pairs:
        key, _, value = pair.partition("=")
        by_key[key].append(value)
    settings = []
    for key, values in by_key.items():
        if is_nested:
            settings.append(f"{written([key])} = {json.dumps(values, ensure_ascii=False)}")
        elif key == "error_when":
            settings.append(f"{key} = {{ {keys_of(values, is_nested=True)} }}")
        else:
            settings.append(f"{key} = {written(values)}")
    return ", ".join(settings)


def written(values: list[str]) -> str:
    return json.dumps(values if len(values) > 1 else values[0], ensure_ascii=False)
