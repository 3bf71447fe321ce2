"""Classifying files of any length, a batch of rows at a time."""

import os
from codecs import BOM_UTF8, BOM_UTF16_LE
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import starmap
from pathlib import Path
from typing import Any, NamedTuple

from interval import cluster, files
from interval.corpus.texts import Corpus
from interval.errors import Conflict, IntervalError, quote
from interval.store import FILE
from interval.students import export
from interval.students.model import Model
from interval.students.shift import Shift, Tally
from interval.students.tokens import Vocabulary
from interval.text.words import is_empty

PathLike = str | os.PathLike[str]
_PARTS = (".csv", ".tsv", ".parquet", ".jsonl")


class Predicted(NamedTuple):
    rows: int
    shift: Shift | None


def predict_file(
    model: PathLike,
    source: PathLike,
    target: PathLike,
    text_column: str | Sequence[str] | None = None,
    engine: str = "local",
    scheduler: str | None = None,
    progress: Callable[[int], None] | None = None,
    probabilities: bool = False,
    shift: bool = False,
    **reading: Any,
) -> Predicted:
    """Copy `source` to `target` with `predicted` and `confidence` added. So is `review`, if the
    model's operating point asks for it, and with `probabilities`, a column `p_CLASS` for each
    class. With `shift`, it also says how the file differs from what was taught.

    `source` may be a folder of partitions. If `target` then has no extension, it becomes a folder
    with the same partitions, each read and written by a worker of its own."""
    folder, source, target = (Path(path).absolute() for path in (model, source, target))
    loaded = _load(folder)
    if target.resolve() == source.resolve() or target.name.casefold().startswith(FILE):
        raise Conflict(f"Writing {quote(str(target))} would destroy data. Choose another name.")
    parts, how = _partitions(source), (text_column, reading, probabilities, shift)
    with cluster.mapping(engine, scheduler) as mapper:
        if not parts or target.suffix:
            rows, seen = _stream(folder, parts or [source], target, *how, mapper, progress)
        else:
            rows, seen = 0, Tally()
            tasks = [(folder, [p], target / p.relative_to(source), *how) for p in parts]
            for done, more in mapper(_stream, tasks):
                rows += done
                seen.add(more)
                if progress:
                    progress(rows)
    return Predicted(rows, loaded.shift_of(seen) if shift else None)


def _partitions(source: Path) -> list[Path]:
    found = source.rglob("*") if source.is_dir() else ()
    parts = [
        p for p in found if p.suffix.lower() in _PARTS and p.is_file() and p.name[0] not in "._"
    ]
    # Shorter names first, so that part.2 comes before part.10.
    return sorted(parts, key=lambda part: [(len(name), name) for name in part.parts])


def _from_excel(source: Path) -> bool:
    """Such a file will go back to Excel, which needs marks that trip up programs."""
    if not source.is_file():
        return False
    with source.open("rb") as file:
        return file.read(4).startswith((BOM_UTF8, BOM_UTF16_LE, b"PK\3\4"))


def _load(folder: Path) -> Model:
    manifest = folder / export.MANIFEST
    return _load_version(folder, manifest.stat().st_mtime_ns if manifest.is_file() else 0)


@lru_cache(maxsize=1)
def _load_version(folder: Path, _written: int) -> Model:
    return export.load(folder)


def _classify(
    folder: Path, texts: list[str], cells: dict[str, list[str]], probabilities: bool
) -> dict[str, list[Any]]:
    """The columns to add."""
    model, corpus = _load(folder), Corpus(texts, columns=list(cells), column=cells.__getitem__)
    decided = model.decide(corpus, with_probs=probabilities)
    added = {"predicted": decided.labels.tolist(), "confidence": decided.confidence.tolist()}
    if model.point.review_below:
        added["review"] = decided.review.tolist()
    for name, probs in zip(model.classes_, decided.probs.round(4).T, strict=False):
        added[f"p_{name}"] = probs.tolist()
    for at in (at for at, text in enumerate(texts) if is_empty(text)):
        for column in added.values():
            column[at] = None
    return added


def _stream(
    folder: Path,
    sources: list[Path],
    target: Path,
    wanted: str | Sequence[str] | None,
    reading: dict[str, Any],
    probabilities: bool,
    shift: bool,
    mapper: cluster.Mapper = starmap,
    progress: Callable[[int], None] | None = None,
) -> tuple[int, Tally]:
    model, rows, seen = _load(folder), 0, Tally()
    waiting: deque[files.Table] = deque()
    hints = [wanted] if isinstance(wanted, str) else list(wanted or model.text_columns)
    hints += model.columns
    size = 20_000 if isinstance(model.reader, Vocabulary) else 4_000

    def tasks() -> Iterator[tuple[Any, ...]]:
        header: list[str] = []
        for source in sources:
            for table in files.read_batches(source, rows=size, hints=hints, **reading):
                if not header:
                    header = table.columns
                    columns = files.text_columns(table, wanted, prefer=model.text_columns)
                elif table.columns != header:
                    raise IntervalError(
                        f"{quote(source.name)} has the columns {quote(table.columns)}, unlike the "
                        "partitions before it. Give all the same columns."
                    )
                waiting.append(table)
                read = Corpus.of(table, table.texts(columns))
                cells = {name: read.column(name) for name in model.columns}
                seen.draw(read.texts if shift and model.baseline.familiar else ())
                yield folder, read.texts, cells, probabilities

    def classified() -> Iterator[files.Table]:
        nonlocal rows
        for added in mapper(_classify, tasks()):
            yield waiting.popleft().with_columns(added)
            rows += len(added["predicted"])
            seen.count(added["predicted"] if shift else ())
            if progress:
                progress(rows)

    files.write_table(target, classified(), label="predicted", bom=_from_excel(sources[0]))
    return rows, seen
