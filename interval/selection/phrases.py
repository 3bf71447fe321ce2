"""Which runs of words are terms that a person would keep in a rule."""

import tomllib
from collections import defaultdict
from collections.abc import Mapping
from functools import cache

from interval import tuning
from interval.packs import PACKS

Phrase = tuple[str, ...]
_JOINERS = ("'", "-", ".", "/", "&", "_")  # marks that may stand inside a word


@cache
def listed(language: str, place: str | None = None) -> frozenset[str]:
    """A language's function words, or those of them for the "opening" or "closing" of a phrase."""
    lists = tomllib.loads((PACKS / "mining" / "function-words.toml").read_text("utf-8"))
    return frozenset((lists[place] if place else lists).get(language, "").split())


def is_telling(word: str, language: str) -> bool:
    """Whether it means something on its own. Single letters do only in scripts without spaces."""
    wordlike = word.isalnum() and not word.isdigit() and (len(word) > 1 or word > "\u0900")
    return wordlike and word not in listed(language)


def whole_terms(counts: Mapping[Phrase, int], language: str, opening: bool) -> set[Phrase]:
    """Of phrases with the number of texts that have each: those that stand on their own, and are
    not nearly always part of a longer one. A text's `opening` may be of any words."""

    def stands(phrase: Phrase) -> bool:
        first, last = phrase[0], phrase[-1]
        if any(not word.isalnum() and word not in _JOINERS for word in phrase[1:-1]):
            return False
        if opening:
            return True
        starts = is_telling(first, language) or first in listed(language, "opening")
        if is_telling(last, language):
            return starts
        # "top up" and "error 500", but not every preposition or number that follows a word.
        closes = last in listed(language, "closing") or last.isdigit()
        return (
            starts and closes and counts[phrase] >= tuning.COHESION * counts.get(phrase[:-1], 1e9)
        )

    standing = set(filter(stands, counts))
    longer: dict[Phrase, int] = defaultdict(int)
    for phrase in standing:
        for part in {phrase[:-1], phrase[:-2], *(() if opening else (phrase[1:], phrase[2:]))}:
            longer[part] = max(longer[part], counts[phrase])
    return {phrase for phrase in standing if longer[phrase] < tuning.WHOLE_TERM * counts[phrase]}
