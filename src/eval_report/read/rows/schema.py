"""Hold a file of rows to `[schema]`: find the cells that do not fit, and refuse too many of them.

`verdict/misfits.py` decides what becomes of a trial that has such a cell.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain

from eval_report.base.errors import InputError, Where
from eval_report.base.results import ROLE_NAMES, Shard
from eval_report.base.schema import (
    ANY,
    Allowed,
    Misfit,
    Schema,
    filled_values,
    line_that_allows,
    merged_misfits,
)
from eval_report.base.sentences import Phrase, Text, Verbatim
from eval_report.base.table import Table, cell_text
from eval_report.base.text import shorten
from eval_report.read.files.reading import Reading, runs_among
from eval_report.read.rows.cells import comparable_text, normalized_cell
from eval_report.read.rows.field_names import plain_name
from eval_report.read.rows.flatten import keyed_by_name
from eval_report.read.rows.from_json import GROUP
from eval_report.read.rows.json_shapes import KEY
from eval_report.read.rows.numbers import column_numbers
from eval_report.read.rows.shards import shards_of_role


class SchemaLines:
    """Finds the line of a schema that covers a field. Names match in any spelling, as roles do."""

    def __init__(self, schema: Schema) -> None:
        self.by_name = {plain_name(name): allowed for name, allowed in schema.items()} | schema

    def allowed(self, name: str) -> Allowed | None:
        """Return the field's own line, or else that of the nearest field above it, or None."""
        while name:
            for spelling in (name, plain_name(name)):
                if spelling in self.by_name:
                    return self.by_name[spelling]
            name = name.rpartition(".")[0]
        return None


def find_misfits(table: Table, schema: Schema, errored: Collection[int]) -> list[Misfit]:
    """Return a misfit for each field that has a value which the schema does not allow.

    `errored` are the rows that `[fields]` calls errors. They never pass, so they are not checked.
    """
    lines, misfits = SchemaLines(schema), []
    parents = {name.rpartition(".")[0] for name in table.columns}
    for name in table.columns:
        allowed = lines.allowed(name)
        if allowed == ANY or (allowed is None and name in (KEY, GROUP)):  # the reader adds these
            continue
        cells = {
            index: texts
            for index, texts in enumerate(texts_to_check(table, name, name in parents))
            if index not in errored
        }
        values = values_outside(allowed, list(chain(*cells.values())), table)
        if unfit := set(values):
            rows = [index for index, texts in cells.items() if not unfit.isdisjoint(texts)]
            misfits.append(Misfit(name=name, allowed=allowed, values=values, rows=rows))
    return misfits


def texts_to_check(table: Table, name: str, has_inner_fields: bool) -> Iterator[list[str]]:
    """Yield each cell's text, or the texts of its items. An object's fields are checked instead."""
    for cell, text in zip(table.columns[name], table.texts(name), strict=True):
        if has_inner_fields and type(keyed_by_name(cell)) is dict:
            yield []
        elif type(cell) is list:
            yield list(map(cell_text, cell))
        else:
            yield [text]


def values_outside(allowed: Allowed | None, texts: list[str], table: Table) -> list[str]:
    """Return the texts that a line of the schema does not allow. A blank always fits."""
    texts = filled_values(texts)
    if allowed is None:
        return texts
    if isinstance(allowed, list):
        listed = {spelling_to_compare(cell_text(value)) for value in allowed}
        return [text for text in texts if spelling_to_compare(text) not in listed]
    if isinstance(allowed, dict):
        numbers, _ = column_numbers(replace(table, columns={"": texts}, known_texts={}), "")
        return [
            text
            for text, value in zip(texts, numbers, strict=True)
            if value is None
            or value < allowed.get("min", value) - BOUND_TOLERANCE
            or value > allowed.get("max", value) + BOUND_TOLERANCE
        ]
    return []


BOUND_TOLERANCE = 1e-6  # in 32-bit floats, the similarity of two equal texts can be 1.0000001


def spelling_to_compare(text: str) -> str:
    """Return a value in a form that survives a spreadsheet: `True`, `TRUE` and `1.0` are equal."""
    return comparable_text(normalized_cell(text))


def misfits_beside_rows(table: Table, schema: Schema, row_fields: Collection[str]) -> list[Misfit]:
    """Return the listed keys beside the rows that have another value, and unlisted lists of cases.

    A line whose name is among `row_fields` is about that field, and not about a key.
    """
    lines = SchemaLines(schema)
    misfits = [Misfit(path, None, []) for path in table.other_lists if lines.allowed(path) != ANY]
    for name, text in table.about.items():
        allowed = lines.allowed(name)
        if allowed is None or name in row_fields or name.partition(".")[0] in row_fields:
            continue
        if values := values_outside(allowed, [text], table):
            misfits.append(Misfit(name=name, allowed=allowed, values=values))
    return misfits


def refuse_runs_that_do_not_fit(reading: Reading) -> None:
    """Refuse a run whose form has changed, with every line that `[schema]` would need.

    A run is refused if a key or a list beside the rows does not fit. It is also refused if over a
    quarter of its trials, and more than one, do not fit. That share does not apply to a rerun,
    which may have very few trials.
    """
    row_fields = {name for shard in reading.tables for name in shard.table.columns}
    for role in ("candidate", "baseline", "rerun"):
        schema, shards = reading.schema_of(role), shards_of_role(reading.tables, role)
        if schema is None:
            continue
        for run in runs_among(shards):
            beside = [
                misfit
                for shard in run
                for misfit in misfits_beside_rows(shard.table, schema, row_fields)
            ]
            total = sum(shard.table.size for shard in run)
            unfit = sum(len({row for each in shard.misfits for row in each.rows}) for shard in run)
            if role != "rerun" and unfit > max(1, total / 4):
                says = TOO_MANY_TRIALS_DO_NOT_FIT(role=ROLE_NAMES[role], n=unfit, total=total)
                raise run_does_not_fit(says, beside, run)
            if beside:
                names = list(dict.fromkeys(misfit.name for misfit in beside))
                raise run_does_not_fit(KEYS_DO_NOT_FIT(names=names), beside, run)


TOO_MANY_TRIALS_DO_NOT_FIT = Text(
    en="{n} of the {total} trials in the {role} do not fit `[schema]`.\n"
    "Check what changed in the evaluation's output. If a value means that a trial was not graded, "
    "list it under `[fields] error_when` instead of allowing it.",
    zh="{role}的 {total} 条结果中有 {n} 条不符合 `[schema]`。\n"
    "请检查评测的输出有何变化。如果某个取值表示未能评分，请把它写入 `[fields] error_when`，"
    "不要直接放行。",
)
KEYS_DO_NOT_FIT = Text(
    en="These keys beside the rows do not fit `[schema]`: {names}.\n"
    "Check what changed in the evaluation's output.",
    zh="结果行之外的这些键不符合 `[schema]`：{names}。\n请检查评测的输出有何变化。",
)


def run_does_not_fit(says: Phrase, beside: list[Misfit], run: list[Shard]) -> InputError:
    """Return a refusal that shows what was found, and then the lines that would allow it."""
    misfits = merged_misfits(chain(beside, *(shard.misfits for shard in run)))
    details = [
        FIELD_HOLDS(name=misfit.name, values=[shorten(value, 60) for value in misfit.values])
        if misfit.values
        else LIST_OF_CASES_IS_NOT_READ(name=misfit.name)
        for misfit in misfits[:20]
    ]
    details.append(LINES_THAT_ALLOW_IT())
    details += [SCHEMA_LINE(line=Verbatim(line_that_allows(misfit))) for misfit in misfits]
    return InputError(says, Where(file=", ".join(shard.source.path for shard in run)), details)


FIELD_HOLDS = Text(en="{name} holds {values:few}.", zh="{name} 的取值为 {values:few}。")
LIST_OF_CASES_IS_NOT_READ = Text(
    en="{name} is another list of cases, which the gate does not check. To have it checked, move "
    "its cases into the rows, or cover both lists with a `*` in `[fields] rows`.",
    zh="{name} 是另一组用例，门禁不会检查它们。如需检查，请把它们并入结果行，或在 `[fields] rows` "
    "中用 `*` 同时指定两处。",
)
LINES_THAT_ALLOW_IT = Text(
    en="If these changes are intended, put these lines in `[schema]`:",
    zh="如果这些变化都符合预期，请把下面几行写入 `[schema]`：",
)
SCHEMA_LINE = Text(en="  {line}", zh="  {line}")
