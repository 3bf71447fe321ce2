"""Clusters of similar texts."""

import numpy as np

from interval import tuning
from interval.features.pool import Pool
from interval.teachers.space import Space, of_sample, unit


def density_clusters(points: np.ndarray) -> np.ndarray:
    """HDBSCAN's leaves, with -1 for noise."""
    if len(points) < 4 * tuning.GROUP:
        return np.full(len(points), -1)
    import hdbscan

    clusterer = hdbscan.HDBSCAN(
        tuning.GROUP, min_samples=2, cluster_selection_method="leaf", core_dist_n_jobs=1
    )
    return clusterer.fit_predict(points.astype(np.float64))


def without_noise(points: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Noise joins the nearest cluster. If all is noise, the first points seed some."""
    clusters = clusters.copy()
    if clusters.max() < 0:
        seeds = max(1, len(points) // (4 * tuning.GROUP))
        clusters[:seeds] = np.arange(seeds)
    core, noise = np.flatnonzero(clusters >= 0), clusters < 0
    clusters[noise] = clusters[core[(points[noise] @ points[core].T).argmax(1)]]
    return clusters


def _points(sample: Pool) -> np.ndarray:
    space = Space.of(sample)
    return unit(space.features[:, : min(tuning.CLUSTER_WIDTH, space.widths[0])])


def dense_topics(pool: Pool) -> np.ndarray:
    """The cluster of each text in the pool's sample, by its embedding, or -1."""
    return of_sample(pool, "dense topics", lambda sample: density_clusters(_points(sample)))


def topics(pool: Pool) -> np.ndarray:
    """The same, with a cluster for every text."""
    return of_sample(pool, "topics", lambda s: without_noise(_points(s), dense_topics(s)))


def members(docs: np.ndarray, clusters: np.ndarray) -> list[np.ndarray]:
    """These docs by cluster, leaving out noise and any beyond the sample."""
    docs = docs[docs < len(clusters)]
    return [docs[clusters[docs] == at] for at in np.unique(clusters[docs]) if at >= 0]
