"""Turning the cells of a CSV suite, which are all text, into what each case's check needs."""

import re
from dataclasses import replace
from typing import Any

from eval_report.base.errors import InputError, Where
from eval_report.base.results import Case
from eval_report.read.csv_suite import CELL_IS_NOT_JSON, texts_in_cell
from eval_run.config.records import Config
from eval_run.json_values import json_or_none


def with_cells_read(cases: list[Case], config: Config, suite_path: str) -> list[Case]:
    """Return the cases as a JSON suite would give them, so that both have one fingerprint."""
    errors = InputError()
    converted = []
    for case in cases:
        with errors.gathering(Where(file=suite_path, path=case.id)):
            expected = read_expected(case.expected, config.check_for(case))
            converted.append(replace(case, prompt=read_prompt(case.prompt), expected=expected))
    errors.raise_if_any()
    return converted


CONVERSATION_START = re.compile(r'\[\s*\{\s*"(role|content)"')


def read_prompt(cell: str | None) -> Any:
    if cell and CONVERSATION_START.match(cell):
        return read_json(cell)
    return cell


def read_expected(cell: str | None, check: str) -> Any:
    if cell and check == "contains":
        return texts_in_cell(cell)
    if cell and check in ("fields", "tool_calls"):
        return read_json(cell)
    return cell


def read_json(cell: str) -> Any:
    value = json_or_none(cell)
    if value is None:
        raise InputError(CELL_IS_NOT_JSON(found=cell))
    return value
