"""Read what a table says about how its run was made and graded."""

import re
from typing import Any

from eval_report.base.numbers import parse_number
from eval_report.base.table import Table, cell_text
from eval_report.base.text import as_text
from eval_report.read.files.secrets import without_secrets
from eval_report.read.rows.cells import comparable_text, varies
from eval_report.read.rows.field_names import names_a_variant, touches_any
from eval_report.read.rows.questions import field_is_missing


def table_grader(
    table: Table, pass_fields: list[str], grader_fields: list[str], run_role: str
) -> str | None:
    """Return a text that identifies the grader, or None if the file does not say.

    It holds the values of `grader_fields`, which are the fields, or the keys beside the rows, that
    the user named. It also holds the x_threshold that Azure writes beside x_result, since to lower
    a threshold is to change the grader.
    """
    grader: dict[str, Any] = {}
    for pass_field in pass_fields:
        name = re.sub(r"_(result|passed)$", "_threshold", pass_field)
        if name != pass_field and name in table.columns:
            values = set(map(parse_number, table.texts(name))) - {None}
            if len(values) == 1:
                grader[name] = values.pop()
    for name in grader_fields:
        if table.values(name):
            grader[name] = sorted(map(comparable_text, table.values(name)))
        elif run_role == "rerun":  # every call may have failed before it was judged
            return None
        else:
            raise field_is_missing(table, name, "grader")
    return as_text(grader) if grader else None


def table_variant(table: Table, names: list[str], ignored: list[str]) -> dict[str, set[str]]:
    """Return the values of those of these fields that say what was run, such as the model.

    An object that holds an ignored field counts by its other fields.
    """

    def says_what_was_run(name: str) -> bool:
        parent = name.rpartition(".")[0]
        return names_a_variant(name) or (names_a_variant(parent) and touches_any(parent, ignored))

    return {
        name: table.values(name)
        for name in names
        if says_what_was_run(name) and not touches_any(name, ignored)
    }


SETTING_NAME = re.compile(r"(?i)config|param|setting|temperature|version|seed")


def table_setup(table: Table, names: list[str]) -> dict[str, Any]:
    """Return the run's settings, without secrets, so that a report can show what changed.

    They are the values beside the rows, and those of these fields that are the same in every row.
    A number beside the rows is usually a total, so it counts only under a setting's name.
    """
    setup = {
        key: text
        for key, text in table.about.items()
        if parse_number(text) is None or SETTING_NAME.search(key)
    }
    if table.size > 1:
        for name in names:
            if not varies(table, name) and type(table.columns[name][0]) is not dict:
                setup[name] = cell_text(table.columns[name][0])
    return dict(without_secrets(setup))
