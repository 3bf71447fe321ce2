"""The teacher for tags: a few rounds of fitting, each of which learns from the last.

A round frees the stems that have begun to explain a tag, since a tag often hangs on a word. It
lifts each rule's matches to the share that its verdict stands for. And it regresses its guesses on
the features of all texts, which gives the next round one more sign: the tags of similar texts.

Axes: n texts, k tags, r rules, d features.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import logit

from interval import tuning
from interval.features.pool import Pool
from interval.task import TAGS, one_hot
from interval.teachers.evidence import Evidence, Judgement
from interval.teachers.policies import lift
from interval.teachers.space import Space
from interval.teachers.tags.fitting import Rows, Weights, likeliest
from interval.teachers.tags.signs import Signs
from interval.teachers.votes import coverage_of, in_fixed_order, some_labels
from interval.teachers.working import WorkingSet

_BATCH = 4_096
_SHARES = {"always": 0.97, "usually": 0.88, "written": 0.85, "no": 0.55, "never": 0.02}


@dataclass(frozen=True, eq=False)
class Tagged:
    """A `Belief`. Its probabilities are each tag's own, and do not sum to 1."""

    pool: Pool
    space: Space
    signs: Signs
    marked: list[np.ndarray]  # the docs of each rule, and those guessed to have each tag
    lifts_r_k: np.ndarray  # what each of those adds to the scores
    sample: Rows  # of the working set, without the sign of similar texts
    shift: float  # of all scores
    similar_d_k: np.ndarray | None = None
    weights: Weights | None = None

    @property
    def working(self) -> WorkingSet:
        return self.space.working

    def rows(self, docs: np.ndarray | None = None) -> Rows:
        """Of these docs, or of the working set."""
        rows = self.sample
        if docs is not None and ((places := self.working.places(docs)) >= 0).all():
            rows = Rows(*(part[places] for part in vars(rows).values()))
        elif docs is not None:
            rows = _rows(self.pool, self.space, self.signs, docs)
        if self.similar_d_k is None:
            return rows
        similar = (rows.features_n_d @ self.similar_d_k)[:, :, None]
        return replace(rows, signs_n_k_j=np.concatenate([rows.signs_n_k_j, similar], 2))

    def lifts(self, docs: np.ndarray) -> np.ndarray:
        return coverage_of(self.marked, docs) @ self.lifts_r_k

    @cached_property
    def unlifted(self) -> np.ndarray:
        """The working set's scores without the rules."""
        assert self.weights
        return self.weights.scores(self.rows()) + self.shift

    @cached_property
    def working_probs(self) -> np.ndarray:
        return TAGS.probabilities(self.unlifted + self.lifts(self.working.docs))

    @cached_property
    def shares(self) -> np.ndarray:
        return self.working_probs[: self.working.sample].mean(0)

    @cached_property
    def thresholds(self) -> np.ndarray:
        return TAGS.thresholds(self.working_probs[: self.working.sample])

    def probs(self, docs: np.ndarray) -> np.ndarray:
        if ((places := self.working.places(docs)) >= 0).all():
            return self.working_probs[places]
        assert self.weights
        batches = np.array_split(docs, len(docs) // _BATCH + 1)
        scores = [self.weights.scores(self.rows(batch)) + self.lifts(batch) for batch in batches]
        return TAGS.probabilities(np.vstack(scores) + self.shift)


def _rows(pool: Pool, space: Space, signs: Signs, docs: np.ndarray) -> Rows:
    marks = signs.stems.marks(pool, docs)
    return Rows(space.rows(pool, docs), marks, signs.in_texts(pool, docs, marks))


def _lifted(belief: Tagged, rules: list[Judgement], covers: sparse.csr_array) -> Tagged:
    """A rule that the other answers bear out moves nothing."""
    lifts = belief.lifts_r_k.copy()
    for at, rule in enumerate(rules):
        matches = covers.indices[covers.indptr[at] : covers.indptr[at + 1]][: tuning.RULE_WITNESSES]
        chance = TAGS.probabilities(belief.unlifted[matches, rule.label])
        way = -1 if rule.verdict in ("no", "never") else 1
        lifts[at, rule.label] = (
            lift(chance, _SHARES[rule.verdict], way) if len(matches) else 3 * way
        )
    lifted = replace(belief, lifts_r_k=lifts)
    vars(lifted)["unlifted"] = belief.unlifted
    return lifted


def _similar(belief: Tagged, docs: np.ndarray, targets: np.ndarray) -> np.ndarray:
    odds = logit(belief.working_probs.clip(1e-6, 1 - 1e-6)) - logit(belief.thresholds)
    guesses, places = TAGS.probabilities(2 * odds), belief.working.places(docs)
    guesses[places[places >= 0]] = targets[places >= 0]
    products = belief.space.against(guesses.astype(np.float32))
    return belief.space.regress(products, tuning.ANSWER_RIDGE) * tuning.TAG_SELF_TAUGHT


def tagging(pool: Pool, evidence: Evidence) -> Tagged:
    space = Space.of(pool, pool.topics is not None).over(pool, evidence.working)
    signs, tags, working = Signs.of(pool, evidence), len(evidence.classes), space.working
    rules = in_fixed_order([rule for rule in evidence.judgements if len(rule.docs)])
    marked = [*(rule.docs for rule in rules), *evidence.guesses]
    lifts = np.zeros((len(marked), tags), np.float32)
    lifts[len(rules) :] = one_hot(range(len(evidence.guesses)), tags) * tuning.TAG_GUESS_WEIGHT
    docs, answers = some_labels(evidence, tuning.TEACHER_LABELS)
    targets, covers = TAGS.targets(answers, tags), working.coverage(marked[: len(rules)])
    sample = working.texts.latest(
        "tag rows", (signs, space), lambda: _rows(pool, space, signs, working.docs)
    )
    shift = sum(size / (1 + len(docs) / labels) for size, labels in tuning.TAG_SHIFTS)
    belief = Tagged(pool, space, signs, marked, lifts, sample, shift)
    usual, by_kinship, most = tuning.TAG_STEM_VARIANCES
    variance = first = usual + by_kinship * signs.kinship_v_k.clip(0) ** 2
    for round_ in range(tuning.TAG_ROUNDS):
        if round_:
            belief = replace(belief, similar_d_k=_similar(belief, docs, targets))
        weights = likeliest(belief.rows(docs), targets, belief.lifts(docs), variance)
        variance = np.minimum(first + tuning.TAG_FREEING * weights.stems_v_k.clip(0) ** 2, most)
        belief = _lifted(replace(belief, weights=weights), rules, covers)
    return belief
