"""What leaves a project: the model with its card, and the labelled rows."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from interval import files
from interval.atomic import replacing
from interval.engine.core import Engine
from interval.engine.state import is_imported
from interval.engine.training import Students
from interval.errors import Conflict, quote
from interval.learning import export
from interval.store import FILE, Entry, docs


def export_model(engine: Engine, students: Students, folder: Path, kind: str, onnx: bool) -> None:
    """Write the model whole, in place of nothing but an earlier export."""
    ours = {export.MANIFEST, export.HEAD, export.WORDS, export.ENCODER, "README.md", "onnx"}
    if folder.exists():
        held = {f.name for f in folder.iterdir()} - {".DS_Store"} if folder.is_dir() else {""}
        if held and not (export.is_model(folder) and held <= ours):
            raise Conflict(
                f"{quote(str(folder))} holds more than an exported model, so it is not replaced. "
                "Choose another folder."
            )
    model = students.get(kind)
    with replacing(folder) as draft:
        export.save(model, draft)
        (draft / "README.md").write_text(model_card(engine, students, kind), "utf-8")
        if onnx:
            from interval.learning.onnx_export import save_onnx

            save_onnx(model, draft / "onnx")


def require_plain_target(path: Path) -> None:
    """A file may be written over an older one, but never over a project's store."""
    if path.name.casefold().startswith(FILE):
        raise Conflict(f"{quote(str(path))} is a project's own file name. Choose another.")


def export_labels(
    engine: Engine, students: Students, path: Path, format: str | None, kind: str
) -> None:
    require_plain_target(path)
    tables, columns = labelled_tables(engine, students, kind), engine.store.get("text_columns")
    files.write_table(path, tables, format, text=columns)


def _plain(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&#!])", r"\\\1", text)


def model_card(engine: Engine, students: Students, kind: str) -> str:
    state, library, audit = engine.state(), engine.library(), students.audit(kind)
    encoder = library.settings.encoder
    base = (
        f"{encoder.name}, revision {encoder.revision}"
        if encoder.revision
        else Path(encoder.name).name
    )
    sources = Counter(map(source_of, state.labels.values()))
    judged = [known for known in state.rules if known.verdict != "written"]
    rules = [f"    {str(k.rule).replace(chr(10), ' ')}" for k in state.rules if k.in_use]
    lines = [
        "# Text classifier",
        "",
        'Taught with INTERVAL. Run it with `interval.load(FOLDER).predict(["…"])`.',
        "",
        f"- Student: {kind}; recipe: {state.recipe}",
        f"- Base model: {'none' if kind == 'tiny' else _plain(base)}",
        f"- Texts: {len(library.docs.of_row):,}; language: {_plain(library.settings.language)}",
        f"- Answers: {sources['expert']:,} labels from experts, {sources['automatic']:,} from a "
        f"program and {sources['imported']:,} imported; {len(judged):,} verdicts on rules; "
        f"{len(state.rules) - len(judged):,} rules written",
        f"- Accuracy in an audit of random texts: {audit.accuracy}",
        "",
        "## Classes",
        "",
        "| Class | Description | Precision in the audit |",
        "|---|---|---|",
        *(
            f"| {_plain(each.name)} | {_plain(each.description)} | {audit.precision[each.name]} |"
            for each in state.classes.all
        ),
        "",
        "## Rules",
        "",
        "These shaped the model's training; it does not apply them as such." if rules else "None.",
        "",
        *rules,
    ]
    return "\n".join(lines).rstrip() + "\n"


def source_of(entry: Entry) -> str:
    """Where a given label came from."""
    if (entry.extra or {}).get("automatic"):
        return "automatic"
    return "imported" if is_imported(entry) else "audit" if entry.kind == "audit" else "expert"


def labelled_tables(engine: Engine, students: Students, kind: str) -> Iterator[files.Table]:
    """Every row with its original cells, and its label, confidence and source."""
    model = students.get(kind)
    state, texts = engine.state(), engine.library().docs
    known: dict[int, tuple[str, float | None, str]] = dict.fromkeys(
        texts.empty, ("", None, "empty")
    )
    for doc, entry in (state.audited | state.labels).items():
        known[doc] = (state.classes.of(entry.class_id).name, 1.0, source_of(entry))
    columns, start = engine.store.get("columns"), 0
    for cells in docs.read_cells(engine.store, len(texts.of_row)):
        batch, start = texts.of_row[start : start + len(cells)].tolist(), start + len(cells)
        unlabelled = np.array(sorted(set(batch) - known.keys()))
        decided = zip(
            unlabelled.tolist(), *model.decide(students.proba(model, unlabelled)), strict=True
        )
        known |= {doc: (label, confidence, "model") for doc, label, confidence in decided}
        added = zip(*(known[doc] for doc in batch), strict=True)
        # Rows from before a later file brought more columns are shorter.
        table = files.Table(columns, [row + [None] * (len(columns) - len(row)) for row in cells])
        yield table.with_columns(
            dict(zip(("label", "confidence", "source"), map(list, added), strict=True))
        )
