"""How links and tokens are stored."""

import hashlib


def hash_of(secret: str) -> str:
    # The secret is random and long, so it needs neither salt nor a slow hash.
    return hashlib.sha256(secret.encode()).hexdigest()
