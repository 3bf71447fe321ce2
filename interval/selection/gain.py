"""What a question is expected to teach, in one currency for texts and rules.

An answer's gain is the variance that it should remove from the scores of the texts in doubt: how
sharply it measures its own row of the model, times how far that row reaches into theirs.
"""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from interval import tuning
from interval.selection.batchbald import systematic
from interval.task import blur
from interval.teachers.likelihood import Shares
from interval.teachers.posterior import Posterior


@dataclass(frozen=True, eq=False)
class _Stakes:
    of_docs: np.ndarray  # how much each text of the working set has to gain; sums to 1
    stand_ins: np.ndarray  # the rows of a few texts that stand for all, times the covariance


_known: WeakKeyDictionary[Posterior, _Stakes] = WeakKeyDictionary()


def _stakes(belief: Posterior) -> _Stakes:
    if belief not in _known:
        probs = belief.working_probs
        # Macro-F1 counts a mistake in a rare class for more.
        rarity = (belief.shares + 0.1 / probs.shape[1]) ** -0.5
        stakes = (belief.task.doubt(probs) + 1e-6) * (probs @ rarity)
        places, shares = systematic(stakes, tuning.STAND_INS, 0.5)
        docs = belief.working.docs[places]
        stand_ins = belief.times_covariance(belief.design.rows(docs)) * np.sqrt(shares)[:, None]
        _known[belief] = _Stakes(stakes / stakes.sum(), stand_ins)
    return _known[belief]


def reach(belief: Posterior, rows: np.ndarray) -> np.ndarray:
    """The mean squared covariance of each row's score with those of the texts in doubt."""
    squares = np.square(rows @ _stakes(belief).stand_ins.T)
    # The largest is left out: it is the text itself whenever that is a stand-in.
    return squares.sum(1) - squares.max(1) * (squares.shape[1] > 1)


def of_texts(belief: Posterior, docs: np.ndarray) -> np.ndarray:
    rows = belief.design.rows(docs)
    scale = blur(belief.variance(rows))
    probs = belief.task.probabilities(rows @ belief.weights / scale[:, None])
    return belief.task.doubt(probs) / scale**2 * reach(belief, rows)


def of_rules(belief: Posterior, covers: sparse.csr_array, label: int) -> np.ndarray:
    """For rules × working set, each offered for this class."""
    labels = np.full(covers.shape[0], label)
    shares = Shares.around(covers, labels, belief.working_probs, belief.scale)
    rows = belief.design.means(shares.weights)
    variance, own = belief.variance(rows), belief.rule_variance
    # A judged rule also becomes a feature, which reaches its own matches.
    inside = (covers @ _stakes(belief).of_docs) * own * (own + 2 * variance)
    return shares.information(variance + own) * (reach(belief, rows) + inside)
