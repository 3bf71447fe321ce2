"""BatchBALD against brute force."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import entr

from interval.selection.batchbald import batchbald


def information(probs_n_s_k):
    """The mutual information between all these labels and the draw, by enumeration."""
    n, _, k = probs_n_s_k.shape
    joint = [
        probs_n_s_k[range(n), :, list(ys)].prod(0).mean() for ys in product(range(k), repeat=n)
    ]
    return entr(joint).sum() - entr(probs_n_s_k).sum(2).mean(1).sum()


def random_probs(seed, texts, draws, classes, zeros=False):
    rng = np.random.default_rng(seed)
    probs = rng.dirichlet([0.5] * classes, (texts, draws))
    probs[zeros & (probs < 1 / classes / 2)] = 0
    return probs / probs.sum(2, keepdims=True)


@given(st.integers(0, 999), st.integers(1, 7), st.integers(1, 9), st.integers(2, 3), st.booleans())
def test_each_pick_is_the_best_and_the_score_is_exact(seed, texts, draws, classes, zeros):
    probs = random_probs(seed, texts, draws, classes, zeros)
    picks, score = batchbald(probs, 3, np.random.default_rng(0))
    assert len(set(picks)) == len(picks) == min(3, texts)
    assert score == pytest.approx(information(probs[picks]), abs=1e-4)
    for at in range(len(picks)):
        best = max(
            information(probs[[*picks[:at], n]]) for n in range(texts) if n not in picks[:at]
        )
        assert information(probs[picks[: at + 1]]) == pytest.approx(best, abs=1e-4)


def test_lazy_scoring_picks_what_full_scoring_does():
    probs, expected = random_probs(0, 200, 20, 2), []
    for _ in range(4):
        rest = [n for n in range(200) if n not in expected]
        expected.append(max(rest, key=lambda n: information(probs[[*expected, n]])))
    assert batchbald(probs, 4, np.random.default_rng(0))[0] == expected


def test_the_sampled_score_is_near_the_exact_one():
    probs = random_probs(1, 6, 30, 4)
    picks, score = batchbald(probs, 6, np.random.default_rng(0), exact=200)
    assert score == pytest.approx(information(probs[picks]), rel=0.03)


def test_a_repeat_of_a_picked_text_is_not_picked():
    sure = np.eye(2)[[[0, 0, 1, 1], [0, 0, 1, 1], [0, 1, 1, 1]]]
    assert batchbald(sure, 2, np.random.default_rng(0))[0] == [0, 2]


def test_worth_tips_the_choice_but_not_the_score():
    probs = random_probs(2, 5, 10, 2)
    picks, score = batchbald(probs, 1, np.random.default_rng(0), np.array([0, 0, 0, 1.0, 0]))
    assert picks == [3]
    assert score == pytest.approx(information(probs[[3]]), abs=1e-5)
