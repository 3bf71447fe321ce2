"""Finding a project's topics."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from interval import limits, tuning
from interval.errors import IntervalError, quote
from interval.features.pool import Pool
from interval.store.batches import Batch
from interval.teaching.current import Current
from interval.teaching.indexing import Progress
from interval.teaching.jobs import one_core
from interval.teaching.snapshot import Snapshot

if TYPE_CHECKING:  # it loads SciPy, which `status` and `label` have no use for
    from interval.selection.topics import Split


@dataclass(frozen=True)
class Topic:
    id: int  # that of its most typical text
    name: str
    phrases: list[str] = field(repr=False)  # the most telling first
    size: int  # rows
    estimated: bool = field(repr=False)  # its size is scaled up from `text_ids`, a sample
    text_ids: list[int] = field(repr=False)
    examples: list[str] = field(repr=False)  # its most typical texts without a label
    example_ids: list[int] = field(repr=False)
    label: str | list[str] | None = None  # what the model gives most of it, once there is one
    fit: str | None = None  # then: "class", "catch-all", "ignored", or "none" if nothing is like it


@dataclass(frozen=True, eq=False)
class Found:
    """The topics of a sample."""

    docs: np.ndarray
    sample: Pool
    split: "Split"
    nearness: np.ndarray  # the sample × topics
    phrases: list[list[str]]


def find(
    current: Current,
    batch: Batch | None,
    count: int | None,
    missing: bool,
    whole: bool,
    progress: Progress | None = None,
) -> list[Topic]:
    """Largest first. See `Project.topics`."""
    if count is not None and not (type(count) is int and 1 <= count <= limits.TOPICS):
        raise IntervalError(
            f"The number of topics is {quote(count)}. Give one from 1 to {limits.TOPICS}."
        )
    trained = current.surveyed(whole=False) if len(current.log.state().classes) > 1 else None
    now = trained or current.snapshot()
    corpus, most = now.corpus, tuning.FINER_TOPICS if trained else tuning.TOPICS
    among = corpus.docs_of([batch] if batch else corpus.batches) & ~corpus.blank
    if not len(held := np.flatnonzero(among[: corpus.held])):
        raise IntervalError(
            "These texts are past those that a project holds in memory, so they have no topics. "
            "Start a project of their own."
        )
    key = batch, count, most, repr(now.settings)
    found = corpus.latest("topics", key, lambda: _split(current, now, held, count, most, progress))
    topics = np.full(len(corpus), -1)
    if whole:
        for docs, vectors in current.cache.embeddings(held, progress):
            topics[docs] = found.split.nearness(vectors).argmax(1)
    topics[found.docs] = of_sample = found.nearness.argmax(1)
    rows = np.array(batch.text_ids) if batch else np.arange(len(corpus.of_row))
    of_row = topics[corpus.of_row[rows]]
    scale = among[corpus.of_row[rows]].sum() / (of_row >= 0).sum()
    fits: Sequence[Any] = [(None, None)] * len(found.phrases)
    if trained:
        from interval.teaching.topic_fits import fits_of

        with one_core:
            fits = fits_of(trained, found.docs, found.sample, of_sample)
    answered = now.state.labels.keys() | now.state.audited.keys()

    def view(at: int) -> Topic:
        own = np.flatnonzero(of_sample == at)
        typical = found.docs[own[np.argsort(-found.nearness[own, at], kind="stable")]].tolist()
        shown = [doc for doc in typical if doc not in answered][: tuning.TOPIC_EXAMPLES]
        phrases, ids = found.phrases[at], rows[of_row == at].tolist()
        name = ", ".join(phrases[:3]) or f"{' '.join(corpus.texts[typical[0]].split())[:40]}…"
        examples = corpus.read(shown), corpus.first_row[shown].tolist()
        sized = round(len(ids) * scale), bool(scale > 1), ids
        return Topic(int(corpus.first_row[typical[0]]), name, phrases, *sized, *examples, *fits[at])

    listed = sorted(map(view, np.unique(of_sample)), key=lambda t: -len(t.text_ids))
    return [topic for topic in listed if not (missing and topic.fit in ("class", "ignored"))]


def _split(
    current: Current,
    now: Snapshot,
    held: np.ndarray,
    count: int | None,
    most: int,
    progress: Progress | None,
) -> Found:
    from interval.selection.topics import Split, telling_phrases

    sample = current.cache.embedded(docs := _sample(now, held), progress)
    # A small pool gets fewer: the usual number from 900 texts on, and by the square root below.
    fewer = min(most * len(docs) ** 0.5 // tuning.TOPICS, len(docs) // tuning.TOPIC_SIZE)
    with one_core:
        split = Split.of(sample.embedding, int(min(count or min(most, fewer), len(docs))))
        nearness = split.nearness(sample.embedding)
        phrases = telling_phrases(sample, nearness.argmax(1), nearness.shape[1])
    return Found(docs, sample, split, nearness, phrases)


def _sample(now: Snapshot, docs: np.ndarray) -> np.ndarray:
    """Of these docs, the same share from each batch. A batch's are shuffled, so its first will do,
    and they are the first to be indexed."""
    corpus = now.corpus
    work = np.mean([min(len(t), tuning.TEXT_WORK) for t in corpus.read(docs[:500].tolist())])
    share = min(tuning.SAMPLE, tuning.TOPIC_CHARACTERS / work) / len(docs)
    owners = np.digitize(corpus.first_row[docs], [each.rows for each in corpus.batches])
    parts = (docs[owners == owner] for owner in np.unique(owners))
    return np.sort(np.concatenate([part[: round(share * len(part))] for part in parts]))
