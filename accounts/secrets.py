"""Secrets that are shown once and stored as a hash, so that a database copy opens nothing."""

import hashlib
import secrets


def new(prefix: str = "") -> tuple[str, str]:
    """A fresh secret and its digest."""
    secret = prefix + secrets.token_urlsafe(32)
    return secret, digest_of(secret)


def digest_of(secret: str) -> str:
    # A fast hash is enough: 256 random bits cannot be guessed, unlike a password.
    return hashlib.sha256(secret.encode()).hexdigest()
