"""Find which field has which role, such as the ID, the input or the output.

The `find_` function of each role returns its fields, or an empty list. It chooses from `free`, a
table of only those fields that have no role yet.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import chain

from eval_report.base.lookup import not_among
from eval_report.base.numbers import parse_number
from eval_report.base.results import Roles
from eval_report.base.rules import Settings
from eval_report.base.score_names import words_of
from eval_report.base.table import Table
from eval_report.read.files.reading import Reading
from eval_report.read.rows.cells import (
    column_outcomes,
    field_has_type,
    holds_numbers,
    joined_texts,
    usual_fields,
    varies,
)
from eval_report.read.rows.field_names import UNNAMED, fields_with_roles, has_usual_name, plain_name
from eval_report.read.rows.json_paths import cells_at
from eval_report.read.rows.pass_field import find_pass_field, holds_the_grades
from eval_report.read.rows.questions import field_is_missing
from eval_report.read.rows.schema import SchemaLines

REASON_WORDS = ("reason", "reasoning", "rationale", "explanation", "justification", "理由", "原因")
FIXED_ROLES = ("id", "input", "expected", "passed")  # every file must use the same fields
OPTIONAL_ROLES = ("output", "reason", "error", "trial", "slice", "skipped", "cached")
MARK_ROLES = ("error", "skipped", "cached")  # JSON often has these only in the rows that they mark


def with_aligned_names(
    table: Table, reading: Reading, selection: Iterable[str], side: str = ""
) -> Table:
    """Return the table with its fields spelt as the user or the first file spells them.

    It also gets a column for each path that the user named and that flattening did not reach, such
    as `checks.0.f1`. `side` is the role of the table's file, such as baseline.
    """
    fields = reading.fields_of(side)
    named = [fields[role] for role in fields if role not in ("rows", "pass_when")]
    asked = [*chain(*named), *reading.used_scores, *selection]
    wanted = asked + (list(reading.tables[0].table.columns) if reading.tables else [])
    spellings = {plain_name(name): name for name in not_among(table.columns, set(wanted))}
    renames = {}
    for name in not_among(dict.fromkeys(wanted), table.columns):
        if plain_name(name) in spellings:
            renames[spellings.pop(plain_name(name))] = name
    columns = {renames.get(name, name): cells for name, cells in table.columns.items()}
    for name in not_among([*asked, *(reading.schema_of(side) or {})], columns):
        if (cells := cells_at(table, name)) is not None:
            columns[name] = cells
    return replace(table, columns=columns)


def with_absent_fields(table: Table, reading: Reading, side: str) -> Table:
    """Return the table with a blank column for each field that has a role, and that it lacks.

    The field must be in a schema, or it may be a typing mistake. A file must still have the fields
    that identify its cases, say whether they passed, or name the grader.
    """
    fields = reading.fields_of(side)
    roles = [*OPTIONAL_ROLES, "expected", "error_when", "scores"]
    if not_among(fields.get("id", []), ["#"]):
        roles.append("input")
    absent = not_among(chain(*(fields.get(role, []) for role in roles)), table.columns)
    schemas = [SchemaLines(rules.schema) for rules in reading.sides.values() if rules.schema]
    blanks = {
        name: ["" if table.delimiter else None] * table.size
        for name in not_among(absent, fields.get("id", []) + fields.get("passed", []))
        if any(lines.allowed(name) is not None for lines in schemas)
    }
    return replace(table, columns=table.columns | blanks)


def find_roles(table: Table, reading: Reading) -> tuple[Roles, str]:
    """Return the fields of each role, and the field that numbers the rows, as `find_id` does.

    A role that the user or the first file has settled is kept. The others are looked for by their
    usual names, in an order that matters, since a field takes only the first role that fits.
    Under a `[schema]`, none is looked for.
    """
    roles, numbering = settled_roles(table, reading), ""

    def free(role: str) -> Table:
        return unassigned_fields(role, table, roles, reading)

    if not reading.finds_roles:
        roles = {role: [] for role in (*FIXED_ROLES, *OPTIONAL_ROLES)} | roles
        if "id" not in reading.fields:  # row numbers may still tell equal inputs apart
            _, numbering = find_id(free("id"), roles, table)
        return roles, numbering
    if "input" not in roles:
        roles["input"] = find_input(free("input"))
    if "id" not in roles:
        roles["id"], numbering = find_id(free("id"), roles, table)
    finders: dict[str, Callable[[Table], list[str]]] = {
        "expected": find_expected,
        "output": find_output,
        "reason": find_reason,
        "error": find_error,
        "trial": partial(find_trial, roles=roles, table=table),
        "slice": find_slices,
        "skipped": partial(find_boolean_field, role="skipped"),
        "cached": partial(find_boolean_field, role="cached"),
        "passed": partial(find_pass_field, roles=roles, table=table, reading=reading),
    }
    for role, find in finders.items():
        if role not in roles:
            roles[role] = find(free(role))
    return roles, numbering


def settled_roles(table: Table, reading: Reading) -> Roles:
    """Return the roles that the user or the first file settled, refusing a table that lacks one.

    A later file may lack the field of an optional role. That role is then left out, so that it is
    looked for again.
    """
    roles: Roles = {"rows": [table.path] if table.path else []}
    is_first = reading.roles is None
    settled = reading.fields if reading.roles is None else reading.roles
    for role in (*FIXED_ROLES, *OPTIONAL_ROLES):
        if role not in settled:
            continue
        if not settled[role]:
            if role in FIXED_ROLES or role in reading.fields:  # it stays turned off
                roles[role] = []
            continue
        # The ID may include `#`, which is no field: it asks for equal IDs to be numbered.
        known = {*table.columns, "#"} if role == "id" else table.columns
        missing = not_among(settled[role], known)
        # JSON has no header, so a file in which no row has an error or a reason lacks that field.
        may_be_unused = role in (*MARK_ROLES, "reason") and not table.delimiter
        if missing and (role in FIXED_ROLES or (is_first and not may_be_unused)):
            raise field_is_missing(table, missing[0], role)
        if present := not_among(settled[role], missing):
            roles[role] = present
    if is_first and (missing := not_among(reading.fields.get("scores", []), table.columns)):
        raise field_is_missing(table, missing[0], "scores")
    return roles


def roles_for_later_files(roles: Roles, fields: Settings) -> Roles:
    """Return the first file's roles, and the optional fields that the user named but it lacks."""
    return roles | {role: fields[role] for role in OPTIONAL_ROLES if role in fields}


def unassigned_fields(role: str, table: Table, roles: Roles, reading: Reading) -> Table:
    """Return a table of only the fields that could still take a role.

    A field has one role, except that a slice may be the expected answer too. An ignored field may
    still be the output or a reason, since those are only shown.
    """
    shared = ("rows", "slice") if role == "expected" else ("rows",)
    taken = {
        *fields_with_roles(roles, but=shared),
        *reading.used_scores,
        *reading.fields.get("grader", []),
    }
    if role not in ("output", "reason"):
        taken |= {*reading.fields.get("ignore", [])}
    free = {name: table.columns[name] for name in not_among(table.columns, taken)}
    return replace(table, columns=free)


def find_input(free: Table) -> list[str]:
    """Find the input, preferring a field that varies between rows.

    A `prompt` ranks low, since it often holds the template that is under test.
    """
    names = [name for name in usual_fields(free, "input") if not holds_numbers(free, name)]
    varying = [name for name in names if varies(free, name)]
    if varying or (names and free.size == 1):
        return (varying or names)[:1]
    nested = [name for name in free.columns if name.startswith(("inputs.", "input."))]
    nested = [name for name in nested if not has_usual_name(name, "output", "expected")]
    nested = [name for name in nested if not holds_numbers(free, name) and varies(free, name)]
    prompts = [name for name in usual_fields(free, "prompt") if varies(free, name)]
    return nested[:1] or prompts[:1] or names[:1]


def find_id(free: Table, roles: Roles, table: Table) -> tuple[list[str], str]:
    """Find the ID: the name that tells the most rows apart.

    Row numbers shift when a case is inserted, so the input makes a better ID than they do. Then the
    list is empty, and the second value is the field of row numbers, which can still tell equal
    inputs apart. Otherwise the second value is "".
    """
    ids = usual_fields(free, "id")
    if any(plain_name(name) == "exampleid" for name in ids):  # LangSmith's `id` is the run's
        ids = [name for name in ids if plain_name(name) != "id"]
    names = [name for name in usual_fields(free, "name") if not field_has_type(free, name, dict)]
    counters = [name for name in ids + names if is_row_counter(free, name)]
    positions = usual_fields(free, "position")
    names += [name for name in positions if not holds_numbers(free, name)]

    def count_distinct(name: str) -> int:
        return len(set(table.texts(name)))

    if roles["input"]:
        # A `name` may be a model's or a group's, so it must tell as many rows apart as the input.
        input_field = roles["input"][0]
        names = [name for name in names if count_distinct(name) >= count_distinct(input_field)]
    usable = not_among(ids + names, counters)
    if usable:
        return [max(usable, key=count_distinct)], ""
    numbers = counters + [name for name in positions if name != UNNAMED]
    if not (numbers and roles["input"]):
        return numbers[:1], ""
    # If every input is shared by several cases, as the name of a task is, it identifies none.
    cases = set(zip(joined_texts(table, roles["input"]), table.texts(numbers[0]), strict=True))
    has_trials = roles.get("trial") or usual_fields(free, "trial")
    if min(Counter(question for question, _ in cases).values()) > 1 and not has_trials:
        return numbers[:1], ""
    return [], numbers[0]


def is_row_counter(table: Table, name: str) -> bool:
    """Return whether a field's values are the whole numbers from 0 or 1 up, with no gap."""
    if not holds_numbers(table, name):
        return False
    values = set(map(parse_number, table.texts(name)))
    return any(values == set(range(start, start + len(values))) for start in (0, 1))


def find_expected(free: Table) -> list[str]:
    """Find the expected answer. A `target` that never varies is more likely the model's name.

    A list of expectations that also holds their grades is a result, and differs on every run.
    """
    names = [name for name in usual_fields(free, "expected") if not holds_the_grades(free, name)]
    names = [name for name in names if plain_name(name) != "target" or varies(free, name)]
    return names[:1] or [name for name in free.columns if name.startswith("reference.")]


def find_output(free: Table) -> list[str]:
    """Find the model's answer: a field with a usual name, or else the only one under `outputs`."""
    nested = [name for name in free.columns if name.startswith("outputs.")]
    return usual_fields(free, "output")[:1] or (nested if len(nested) == 1 else [])


def find_reason(free: Table) -> list[str]:
    """Find every field in which a grader explains itself. A model's `finish_reason` is not one."""
    return [
        name
        for name in free.columns
        if words_of(name)[-1].endswith(REASON_WORDS)
        and words_of(name)[0] not in ("finish", "stop")
        and not holds_numbers(free, name)
    ]


def find_error(free: Table) -> list[str]:
    """Find the error field. One of numbers is a score, unless they are 0, 1 or HTTP errors."""

    def holds_amounts(name: str) -> bool:
        values = set(map(parse_number, free.values(name)))
        return None not in values and not values <= {0, 1, *range(400, 600)}

    return [name for name in usual_fields(free, "error") if not holds_amounts(name)][:1]


def find_trial(free: Table, roles: Roles, table: Table) -> list[str]:
    """Find the trial number, but only if cases repeat: an `attempt` may count a call's retries."""
    names = [name for name in usual_fields(free, "trial") if holds_numbers(free, name)]
    naming = not_among(roles["id"], ["#"]) or roles["input"]
    if names and naming and len(set(joined_texts(table, naming))) < table.size:
        return names[:1]
    return []


def find_slices(free: Table) -> list[str]:
    """Find every field with a usual name for a slice."""
    return [name for name in usual_fields(free, "slice") if not field_has_type(free, name, dict)]


def find_boolean_field(free: Table, role: str) -> list[str]:
    """Find the field of a yes-or-no role, such as `skipped`. It must hold only known words."""
    return [name for name in usual_fields(free, role) if None not in column_outcomes(free, name)][
        :1
    ]
