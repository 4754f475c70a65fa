"""Short hashes that name settings and data."""

import hashlib
import json
from typing import Any


def fingerprint(*parts: Any) -> str:
    """Hash plain data. The order of keys does not matter, and 5.0 equals 5."""
    text = json.dumps(whole_numbers(parts), sort_keys=True, default=repr)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def whole_numbers(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: whole_numbers(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [whole_numbers(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
