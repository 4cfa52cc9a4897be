"""Choosing which of the suite's cases to run."""

import argparse

from eval_report.base.errors import InputError, Where
from eval_report.base.results import Case
from eval_report.base.sentences import Text
from eval_report.read.files.load import read_text
from eval_run.json_values import json_or_none
from eval_run.paths import path_from_flag


def select_cases(cases: dict[str, Case], options: argparse.Namespace) -> list[Case]:
    """Return the cases that `--only`, `--tag` and `--limit` select, in the suite's order."""
    selected = list(cases.values())
    if options.only:
        listed = read_id_list(options.only, cases)
        selected = [case for case in selected if case.id in listed]
    if options.tag:
        refuse_unknown_tag(options.tag, cases)
        selected = [case for case in selected if options.tag in case.slices()]
    return selected[: options.limit]


def refuse_unknown_tag(tag: str, cases: dict[str, Case]) -> None:
    tags = sorted({name for case in cases.values() for name in case.slices()})
    if not tags:
        raise InputError(SUITE_HAS_NO_TAGS())
    if tag not in tags:
        raise InputError(TAG_IS_UNKNOWN(tag=tag, tags=tags))


SUITE_HAS_NO_TAGS = Text(
    en="No case has a tag or a slice.\nLeave out `--tag`.",
    zh="用例集中没有任何分类。\n请去掉 `--tag`。",
)
TAG_IS_UNKNOWN = Text(
    en="No case has the tag or slice {tag}.\nChoose from: {tags}.",
    zh="没有用例属于分类 {tag}。\n可选：{tags}。",
)


def read_id_list(path: str, cases: dict[str, Case]) -> set[str]:
    """Read one ID a line, bare or as a JSON string. Refuse any that the suite does not have."""
    listed = set()
    errors = InputError()
    # Not splitlines(), which also cuts at characters that an ID may hold.
    for number, line in enumerate(read_text(path_from_flag(path)).split("\n"), start=1):
        case_id = line.strip()
        if not case_id:
            continue
        unquoted = json_or_none(case_id)
        if isinstance(unquoted, str):
            case_id = unquoted
        if case_id not in cases:
            errors.add(CASE_NOT_IN_SUITE(id=case_id), Where(file=path, line=number))
        listed.add(case_id)
    errors.raise_if_any()
    return listed


CASE_NOT_IN_SUITE = Text(
    en="The suite has no case {id}.\nWrite one of its IDs on each line.",
    zh="用例集中没有用例 {id}。\n请每行写一个用例集中已有的 ID。",
)


def take_shard(cases: list[Case], shard: tuple[int, int]) -> list[Case]:
    """Return cases I, I+N and so on, counting from 1. Refuse to run none."""
    first, step = shard
    taken = cases[first - 1 :: step]
    if not taken:
        raise InputError(NO_CASE_SELECTED())
    return taken


NO_CASE_SELECTED = Text(
    en="No case is left to run.\nCheck `--only`, `--tag` and `--shard`.",
    zh="没有可运行的用例。\n请检查 `--only`、`--tag` 和 `--shard`。",
)
