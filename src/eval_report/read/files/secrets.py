"""Keeping credentials out of the settings that a report shows."""

import re
from typing import Any


def without_secrets(settings: Any) -> Any:
    """Return settings without the keys that may hold a credential, at any depth of objects."""
    if type(settings) is not dict:
        return settings
    secret = r"(?i)key|secret|password|credential|auth|headers|token$|url$"
    kept = [name for name in settings if not re.search(secret, name)]
    return {name: without_secrets(settings[name]) for name in kept}
