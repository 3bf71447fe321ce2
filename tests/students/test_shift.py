"""Telling texts that are unlike those taught, and class shares that moved, on planted vectors."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from interval.students.familiar import Familiar
from interval.students.shift import Baseline, Tally

WIDTH = 48
CENTRES = np.random.default_rng(0).standard_normal((12, WIDTH))


def drawn(seed, size, groups=range(10)):
    rng = np.random.default_rng(seed)
    return (CENTRES[rng.choice(groups, size)] + rng.standard_normal((size, WIDTH))).astype("f4")


@pytest.fixture(scope="module", params=[100, 2000])
def baseline(request):
    return Baseline(1000, {"a": 700, "b": 300}, Familiar.of(drawn(1, request.param)))


def shift(baseline, vectors):
    seen = Tally().count("a" * len(vectors)).draw(map(str, range(len(vectors))))
    return baseline.shift(seen, lambda texts: vectors[list(map(int, texts))])


def test_more_of_the_same_raises_no_alarm(baseline):
    assert not any(shift(baseline, drawn(seed, 300)).shifted for seed in range(2, 22))


def test_the_share_of_new_groups_is_found(baseline):
    found = shift(baseline, np.vstack([drawn(2, 200), drawn(3, 100, [10, 11])]))
    assert found.shifted and found.unlike.value == pytest.approx(0.36, abs=0.07)
    assert min(map(int, found.examples)) >= 200


def test_a_few_texts_prove_nothing(baseline):
    assert not shift(baseline, drawn(3, 1, [11])).shifted


@pytest.mark.parametrize("a, b, moved", [(70, 30, 0), (6, 4, 0), (6600, 3400, 0), (30, 70, 2)])
def test_a_share_has_moved_only_if_that_is_clear_and_large(a, b, moved):
    found = Baseline(1000, {"a": 700, "b": 300}).shift(Tally().count("a" * a + "b" * b), None)
    assert sum(share.moved for share in found.shares) == moved
    assert found.shifted is None and "cannot tell" in found.summary


@given(st.lists(st.text("ab ", max_size=12), max_size=600), st.integers(0, 600))
def test_a_tally_is_the_same_however_the_rows_are_divided(texts, cut):
    def tally(some):
        return Tally().count(text[:1] or None for text in some).draw(some)

    parts = tally(texts[cut:])
    parts.add(tally(texts[:cut]))
    assert parts == tally(texts)
    assert parts.classes == Counter(text[0] for text in texts if text)
