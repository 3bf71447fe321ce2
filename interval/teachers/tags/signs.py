"""What a text shows of each tag before any answer: how like the tag's description it is, and
whether any of its words is.

Axes: n texts, k tags, v stems of words, j kinds of sign.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from interval import tuning
from interval.corpus.bag import Bag
from interval.features.pool import Pool
from interval.task import one_hot
from interval.teachers.descriptions import stem
from interval.teachers.evidence import Evidence
from interval.teachers.space import Space
from interval.teachers.views import View
from interval.teachers.working import of_sample
from interval.vectors import unit


def _marks(bag: Bag, columns: np.ndarray, width: int) -> sparse.csr_array:
    """Texts × columns, given each word's column or -1."""
    found = columns[bag.ids]
    cells = bag.owners[found >= 0], found[found >= 0]
    return sparse.csr_array((np.ones(len(cells[0]), bool), cells), (len(bag), width)).astype("f4")


@dataclass(frozen=True, eq=False)
class Stems:
    """The sample's commonest stems, each with the embedding of its commonest word."""

    numbers: dict[str, int]
    vectors_v_d: np.ndarray

    @classmethod
    def of(cls, sample: Pool) -> "Stems":
        bag = sample.words
        counts = _marks(bag, np.arange(len(bag.names)), len(bag.names)).sum(0)
        common: dict[str, str] = {}
        for at in np.argsort(-counts, kind="stable")[: max((counts > 1).sum(), 50)]:
            if len(common) < tuning.TAG_STEMS and counts[at]:
                common.setdefault(stem(bag.names[at]), bag.names[at])
        vectors = sample.encoder.embed(list(common.values()) or [""])[: len(common)]
        centre = vectors.sum(0) / (len(vectors) + 0.01)
        return cls({each: at for at, each in enumerate(common)}, unit(vectors - centre))

    def marks(self, pool: Pool, docs: np.ndarray) -> sparse.csr_array:
        """Docs × stems. One that is not indexed has none."""

        def columns() -> np.ndarray:
            return np.array([self.numbers.get(stem(w), -1) for w in pool.words.names], np.int32)

        indexed = docs < len(pool)
        marks = _marks(pool.words.take(docs * indexed), pool.memo(self, columns), len(self.numbers))
        return sparse.csr_array(sparse.diags_array(indexed, dtype="f4") @ marks)


def _own(told: np.ndarray, evidence: Evidence) -> np.ndarray:
    """For each tag, from its description's and its examples' vectors. What all the descriptions
    share, such as "a comment that expresses", says nothing."""
    tags = len(evidence.classes)
    own = told[:tags] - told[:tags].sum(0) / (tags + tuning.TAG_CENTRING)
    return unit(unit(own) + one_hot(evidence.examples, tags).T @ told[tags:])


@dataclass(frozen=True, eq=False)
class Signs:
    stems: Stems
    kinship_v_k: np.ndarray  # of a stem with a description
    described: list[tuple[View, np.ndarray]]  # each encoder's view, with the tags in it
    centre_k_j: np.ndarray | float = 0
    spread_k_j: np.ndarray | float = 1

    @classmethod
    def of(cls, pool: Pool, evidence: Evidence) -> "Signs":
        texts, everyone = evidence.descriptions, np.arange(len(evidence.descriptions))

        def compute(sample: Pool) -> Signs:
            stems, topical = of_sample(sample, "stems", Stems.of), sample.topics is not None
            views = Space.of(sample, topical).views[: 1 + topical]
            described = [(view, _own(view(texts, everyone), evidence)) for view in views]
            told = texts.embedding - sample.embedding.mean(0, np.float32)
            raw = cls(stems, stems.vectors_v_d @ _own(unit(told), evidence).T, described)
            docs = np.arange(len(sample))
            signs = raw.in_texts(sample, docs, stems.marks(sample, docs))
            spread = signs.std(0) + 1e-3
            spread[:, -1] = spread[:, -1].mean()  # a tag that some word names is to stand out
            return cls(stems, raw.kinship_v_k, described, signs.mean(0), spread)

        return of_sample(pool, ("signs", *texts.texts, evidence.examples), compute)

    def in_texts(self, pool: Pool, docs: np.ndarray, marks_n_v: sparse.csr_array) -> np.ndarray:
        """Docs × tags × kinds of sign, in standard deviations of the sample."""
        closest = np.zeros((len(docs), self.kinship_v_k.shape[1]), np.float32)
        for batch in np.array_split(
            np.flatnonzero(np.diff(marks_n_v.indptr)), len(docs) // 256 + 1
        ):
            if (marks := marks_n_v[batch]).nnz:
                kinship = self.kinship_v_k[marks.indices]
                closest[batch] = np.maximum.reduceat(kinship, marks.indptr[:-1])
        likeness = [view(pool, docs) @ told.T for view, told in self.described]
        signs = (np.stack([*likeness, closest], -1) - self.centre_k_j) / self.spread_k_j
        return signs.astype(np.float32)
