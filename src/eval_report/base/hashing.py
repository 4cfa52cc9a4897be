"""Short hashes and readable names of JSON values. Stored IDs and fingerprints hold them."""

import hashlib
import json
from typing import Any

from eval_report.base.text import as_text

SORTED_JSON = json.JSONEncoder(sort_keys=True, check_circular=False)


def digest(*parts: Any) -> str:
    """A short hash of JSON values. IDs and stored fingerprints hold it, so it must never change."""
    return hashlib.sha256(SORTED_JSON.encode(parts).encode()).hexdigest()[:16]


def readable_name(value: Any, limit: int = 80) -> str:
    """A readable name for an input: its words, or if they are many, the first and a hash."""
    if type(value) is dict and value:
        value = " | ".join([as_text(value[key]) for key in sorted(value)])
    words = " ".join(as_text(value).split()) or '""'
    if len(words) <= limit:
        return words
    return f"{words[: limit - 10]}… {digest(words)[:8]}"
