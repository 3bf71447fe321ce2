"""Audits and operating points, against planted truth."""

import numpy as np
import pytest
from scipy import stats

from interval.students.audit import Audit, Estimate, draw, stratified
from interval.students.operating import Rehearsal

NAMES = np.array(["other", "fraud"])


def audit(gold, predicted, size, rng):
    free, weights = np.ones(len(gold), bool), {}
    while len(weights) < size:
        doc, weights[doc] = draw(predicted, np.ones_like(free), free, rng)
        free[doc] = False
    docs, shares = list(weights), dict(zip(NAMES, np.bincount(predicted) / len(gold), strict=True))
    weighed = stratified(NAMES[predicted[docs]], [*weights.values()], shares)
    return Audit.of(NAMES, NAMES[predicted[docs]], NAMES[gold[docs]], weighed)


def test_equal_weights_give_clopper_and_pearsons_interval():
    estimate = Estimate.of(np.arange(50) < 41, np.full(50, 0.3))
    exact = stats.binomtest(41, 50).proportion_ci()
    assert (estimate.value, estimate.low, estimate.high) == pytest.approx((0.82, *exact))


@pytest.mark.parametrize("size", [50, 300])
def test_a_rare_class_is_measured_without_bias(size):
    rng = np.random.default_rng(0)
    gold = (rng.random(2000) < 0.03).astype(int)
    predicted = (rng.random(2000) < np.where(gold, 0.6, 0.005)).astype(int)
    truths = [np.mean(gold == predicted), gold[predicted == 1].mean(), predicted[gold == 1].mean()]
    audits = [audit(gold, predicted, size, rng) for _ in range(60)]
    found = [(each.accuracy, each.precision["fraud"], each.recall["fraud"]) for each in audits]
    for truth, estimates in zip(truths, zip(*found, strict=True), strict=True):
        assert np.mean([each.low <= truth <= each.high for each in estimates]) >= 0.95
    assert np.mean([each.accuracy.value for each in audits]) == pytest.approx(truths[0], abs=0.01)
    assert np.mean([each.precision["fraud"].total for each in audits]) > 12


def test_finding_no_miss_does_not_promise_a_high_recall():
    given = ["fraud"] * 15 + ["other"] * 35
    recall = Audit.of(NAMES, given, given, [0.07] * 15 + [1.4] * 35).recall["fraud"]
    assert (recall.value, recall.high) == (1, 1)
    assert recall.low < 0.3


def test_nothing_is_measured_without_labels():
    empty = Audit.of(NAMES)
    assert {str(empty.accuracy), str(empty.recall["fraud"])} == {"not measured"}


@pytest.mark.parametrize("level", [0.5, 0.9])
def test_an_operating_point_keeps_its_word_where_probabilities_are_true(level):
    rng = np.random.default_rng(0)
    probs = rng.dirichlet([1, 0.5, 0.05], 100_000)
    gold = (probs.cumsum(1) < rng.random((len(probs), 1))).sum(1)
    point = Rehearsal(probs, probs).catching(2, level)
    flagged = (probs * [1, 1, point.factor]).argmax(1) == 2
    truths = flagged[gold == 2].mean(), np.mean(gold[flagged] == 2), flagged.mean()
    assert (level, point.precision, point.flagged) == pytest.approx(truths, abs=0.02)
    review, kept = Rehearsal(probs, probs).reviewing(level), probs.max(1) >= level
    truths = 1 - kept.mean(), np.mean((probs.argmax(1) == gold)[kept])
    assert (review.sent, review.accuracy) == pytest.approx(truths, abs=0.01)
