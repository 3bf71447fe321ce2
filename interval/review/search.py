"""Full-text search, over the same words that rules see.

Every term must occur. A term matches words that begin with it, and one in quote marks matches
those words exactly. Case and accents are ignored.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from interval.corpus.texts import Texts
from interval.files.cells import encodable
from interval.text.words import located_words, words

_ACCENTS = re.compile("[\u0300-\u036f\u0653-\u0655]")  # the last three sit on the Arabic alef
_TERM = re.compile(r'["“„]([^"“”]+)["“”]|(\S+)')
# These scripts join articles and prepositions to the front of a word.
_PREFIXED = re.compile("[\u0590-\u06ff]")


def _bare(word: str) -> str:
    if word.isascii():
        return word
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", word)))


def _all_bare(given: Sequence[str]) -> np.ndarray:
    return np.array(list(map(_bare, given)), np.dtypes.StringDType())


@dataclass(frozen=True)
class _Wanted:
    word: str
    exact: bool

    def among(self, bare: np.ndarray) -> np.ndarray:
        """Which of these words will do."""
        if self.exact:
            return bare == self.word
        if _PREFIXED.match(self.word):
            return np.strings.find(bare, self.word) >= 0
        return np.strings.startswith(bare, self.word)


def _starts(term: list[_Wanted], bare: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """The positions in `ids` from which the term's words follow one another."""
    at = np.flatnonzero(term[0].among(bare)[ids[: max(0, len(ids) - len(term) + 1)]])
    for step, wanted in enumerate(term[1:], 1):
        if len(at):
            at = at[wanted.among(bare)[ids[at + step]]]
    return at


class Search:
    def __init__(self, query: str) -> None:
        self._terms: list[list[_Wanted]] = []
        for quoted, plain in dict.fromkeys(_TERM.findall(encodable(query))):
            if parts := list(map(_bare, words(quoted or plain.strip('"“”')))):
                ahead = [_Wanted(word, True) for word in parts[:-1]]
                self._terms.append([*ahead, _Wanted(parts[-1], bool(quoted))])

    def __bool__(self) -> bool:
        return bool(self._terms)

    def mask(self, texts: Texts) -> np.ndarray:
        """Which docs have every term. It compares each distinct word once, not each text."""
        return np.concatenate([self._mask(part) for _, part in texts.parts()])

    def _mask(self, texts: Texts) -> np.ndarray:
        bag = texts.words
        bare = texts.memo("bare words", lambda: _all_bare(bag.names))
        kept = np.ones(len(texts), bool)
        for term in self._terms:
            at = _starts(term, bare, bag.ids)
            owners = bag.owner_of(at)
            holding = np.zeros(len(texts), bool)
            holding[owners[at + len(term) <= bag.offsets[owners + 1]]] = True
            kept &= holding
        return kept

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where the terms are in a text."""
        located = list(located_words(text)) if self._terms else []
        bare = _all_bare([word for word, _, _ in located])
        return [
            (located[at][1], located[at + len(term) - 1][2])
            for term in self._terms
            for at in _starts(term, bare, np.arange(len(bare)))
        ]
