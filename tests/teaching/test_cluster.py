"""Dask, with real worker processes."""

import os
import shutil
import signal

import numpy as np
import polars as pl
import pytest

from interval import Project
from interval.bulk import predict_file


@pytest.fixture(scope="module")
def cluster():
    from distributed import Client, LocalCluster

    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **options) as local, Client(local) as client:
        yield client


@pytest.fixture
def parts(project, tickets, tmp_path):
    project.add_rule('ngram("urgent") -> outage', "always")
    project.export(tmp_path / "model", "tiny")
    (tmp_path / "parts").mkdir()
    for part in range(12):
        rows = {"id": range(part * 610, (part + 1) * 610), "text": tickets.texts * 10}
        pl.DataFrame(rows).write_parquet(tmp_path / "parts" / f"part.{part}.parquet")
    predict_file(tmp_path / "model", tmp_path / "parts", tmp_path / "local.csv")
    expected = pl.read_csv(tmp_path / "local.csv")
    assert expected["id"].to_list() == list(range(12 * 610))
    assert set(expected.filter(pl.col("text").str.contains("Urgent"))["predicted"]) == {"outage"}
    return expected


@pytest.mark.parametrize("target", ["out.csv", "out"])
def test_a_killed_worker_changes_nothing(cluster, parts, tmp_path, target):
    cluster.wait_for_workers(2)
    victims = [next(iter(cluster.run(os.getpid).values()))]

    def progress(_rows):
        if victims:
            os.kill(victims.pop(), getattr(signal, "SIGKILL", signal.SIGTERM))

    paths = (tmp_path / name for name in ("model", "parts", target))
    rows, _ = predict_file(
        *paths, engine="dask", scheduler=cluster.scheduler.address, progress=progress
    )
    assert rows == len(parts) and not victims
    if target == "out":
        result = pl.concat(pl.read_parquet(tmp_path / f"out/part.{i}.parquet") for i in range(12))
    else:
        result = pl.read_csv(tmp_path / target)
    assert result.equals(parts)


def test_the_command_starts_its_own_cluster(parts, cli, tmp_path):
    cli("predict", "model", "parts", "-o", "out.csv", "--engine", "dask", cwd=tmp_path)
    assert pl.read_csv(tmp_path / "out.csv").equals(parts)


def test_indexing_on_a_cluster_gives_the_same_features(cluster, project, tmp_path):
    copy = shutil.copytree(
        project.folder, tmp_path / "copy", ignore=shutil.ignore_patterns("cache")
    )
    with Project.open(copy) as remote:
        remote.index(engine="dask", scheduler=cluster.scheduler.address)
        assert remote.status().indexed == 60
        theirs, ours = remote.current.indexed().pool, project.current.indexed().pool
    np.testing.assert_allclose(theirs.embedding, ours.embedding, atol=1e-3)
    assert theirs.bag("entity").names == ours.bag("entity").names
    assert any(cluster.run(lambda: "spacy" in __import__("sys").modules).values())
