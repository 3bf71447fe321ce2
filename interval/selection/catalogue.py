"""The predicates that rules are mined from, with their matches in the pool's sample."""

import tomllib
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import sparse

from interval import tuning
from interval.corpus.bag import Bag
from interval.corpus.words import phrase, words
from interval.features.entities import ENTITIES
from interval.features.pool import Pool
from interval.packs import PACKS
from interval.rules import Predicate
from interval.teachers.space import of_sample

_BITS = 20  # for each word of an n-gram's code


@cache
def _function_words(language: str) -> frozenset[str]:
    lists = tomllib.loads((PACKS / "mining" / "function-words.toml").read_text("utf-8"))
    return frozenset(lists.get(language, "").split())


def _telling(names: list[str], language: str) -> np.ndarray:
    """Which words mean something on their own."""
    dull = _function_words(language)
    return np.array(
        [w.isalpha() and w not in dull and (len(w) > 1 or w > "\u0900") for w in names], bool
    )


@dataclass(frozen=True, eq=False)
class Listing:
    """Predicates of one kind. A predicate's code is its words' numbers, plus 1, side by side."""

    kind: str
    template: str | None
    names: list[str]
    codes: np.ndarray
    matches: sparse.csr_array  # predicates × sample

    @property
    def single_words(self) -> list[str]:
        """The words of the first rows: those of one word, whose codes are the lowest."""
        return [self.names[code - 1] for code in self.codes[self.codes < 1 << _BITS]]

    def predicate(self, row: int) -> Predicate:
        numbers = [
            int(self.codes[row]) >> shift & (1 << _BITS) - 1 for shift in (2 * _BITS, _BITS, 0)
        ]
        parts = [self.names[number - 1] for number in numbers if number]
        if self.kind in ("ngram", "starts"):
            text = phrase(parts)
            return Predicate(self.kind, (text if words(text) == parts else " ".join(parts),))
        if self.template:
            return Predicate(self.kind, (self.template, parts[0]))
        return Predicate(self.kind, (parts[0].partition(":")[2],))


def _codes(bag: Bag, kind: str, telling: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The code of each run of words that could be a predicate, and the text that it is in."""
    ids, owners = bag.ids.astype(np.int64) + 1, bag.owners
    tells = np.ones(len(ids), bool) if telling is None else telling[bag.ids]
    at = np.flatnonzero(np.diff(owners, prepend=-1)) if kind == "starts" else np.arange(len(ids))
    # No run begins or ends with a mark: ", police" would say no more than "police".
    edge = (
        np.ones(len(ids), bool)
        if telling is None
        else np.array([n.isalnum() for n in bag.names], bool)[bag.ids] | tells
    )
    at = at[edge[at]]
    code, told, found = ids[at], tells[at], []
    for step in range(1, 4 if kind in ("ngram", "starts") else 2):
        whole = told & edge[at + step - 1]
        found.append((code[whole], owners[at[whole]]))
        fits = np.append(owners, -1)[np.minimum(at + step, len(ids))] == owners[at]
        at = at[fits]
        code, told = code[fits] << _BITS | ids[at + step], told[fits] | tells[at + step]
    return np.concatenate([c for c, _ in found]), np.concatenate([o for _, o in found])


def _listing(sample: Pool, kind: str, template: str | None) -> Listing:
    bag = sample.bag(kind, template)
    names = bag.names[: bag.ids.max(initial=0) + 1]
    if kind == "entity":
        telling = np.array([name.partition("entity:")[2] in ENTITIES for name in names], bool)
    else:
        # How a text opens is easy to judge even where its words are dull: "who", "how many".
        telling = _telling(names, "" if kind == "starts" else sample.settings.language)
    found, owners = _codes(bag, kind, telling)
    codes, rows = np.unique(found, return_inverse=True)
    matches = sparse.csr_array(
        (np.ones(len(rows), bool), (rows, owners)), (len(codes), len(sample))
    )
    common = np.flatnonzero(np.diff(matches.indptr) >= 2)
    return Listing(kind, template, names, codes[common], matches[common])


@dataclass(frozen=True, eq=False)
class Catalogue:
    """Every predicate that a person could judge and that two texts of the sample share."""

    listings: list[Listing]
    matches: sparse.csr_array  # all the listings' predicates × sample
    firsts: np.ndarray  # each listing's first row
    # For a prompt word, the row of the same word as an n-gram, or -1. For the rest, their own row.
    literal: np.ndarray

    @classmethod
    def of(cls, pool: Pool) -> "Catalogue":
        def build(sample: Pool) -> Catalogue:
            mined = [(kind, each.template) for each in sample.families for kind in each.mined]
            listings = [_listing(sample, *kind) for kind in mined]
            matches = sparse.vstack([listing.matches for listing in listings], "csr")
            firsts = np.cumsum([0, *(len(listing.codes) for listing in listings)])
            literal, ngrams = np.arange(firsts[-1]), mined.index(("ngram", None))
            spelled = {w: at for at, w in enumerate(listings[ngrams].single_words, firsts[ngrams])}
            for first, listing in zip(firsts, listings, strict=False):
                if listing.template:
                    rows = [spelled.get(word, -1) for word in listing.single_words]
                    literal[first : first + len(rows)] = rows
            return cls(listings, matches, firsts, literal)

        return of_sample(pool, "catalogue", build)

    @property
    def least(self) -> int:
        """The fewest matches that make a rule worth a question."""
        return int(np.clip(self.matches.shape[1] // 30, 3, tuning.LEAST_MATCHES))

    def visible(self, rows: np.ndarray) -> np.ndarray:
        """Which of these predicates have evidence that can be marked in a text."""
        return self.literal[rows] == rows

    def lean(self, rows: np.ndarray, own: np.ndarray) -> np.ndarray:
        """How clearly each predicate points to a class, given each text's chance of it: 0 for not
        at all, up to 1. A prompt word is judged by the texts that use the word themselves, since
        the model also fills blanks with words that mean nothing to a reader."""
        matches, usual = self.matches[self.literal[rows]], own.mean()
        lean = (matches @ own / np.diff(matches.indptr) - usual) / (1 - usual + 1e-6)
        return np.where(self.literal[rows] < 0, -np.inf, lean)

    def holding(self, pool: Pool, doc: int) -> np.ndarray:
        """The predicates that hold for a doc, in the sample or not."""
        rows = []
        for first, listing in zip(self.firsts, self.listings, strict=False):
            ids = pool.bag(listing.kind, listing.template)[doc]
            codes = _codes(Bag(ids, np.array([0, len(ids)])), listing.kind)[0]
            at = listing.codes.searchsorted(codes)
            rows.append(first + at[np.append(listing.codes, -1)[at] == codes])
        return np.unique(np.concatenate(rows))

    def predicate(self, row: int) -> Predicate:
        at = self.firsts.searchsorted(row, "right") - 1
        return self.listings[at].predicate(row - self.firsts[at])
