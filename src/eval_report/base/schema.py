"""The records of `[schema]`: what each field may hold, and the cells that did not fit."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from eval_report.base.numbers import parse_number, plain_number
from eval_report.base.table import is_blank
from eval_report.base.text import as_text
from eval_report.base.toml import toml_key, toml_value

# What a field may hold, as it is written: "any", a list of values, or a `min` and a `max`.
Allowed = str | list[Any] | dict[str, float]
Schema = dict[str, Allowed]  # by the field's path
ANY = "any"


class Misfit(NamedTuple):
    """The values of one field that `[schema]` does not allow."""

    name: str
    allowed: Allowed | None  # None if the field is not listed
    values: list[str]
    rows: Sequence[int] = ()  # their indexes in the file; empty for a key beside the rows


def merged_misfits(misfits: Iterable[Misfit]) -> list[Misfit]:
    """Join the misfits of several files into one for each field."""
    merged: dict[str, Misfit] = {}
    for misfit in misfits:
        if earlier := merged.get(misfit.name):
            values = list(dict.fromkeys(earlier.values + misfit.values))
            misfit = misfit._replace(values=values, rows=[*earlier.rows, *misfit.rows])
        merged[misfit.name] = misfit
    return list(merged.values())


def line_that_allows(misfit: Misfit) -> str:
    """Return the line of `[schema]` under which these values would fit."""
    allowed: Allowed = ANY
    numbers = [
        plain_number(value) for value in map(parse_number, misfit.values) if value is not None
    ]
    if isinstance(misfit.allowed, list) and are_few_and_short(misfit.values):
        allowed = [*misfit.allowed, *map(as_toml_would_read, misfit.values)]
    elif isinstance(misfit.allowed, dict) and len(numbers) == len(misfit.values):
        widest = {"min": min, "max": max}
        allowed = {key: widest[key](bound, *numbers) for key, bound in misfit.allowed.items()}
    return schema_line(misfit.name, allowed)


def schema_line(name: str, allowed: Allowed) -> str:
    """Write one line of `[schema]`."""
    if not isinstance(allowed, dict):
        return f"{toml_key(name)} = {toml_value(allowed)}"
    bounds = ", ".join(f"{key} = {toml_value(bound)}" for key, bound in allowed.items())
    return f"{toml_key(name)} = {{ {bounds} }}"


def filled_values(texts: Iterable[str]) -> list[str]:
    """Return the different texts in their order, without blanks and empty lists or objects."""
    return [text for text in dict.fromkeys(texts) if not (is_blank(text) or text in ("[]", "{}"))]


def line_that_makes_errors(misfit: Misfit, error_when: dict[str, list[str]]) -> str:
    """Return the `error_when` line of `[fields]`, extended so that these values are errors."""
    values = misfit.values if are_few_and_short(misfit.values) else ["*"]
    extended = error_when | {misfit.name: [*error_when.get(misfit.name, []), *values]}
    return f"error_when = {toml_value(extended)}"


def are_few_and_short(values: list[str]) -> bool:
    return len(values) <= 8 and all(len(value) < 80 for value in values)


def as_toml_would_read(text: str) -> str | float:
    """Return a cell as a number if that does not change its spelling, and otherwise as text."""
    value = parse_number(text)
    if value is not None and as_text(plain_number(value)) == text:
        return plain_number(value)
    return text
