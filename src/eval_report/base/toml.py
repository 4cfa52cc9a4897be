"""Writing TOML, which the standard library can only read."""

import json
import re
from typing import Any

from eval_report.base.text import encode

# JSON leaves these as they are, but a terminal or a CI log would obey them.
UNSAFE_IN_TOML = re.compile(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069]|#(?=#)")


def toml_value(value: Any) -> str:
    """Write a value on one line."""
    if isinstance(value, list):
        return f"[{', '.join(map(toml_value, value))}]"
    if isinstance(value, dict):
        pairs = ", ".join(f"{toml_value(key)} = {toml_value(value[key])}" for key in value)
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, str):
        written = json.dumps(encode(value).decode(), ensure_ascii=False)
        return UNSAFE_IN_TOML.sub(lambda found: f"\\u{ord(found[0]):04x}", written)
    return json.dumps(value) if isinstance(value, bool) else str(value)


def toml_key(key: str) -> str:
    """Write a key, in quotes if TOML needs them."""
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else toml_value(key)


def toml_field(role: str, names: list[str] | dict[str, list[str]]) -> str:
    """Write one line of [fields]. A single name is written without a list, and no name as ""."""
    if isinstance(names, list) and len(names) <= 1:
        return f"{role} = {toml_value(names[0] if names else '')}"
    return f"{role} = {toml_value(names)}"
