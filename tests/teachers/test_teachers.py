"""What every teacher must do. Each case is a fault that users have reported in another tool."""

import tracemalloc

import numpy as np
import pytest

from interval.students.training import train_head
from interval.teachers import attention
from interval.teachers.cotraining import cotrained
from interval.teachers.posterior import bayesian
from interval.teachers.votes import majority
from tests.planted import World

WORLD = World(shares=(0.4, 0.3, 0.3))


@pytest.fixture(params=[bayesian, cotrained, majority, attention.soft_attention])
def teacher(request, monkeypatch):
    monkeypatch.setattr(attention, "EPOCHS", 60)
    monkeypatch.setattr(attention, "RATE", 0.02)
    return request.param


def probs(teacher, evidence, world=WORLD):
    found = teacher(world.pool, evidence).probs(world.docs)
    assert found.shape == (len(world.docs), len(world.names))
    assert found.min() >= 0
    np.testing.assert_allclose(found.sum(1), 1, atol=1e-4)
    return found


def student(teacher, evidence, world=WORLD):
    pool = world.pool
    head = train_head(pool, evidence, teacher(pool, evidence))
    return head.logits(pool.pieces, pool.embedding)


def test_without_answers_no_class_is_favoured(teacher):
    np.testing.assert_allclose(probs(teacher, WORLD.evidence()), 1 / 3, atol=0.01)


@pytest.mark.parametrize("count", [1, 2])
def test_one_or_two_rules_are_enough(teacher, count):
    rules = [WORLD.key_rule(c + 1) for c in range(count)]
    found = probs(teacher, WORLD.evidence(rules=rules))
    for rule in rules:
        assert (found[rule.docs].argmax(1) == rule.label).mean() > 0.95


def test_rules_for_one_class_do_not_make_everything_that_class(teacher):
    evidence = WORLD.evidence(rules=[WORLD.key_rule(0), WORLD.rule("entity(MONEY)", 0)])
    assert (probs(teacher, evidence)[WORLD.gold != 0, 0] > 0.5).mean() < 0.3
    assert (student(teacher, evidence)[WORLD.gold != 0].argmax(1) == 0).mean() < 0.3


def test_labels_of_one_class_do_not_make_everything_that_class(teacher):
    evidence = WORLD.evidence(np.flatnonzero(WORLD.gold == 1)[:8])
    assert (probs(teacher, evidence)[WORLD.gold != 1, 1] > 0.5).mean() < 0.3
    assert (student(teacher, evidence)[WORLD.gold != 1].argmax(1) == 1).mean() < 0.3


def test_unanimous_votes_are_not_flipped(teacher):
    rules = [WORLD.key_rule(c, verdict="always") for c in range(3)]
    rules += [WORLD.rule(f'prompt(topic, "about{"abc"[c]}")', c, "always") for c in range(3)]
    found = probs(teacher, WORLD.evidence(rules=rules))
    for rule in rules:
        assert (found[rule.docs].argmax(1) == rule.label).all()


def test_a_tie_does_not_fall_to_the_first_class(teacher):
    docs = np.arange(40)
    found = probs(teacher, WORLD.evidence(rules=[WORLD.rule_on(docs, c, c) for c in (0, 1)]))
    assert found[docs, 0].mean() == pytest.approx(found[docs, 1].mean(), abs=0.05)


def test_rule_order_changes_nothing(teacher):
    rules = [*map(WORLD.key_rule, range(3)), WORLD.rule('ngram("noiseb")', 1, "no")]
    forwards, backwards = (WORLD.evidence(range(5), order) for order in (rules, rules[::-1]))
    np.testing.assert_array_equal(probs(teacher, forwards), probs(teacher, backwards))


def test_a_rule_without_matches_is_harmless(teacher):
    rules = [WORLD.key_rule(1), WORLD.rule('ngram("absent")', 2)]
    assert probs(teacher, WORLD.evidence(rules=rules))[rules[0].docs, 1].mean() > 0.6


def test_a_rare_class_stays_rare_and_is_kept(teacher):
    world = World(600, (0.95, 0.05), apart=4, marked=0.5)
    evidence = world.evidence(rules=[world.key_rule(0), world.key_rule(1)])
    rare = student(teacher, evidence, world).argmax(1) == 1
    assert rare[world.gold == 1].mean() > 0.7
    assert rare[world.gold == 0].mean() < 0.1


def test_a_class_not_yet_seen_does_not_spoil_the_others(teacher):
    evidence = WORLD.evidence(np.flatnonzero(WORLD.gold < 2)[:30])
    right = student(teacher, evidence).argmax(1) == WORLD.gold
    assert right[WORLD.gold < 2].mean() > 0.85


def test_1200_rules_and_56_classes(teacher, monkeypatch):
    monkeypatch.setattr(attention, "EPOCHS", 3)
    world = World(3_000, [1 / 56] * 56, apart=6)
    rng = np.random.default_rng(0)
    rules = [
        world.rule_on(rng.permutation(np.flatnonzero(world.gold == n % 56))[:12], n % 56, n)
        for n in range(1_200)
    ]
    tracemalloc.start()
    found = probs(teacher, world.evidence(rules=rules), world)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert world.accuracy(found) > 0.95
    assert peak < 3_000 * 1_200 * 56  # a quarter of one dense array of float32 votes


@pytest.mark.parametrize("size", [1, 2, 3])
def test_the_smallest_pools(teacher, size):
    world = World(size)
    evidence = world.evidence([0], [world.rule('ngram("the")', 1)])
    probs(teacher, evidence, world)
    assert np.isfinite(student(teacher, evidence, world)).all()


def test_the_global_generator_is_left_alone(teacher):
    before = np.random.get_state()[1].copy()
    probs(teacher, WORLD.evidence(range(9), [WORLD.key_rule(0)]))
    np.testing.assert_array_equal(np.random.get_state()[1], before)
