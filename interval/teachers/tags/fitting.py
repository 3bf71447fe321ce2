"""The likeliest weights of all the tags' logistic models together.

A tag's score adds up the features, the text's stems and its signs. The weights on signs are mostly
shared by all tags, so that one answer says how far every description can be trusted.

Axes: n labelled texts, k tags, d features, v stems, j kinds of sign.
"""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, sparse

from interval import tuning
from interval.task import TAGS


@dataclass(frozen=True, eq=False)
class Rows:
    features_n_d: np.ndarray
    marks_n_v: sparse.csr_array
    signs_n_k_j: np.ndarray


@dataclass(frozen=True, eq=False)
class Weights:
    features_d_k: np.ndarray
    stems_v_k: np.ndarray
    signs_k_j: np.ndarray
    bias_k: np.ndarray

    def scores(self, rows: Rows) -> np.ndarray:
        own = rows.features_n_d @ self.features_d_k + rows.marks_n_v @ self.stems_v_k
        return own + np.einsum("nkj,kj->nk", rows.signs_n_k_j, self.signs_k_j) + self.bias_k


def likeliest(
    rows: Rows, targets_n_k: np.ndarray, lifts_n_k: np.ndarray, variance_v_k: np.ndarray
) -> Weights:
    """`lifts` are added to the scores, and `variance` is that of the stems' weights."""
    (texts, tags, kinds), used = rows.signs_n_k_j.shape, np.unique(rows.marks_n_v.indices)
    # Only the directions and stems that the labelled texts have can get a weight.
    basis = np.linalg.qr(rows.features_n_d.T)[0] * tuning.TAG_FEATURE_VARIANCE**0.5
    few = Rows(rows.features_n_d @ basis, rows.marks_n_v[:, used], rows.signs_n_k_j)
    by_stem, spread_v_k = few.marks_n_v.T.tocsr(), np.sqrt(variance_v_k[used])
    edges = np.cumsum([basis.shape[1], len(used), kinds, 1]) * tags
    (own_signs, all_signs), (own_bias, all_bias) = tuning.TAG_SIGN_SPREADS, tuning.TAG_BIAS_SPREADS
    share = min(tuning.TAG_SHARE, tuning.TAGS_PER_TEXT / tags)
    bias = np.float32(np.log(share / (1 - share)) - 1)

    def weights(flat: np.ndarray) -> Weights:
        """From numbers that have a standard normal prior."""
        features, stems, signs, biases, shared = np.split(flat.astype(np.float32), edges)
        usual = tuning.TAG_SIGN_WEIGHT / kinds + all_signs * shared[1:]
        return Weights(
            features.reshape(-1, tags),
            stems.reshape(-1, tags) * spread_v_k,
            usual + own_signs * signs.reshape(tags, kinds),
            bias + all_bias * shared[0] + own_bias * biases,
        )

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        probs = TAGS.probabilities(weights(flat).scores(few) + lifts_n_k)
        error = probs - targets_n_k
        signs, biases = np.einsum("nkj,nk->kj", few.signs_n_k_j, error), error.sum(0)
        slopes = [few.features_n_d.T @ error, by_stem @ error * spread_v_k, own_signs * signs]
        slopes += [own_bias * biases, all_bias * biases.sum(), all_signs * signs.sum(0)]
        value = TAGS.loss(probs.clip(1e-7, 1 - 1e-7), targets_n_k).sum() + flat @ flat / 2
        return float(value), np.concatenate([np.ravel(slope) for slope in slopes]) + flat

    found = np.zeros(edges[-1] + 1 + kinds)
    if texts:
        options = {"maxiter": tuning.TAG_STEPS * (1 + (texts > 300)), "maxcor": 4}
        found = optimize.minimize(loss, found, jac=True, method="L-BFGS-B", options=options).x
    best, stems = weights(found), np.zeros_like(variance_v_k)
    stems[used] = best.stems_v_k
    return Weights(basis @ best.features_d_k, stems, best.signs_k_j, best.bias_k)
