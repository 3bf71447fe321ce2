"""Candidate rules must match exactly what the rule language says that they match."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from interval.rules import And, parse_condition
from interval.rules.language import predicates
from interval.rules.matching import match
from interval.selection.catalogue import Catalogue
from interval.selection.mining import Candidates, suggest
from interval.selection.recipes import RECIPES
from tests.planted import World, pool_of

WORDS = ["the", "cat", "Cat", "don't", "e-mail", "$", "5", "!", "猫", "é", '"', "how"]
WORLD = World(marked=0.5)


@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=6).map(" ".join), min_size=1, max_size=9))
def test_the_catalogue_agrees_with_matching(texts):
    pool = pool_of(texts, np.ones((len(texts), 2)), [text.lower().split()[:2] for text in texts])
    catalogue = Catalogue.of(pool)
    holds = catalogue.matches.toarray()
    for row, mask in enumerate(holds):
        printed = parse_condition(str(catalogue.predicate(row)))
        np.testing.assert_array_equal(match(printed, pool), np.flatnonzero(mask))
    for doc in range(len(texts)):
        np.testing.assert_array_equal(catalogue.holding(pool, doc), np.flatnonzero(holds[:, doc]))


def test_candidates_cover_their_text_and_come_from_every_family():
    kinds, pairs, catalogue = set(), 0, Catalogue.of(WORLD.pool)
    for doc in np.flatnonzero(WORLD.gold == 0)[:15]:
        candidates = Candidates.of(
            catalogue, catalogue.holding(WORLD.pool, doc), (WORLD.gold == 0).astype(np.float32)
        )
        for at, mask in enumerate(candidates.covers(np.arange(len(candidates))).toarray()):
            condition = candidates.condition(at)
            np.testing.assert_array_equal(match(condition, WORLD.pool), np.flatnonzero(mask))
            assert mask[doc] and mask.sum() >= catalogue.least == 4
            kinds |= {predicate.kind for predicate in predicates(condition)}
            pairs += isinstance(condition, And)
    assert kinds >= {"ngram", "entity", "prompt"} and pairs


def test_function_words_and_marks_are_not_offered_alone():
    pool = pool_of(["how the cat sat !"] * 2, np.ones((2, 2)), [["it", "pets"]] * 2)
    catalogue = Catalogue.of(pool)
    offered = {str(catalogue.predicate(row)) for row in catalogue.holding(pool, 0)}
    assert offered >= {'ngram("the cat")', 'starts("how")', 'prompt(topic, "pets")'}
    assert not offered & {
        'ngram("the")',
        'ngram("how the")',
        'ngram("sat!")',
        'prompt(topic, "it")',
    }


def test_suggestions_are_shared_and_new_and_name_the_likely_class():
    rule = WORLD.key_rule(1)
    fit = WORLD.fit(RECIPES["default"], WORLD.evidence(range(20)))
    found = suggest(fit, rule.docs[:5], limit=2)
    assert found[0] == (rule.condition, 1) and len(found) == 2
    fit = WORLD.fit(RECIPES["default"], WORLD.evidence(range(20), [rule]))
    assert rule.condition not in dict(suggest(fit, rule.docs[:5]))
    assert suggest(fit, []) == []


def test_a_prompt_word_leans_only_as_far_as_the_texts_that_use_it():
    texts = ["refund due", "refund late", "pay me", "pay up", "it broke", "it fell"]
    pool = pool_of(texts, np.ones((6, 2)), [["refund", "ascii"]] * 4 + [["pay"]] * 2)
    catalogue, own = Catalogue.of(pool), np.array([1, 1, 1, 1, 0, 0.0])
    rows = catalogue.holding(pool, 2)
    lean = dict(
        zip(map(str, map(catalogue.predicate, rows)), catalogue.lean(rows, own), strict=True)
    )
    assert lean['prompt(topic, "refund")'] > 0.99 and lean['ngram("pay")'] > 0.99
    assert lean['prompt(topic, "ascii")'] < 0
