"""`interval predict` on long files, with the tiny student."""

import tempfile
from pathlib import Path

import polars as pl

import interval
from benchmarks.speed import common


def files() -> None:
    with tempfile.TemporaryDirectory(dir=common.CACHE) as name:
        scratch, texts = Path(name), common.texts("agnews", 20_000)
        with interval.Project.create(
            scratch / "p", texts[:3000], common.classes("agnews")
        ) as project:
            common.reuse_features(project.folder)
            project.export(scratch / "model", "tiny")
        frame = pl.DataFrame({"id": range(1_000_000)})
        frame = frame.with_columns(text=pl.Series(texts).gather(frame["id"] % len(texts)))
        frame.head(100_000).write_csv(scratch / "short.csv")
        frame.write_csv(scratch / "long.csv")
        (scratch / "parts").mkdir()
        for number, part in enumerate(frame.iter_slices(100_000)):
            part.write_parquet(scratch / "parts" / f"{number}.parquet")
        for source, target, rows, engine in (
            ("short.csv", "a.csv", 100_000, "local"),
            ("long.csv", "b.csv", 1_000_000, "local"),
            ("parts", "c", 1_000_000, "local"),
            ("parts", "d", 1_000_000, "dask"),
        ):
            paths = (scratch / "model", scratch / source, "-o", scratch / target)
            took, peak = common.command("predict", *paths, "--engine", engine)
            print(
                f"| {source}, {rows:,} rows, {engine} | {took:.1f} s |",
                f"{rows / took:,.0f} rows/s | {peak:.2f} GB |",
            )
        local, dask = (pl.read_parquet(scratch / folder) for folder in "cd")
        assert local.equals(dask) and local["id"].equals(frame["id"])
