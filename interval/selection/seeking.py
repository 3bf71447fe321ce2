"""Looking for texts of a class that has few examples, or whose description is in doubt."""

from math import isqrt

import numpy as np

from interval import tuning
from interval.selection.turn import Group
from interval.teachers.descriptions import Described
from interval.teachers.evidence import Evidence
from interval.teachers.focus import last_steps
from interval.teachers.posterior import Posterior
from interval.teachers.space import Space
from interval.teachers.votes import supported


def _unseen(evidence: Evidence) -> int | None:
    """Now and then, a class not yet seen. Ever more rarely, for the pool may have none of it."""
    unseen = sorted(set(range(len(evidence.classes))) - supported(evidence))
    turn = isqrt(2 * len(evidence.docs))
    if not unseen or turn < 2 or turn == isqrt(2 * len(evidence.docs) - 2):
        return None
    return unseen[turn % len(unseen)]


def _scarce(evidence: Evidence, belief: Posterior) -> int | None:
    """A rare class with few labels. Beside a catch-all, finding the others is the whole task, so
    every second question looks for one, until each has an even share of the labels."""
    asked, classes = len(evidence.docs), len(evidence.classes)
    counts, every, enough = np.bincount(evidence.labels, minlength=classes), 4, 0.0
    if evidence.catch_all is not None:
        every, enough = 2, asked / classes
    wanted = (belief.shares * classes < tuning.RARE) & (counts < max(enough, tuning.FEW_EXAMPLES))
    if asked % every != every - 1 or not wanted.any():
        return None
    unlabelled = np.delete(belief.working_probs, belief.working.within(np.sort(evidence.docs)), 0)
    wanted &= unlabelled.max(0, initial=0) >= tuning.WORTH_A_LOOK
    if not wanted.any():
        return None
    return int(np.flatnonzero(wanted)[asked // every % wanted.sum()])


def _is_testing(evidence: Evidence) -> bool:
    """Whether to test a description: with the first two labels after it fell under suspicion."""
    asked = len(evidence.docs)
    return bool(evidence.suspects) and asked - last_steps(asked)[0] < 2


def sought(evidence: Evidence, belief: Posterior) -> int | None:
    """The class that the next question looks for, if any."""
    if _is_testing(evidence):
        return evidence.suspects[len(evidence.docs) % len(evidence.suspects)]
    if evidence.catch_all is not None and len(evidence.docs) in tuning.SOUNDINGS:
        return evidence.catch_all
    unseen = _unseen(evidence)
    return _scarce(evidence, belief) if unseen is None else unseen


def group_for(label: int, evidence: Evidence, belief: Posterior, docs: np.ndarray) -> Group:
    """Of these docs, some that probably have the class, or that are most like its description. At
    first, not those that surely do, which would teach less."""
    chance, pool = belief.probs(docs)[:, label], belief.design.pool
    early = label in evidence.labels and len(evidence.docs) < tuning.EARLY_LABELS
    distance = np.abs(chance - (tuning.SOUGHT_CHANCE if early else 1))
    if _is_testing(evidence):
        told = Described.of(Space.of(pool, evidence.topical), evidence).start[0][:, label]
        distance = -belief.design.space.rows(pool, docs) @ told
    elif label == evidence.catch_all and (chance > 0.5).any():
        distance = np.abs(chance - np.quantile(chance[chance > 0.5], 1 - tuning.SOUNDING_RANK))
    return tuple(docs[np.argsort(distance, kind="stable")[: tuning.GROUP]].tolist())
