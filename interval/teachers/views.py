"""Views of a text: its leading components in one family of features, as found on the sample."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import linalg, sparse

from interval import tuning
from interval.features.pool import Pool
from interval.features.terms import term_matrix, vocabulary
from interval.vectors import unit

View = Callable[[Pool, np.ndarray], np.ndarray]  # some docs' coordinates, each of length 1


def leading_axes(scatter: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues with their vectors, leaving out those that are only rounding."""
    values, vectors = linalg.eigh(scatter, driver="evd")
    kept = np.flatnonzero(values > 1e-5 * values.max(initial=0))[::-1][:width]
    return values[kept], vectors[:, kept]


def components(vectors: np.ndarray, width: int) -> Callable[[np.ndarray], np.ndarray]:
    """A function from any vectors to their place along the leading axes of these."""
    # The zero vector's share keeps a pool of one or two texts from centring itself away.
    centre = vectors.sum(0, np.float32) / (len(vectors) + 0.01)
    rows = unit(vectors - centre)
    spread, axes = leading_axes(rows.T @ rows, width)
    basis = axes * spread**tuning.LEANING
    return lambda others: unit((others - centre) @ basis)


def embedding_view(sample: Pool) -> View:
    project = components(sample.embedding, tuning.EMBEDDING_WIDTH)
    return lambda pool, docs: project(pool.encoded(docs)[1])


def term_view(sample: Pool) -> View:
    """Of the tokens and token pairs, by a randomised SVD (Halko, Martinsson and Tropp 2011)."""
    codes, scales = vocabulary(sample.pieces, 20_000)
    terms = term_matrix(sample.pieces, codes, scales)
    centre = terms.sum(0) / np.float32(len(sample) + 0.01)
    basis = np.random.default_rng(0).standard_normal((len(codes), tuning.TERM_WIDTH), np.float32)
    for _ in range(2):
        rows = linalg.qr(terms @ basis - centre @ basis, mode="economic")[0]
        basis = terms.T @ rows - np.outer(centre, rows.sum(0))
    spread, axes = leading_axes(basis.T @ basis, tuning.TERM_WIDTH)
    basis = basis @ (axes / np.sqrt(spread))
    offset = centre @ basis

    def view(pool: Pool, docs: np.ndarray) -> np.ndarray:
        return unit(term_matrix(pool.encoded(docs)[0], codes, scales) @ basis - offset)

    return view


def bridge(embedded: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The weights of a ridge regression from the embedding's view, which every text has."""
    ridge = tuning.BRIDGE_RIDGE * np.eye(embedded.shape[1], dtype=np.float32)
    return np.linalg.solve(embedded.T @ embedded + ridge, embedded.T @ targets)


def _estimated(sample: Pool, embedding: View, vectors: Callable[[Pool], Any], width: int) -> View:
    """Of `vectors`, which only a pool's first docs have. The others' come from the embedding."""
    project = components(vectors(sample), width)
    estimate = bridge(embedding(sample, np.arange(len(sample))), project(vectors(sample)))

    def view(pool: Pool, docs: np.ndarray) -> np.ndarray:
        known = docs < len(vectors(pool))
        rows = project(vectors(pool)[docs * known])
        if not known.all():
            rows[~known] = unit(embedding(pool, docs[~known]) @ estimate)
        return rows

    return view


def prompt_view(sample: Pool, embedding: View, template: str) -> View:
    """Of the prompt model's state at a template's blank."""
    return _estimated(sample, embedding, lambda p: p.prompt_states[template], tuning.PROMPT_WIDTH)


def topic_view(sample: Pool, embedding: View) -> View:
    """Of the topic encoder's vector."""
    return _estimated(sample, embedding, lambda pool: pool.topics, tuning.TOPIC_WIDTH)


def _nearest(similarity: np.ndarray) -> sparse.csr_array:
    """A 1 at the highest few of each row."""
    most = min(tuning.NEIGHBOURS, similarity.shape[1])
    columns = np.argpartition(similarity, -most, axis=1)[:, -most:].ravel()
    starts = np.arange(0, len(columns) + 1, most)
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), similarity.shape)


def neighbourhoods(points: np.ndarray) -> tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]:
    """Where each point lies in the graph of nearest neighbours, and the same for other points.

    These are the graph's leading eigenvectors, found by subspace iteration. They are nearly equal
    throughout a cluster, so one label reaches all of it and little else.
    """
    links = _nearest(points @ points.T - 2 * np.eye(len(points), dtype=np.float32))
    links = links + links.T
    even = sparse.diags_array(links.sum(1) ** -0.5)
    walk = ((even @ links @ even + sparse.eye_array(len(points))) / 2).astype(np.float32)
    width = min(tuning.NEIGHBOURHOOD_WIDTH, len(points) // tuning.NEIGHBOURS)
    basis = np.random.default_rng(0).standard_normal((len(points), width * 3 // 2), np.float32)
    for _ in range(2):
        for _ in range(12):
            basis = walk @ basis
        basis = linalg.qr(basis, mode="economic")[0]
    values, axes = leading_axes(basis.T @ (walk @ basis), width + 1)
    # The first only says how many links a point has.
    rows = unit((basis @ (axes * values**tuning.WALK_STEPS))[:, 1:])
    return rows, lambda others: unit(_nearest(others @ points.T) @ rows)
