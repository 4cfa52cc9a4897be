"""Reading the rules file."""

import math
import re
from fractions import Fraction
from typing import Any

from eval_report.base.errors import DID_YOU_MEAN, NAME_IS_UNKNOWN, InputError, Where, suggest
from eval_report.base.lookup import not_among
from eval_report.base.numbers import parse_number
from eval_report.base.results import Source
from eval_report.base.rules import LIMITS_ON_A_FIGURE, Allowance, Rules, Settings, Waiver
from eval_report.base.schema import ANY, Schema
from eval_report.base.sentences import Text
from eval_report.read.files.load import load, parse_toml
from eval_report.read.files.settings import (
    Setting,
    choice_reader,
    decimal_reader,
    integer_reader,
    read_date,
    read_file_name,
    read_flag,
    read_name,
    read_names,
    read_paths,
    read_section,
    read_values,
    read_values_by_field,
)
from eval_report.read.files.typed import WANTED, wrong_value

FIELD_ROLES = (
    *("rows", "id", "input", "expected", "output", "reason", "error", "skipped", "cached", "trial"),
    *("passed", "pass_when", "slice", "scores", "error_when", "grader", "ignore"),
)


def rule_keys() -> dict[str, dict[str, Setting]]:
    """Every key of every table of the rules file."""
    rate = Setting(read=decimal_reader(lambda x: 0 <= x <= 1), wanted=WANTED["rate"])
    alpha = Setting(read=decimal_reader(lambda x: 0 < x < 1), wanted=WANTED["alpha"])
    decimal = Setting(
        read=decimal_reader(lambda x: parse_number(x) is not None), wanted=WANTED["decimal"]
    )
    count = Setting(read=integer_reader(0), wanted=WANTED["count"])
    positive = Setting(read=integer_reader(1), wanted=WANTED["positive"])
    string = Setting(read=read_name, wanted=WANTED["string"])
    allowance = Setting(read=read_allowance, wanted=WANTED["allowance"])
    names = Setting(read=read_names, wanted=WANTED["names"])
    pass_limits = {
        "max_drop": rate,
        "min_pass_rate": rate,
        "max_regressions": count,
    }
    return {
        "critical": {
            "ids": names,
            "slices": names,
            "min_share": Setting(read=decimal_reader(lambda x: 0 < x <= 1), wanted=WANTED["share"]),
        },
        "overall": {"alpha": alpha, **pass_limits},
        "steady": {"alpha": alpha, "failures": positive},
        "slices": {"min_cases": count, **pass_limits},
        "scores": {
            "better": Setting(read=choice_reader("higher", "lower"), wanted=WANTED["direction"]),
            "pass_at": decimal,
            "max_worsening": allowance,
            "alpha": alpha,
            "min": decimal,
            "max": decimal,
            "percentile": Setting(
                read=decimal_reader(lambda x: 0 < x <= 100), wanted=WANTED["percentile"]
            ),
            "max_unscored": count,
            "slices": names,
            "max_case_worsening": allowance,
        },
        "cases": {
            "max_new": count,
            "allow_added": Setting(read=read_flag, wanted=WANTED["flag"]),
            "may_change": Setting(read=read_flag, wanted=WANTED["flag"]),
            "retired": names,
            "retries": count,
            "max_error_rate": rate,
            "max_skip_rate": rate,
        },
        "waivers": {
            "id": Setting(read=read_name, wanted=WANTED["name"]),
            "reason": string,
            "expires": Setting(read=read_date, wanted=WANTED["date"]),
        },
        "fields": dict.fromkeys(FIELD_ROLES, Setting(read=read_paths, wanted=WANTED["paths"]))
        | {"pass_when": Setting(read=read_values, wanted=WANTED["values"])}
        | {"error_when": Setting(read=read_values_by_field, wanted=WANTED["values by field"])},
        "schema": {},  # its keys are the user's fields
        "run": {
            **dict.fromkeys(("command", "suite", "name", "baseline_branch"), string),
            "output": Setting(read=read_file_name, wanted=WANTED["file"]),
            "baseline_runs": positive,
            "depends": names,
            "exit_codes": Setting(read=read_exit_codes, wanted=WANTED_EXIT_CODES),
        },
    }


WANTED_EXIT_CODES = Text(
    en="a list of exit codes, such as `[0, 100]`", zh="退出码的列表，如 `[0, 100]`"
)


def read_exit_codes(value: Any) -> list[int] | None:
    if type(value) is list and value and all(type(code) is int and code >= 0 for code in value):
        return value
    return None


SINGLE_TABLES = ("critical", "overall", "steady", "cases", "fields", "run")


def load_rules(path: str | None) -> Rules:
    return load("rules", path, read_rules) if path else Rules()


def read_rules(source: Source, data: bytes) -> Rules:
    """Read a rules file. An unknown key is refused, since a typo would turn a rule off."""
    top, keys, errors = parse_toml(data), rule_keys(), InputError()
    rules = Rules(source=source._replace(format="toml"), is_empty=not any(top.values()))
    rules.is_blank = not top and b"#" not in data

    def group(kind: str, empty: Any, wanted: str) -> Any:
        if type(top.get(kind, empty)) is type(empty):
            return top.get(kind, empty)
        errors.absorb(wrong_value(kind, WANTED[wanted], top[kind]))
        return empty

    for name in not_among(top, keys):
        homes = [f"[{kind}] {name}" for kind in keys if name in keys[kind]]
        advice = DID_YOU_MEAN(nearest=homes[0]) if homes else suggest(name, keys)
        errors.add(NAME_IS_UNKNOWN(name=name, advice=advice))
    for kind in filter(top.__contains__, SINGLE_TABLES):
        with errors.gathering(Where(path=kind)):
            required = ["command", "output"] if kind == "run" else []
            getattr(rules, kind).update(read_section(top[kind], keys[kind], required))
            if kind == "steady" and len(rules.steady) != 1:
                raise InputError(STEADY_RULE_NEEDS_ONE_KEY())
            replaced = [key for key in ("allow_added", "max_new") if key in top[kind]]
            if replaced and rules.cases["may_change"]:
                raise InputError(MAY_CHANGE_REPLACES(keys=replaced))
    for name, given in group("slices", {}, "table").items():
        with errors.gathering(Where(path=f'slices."{name}"')):
            rules.slices[name] = read_section(given, keys["slices"], [])
    for name, given in group("scores", {}, "table").items():
        with errors.gathering(Where(path=f'scores."{name}"')):
            rules.scores[name] = read_section(given, keys["scores"], ["better"])
            check_score_keys(rules.scores[name])
    for index, given in enumerate(group("waivers", [], "waivers")):
        with errors.gathering(Where(path=f"waivers[{index}]")):
            rules.waivers.append(Waiver(**read_section(given, keys["waivers"], keys["waivers"])))
    if "schema" in top:
        with errors.gathering(Where(path="schema")):
            rules.schema = read_schema(group("schema", {}, "table"))
    errors.raise_if_any()
    return rules


STEADY_RULE_NEEDS_ONE_KEY = Text(
    en="`[steady]` takes exactly one of `alpha` and `failures`.\n"
    "If in doubt, write `alpha = 0.02`.",
    zh="`[steady]` 中必须设置 `alpha` 或 `failures`，且只能设置一个。\n"
    "拿不准时请写 `alpha = 0.02`。",
)
MAY_CHANGE_REPLACES = Text(
    en="{keys} would have no effect beside `may_change`.\nKeep only `may_change`.",
    zh="设置了 `may_change` 后，{keys} 不起作用。\n请只保留 `may_change`。",
)


def read_schema(given: dict[str, Any], prefix: str = "") -> Schema:
    """Read the lines of `[schema]`. A dotted path means the same with or without quotes."""
    schema: Schema = {}
    errors = InputError()
    for key, value in given.items():
        name = prefix + key.strip()
        is_list = type(value) is list and all(type(item) in PLAIN_TYPES for item in value)
        if value == ANY or is_list or are_bounds(value):
            schema[name] = value
        elif type(value) is dict and value and not NUMBER_TYPES & set(map(type, value.values())):
            with errors.gathering():
                schema |= read_schema(value, f"{name}.")
        else:
            errors.absorb(wrong_value(name, WANTED_IN_SCHEMA, value))
    errors.raise_if_any()
    return schema


NUMBER_TYPES = {int, float}
PLAIN_TYPES = {str, bool, *NUMBER_TYPES}
WANTED_IN_SCHEMA = Text(
    en='`"any"`, a list of values such as `["ok"]`, or bounds such as `{ min = 0, max = 1 }`',
    zh=' `"any"`、取值列表（如 `["ok"]`）或上下限（如 `{ min = 0, max = 1 }`）',
)


def are_bounds(value: Any) -> bool:
    """Return whether a value is a table of a `min`, a `max`, or both in the right order."""
    if type(value) is not dict or not value or not_among(value, ("min", "max")):
        return False
    if not all(
        type(bound) in NUMBER_TYPES and parse_number(bound) is not None for bound in value.values()
    ):
        return False
    return bool(value.get("min", -math.inf) <= value.get("max", math.inf))


def check_score_keys(settings: Settings) -> None:
    """Refuse keys of a score's table that would have no effect, or no meaning together."""
    if "alpha" in settings and "percentile" in settings:
        raise InputError(ALPHA_EXCLUDES_PERCENTILE())
    if "alpha" in settings and "max_worsening" not in settings:
        raise InputError(KEY_NEEDS_A_LIMIT(key="alpha", limits=["max_worsening"]))
    for key in ("percentile", "slices"):
        if key in settings and not settings.keys() & LIMITS_ON_A_FIGURE:
            raise InputError(KEY_NEEDS_A_LIMIT(key=key, limits=LIMITS_ON_A_FIGURE))


ALPHA_EXCLUDES_PERCENTILE = Text(
    en="`alpha` tests a mean, so it cannot go with `percentile`.\nKeep one of them.",
    zh="`alpha` 检验的是均值，不能与 `percentile` 同时使用。\n请只保留一个。",
)
KEY_NEEDS_A_LIMIT = Text(
    en="{key} has no effect without a limit.\nRemove it, or add one of these limits: {limits}.",
    zh="没有设置限制时，{key} 不起作用。\n请删除它，或加上以下任意一项：{limits}。",
)


def read_allowance(value: Any) -> Allowance | None:
    if type(value) is str:
        percent = re.fullmatch(r"\s*([0-9]{1,9}(?:\.[0-9]{1,30})?)\s*[%％]\s*", value)
        return Allowance(amount=Fraction(percent[1]) / 100, relative=True) if percent else None
    amount = decimal_reader(lambda x: 0 <= x < math.inf)(value)
    return None if amount is None else Allowance(amount=amount, relative=False)
