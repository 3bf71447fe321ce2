"""Removing the differences that a reader does not count: letter case and Unicode form."""

import unicodedata
from collections.abc import Callable
from functools import lru_cache

import regex

# Invisible characters, emoji modifiers, and Arabic's optional vowel marks and stretching.
_IGNORED = regex.compile(r"[\p{Cf}\p{Variation_Selector}\p{Emoji_Modifier}\u064b-\u0652\u0640]")
# Plain characters that no accent follows, or else one character as a reader sees it.
_RUN = regex.compile(r"[\0-\x7f]+(?![^\0-\x7f])|\X")


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    # Turkish has a dotted and a dotless i, and a capital I alone does not tell which is meant.
    return _IGNORED.sub("", folded).replace("’", "'").replace("i\u0307", "i").replace("ı", "i")


@lru_cache(maxsize=65_536)
def _keeping_capital(character: str) -> str:
    return fold(character).upper() if character.isupper() else fold(character)


def fold_keeping_case(text: str) -> str:
    """For patterns, which ignore case by themselves unless they say otherwise."""
    if text.isascii():
        return text
    return "".join(map(_keeping_capital, unicodedata.normalize("NFKC", text)))


def loose(name: object) -> str:
    """Names match despite case, spacing and Unicode form."""
    return " ".join(fold(str(name)).split())


def spelling(name: object) -> str:
    """Equal for "Top-up", "top_up" and "top up.", and for 1 and 1.0; but not for C, C# and C++."""
    bare = loose(name).strip("\"'“”‘’ ").rstrip(".,;:。 ") or loose(name)
    bare = regex.sub(r"^([-+]?\d+)[.,]0+$", r"\1", bare)
    return regex.sub(r"(?<=\p{L})[-_ ]+(?=\w)", " ", bare)


def located(text: str, folding: Callable[[str], str] = fold) -> tuple[str, list[int], list[int]]:
    """The folded text, and where each of its characters started and ended in the original."""
    parts, starts, ends = [], list[int](), list[int]()
    for run in _RUN.finditer(text):
        parts.append(folded := folding(run[0]))
        start, stop = run.span()
        starts += range(start, stop) if run[0].isascii() else [start] * len(folded)
        ends += range(start + 1, stop + 1) if run[0].isascii() else [stop] * len(folded)
    return "".join(parts), starts, ends
