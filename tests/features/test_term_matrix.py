import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from interval.corpus.bag import Bag
from interval.features.terms import PAIR_STRIDE, term_matrix


@given(
    st.lists(st.lists(st.integers(0, 30), max_size=40), min_size=1, max_size=6), st.integers(1, 3)
)
def test_equals_brute_force(rows, step):
    terms = [
        {*row, *((a + 1) * PAIR_STRIDE + b for a, b in zip(row, row[1:], strict=False))}
        for row in rows
    ]
    codes = np.array(sorted(set().union(*terms))[::step], np.int64)
    scales = np.arange(1, len(codes) + 1, dtype=np.float32)
    expected = np.array([[code in own for code in codes] for own in terms]) * scales
    expected /= np.maximum(np.linalg.norm(expected, axis=1, keepdims=True), 1)
    found = term_matrix(Bag.of_ids(rows), codes, scales).toarray()
    np.testing.assert_allclose(found, expected, atol=1e-6)
