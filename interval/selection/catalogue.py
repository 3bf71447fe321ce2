"""The predicates that rules are mined from, with their matches in a sample or a working set."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from interval import tuning
from interval.corpus.bag import Bag
from interval.features.entities import ENTITIES
from interval.features.pool import Pool
from interval.rules import Predicate
from interval.selection.phrases import Phrase, is_telling, whole_terms
from interval.teachers.space import Space
from interval.teachers.working import WorkingSet
from interval.text.words import phrase, words
from interval.vectors import unit

_WORDED = ("ngram", "starts")
_BITS = 20  # for each word of an n-gram's code


def _phrase(code: int, names: list[str]) -> Phrase:
    numbers = (code >> shift & (1 << _BITS) - 1 for shift in (2 * _BITS, _BITS, 0))
    return tuple(names[number - 1] for number in numbers if number)


@dataclass(frozen=True, eq=False)
class Listing:
    """Predicates of one kind. A predicate's code is its words' numbers, plus 1, side by side."""

    kind: str
    template: str | None
    names: list[str]
    codes: np.ndarray
    matches: sparse.csr_array  # predicates × sample
    whole: np.ndarray  # which of them a person would keep: no fragment of a word or of a term

    @property
    def single_words(self) -> list[str]:
        """The words of the first rows: those of one word, whose codes are the lowest."""
        return [self.names[code - 1] for code in self.codes[self.codes < 1 << _BITS]]

    def predicate(self, row: int) -> Predicate:
        parts = list(_phrase(int(self.codes[row]), self.names))
        if self.kind in _WORDED:
            text = phrase(parts)
            return Predicate(self.kind, (text if words(text) == parts else " ".join(parts),))
        if self.template:
            return Predicate(self.kind, (self.template, parts[0]))
        return Predicate(self.kind, (parts[0].partition(":")[2],))


def _runs(bag: Bag, kind: str, telling: np.ndarray | None = None) -> tuple[np.ndarray, ...]:
    """Each run of words that could be a predicate: its code, and its first and last position."""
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
    for step in range(1, 4 if kind in _WORDED else 2):
        kept = told & edge[at + step - 1]
        found.append((code[kept], at[kept], at[kept] + step - 1))
        fits = np.append(owners, -1)[np.minimum(at + step, len(ids))] == owners[at]
        at = at[fits]
        code, told = code[fits] << _BITS | ids[at + step], told[fits] | tells[at + step]
    return tuple(map(np.concatenate, zip(*found, strict=True)))


def _cut_words(bag: Bag, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """Which runs start or end inside a word such as "what's" or "didn't"."""
    ids, apostrophe = np.append(bag.ids, [-1, -1]), bag.numbers.get("'", -2)
    short = np.array([len(name) <= 2 for name in bag.names], bool)
    starts_inside = (ids[first - 1] == apostrophe) & short[ids[first]]
    return starts_inside | (ids[last + 1] == apostrophe) & (ids[last + 2] == bag.numbers.get("t"))


def listing_of(sample: Pool, kind: str, template: str | None = None) -> Listing:
    bag = sample.bag(kind, template)
    names = bag.names[: bag.ids.max(initial=0) + 1]
    # How a text opens is easy to judge even where its words are dull: "who", "how many".
    language = "" if kind == "starts" else sample.settings.language
    if kind == "entity":
        telling = np.array([name.partition("entity:")[2] in ENTITIES for name in names], bool)
    else:
        telling = np.array([is_telling(name, language) for name in names], bool)
    found, first, last = _runs(bag, kind, telling)
    (codes, rows), owners = np.unique(found, return_inverse=True), bag.owners[first]
    matches = sparse.csr_array(
        (np.ones(len(rows), bool), (rows, owners)), (len(codes), len(sample))
    )
    sizes = np.diff(matches.indptr)
    common, whole = np.flatnonzero(sizes >= 2), np.ones(len(codes), bool)
    if kind in _WORDED:
        phrases = [_phrase(code, names) for code in codes[common].tolist()]
        whole = np.bincount(rows, _cut_words(bag, first, last), len(codes)) < sizes / 2
        counts = {
            p: n for p, n, ok in zip(phrases, sizes[common], whole[common], strict=True) if ok
        }
        terms = whole_terms(counts, language, kind == "starts")
        whole[common] = [phrase in terms for phrase in phrases]
    return Listing(kind, template, names, codes[common], matches[common], whole[common])


@dataclass(frozen=True, eq=False)
class Catalogue:
    """Every predicate that a person could judge and that two texts of the sample share."""

    listings: list[Listing]
    matches: sparse.csr_array  # all the listings' predicates × sample
    firsts: np.ndarray  # each listing's first row
    # For a prompt word, the row of the same word as an n-gram, or -1. For the rest, their own row.
    literal: np.ndarray

    @classmethod
    def of(cls, pool: Pool, working: WorkingSet | None = None) -> "Catalogue":
        def build(sample: Pool) -> Catalogue:
            mined = [(kind, each.template) for each in sample.families for kind in each.mined]
            listings = [listing_of(sample, *kind) for kind in mined]
            matches = sparse.vstack([listing.matches for listing in listings], "csr")
            firsts = np.cumsum([0, *(len(listing.codes) for listing in listings)])
            literal, ngrams = np.arange(firsts[-1]), mined.index(("ngram", None))
            spelled = {w: at for at, w in enumerate(listings[ngrams].single_words, firsts[ngrams])}
            for first, listing in zip(firsts, listings, strict=False):
                if listing.template:
                    rows = [spelled.get(word, -1) for word in listing.single_words]
                    literal[first : first + len(rows)] = rows
            return cls(listings, matches, firsts, literal)

        return (working or WorkingSet(pool)).derived("catalogue", build)

    @property
    def least(self) -> int:
        """The fewest matches that make a rule worth a question."""
        return int(np.clip(self.matches.shape[1] * tuning.BROAD, 3, tuning.LEAST_MATCHES))

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.diff(self.matches.indptr)

    @cached_property
    def whole(self) -> np.ndarray:
        return np.concatenate([listing.whole for listing in self.listings])

    @cached_property
    def lengths(self) -> np.ndarray:
        """The number of words in each n-gram; 0 for any other predicate."""
        limits = [1, 1 << _BITS, 1 << 2 * _BITS]
        own = (np.digitize(each.codes, limits) * (each.kind == "ngram") for each in self.listings)
        return np.concatenate(list(own))

    def askable(self, rows: np.ndarray) -> np.ndarray:
        """Which of these are whole, and neither too rare nor too common to be worth a question."""
        sizes = self.sizes[rows]
        return self.whole[rows] & (sizes >= self.least) & (sizes <= 0.6 * self.matches.shape[1])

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

    def coherent(self, rows: np.ndarray, space: Space) -> np.ndarray:
        """A prompt word's matches must be about what the texts that use the word are about."""
        embedding, own = space.features[:, : space.widths[0]], self.literal[rows]
        matched, using = (unit(self.matches[each] @ embedding) for each in (rows, own))
        alike = (np.einsum("rd,rd->r", matched, using) >= tuning.KINSHIP) & (own >= 0)
        return self.visible(rows) | alike & (self.sizes[own] >= self.least)

    def holding(self, pool: Pool, doc: int) -> np.ndarray:
        """The predicates that hold for a doc, in the sample or not."""
        rows = []
        for first, listing in zip(self.firsts, self.listings, strict=False):
            ids = pool.bag(listing.kind, listing.template)[doc]
            codes = _runs(Bag(ids, np.array([0, len(ids)])), listing.kind)[0]
            at = listing.codes.searchsorted(codes)
            rows.append(first + at[np.append(listing.codes, -1)[at] == codes])
        return np.unique(np.concatenate(rows))

    @cached_property
    def common_words(self) -> dict[str, int]:
        """The rows of the one-word n-grams that are worth a question, by their keys."""
        rows = np.flatnonzero((self.lengths == 1) & (self.sizes >= self.least)).tolist()
        return {self.predicate(row).key: row for row in rows}

    def predicate(self, row: int) -> Predicate:
        at = self.firsts.searchsorted(row, "right") - 1
        return self.listings[at].predicate(row - self.firsts[at])
