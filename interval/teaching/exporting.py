"""What leaves a project: the model with its card, and the labelled rows."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from interval import files, tuning
from interval.atomic import replacing
from interval.cluster import Mapper
from interval.errors import Conflict, quote
from interval.history.events import source_of
from interval.history.known import KnownRule
from interval.store import Store, rows
from interval.students import export
from interval.teaching import auditing
from interval.teaching.current import Current
from interval.teaching.indexing import Progress
from interval.teaching.training import Trained

_BINDING = (
    "The first that holds gives a text its class, unless that text was labelled.",
    "For each tag, the first that holds adds or forbids it, unless the text was labelled.",
)


def export_model(current: Current, folder: Path, kind: str, onnx: bool) -> None:
    """Write the model whole, in place of nothing but an earlier export."""
    ours = {export.MANIFEST, export.HEAD, export.WORDS, export.ENCODER, export.RULES}
    ours |= {export.QUICK, export.FAMILIAR, export.CARD, export.ONNX}
    if folder.exists():
        held = {f.name for f in folder.iterdir()} - {".DS_Store"} if folder.is_dir() else {""}
        if held and not (export.is_model(folder) and held <= ours):
            raise Conflict(
                f"{quote(str(folder))} holds more than an exported model, so it is not replaced. "
                "Choose another folder."
            )
    now = current.trained(kind)
    with replacing(folder) as draft:
        export.save(now.model, draft)
        (draft / export.CARD).write_text(model_card(now, kind), "utf-8")
        if onnx:
            from interval.students.onnx_export import save_onnx

            save_onnx(now.model, draft / export.ONNX)
            export.seal(draft)


def _plain(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&#!])", r"\\\1", text)


def _listed(title: str, meaning: str, rules: Sequence[KnownRule]) -> list[str]:
    lines = [f"    {'never: ' * k.forbids}{' '.join(str(k.rule).splitlines())}" for k in rules]
    return ["", f"## {title}", "", meaning, "", *lines] if rules else []


def model_card(now: Trained, kind: str) -> str:
    state, audit, encoder = now.state, auditing.audit(now), now.settings.encoder
    base = (
        f"{encoder.name}, revision {encoder.revision}"
        if encoder.revision
        else Path(encoder.name).name
    )
    sources = Counter(map(source_of, state.labels.values()))
    guesses = len(state.guessed)
    judged = [known for known in state.rules if known.verdict != "written"]
    guiding = [known for known in state.rules if known.in_use and not known.binds]
    tagged = state.classes.task.multi_label
    early = f"but only {len(now.pool):,} of the {len(now.corpus):,} distinct texts were read"
    hasty = len(now.pool) < min(now.corpus.held, tuning.NEEDED_TEXTS)
    lines = [
        "# Text classifier",
        "",
        'Taught with INTERVAL. Run it with `interval.load(FOLDER).predict(["…"])`.',
        "",
        f"- Student: {kind}; recipe: {state.recipe}",
        f"- Base model: {'none' if kind == 'tiny' else _plain(base)}",
        f"- Texts: {len(now.corpus.of_row):,}; language: {_plain(now.settings.language)}",
        *[f"- Exported before indexing ended: it has learned the labels, {early}."] * hasty,
        f"- Answers: {sources['expert']:,} labels from experts, {sources['automatic']:,} from a "
        f"program and {sources['imported']:,} imported; {len(judged):,} verdicts on rules; "
        f"{len(state.rules) - len(judged):,} rules written",
        *[f"- Guesses from another system, as hints: {guesses:,}"] * bool(guesses),
        f"- Operating point: {_plain(str(now.model.point))}",
        f"- Accuracy in an audit of random texts{', all tags right' * tagged}: {audit.accuracy}",
        *[f"- {_plain(audit.scope)}"] * bool(audit.batches),
        "",
        "## Tags" if tagged else "## Classes",
        "",
        "| Class | Description | Precision in the audit | Recall in the audit |",
        "|---|---|---|---|",
        *(
            f"| {_plain(each.name)} | {_plain(each.description)} | {audit.precision[each.name]} "
            f"| {audit.recall[each.name]} |"
            for each in state.classes.all
        ),
        *_listed("Rules that bind", _BINDING[tagged], now.binding()),
        *_listed(
            "Rules that guide", "These shaped its training, and it may overrule them.", guiding
        ),
    ]
    return "\n".join(lines).rstrip() + "\n"


def labelled_tables(
    now: Trained, store: Store, mapper: Mapper, progress: Progress | None
) -> Iterator[files.Table]:
    """Every row with its original cells, and its label, confidence and source."""
    state, corpus, tagged = now.state, now.corpus, now.model.task.multi_label
    blank = None if tagged else ""
    given: dict[int, tuple[Any, ...]] = dict.fromkeys(corpus.empty, (blank, None, "empty", False))
    ruled = set((corpus.of_row[now.model.ruled(corpus) >= 0] if tagged else now.decided).tolist())
    for doc, label in {**state.audited, **state.labels}.items():
        if not (label.automatic and doc in ruled):  # only a person's label beats a rule
            given[doc] = (state.name(label), 1.0, source_of(label), False)

    def counted(function: Callable[..., Any], tasks: Iterable[Any]) -> Iterator[Any]:
        done = len(now.pool)
        for logits in mapper(function, tasks):
            if progress:
                progress(done := min(done + len(logits), len(corpus)), len(corpus))
            yield logits

    decided = now.decide(np.flatnonzero(~np.isin(corpus.of_row, list(given))), mapper=counted)
    sources, review = map(decided.source, range(len(decided.labels))), decided.review.tolist()
    others = zip(decided.labels, decided.confidence.tolist(), sources, review, strict=True)
    names = ("label", "confidence", "source", "review")[: 3 + bool(now.model.point.review_below)]
    outcomes = (given.get(doc) or next(others) for doc in corpus.of_row.tolist())
    columns = store.get("columns")
    for cells in rows.read_cells(store, len(corpus.of_row)):
        added = zip(*islice(outcomes, len(cells)), strict=True)
        # Rows from before a later file brought more columns are shorter.
        table = files.Table(columns, [row + [None] * (len(columns) - len(row)) for row in cells])
        yield table.with_columns(dict(zip(names, added, strict=False)))
