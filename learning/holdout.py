"""Which labels are kept for evaluation. Free of Django, so that starter models can obey it too."""

import hashlib

from annotation.spans import tokenize

HELD_OUT_SHARE = 0.2


def copy_key(text: str) -> str:
    """The same for titles that differ only in case, spacing or punctuation."""
    words = [text[start:end] for start, end in tokenize(text)]
    return " ".join(word.casefold() for word in words if word[0].isalnum())


def by_hash(text: str) -> bool:
    """Whether a title or an interest falls in the evaluation share. Its copies fall with it."""
    digest = hashlib.sha256(copy_key(text).encode()).digest()
    return int.from_bytes(digest[:4]) < HELD_OUT_SHARE * 2**32
