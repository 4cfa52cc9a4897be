"""Short hashes and readable names for JSON values.

Users have stored the IDs and fingerprints that are made from them, so their output must never
change.
"""

import hashlib
import json
from typing import Any

from eval_report.base.text import as_text

SORTED_JSON = json.JSONEncoder(sort_keys=True, check_circular=False)


def digest(*parts: Any) -> str:
    """Return 16 hex digits that identify these JSON values, whatever the order of their keys."""
    return hashlib.sha256(SORTED_JSON.encode(parts).encode()).hexdigest()[:16]


def readable_name(value: Any, limit: int = 80) -> str:
    """Name a case after its input: the whole text if it fits, or else its start and a hash."""
    if type(value) is dict and value:
        value = " | ".join([as_text(value[key]) for key in sorted(value)])
    words = " ".join(as_text(value).split()) or '""'
    if len(words) <= limit:
        return words
    return f"{words[: limit - 10]}… {digest(words)[:8]}"
