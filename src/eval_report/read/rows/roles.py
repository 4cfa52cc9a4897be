"""Finding which field has which role, such as the ID or the verdict."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import chain, filterfalse

from eval_report.base.lookup import not_among
from eval_report.base.numbers import number
from eval_report.base.results import Result, Roles
from eval_report.base.score_names import is_usage, words_of
from eval_report.base.table import Table
from eval_report.read.files.reading import Reading
from eval_report.read.files.typed import NULL
from eval_report.read.rows.cells import (
    could_be_a_score,
    field_has,
    holds_labels,
    holds_numbers,
    is_labelled,
    joined,
    labels_of,
    may_be_an_answer,
    plain_value,
    usual_fields,
    varies,
)
from eval_report.read.rows.field_names import (
    UNNAMED,
    fields_in,
    has_a_strong_name,
    has_a_verdicts_name,
    is_usual,
    plain_name,
    speaks_for_the_row,
)
from eval_report.read.rows.from_json import value_at
from eval_report.read.rows.questions import field_is_missing
from eval_report.read.rows.verdicts import add_marks

REASON_WORDS = ("reason", "reasoning", "rationale", "explanation", "justification", "理由", "原因")
STRICT_ROLES = ("id", "input", "expected", "passed")  # every file must have the first one's
LOOSE_ROLES = ("output", "reason", "error", "trial", "slice", "skipped", "cached")


def align_names(table: Table, reading: Reading, selection: Iterable[str]) -> None:
    """Spell the table's fields as the user or the first file does, and find deeply nested ones."""
    named = [reading.fields[role] for role in reading.fields if role not in ("rows", "pass_when")]
    asked = [*chain(*named), *reading.used_scores, *selection]
    wanted = asked + (list(reading.tables[0].table.columns) if reading.tables else [])
    spellings = {plain_name(name): name for name in not_among(table.columns, set(wanted))}
    renames = {}
    for name in not_among(dict.fromkeys(wanted), table.columns):
        holder, _, rest = name.partition(".")
        if plain_name(name) in spellings:
            renames[spellings.pop(plain_name(name))] = name
        elif rest and holder in table.columns and name in asked:
            cells = [value_at(cell, rest) for cell in table.columns[holder]]
            if any(cell is not None for cell in cells):
                table.columns[name] = cells
    table.columns = {renames.get(name, name): cells for name, cells in table.columns.items()}


def find_roles(table: Table, reading: Reading) -> Roles:
    """The fields of each role: those that the user or the first file named, or else the usual."""
    roles: Roles = {"rows": [table.path] if table.path else []}
    is_first = reading.roles is None
    settled = reading.fields if reading.roles is None else reading.roles
    for role in (*STRICT_ROLES, *LOOSE_ROLES):
        if role in settled and (settled[role] or role in STRICT_ROLES or role in reading.fields):
            known = {*table.columns, "#"} if role == "id" else table.columns  # `#` numbers twins
            names = [name for name in settled[role] if name in known]
            # In JSON, a field that no row has a use for is simply absent.
            is_optional = role in ("error", "reason") and not table.delimiter
            may_lack = role in LOOSE_ROLES and (is_optional or not is_first)
            if len(names) < len(settled[role]) and not may_lack:
                raise field_is_missing(table, not_among(settled[role], names)[0], role)
            if names or not settled[role]:  # or else it is looked for again
                roles[role] = names
    if is_first:
        for name in not_among(reading.fields.get("scores", []), table.columns):
            raise field_is_missing(table, name, "scores")

    finders: dict[str, Callable[[Table, Roles, Table], list[str]]] = {
        "input": find_input,
        "id": partial(find_id, reading),
        "expected": find_expected,
        "output": find_output,
        "reason": find_reason,
        "error": find_error,
        "trial": find_trial,
        "slice": find_slices,
        "skipped": partial(find_flag, "skipped"),
        "cached": partial(find_flag, "cached"),
        "passed": partial(find_verdict, reading),
    }
    for role, find in finders.items():
        if role not in roles:
            roles[role] = find(free_for(role, table, roles, reading), roles, table)
    if is_first:  # a field that the user named may be only in a later file
        reading.roles = roles | {role: settled[role] for role in LOOSE_ROLES if role in settled}
    return roles


def free_for(role: str, table: Table, roles: Roles, reading: Reading) -> Table:
    """The fields that could still take a role. The expected answer may be a slice too."""
    shared = ("rows", "slice") if role == "expected" else ("rows",)
    taken = {*fields_in(roles, but=shared), *reading.used_scores, *reading.fields.get("grader", [])}
    if role not in ("output", "reason"):
        taken |= {*reading.fields.get("ignore", [])}
    free = {name: table.columns[name] for name in not_among(table.columns, taken)}
    return replace(table, columns=free)


def find_input(free: Table, roles: Roles, table: Table) -> list[str]:
    """A `prompt` comes last, since it often holds the template that is under test."""
    names = [name for name in usual_fields(free, "input") if not holds_numbers(free, name)]
    varying = [name for name in names if varies(free, name)]
    if varying or (names and table.size == 1):
        return (varying or names)[:1]
    held = [name for name in free.columns if name.startswith(("inputs.", "input."))]
    held = [name for name in held if not is_usual(name, "output", "expected")]
    held = [name for name in held if not holds_numbers(free, name) and varies(free, name)]
    prompts = [name for name in usual_fields(free, "prompt") if varies(free, name)]
    return held[:1] or prompts[:1] or names[:1]


def find_id(reading: Reading, free: Table, roles: Roles, table: Table) -> list[str]:
    """The name that tells the most rows apart. None, if the input is to name them instead."""
    names = usual_fields(free, "id")
    if any(plain_name(name) == "exampleid" for name in names):  # LangSmith's `id` is the run's
        names = [name for name in names if plain_name(name) != "id"]
    weak = [name for name in usual_fields(free, "name") if not field_has(free, name, dict)]
    positions = [name for name in names + weak if counts_from_the_start(free, name)]
    indexes = usual_fields(free, "position")
    weak += [name for name in indexes if not holds_numbers(free, name)]

    def distinct(name: str) -> int:
        return len(set(table.texts(name)))

    if roles["input"]:
        # A `name` may be a model's or a group's, so it must do as well as the input.
        weak = [name for name in weak if distinct(name) >= distinct(roles["input"][0])]
    named = not_among(names + weak, positions)
    if named:
        return [max(named, key=distinct)]
    numbers = positions + [name for name in indexes if name != UNNAMED]
    if not (numbers and roles["input"]):
        return numbers[:1]
    # An input that every case shares with another, such as the name of a task, names none.
    cases = set(zip(joined(table, roles["input"]), table.texts(numbers[0]), strict=True))
    has_trials = roles.get("trial") or usual_fields(free, "trial")
    if min(Counter(question for question, _ in cases).values()) > 1 and not has_trials:
        return numbers[:1]
    reading.numbering = numbers[0]
    return []


def counts_from_the_start(table: Table, name: str) -> bool:
    """Whether a field's values are exactly 0 or 1 to N."""
    if not holds_numbers(table, name):
        return False
    values = set(map(number, table.texts(name)))
    return any(values == set(range(start, start + len(values))) for start in (0, 1))


def find_expected(free: Table, roles: Roles, table: Table) -> list[str]:
    """A `target` that is the same in every row is more likely the model that was run."""
    names = usual_fields(free, "expected")
    names = [name for name in names if plain_name(name) != "target" or varies(free, name)]
    return names[:1] or [name for name in free.columns if name.startswith("reference.")]


def find_output(free: Table, roles: Roles, table: Table) -> list[str]:
    held = [name for name in free.columns if name.startswith("outputs.")]
    return usual_fields(free, "output")[:1] or (held if len(held) == 1 else [])


def find_reason(free: Table, roles: Roles, table: Table) -> list[str]:
    """Every field with a grader's words, but not a model's `finish_reason`."""
    return [
        name
        for name in free.columns
        if words_of(name)[-1].endswith(REASON_WORDS)
        and words_of(name)[0] not in ("finish", "stop")
        and not holds_numbers(free, name)
    ]


def find_error(free: Table, roles: Roles, table: Table) -> list[str]:
    """An `error` that holds amounts is a score, but one may be a flag or a status of HTTP."""

    def holds_amounts(name: str) -> bool:
        values = set(map(number, free.values(name)))
        return None not in values and not values <= {0, 1, *range(400, 600)}

    return list(filterfalse(holds_amounts, usual_fields(free, "error")))[:1]


def find_trial(free: Table, roles: Roles, table: Table) -> list[str]:
    """Only where cases repeat, since an `attempt` may as well count a call's retries."""
    names = [name for name in usual_fields(free, "trial") if holds_numbers(free, name)]
    naming = not_among(roles["id"], ["#"]) or roles["input"]
    if names and naming and len(set(joined(table, naming))) < table.size:
        return names[:1]
    return []


def find_slices(free: Table, roles: Roles, table: Table) -> list[str]:
    return [name for name in usual_fields(free, "slice") if not field_has(free, name, dict)]


def find_flag(role: str, free: Table, roles: Roles, table: Table) -> list[str]:
    return [name for name in usual_fields(free, role) if None not in labels_of(free, name)][:1]


def find_verdict(reading: Reading, free: Table, roles: Roles, table: Table) -> list[str]:
    """The field that says whether a row passed, if only one could; none, if scores must.

    Where that is not certain, `ask_what_passes` lists the fields that could be.
    """
    if reading.by_score:
        return []
    named = [name for name in free.columns if has_a_verdicts_name(name)]
    named = [name for name in named if not field_has(free, name, dict)]
    doubtful = usual_fields(free, "doubtful")
    if reading.fields.get("pass_when"):
        rivals = named or doubtful
        certain = len(rivals) == 1
    elif not named:
        alone = len(doubtful) == 1 and not grades_among(free, doubtful, roles)
        return doubtful if alone and tells_right_from_wrong(table, doubtful[0], roles) else []
    else:
        rivals = [name for name in named if could_be_the_verdict(free, name)]
        rivals = [name for name in rivals if not may_be_an_answer(table, name, roles)]
        if not rivals:
            return []
        rivals = without_parts(free, rivals)
        certain = len(rivals) == 1 and is_plainly_the_verdict(free, rivals[0], roles)
    return rivals if certain else []


def could_be_the_verdict(table: Table, name: str) -> bool:
    """Whether a field with a verdict's name holds labels, or in a CSV file can only be meant to."""
    if table.delimiter and is_usual(name, "passed") and "." not in name:
        return True
    return holds_labels(table, name)


def without_parts(table: Table, rivals: list[str]) -> list[str]:
    """Only `passed`, if the others are checks that it sums up: it never passes where one fails."""
    whole = [
        name for name in rivals if "." not in name and is_usual(name, "passed", "maybe passed")
    ]
    whole = [name for name in whole if is_typed_as_a_verdict(table, name)]
    if len(whole) != 1:
        return rivals
    overall = labels_of(table, whole[0])
    for name in rivals:
        if ("pass", "fail") in zip(overall, labels_of(table, name), strict=True):
            return rivals
    return whole


def is_typed_as_a_verdict(table: Table, name: str) -> bool:
    """JSON has booleans, so there nothing else is taken for a verdict unasked."""
    return bool(table.delimiter) or set(map(type, table.columns[name])) <= {bool, NULL}


def is_plainly_the_verdict(table: Table, name: str, roles: Roles) -> bool:
    """Whether the one field that has a verdict's name and labels may be taken unasked."""
    if not is_typed_as_a_verdict(table, name):
        return False
    holder, _, last = name.rpartition(".")
    if has_a_strong_name(name):
        return True
    if set(map(plain_value, set(table.texts(name)))) & {"yes", "no", "是", "否"}:
        return False  # under `correct` or `result`, that may be the gold answer
    if speaks_for_the_row(name) and is_usual(name, "maybe passed"):
        return True

    # x_result is the verdict of the check x, and speaks for the row only if there is no other.
    if table.delimiter and holds_numbers(table, name):
        return False  # tests_passed may be a count
    check = words_of(last)[0] if len(words_of(last)) > 1 else words_of(holder)[-1]
    return all(check in words_of(other) for other in grades_among(table, [name], roles))


def tells_right_from_wrong(table: Table, name: str, roles: Roles) -> bool:
    """Whether a field such as `ok` passes somewhere, and fails where the call had no error."""
    results = [Result() for _ in range(table.size)]
    add_marks(results, table, roles)
    words = labels_of(table, name)
    fails = any(word == "fail" and not result for word, result in zip(words, results, strict=True))
    return is_typed_as_a_verdict(table, name) and fails and "pass" in words and None not in words


def grades_among(table: Table, besides: list[str], roles: Roles) -> list[str]:
    """The other fields that could grade an answer, as a latency or a count of tokens cannot."""
    return [
        name
        for name in not_among(table.columns, besides)
        if not is_usage(name) and (could_be_a_score(table, name, roles) or is_labelled(table, name))
    ]
