"""Candidate rules: the predicates that hold for a text, singly and in pairs."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import sparse

from interval.features.bag import Bag
from interval.features.entities import ENTITIES
from interval.features.pool import Pool
from interval.features.text import phrase, words
from interval.learning.space import of_sample
from interval.learning.votes import coverage
from interval.packs import PACKS
from interval.rules import And, Condition, Predicate
from interval.selection.turn import AskRule, Fit, Turn

LEAST_MATCHES = 10
NEAR_REPEAT = 0.7  # the Jaccard similarity from which two rules' matches count as the same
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
class Family:
    """Predicates of one kind. A predicate's code is its words' numbers, plus 1, side by side."""

    kind: str
    template: str | None
    names: list[str]
    codes: np.ndarray
    matches: sparse.csr_array  # predicates × sample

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


def _bag(pool: Pool, kind: str, template: str | None) -> Bag:
    if template:
        return pool.prompt_words[template]
    return pool.tags if kind == "entity" else pool.words


def _codes(bag: Bag, kind: str, telling: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The code of each run of words that could be a predicate, and the text that it is in."""
    ids, owners = bag.ids.astype(np.int64) + 1, bag.owners
    tells = np.ones(len(ids), bool) if telling is None else telling[bag.ids]
    at = np.flatnonzero(np.diff(owners, prepend=-1)) if kind == "starts" else np.arange(len(ids))
    code, told, found = ids[at], tells[at], []
    for step in range(1, 4 if kind in ("ngram", "starts") else 2):
        found.append((code[told], owners[at[told]]))
        fits = np.append(owners, -1)[np.minimum(at + step, len(ids))] == owners[at]
        at = at[fits]
        code, told = code[fits] << _BITS | ids[at + step], told[fits] | tells[at + step]
    return np.concatenate([c for c, _ in found]), np.concatenate([o for _, o in found])


def _family(sample: Pool, kind: str, template: str | None) -> Family:
    bag = _bag(sample, kind, template)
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
    return Family(kind, template, names, codes[common], matches[common])


@dataclass(frozen=True, eq=False)
class Catalogue:
    """Every predicate that a person could judge and that two texts of the sample share."""

    families: list[Family]
    matches: sparse.csr_array  # all the families' predicates × sample
    firsts: np.ndarray  # each family's first row

    @classmethod
    def of(cls, pool: Pool) -> "Catalogue":
        def build(sample: Pool) -> Catalogue:
            kinds: list[tuple[str, str | None]] = [(k, None) for k in ("entity", "starts", "ngram")]
            kinds += [("prompt", template) for template in sample.prompt_words]
            families = [_family(sample, *kind) for kind in kinds]
            matches = sparse.vstack([family.matches for family in families], "csr")
            return cls(families, matches, np.cumsum([0, *(len(f.codes) for f in families)]))

        return of_sample(pool, "catalogue", build)

    @property
    def least(self) -> int:
        """The fewest matches that make a rule worth a question."""
        return int(np.clip(self.matches.shape[1] // 30, 3, LEAST_MATCHES))

    def holding(self, pool: Pool, doc: int) -> np.ndarray:
        """The predicates that hold for a doc, in the sample or not."""
        rows = []
        for first, family in zip(self.firsts, self.families, strict=False):
            ids = _bag(pool, family.kind, family.template)[doc]
            codes = _codes(Bag(ids, np.array([0, len(ids)])), family.kind)[0]
            at = family.codes.searchsorted(codes)
            rows.append(first + at[np.append(family.codes, -1)[at] == codes])
        return np.unique(np.concatenate(rows))

    def predicate(self, row: int) -> Predicate:
        at = self.firsts.searchsorted(row, "right") - 1
        return self.families[at].predicate(row - self.firsts[at])


@dataclass(frozen=True, eq=False)
class Candidates:
    """Conditions `parts[left] and parts[right]`. A single predicate is paired with itself."""

    catalogue: Catalogue
    parts: np.ndarray  # rows of the catalogue
    masks: np.ndarray  # parts × sample, 0 or 1
    left: np.ndarray
    right: np.ndarray

    @classmethod
    def around(cls, pool: Pool, doc: int, wanted: np.ndarray, most: int = 32) -> "Candidates":
        """From the doc's `most` predicates whose matches are richest in `wanted`, a number per doc
        of the sample."""
        catalogue = Catalogue.of(pool)
        parts = catalogue.holding(pool, doc)
        matches = catalogue.matches[parts]
        sizes = np.diff(matches.indptr)
        usable = np.flatnonzero((sizes >= catalogue.least) & (sizes <= 0.6 * len(wanted)))
        lift = (matches @ (wanted - wanted.mean())) / np.sqrt(sizes)
        kept = np.sort(usable[np.argsort(-lift[usable], kind="stable")[:most]])
        masks = matches[kept].toarray().astype(np.float32)
        both = masks @ masks.T
        narrower = both <= NEAR_REPEAT * np.minimum.outer(sizes[kept], sizes[kept])
        fair = (both >= catalogue.least) & (np.triu(narrower) | np.eye(len(kept), dtype=bool))
        return cls(catalogue, parts[kept], masks, *np.nonzero(fair))

    def __len__(self) -> int:
        return len(self.left)

    def totals(self, values: np.ndarray) -> np.ndarray:
        """For each candidate, the sum of `values` over its matches."""
        return ((self.masks * values) @ self.masks.T)[self.left, self.right]

    def covers(self, chosen: np.ndarray) -> sparse.csr_array:
        masks = self.masks > 0
        both = masks[self.left[chosen]] & masks[self.right[chosen]]
        return coverage([np.flatnonzero(row) for row in both], masks.shape[1])

    def condition(self, at: int) -> Condition:
        rows = dict.fromkeys(self.parts[[self.left[at], self.right[at]]])
        parts = tuple(map(self.catalogue.predicate, rows))
        return parts[0] if len(parts) == 1 else And(parts)

    def first_new(self, ranked: np.ndarray, label: int, turn: Turn) -> AskRule | None:
        """The first of these candidates that was not offered before, nor repeats one that was."""
        for batch in np.array_split(ranked, len(ranked) // 16 + 1):
            for at in batch[~repeats(self.covers(batch), turn.covered)]:
                if (condition := self.condition(at)).key not in turn.offered:
                    return AskRule(condition, label)
        return None


def repeats(covers: sparse.csr_array, known: Sequence[np.ndarray]) -> np.ndarray:
    """Which rules' matches nearly repeat one of the `known` lists of matches."""
    others = coverage(known, covers.shape[1])
    both = (covers @ others.T).toarray()
    either = np.diff(covers.indptr)[:, None] + np.diff(others.indptr) - both
    return (both >= NEAR_REPEAT * either).any(1)


def suggest(fit: Fit, docs: Sequence[int], limit: int = 6) -> list[tuple[Condition, int]]:
    """Predicates that several of the docs share, best first, each with its likeliest class."""
    catalogue = Catalogue.of(fit.pool)
    held = [catalogue.holding(fit.pool, doc) for doc in docs if doc < len(fit.pool)]
    rows, counts = np.unique(np.concatenate([np.zeros(0, int), *held]), return_counts=True)
    rows, counts = (array[counts >= min(2, len(held))] for array in (rows, counts))
    matches = catalogue.matches[rows].astype(np.float32)
    sizes = np.diff(matches.indptr)
    probs = matches @ fit.belief.probs(np.arange(matches.shape[1])) / sizes[:, None]
    # Shared by many of these docs, by few others, and pointing to one class.
    scores = counts * np.log((1 + matches.shape[1]) / sizes) * probs.max(1) * sizes / (sizes + 5)
    known = [judgement.docs for judgement in fit.evidence.judgements]
    found: list[tuple[Condition, int]] = []
    for at in np.argsort(-scores, kind="stable")[: 10 * limit]:
        if len(found) < limit and not repeats(matches[[at]], known)[0]:
            known.append(matches[[at]].indices)
            found.append((catalogue.predicate(rows[at]), int(probs[at].argmax())))
    return found
