"""The default teacher, against exact answers and planted truth."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from interval import tuning
from interval.task import ONE_CLASS, softmax
from interval.teachers import propagation
from interval.teachers.likelihood import Shares
from interval.teachers.posterior import bayesian
from interval.teachers.space import Space
from interval.teachers.votes import coverage, one_hot
from interval.tuning import SAMPLE
from tests.planted import World


def settled(rows, classes, moments):
    sites = propagation.Sites(len(rows), classes)
    for _ in range(8):
        mean = sites.update(rows, np.zeros((len(rows), classes)), moments)
    explained = sites.explained(rows)
    return mean, np.eye(rows.shape[1]) - explained.T @ explained


@given(st.integers(1, 12), st.integers(1, 8), st.integers(0, 99))
def test_propagation_is_exact_for_gaussian_answers(answers, width, seed):
    rng = np.random.default_rng(seed)
    rows, seen = rng.standard_normal((answers, width), np.float32) / 2, rng.random((answers, 2))
    mean, covariance = settled(
        rows,
        2,
        lambda mean, variance: ((seen - mean) / (1 + variance)[:, None], 1 / (1 + variance)),
    )
    exact = np.linalg.inv(np.eye(width) + rows.T @ rows)
    np.testing.assert_allclose(covariance, exact, atol=2e-3)
    np.testing.assert_allclose(mean, exact @ rows.T @ seen, atol=2e-3)


def test_propagation_is_near_the_sampled_posterior_for_labels():
    rng = np.random.default_rng(0)
    rows = rng.standard_normal((10, 3), np.float32)
    labels = (rows[:, 0] > 0).astype(int)
    mean, _ = settled(rows, 2, partial(ONE_CLASS.likelihood, one_hot(labels, 2)))
    draws = rng.standard_normal((100_000, 3, 2))
    likelihood = softmax(rows @ draws)[:, np.arange(10), labels].prod(1)
    np.testing.assert_allclose(mean, np.average(draws, 0, likelihood), atol=0.08)


def test_a_share_is_linear_in_small_moves_of_the_scores():
    rng = np.random.default_rng(0)
    scores, shift = rng.standard_normal((30, 3)), np.array([0.02, -0.01, 0.03])
    around = partial(Shares.around, coverage([np.arange(20)], 30), np.array([1]))
    before, after = (around(softmax(s / 2), 2) for s in (scores, scores + shift))
    assert after.odds - before.odds == pytest.approx(before.slope @ shift, rel=0.02)


def test_descriptions_alone_classify():
    world = World(shares=(0.3, 0.3, 0.4), described=True)
    assert world.accuracy(bayesian(world.pool, world.evidence()).probs(world.docs)) > 0.9


def test_labels_overturn_misleading_descriptions():
    world = World(described=True)
    evidence = world.evidence(range(30), labels=1 - world.gold[:30])
    assert world.accuracy(bayesian(world.pool, evidence).probs(world.docs)) < 0.15


def test_a_few_wrong_labels_do_little_harm():
    world = World()
    labels = np.where(np.arange(40) % 7, world.gold[:40], 1 - world.gold[:40])
    belief = bayesian(world.pool, world.evidence(range(40), labels=labels))
    assert world.accuracy(belief.probs(world.docs)) > 0.92


def test_verdicts_are_graded_and_a_rejection_is_evidence():
    world, docs = World(apart=0, marked=0), np.arange(100, 160)
    labelled = [*np.flatnonzero(world.gold == 0)[:2], *np.flatnonzero(world.gold == 1)[:2]]

    def share(verdict):
        evidence = world.evidence(labelled, [world.rule_on(docs, 0, 0, verdict)])
        return bayesian(world.pool, evidence).probs(docs)[:, 0].mean()

    assert share("no") < 0.6 < share("usually") < share("always")


def test_a_rejection_lowers_a_belief_that_was_high():
    world = World(described=True)
    rule = world.key_rule(0, verdict="no")
    before, after = (bayesian(world.pool, world.evidence(rules=r)) for r in ([], [rule]))
    assert after.probs(rule.docs)[:, 0].mean() < before.probs(rule.docs)[:, 0].mean() - 0.03


def test_a_wide_wrong_rule_does_not_swamp_the_labels():
    world = World()
    evidence = world.evidence(range(30), [world.rule('ngram("the")', 0, "always")])
    assert world.accuracy(bayesian(world.pool, evidence).probs(world.docs)) > 0.9


def test_the_worth_of_rules_is_learned():
    def learned(apart):
        world, rng = World(1_000, apart=apart, marked=0), np.random.default_rng(0)
        pure = [rng.permutation(np.flatnonzero(world.gold == n % 2))[:25] for n in range(12)]
        rules = [world.rule_on(docs, n % 2, n, "always") for n, docs in enumerate(pure)]
        return bayesian(world.pool, world.evidence(range(30), rules)).rule_variance

    assert learned(apart=0) > 2 * learned(apart=4)


def test_a_sorted_import_of_many_labels_teaches_every_class(monkeypatch):
    monkeypatch.setattr(tuning, "TEACHER_LABELS", 80)
    world = World()
    belief = bayesian(world.pool, world.evidence(np.argsort(world.gold, kind="stable")))
    assert world.accuracy(belief.probs(world.docs)) > 0.92


def test_texts_beyond_the_sample_are_learned_from_and_classified():
    world = World(SAMPLE + 1_000)
    evidence = world.evidence(range(SAMPLE, SAMPLE + 20), [world.key_rule(0)])
    assert world.accuracy(bayesian(world.pool, evidence).probs(world.docs)) > 0.93
    assert Space.of(world.pool.head(SAMPLE + 500)) is Space.of(world.pool)
