"""The default recipe on planted tasks that are not tidy: rare classes, wrong descriptions, other
people's guesses, and pools far larger than the sample."""

from dataclasses import replace

import numpy as np
import pytest

from interval import tuning
from interval.features.pool import Pool
from interval.selection.recipes import RECIPES
from interval.teachers.descriptions import contradicted, cues
from interval.teachers.focus import focused, last_steps
from interval.teachers.posterior import bayesian
from interval.teachers.programs import weighed
from interval.teachers.views import neighbourhoods
from interval.teachers.working import WorkingSet
from interval.vectors import unit
from tests.planted import WIDTH, World, pool_of, turn

DEFAULT = RECIPES["default"]


def asked(world, budget, **said):
    """The docs of a session with labels alone, and its last fit."""
    docs = []
    while True:
        fit = world.fit(DEFAULT, focused(world.pool, replace(world.evidence(docs), **said)))
        if len(docs) == budget:
            return np.array(docs), fit
        docs.append(DEFAULT.ask(fit, turn(fit.evidence, may_ask_rule=False)).group[0])


@pytest.mark.parametrize("catch_all", [None, 0])
def test_twenty_negatives_do_not_leave_half_the_pool_positive(catch_all):
    world = World(1000, (0.98, 0.02), described=True)
    evidence = replace(world.evidence(np.flatnonzero(world.gold == 0)[:20]), catch_all=catch_all)
    assert (bayesian(world.pool, evidence).probs(world.docs).argmax(1) == 1).mean() < 0.15


def test_a_catch_alls_description_is_no_topic():
    world = World(1000, (0.97, 0.03), apart=4, described=True)
    evidence = replace(world.evidence(), catch_all=0)
    told = world.descriptions.embedding
    other = replace(evidence, descriptions=pool_of(["", ""], [-told[0], told[1]]))
    first, second = (bayesian(world.pool, each).probs(world.docs) for each in (evidence, other))
    assert first == pytest.approx(second, abs=1e-4)
    assert world.accuracy(first) > 0.96


def test_a_typed_example_stands_in_for_a_description():
    world = World(1000, (0.97, 0.03), apart=5)
    example = world.pool.embedding[world.gold == 1][0]
    shown = pool_of([""] * 3, [np.ones(WIDTH), np.ones(WIDTH), example])
    plain = replace(world.evidence(), catch_all=0)

    def found(evidence):
        best = np.argsort(-bayesian(world.pool, evidence).probs(world.docs)[:, 1])[:20]
        return world.gold[best].mean()

    assert found(plain) < 0.5 < found(replace(plain, descriptions=shown, examples=(1,)))


def test_a_rare_class_is_found_beyond_the_sample():
    world = World(tuning.SAMPLE * 4, (0.998, 0.002), apart=5, described=True)
    needles = np.flatnonzero(world.gold == 1)
    docs, _ = asked(world, 50, catch_all=0)
    assert np.isin(needles[needles >= tuning.SAMPLE], docs).mean() >= 0.8


def test_added_texts_of_a_new_kind_are_asked_about():
    world, rng = World(tuning.SAMPLE * 3, apart=5, described=True), np.random.default_rng(1)
    embedding = world.pool.embedding.astype(float)
    embedding[-200:] = 5 * unit(rng.standard_normal(WIDTH)) + rng.standard_normal((200, WIDTH))
    world.pool = pool_of(world.pool.texts, embedding)
    docs, _ = asked(world, 20)
    assert (docs >= len(embedding) - 200).any()


def test_a_written_rule_teaches_though_it_matches_nothing_in_the_sample():
    world = World(tuning.SAMPLE * 3, (0.5, 0.495, 0.005), apart=6)
    beyond = np.flatnonzero(world.gold == 2)[-20:]
    evidence = focused(world.pool, world.evidence([], [world.rule_on(beyond, 2, 0)]))
    assert np.isin(beyond, evidence.working.drawn).all()
    assert (bayesian(world.pool, evidence).probs(beyond).argmax(1) == 2).mean() > 0.7


def test_places_in_a_working_set():
    rng, pool = np.random.default_rng(0), World(tuning.SAMPLE + 400).pool
    for size in (0, 1, 50):
        working = WorkingSet(pool, rng.choice(np.arange(tuning.SAMPLE, len(pool)), size))
        docs = np.unique(rng.integers(tuning.SAMPLE - 50, len(pool) + 50, 300))
        place = {doc: at for at, doc in enumerate(working.docs)}
        assert working.places(docs).tolist() == [place.get(doc, -1) for doc in docs]
        assert working.within(docs).tolist() == [place[doc] for doc in docs if doc in place]
        assert working.texts.texts[-1] == pool.texts[working.docs[-1]]


def test_the_focus_is_never_far_behind():
    steps = np.array(list(map(last_steps, labels := np.arange(5000))))
    assert (np.diff(steps, axis=0) >= 0).all()
    assert ((labels >= steps.T) & (labels - steps.T <= np.maximum(19, labels / 2))).all()


@pytest.mark.parametrize("by_topic", [True, False])
def test_the_labels_choose_between_the_spaces(by_topic):
    """Only one of the two encoders sees the classes; the other sees clusters that cut across."""
    world, rng = World(600, (0.25,) * 4, apart=4), np.random.default_rng(1)
    telling = world.pool.embedding
    centres = 6 * unit(rng.standard_normal((6, WIDTH)))
    across = unit(centres[rng.integers(6, size=600)] + rng.standard_normal((600, WIDTH)))
    first, second = (across, telling) if by_topic else (telling, across)
    blocks = pool_of([f"text {doc}" for doc in world.docs], first)
    pool = Pool(blocks.texts, blocks.settings, blocks.blocks, topics=second)
    world.descriptions.topics = np.ones((4, WIDTH))
    evidence = focused(pool, world.evidence(range(60)))
    assert evidence.topical == by_topic
    assert world.accuracy(bayesian(pool, evidence).probs(world.docs)) > 0.85


def test_a_neighbourhood_is_shared_within_a_cluster_and_by_newcomers():
    world = World(600, (1 / 12,) * 12, apart=8)
    points = world.pool.embedding.astype(np.float32)
    rows, place = neighbourhoods(points[:500])
    alike, same = place(points[500:]) @ rows.T, world.gold[500:, None] == world.gold[:500]
    assert alike[same].mean() > 0.8
    assert abs(alike[~same].mean()) < 0.15


def described_as(world, order):
    return pool_of([""] * len(order), world.descriptions.embedding[list(order)])


@pytest.mark.parametrize("order", [(1, 0), (0, 1, 2, 3), (1, 0, 2, 3), (1, 2, 0, 3)])
def test_descriptions_go_to_the_classes_that_they_fit(order):
    world = World(800, (1 / len(order),) * len(order), apart=4, described=True)
    _, fit = asked(world, 40, descriptions=described_as(world, order))
    moved = {at: fits for at, fits in enumerate(order) if at != fits}
    assert contradicted(world.pool, fit.evidence, fit.belief) == moved
    assert world.accuracy(fit.belief.working_probs) > 0.95


@pytest.mark.parametrize("each", [2, 7, 15])
@pytest.mark.parametrize("order, reading", [((1, 0), (1, 0)), ((0, 1), ())])
def test_a_swap_stays_found_once_the_labels_foresee_each_other(each, order, reading):
    world = World(800, apart=2, described=True)
    told = world.descriptions.embedding
    typical = np.argsort(world.pool.embedding @ (told[0] - told[1]))
    said = world.evidence([*typical[:each], *typical[-each:]])
    said = replace(said, descriptions=described_as(world, order))
    assert focused(world.pool, said).reading == reading


def test_a_rare_class_does_not_discredit_its_description():
    world = World(2000, (0.95, 0.05), apart=4, described=True)
    lean = bayesian(world.pool, world.evidence()).probs(world.docs)[:, 1]
    misses = np.flatnonzero((lean > 0.6) & (world.gold == 0))[:20]
    assert focused(world.pool, world.evidence(misses)).reading == ()


def test_a_descriptions_own_words_are_cues():
    texts = ["it inhibits the gene", "an inhibitor of the gene", "the gene was activated", "the"]
    pool = pool_of([*texts, *["the gene"] * 80], np.ones((84, 2)))
    told = pool_of(["the drug inhibits the gene", "the drug activates the gene"], np.ones((2, 2)))
    found = cues(pool, replace(World().evidence(), descriptions=told)).toarray()
    assert found[:4].round().tolist() == [[1, 0], [1, 0], [0, 1], [0, 0]]


def with_guesses(world, guesses, labels):
    by_class = tuple(np.flatnonzero(guesses == at) for at in range(len(world.names)))
    evidence = replace(world.evidence(range(labels)), guesses=by_class)
    return world.accuracy(bayesian(world.pool, evidence).probs(world.docs))


def test_guesses_and_answers_beat_either_alone():
    world, rng = World(1000, (0.25,) * 4, apart=1.5, marked=0), np.random.default_rng(1)
    guesses = np.where((world.gold == 0) & (rng.random(1000) < 0.9), 1, world.gold)
    guesses = np.where(rng.random(1000) < 0.05, 0, guesses)
    alone = world.accuracy(bayesian(world.pool, world.evidence(range(50))).probs(world.docs))
    assert with_guesses(world, guesses, 50) > max(alone, (guesses == world.gold).mean()) + 0.03


def test_worthless_guesses_are_soon_ignored():
    world = World(1000, (0.25,) * 4)
    alone = world.accuracy(bayesian(world.pool, world.evidence(range(50))).probs(world.docs))
    assert with_guesses(world, np.random.default_rng(1).integers(4, size=1000), 50) > alone - 0.03


def test_a_program_is_trusted_class_by_class():
    world = World(1000, (1 / 3,) * 3, apart=4)
    said = np.where(world.gold[:200] == 0, 1, world.gold[:200])  # it never knows the first class
    docs = np.arange(230)
    evidence = world.evidence(docs, labels=[*said, *world.gold[200:230]])
    evidence = replace(evidence, programmed=dict(enumerate(said)))
    trust = weighed(world.pool, evidence, docs >= 200).trust_in(docs)
    assert trust[:200][said == 1].max() < 0.7
    assert trust[:200][said == 2].min() == trust[200:].min() == 1
    assert not weighed(world.pool, evidence, docs < 0).trust
