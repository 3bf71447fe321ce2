"""Clusters of similar texts."""

import numpy as np

from interval import tuning
from interval.features.pool import Pool
from interval.teachers.space import Space
from interval.teachers.working import WorkingSet, of_sample
from interval.vectors import unit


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


def topics(pool: Pool, working: WorkingSet) -> np.ndarray:
    """A small cluster for every text in the working set. Drawn ones join the sample's."""

    def cluster(sample: Pool) -> np.ndarray:
        points = points_of(sample, np.arange(len(sample)))
        if "tags" not in sample.blocks:  # the first question cannot wait for hdbscan to load
            return without_noise(points, np.full(len(points), -1))
        return without_noise(points, density_clusters(points, leaves=True))

    def extend(_: Pool) -> np.ndarray:
        clusters = np.pad(sampled, (0, len(working.drawn)), constant_values=-1)
        return without_noise(points_of(pool, working.docs), clusters)

    sampled = of_sample(pool, "topics", cluster)
    return working.derived("topics", extend) if len(working.drawn) else sampled
