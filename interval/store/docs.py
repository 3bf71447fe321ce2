"""Rows to docs. A doc is a distinct text: rows that repeat it share its features and answers."""

import hashlib
import unicodedata
from collections.abc import Iterable


def identity(text: str) -> bytes:
    """Equal for texts that differ only in spacing or Unicode form."""
    plain = " ".join(unicodedata.normalize("NFC", text).replace("\ufeff", "").split())
    return hashlib.blake2b(plain.encode(), digest_size=12).digest()


def distinct(texts: Iterable[str]) -> dict[bytes, str]:
    """The distinct texts by identity, in its order. That shuffles them, whatever the file's order,
    so the ones indexed first are a fair sample."""
    first: dict[bytes, str] = {}
    for text in texts:
        first.setdefault(identity(text), text)
    return dict(sorted(first.items()))
