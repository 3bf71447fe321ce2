"""Recipes, from the first question to the last."""

from itertools import combinations

import numpy as np
import pytest

from interval import IntervalError
from interval.rules.matching import match
from interval.selection import clusters
from interval.selection.recipes import RECIPES, choose_recipe
from interval.selection.turn import AskRule, AskText, AskWritten
from interval.teachers import attention
from interval.tuning import NEAR_REPEAT, SAMPLE
from tests.planted import World, pool_of, turn

DEFAULT = RECIPES["default"]
WORLD = World()


@pytest.fixture(params=list(RECIPES))
def recipe(request, monkeypatch):
    monkeypatch.setattr(attention, "EPOCHS", 5)
    monkeypatch.setattr(attention, "DRAWS", 10)
    return RECIPES[request.param]


def rules_in(asked):
    return [proposal for proposal in asked if isinstance(proposal, AskRule)]


def test_an_unknown_recipe_is_named():
    with pytest.raises(IntervalError, match="'saiso'.*'saisho'"):
        choose_recipe("saiso")


@pytest.mark.parametrize("size", [1, 2, 12])
def test_each_text_is_asked_once_and_then_nothing(recipe, size):
    asked, _ = World(size).teach(recipe, 20, may_ask_rule=False)
    assert sorted(proposal.group[0] for proposal in asked) == list(range(size))


def test_the_same_evidence_gives_the_same_groups(recipe):
    first, second = (WORLD.fit(recipe, WORLD.evidence(range(9))) for _ in range(2))
    assert first.groups == second.groups
    assert all(1 <= len(set(g)) == len(g) <= 5 and min(g) >= 9 for g in first.groups)


def test_a_fit_that_lags_still_gives_an_open_text(recipe):
    fit = WORLD.fit(recipe, WORLD.evidence())
    closed = frozenset(doc for group in fit.groups for doc in group)
    assert not closed & set(recipe.ask(fit, turn(fit.evidence, closed=closed)).group)


def test_identical_embeddings_leave_a_question(recipe):
    world = World(60)
    world.pool = pool_of(list(world.pool.texts), np.ones((60, 24)))
    assert len(world.teach(recipe, 4)[0]) == 4


def test_all_noise_still_gives_groups_of_five(recipe, monkeypatch):
    monkeypatch.setattr(
        clusters, "density_clusters", lambda points, leaves: np.full(len(points), -1)
    )
    world = World(111)
    groups = world.fit(recipe, world.evidence()).groups
    assert groups and {len(group) for group in groups} in ({1}, {5})


@pytest.fixture(scope="module")
def large():
    return World(100_000, described=True)


def test_100_000_texts(recipe, large):
    fit = large.fit(recipe, large.evidence([5, 99_999], [large.key_rule(0), large.key_rule(1)]))
    assert fit.groups and recipe.ask(fit, turn(fit.evidence, beta=1))
    beyond = large.fit(recipe, fit.evidence, closed=range(SAMPLE))
    assert min(doc for group in beyond.groups for doc in group) >= SAMPLE


@pytest.mark.parametrize("name", ["default", "interval"])
def test_rules_follow_the_label_just_given_and_never_repeat(name):
    asked, _ = WORLD.teach(RECIPES[name], 30, beta=2)
    doc, since, matches = None, 0, []
    for proposal in asked:
        if isinstance(proposal, AskText):
            doc, since = proposal.group[0], 0
            continue
        since += 1
        matches.append(set(match(proposal.condition, WORLD.pool).tolist()))
        assert since <= 2 and doc in matches[-1] and proposal.label == WORLD.gold[doc]
    assert len(matches) >= 5
    assert all(len(a & b) < NEAR_REPEAT * len(a | b) for a, b in combinations(matches, 2))


@pytest.mark.parametrize("docs", [(), range(10)])
def test_a_rule_is_found_when_no_text_may_be_asked(docs):
    fit = WORLD.fit(DEFAULT, WORLD.evidence(docs))
    assert isinstance(DEFAULT.ask(fit, turn(fit.evidence, may_ask_text=False)), AskRule)
    assert DEFAULT.ask(fit, turn(fit.evidence, may_ask_text=False, may_ask_rule=False)) is None


def test_dearer_rules_are_asked_less():
    counts = [len(rules_in(WORLD.teach(DEFAULT, 25, rule_cost=cost)[0])) for cost in (0.1, 1, 100)]
    assert counts[0] >= counts[1] > counts[2] == 0


def test_a_class_of_two_percent_is_found():
    recalls = []
    for size in (1_400, 1_500, 1_600, 1_700):  # some thirty texts of it each, so one is noisy
        world = World(size, (0.49, 0.49, 0.02), apart=4, described=True)
        _, fit = world.teach(DEFAULT, 25)
        assert 2 in fit.evidence.labels
        recalls.append((fit.belief.probs(world.docs)[world.gold == 2].argmax(1) == 2).mean())
    assert np.mean(recalls) > 0.7


def test_groups_share_the_class_that_the_teacher_sees():
    fit = WORLD.fit(DEFAULT, WORLD.evidence(range(20)))
    assert len(fit.groups) >= 8
    assert all(len(set(fit.belief.probs(np.array(g)).argmax(1))) == 1 for g in fit.groups)


def test_the_published_ranking_needs_precision_on_the_labels():
    recipe, rule = RECIPES["interval"], WORLD.key_rule(1)
    fit = WORLD.fit(recipe, WORLD.evidence([*range(60), rule.docs[-1]]))
    proposal = recipe.ask(fit, turn(fit.evidence))
    labelled = np.intersect1d(match(proposal.condition, WORLD.pool), fit.evidence.docs)
    assert (WORLD.gold[labelled] == 1).all()
    assert len(labelled) >= len(np.intersect1d(rule.docs, fit.evidence.docs))


def test_saisho_asks_for_a_rule_about_five_uncovered_texts_of_one_cluster():
    recipe, rule = RECIPES["saisho"], WORLD.key_rule(0)
    fit = WORLD.fit(recipe, WORLD.evidence(rules=[rule]))
    proposal = recipe.ask(fit, turn(fit.evidence))
    assert isinstance(proposal, AskWritten) and len(proposal.group) == 5
    assert not set(proposal.group) & set(rule.docs.tolist())
    unvoted = np.setdiff1d(WORLD.docs, rule.docs)
    found = clusters.density_clusters(clusters.points_of(WORLD.pool, unvoted), leaves=False)
    assert len(set(found[unvoted.searchsorted(proposal.group)])) == 1


def test_saisho_learns_from_rules_of_one_class_what_to_ask_next():
    rule = WORLD.key_rule(0)
    belief = RECIPES["saisho"].teacher(WORLD.pool, WORLD.evidence(rules=[rule]))
    unvoted = np.setdiff1d(WORLD.docs, rule.docs)
    sure, gold = belief.draws(unvoted).mean(1)[:, 0], WORLD.gold[unvoted]
    assert sure[gold == 0].mean() > sure[gold == 1].mean() + 0.03
    assert (belief.probs(unvoted) == 0.5).all()
