"""Which rules the default recipe offers, in worlds where the truth is planted."""

from dataclasses import replace

import numpy as np

from interval.rules.matching import match
from interval.selection import offers
from interval.selection.catalogue import Catalogue
from interval.selection.recipes import RECIPES
from interval.selection.surprise import Surprise
from interval.selection.turn import AskRule
from interval.teachers.policies import around_policies
from tests.planted import World, pool_of, turn, word

DEFAULT = RECIPES["default"]
POLICY = f'ngram("{word("noise", 7)}")'


def with_policy():
    """Texts with one noise word go to class 2, wherever they lie."""
    world = World(900, (0.34, 0.33, 0.33), apart=5, described=True)
    ruled = world.rule(POLICY, 2).docs
    surprising = ruled[world.gold[ruled] != 2]
    world.gold[ruled] = 2
    return world, ruled, surprising


def test_a_policy_that_the_teacher_never_expected_is_found():
    asked, _ = with_policy()[0].teach(DEFAULT, 30)
    rules = [each for each in asked if isinstance(each, AskRule) and each.label == 2]
    assert POLICY in [str(c) for each in rules for c in (each.condition, *each.alternatives)]


def test_a_lone_surprise_is_followed_up_until_it_is_refuted():
    world, ruled, surprising = with_policy()
    calm = np.setdiff1d(range(60), ruled)

    def worth(docs, labels=None):
        fit = world.fit(DEFAULT, world.evidence([*calm, *docs], labels=labels))
        return Surprise(fit, turn(fit.evidence)).of_texts()[surprising[2:]].mean()

    refuted = [
        *world.gold[calm],
        2,
        world.fit(DEFAULT, world.evidence()).belief.probs(surprising[[1]]).argmax(),
    ]
    assert worth(surprising[:1]) > 10 * max(worth([]), worth(surprising[:2], refuted))


def test_a_policy_is_told_from_a_rule_about_the_topic():
    world, ruled, _ = with_policy()
    rules = [world.rule(POLICY, 2, "always"), world.key_rule(1, verdict="always")]
    evidence = world.evidence(
        [*ruled[:3], *range(800, 820)], [replace(r, binds=True) for r in rules]
    )
    learned = around_policies(world.pool, evidence)
    assert [rule.label for rule in learned.judgements] == [1]
    assert set(learned.docs) == set(evidence.docs) - set(ruled)


def test_no_rule_is_offered_for_a_class_that_nearly_all_texts_have():
    asked, _ = World(1_500, (0.97, 0.03), described=True).teach(DEFAULT, 40)
    assert {each.label for each in asked[3:] if isinstance(each, AskRule)} <= {1}


def test_no_rule_inside_an_accepted_one_is_offered():
    world = World(marked=0.5)
    key = world.key_rule(1, verdict="usually")
    fit = world.fit(DEFAULT, world.evidence(key.docs[:5], [key]))
    for doc in key.docs[:20]:
        if offer := offers.mine(fit, turn(fit.evidence), doc, 1, None):
            for condition in (offer.condition, *offer.alternatives):
                assert np.isin(match(condition, world.pool), key.docs).mean() < 0.7


def test_whole_terms_are_kept_and_fragments_are_not():
    texts = ["what's minimum due for my top up", "i didn't see my credit score, ok", "not working"]
    texts = texts * 5 + ["the minimum", "a fine score", "still working", "see it", "fine"] * 3
    catalogue = Catalogue.of(pool_of(texts, np.ones((len(texts), 2))))
    rows = np.flatnonzero(catalogue.whole & (catalogue.lengths > 0))
    assert {catalogue.predicate(row).args[0] for row in rows} == {
        *("minimum", "minimum due", "top up", "see", "credit score", "score", "ok"),
        *("not working", "working", "fine", "fine score"),
    }
