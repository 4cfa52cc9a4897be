"""Refuse promptfoo runs whose judges were given different prompts."""

import re
from collections import defaultdict
from typing import Any

from eval_report.base.errors import InputError
from eval_report.base.sentences import Text
from eval_report.base.text import as_text
from eval_report.verdict.records import Run

# What a template's engine may add to a value or take from it: spaces, quotes and JSON's escapes.
TEMPLATE_NOISE = re.compile(r'\\+[nrt]|[\s"\\]')


def check_judge_prompts(baseline: Run, candidate: Run) -> None:
    """Refuse the runs if an assertion that both have was judged under another `rubricPrompt`.

    An edit to a prompt's file shows in every case that uses it. So a file counts as edited only if
    no case shows the same text in both runs, and one odd answer cannot cause a refusal.
    """
    if candidate.shards[0].source.format != "promptfoo":
        return
    changed = []
    by_file: dict[str, dict[bool | None, list[str]]] = defaultdict(lambda: defaultdict(list))
    for case_id, new_row in candidate.rows.items():
        if case_id not in baseline.rows:
            continue
        old_row = baseline.rows[case_id]
        old, new = old_row.judge_prompts, new_row.judge_prompts
        if not (old and new):
            if (old or new) and old_row.expected == new_row.expected:  # the same assertions
                changed.append(case_id)
            continue
        for key in old["templates"].keys() & new["templates"].keys():
            template = new["templates"][key]
            if old["templates"][key] != template:
                changed.append(case_id)
            elif "file://" in as_text(template):
                by_file[as_text(template)][was_sent_the_same_prompt(key, old, new)].append(case_id)
    for cases in by_file.values():
        if not cases[True]:
            changed += cases[False]
    if changed:
        raise InputError(JUDGE_PROMPT_CHANGED(ids=sorted(set(changed))), candidate.where)


JUDGE_PROMPT_CHANGED = Text(
    en="The runs have different graders: the judge's prompt (`rubricPrompt`) changed for {ids}.\n"
    "Run the baseline again with the new prompt, or restore the old one.",
    zh="两次运行的评分器不同：这些用例的评委模型提示词（`rubricPrompt`）已被修改：{ids}。\n"
    "请用新的提示词重新运行基线，或恢复原来的提示词。",
)


def was_sent_the_same_prompt(key: str, old: dict[str, Any], new: dict[str, Any]) -> bool | None:
    """Return whether a judge got the same text in both runs, apart from the values filled in.

    Return None if that cannot be told, as when the judge saw a transformed answer.
    """
    if key not in old["sent"] or key not in new["sent"]:
        return None
    prompts = [without_template_noise(side["sent"][key]) for side in (old, new)]
    if prompts[0] == prompts[1]:
        return True
    differing = []
    for name in old["filled_in"] | new["filled_in"]:
        values = [without_template_noise(side["filled_in"].get(name, "")) for side in (old, new)]
        if values[0] == values[1]:
            continue
        if name == "output" and not (values[0] in prompts[0] and values[1] in prompts[1]):
            return None
        differing += values
    # Take both runs' values out of both prompts, since a short answer may be in the template too.
    for value in sorted(differing, key=len, reverse=True):
        prompts = [prompt.replace(value, "") for prompt in prompts]
    return prompts[0] == prompts[1]


def without_template_noise(value: Any) -> str:
    return TEMPLATE_NOISE.sub("", as_text(value))
