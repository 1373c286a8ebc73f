"""Short, stable names for contents."""

import hashlib
import json


def digest(*parts: object, length: int = 16) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:length]
