"""Clusters of similar texts."""

import numpy as np

from interval import tuning
from interval.features.pool import Pool
from interval.teachers.space import Space, of_sample, unit


def density_clusters(points: np.ndarray, leaves: bool) -> np.ndarray:
    """HDBSCAN's clusters or, for many small ones, its `leaves`. Noise is -1."""
    if len(points) < 4 * tuning.GROUP:
        return np.full(len(points), -1)
    import hdbscan

    finer = {"min_samples": 2, "cluster_selection_method": "leaf"} if leaves else {}
    clusterer = hdbscan.HDBSCAN(tuning.GROUP, core_dist_n_jobs=1, **finer)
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


def points_of(pool: Pool, docs: np.ndarray) -> np.ndarray:
    """The leading components of these docs' embeddings."""
    space = Space.of(pool)
    return unit(space.rows(pool, docs)[:, : min(tuning.CLUSTER_WIDTH, space.widths[0])])


def topics(pool: Pool) -> np.ndarray:
    """A small cluster for every text in the pool's sample."""

    def cluster(sample: Pool) -> np.ndarray:
        points = points_of(sample, np.arange(len(sample)))
        return without_noise(points, density_clusters(points, leaves=True))

    return of_sample(pool, "topics", cluster)
