"""The words that rules, patterns and search see, and finding them in a text again."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache

import regex

from interval.packs import PACKS
from interval.text.folding import fold, located

# The last few marks belong to no one script, since both of Japanese's syllabaries use them.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー〆〱-〵"
# Korean joins its endings to foreign words and to numbers, so a change to its script ends a word.
_LETTERS = rf"[\w--[{UNSPACED}\p{{Hangul}}]]+|\p{{Hangul}}+|[\w&&[{UNSPACED}]]\p{{M}}*"
_WORD = regex.compile(rf"{_LETTERS}|\S", regex.VERSION1)
_ASCII_WORD = re.compile(r"\w+|\S")
_BETWEEN = regex.compile(f"({_LETTERS})", regex.VERSION1)


def is_empty(text: str) -> bool:
    return not text.lstrip("\ufeff") or text.lstrip("\ufeff").isspace()


def words(text: str) -> list[str]:
    """Folded words and marks. Scripts written without spaces give one word per character."""
    folded = fold(text)
    return (_ASCII_WORD if folded.isascii() else _WORD).findall(folded)


def cut_at_words(text: str) -> list[str]:
    """What stands before each word, that word, and so on; last, what follows them all."""
    return _BETWEEN.split(text)


def located_words(text: str) -> Iterator[tuple[str, int, int]]:
    """Each of `words(text)` with its start and end in the original text."""
    folded, starts, ends = located(text)
    for word in (_ASCII_WORD if folded.isascii() else _WORD).finditer(folded):
        yield word.group(), starts[word.start()], ends[word.end() - 1]


def phrase(parts: list[str] | tuple[str, ...]) -> str:
    """Words joined as a person would write them. `words` splits the result into the same ones."""
    joined = " ".join(parts)
    joined = regex.sub(rf"(?<=[{UNSPACED}]\p{{M}}*) (?=[{UNSPACED}])", "", joined)
    return re.sub(r" ?(['/-]) ?| ([,.!?:%)])|([($£€@]) ", r"\1\2\3", joined)


@cache
def function_words(language: str, place: str | None = None) -> frozenset[str]:
    """A language's function words, or those of them for the "opening" or "closing" of a phrase."""
    lists = tomllib.loads((PACKS / "mining" / "function-words.toml").read_text("utf-8"))
    return frozenset(fold((lists[place] if place else lists).get(language, "")).split())
