"""Computing features a chunk of texts at a time, and keeping them on disk.

Each chunk has one file per block of features. A file's name is a hash of the chunk's texts and of
all else that the block depends on, so a stale file is never read and a new template costs only its
own block. Files are written whole; a damaged or missing one is simply computed again.
"""

import hashlib
import json
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from interval.atomic import replacing
from interval.features.bag import Arrays, Bag
from interval.features.encoder import READ_CHARACTERS, load_encoder
from interval.features.entities import load_tagger
from interval.features.pool import Corpus, Pool
from interval.features.prompts import load_prompter
from interval.features.settings import Settings

VERSION = 1  # raise it when a block's content changes
# A chunk's work, in characters. The first is small so that the first question comes soon.
_FIRST_CHUNK, _LARGEST_CHUNK, _PER_TEXT = 12_000, 100_000, 40

_EARLY_TEXTS = 200


@dataclass(frozen=True)
class Chunk:
    start: int
    stop: int
    digest: str


def _digest(value: object) -> str:
    return hashlib.blake2b(json.dumps(value).encode(), digest_size=12).hexdigest()


def _words(texts: Sequence[str]) -> Arrays:
    return Corpus(texts).words.to_arrays()


def _embedding(settings: Settings, texts: Sequence[str]) -> Arrays:
    encoder = load_encoder(settings.encoder)
    pieces = encoder.pieces(texts)
    return pieces.to_arrays() | {"dense": encoder.embed_pieces(pieces.rows()).astype(np.float16)}


def _tags(settings: Settings, texts: Sequence[str]) -> Arrays:
    tags, spans = load_tagger(settings.language, settings.pipeline).tag(texts)
    return tags.to_arrays() | {"dense": spans}


def _no_tags(texts: Sequence[str]) -> Arrays:
    return Bag.of_ids([[] for _ in texts]).to_arrays() | {"dense": np.zeros((0, 2), np.int32)}


def _prompt(settings: Settings, template: str, texts: Sequence[str]) -> Arrays:
    words, state = load_prompter(settings.prompt_model).fill(texts, template, settings.top_k)
    return words.to_arrays() | {"dense": state.astype(np.float16)}


class Index:
    """The feature cache of a list of texts under given settings."""

    def __init__(
        self, folder: Path, texts: Sequence[str], settings: Settings, tagged: bool = True
    ) -> None:
        self.folder, self.texts, self.settings = folder, texts, settings
        self.chunks = _split(texts)
        self._ready = 0  # chunks
        self._bags: dict[str, Bag] = {}  # by block, as far as it has been loaded
        self._dense: Arrays = {}
        self.blocks: dict[str, tuple[object, Callable[[Sequence[str]], Arrays]]] = {
            "words": ("words", _words),
            "embedding": (settings.encoder, partial(_embedding, settings)),
            "tags": ((settings.language, settings.pipeline), partial(_tags, settings)),
        }
        if not tagged:  # spares importing spaCy
            self.blocks["tags"] = ("no tags", _no_tags)
        for name, template in settings.templates.items():
            inputs = (settings.prompt_model, template.text, settings.top_k)
            self.blocks[f"prompt:{name}"] = (inputs, partial(_prompt, settings, template.text))
        self._names = {block: _digest([VERSION, repr(b[0])]) for block, b in self.blocks.items()}

    def file(self, chunk: Chunk, block: str) -> Path:
        return self.folder / f"{chunk.digest}-{self._names[block]}.npz"

    def missing(self, chunk: Chunk) -> list[str]:
        return [block for block in self.blocks if not self.file(chunk, block).exists()]

    def task(self, chunk: Chunk, block: str) -> tuple[Callable[..., Arrays], Sequence[str]]:
        """The function that computes a block, and its argument. Any machine can run it."""
        return self.blocks[block][1], self.texts[chunk.start : chunk.stop]

    def compute(self, chunk: Chunk, block: str) -> Arrays:
        function, texts = self.task(chunk, block)
        return function(texts)

    def save(self, chunk: Chunk, block: str, arrays: Arrays) -> None:
        with replacing(self.file(chunk, block)) as draft, draft.open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)

    def ready(self) -> int:
        """How many texts, from the first on, have all their features."""
        # Asked on every request, so it carries on from last time, unless the cache was deleted.
        at = self._ready if self._ready and not self.missing(self.chunks[self._ready - 1]) else 0
        while at < len(self.chunks) and not self.missing(self.chunks[at]):
            at += 1
        self._ready = at
        return self.chunks[at - 1].stop if at else 0

    def _read(self, chunk: Chunk, block: str) -> Arrays:
        try:
            with self.file(chunk, block).open("rb") as file, np.load(file) as saved:
                return dict(saved)
        except (OSError, ValueError, EOFError, zipfile.BadZipFile):
            arrays = self.compute(chunk, block)
            self.save(chunk, block, arrays)
            return arrays

    def words(self) -> Bag:
        """The words of all the texts, which are ready long before their other features."""
        return Bag.joined(Bag.from_arrays(self._read(chunk, "words")) for chunk in self.chunks)

    def wanted(self) -> list[tuple[Chunk, str]]:
        """What is missing, most urgent first: a sample to teach on, words to search, the rest."""
        pairs = [(chunk, block) for chunk in self.chunks for block in self.missing(chunk)]
        return sorted(
            pairs,
            key=lambda p: (
                p[0].start >= _EARLY_TEXTS,
                p[0].start >= _EARLY_TEXTS and p[1] != "words",
            ),
        )

    def _extend(self, block: str, chunks: list[Chunk]) -> None:
        """Read more of a block. Earlier pools share its arrays, and stay as they are."""
        known = self._bags.get(block)
        spans = [self._dense[block]] if block == "tags" and known else []

        def read(chunk: Chunk) -> Bag:
            arrays = self._read(chunk, block)
            if block == "tags":
                spans.append(arrays["dense"])
            elif block != "words":
                if block not in self._dense:  # pages that are not written to take no memory
                    shape = (len(self.texts), arrays["dense"].shape[1])
                    self._dense[block] = np.empty(shape, np.float16)
                self._dense[block][chunk.start : chunk.stop] = arrays["dense"]
            return Bag.from_arrays(arrays)

        fresh = (read(chunk) for chunk in chunks if chunk.start >= len(known or ()))
        self._bags[block] = Bag.joined(chain([known] if known else [], fresh))
        if spans:
            self._dense[block] = np.concatenate(spans)

    def load(self, size: int | None = None) -> Pool:
        """The first `size` texts (a chunk's end) or all, computing whatever is not on disk."""
        chunks = [chunk for chunk in self.chunks if size is None or chunk.stop <= size]
        for block in self.blocks:
            self._extend(block, chunks)
        stop = chunks[-1].stop
        bags = {block: bag.head(stop) for block, bag in self._bags.items()}
        dense = {b: rows if b == "tags" else rows[:stop] for b, rows in self._dense.items()}
        return Pool(
            self.texts[:stop],
            self.settings,
            bags["words"],
            embedding=dense["embedding"],
            pieces=bags["embedding"],
            tags=bags["tags"],
            tag_spans=dense["tags"],
            prompt_words={name: bags[f"prompt:{name}"] for name in self.settings.templates},
            prompt_states={name: dense[f"prompt:{name}"] for name in self.settings.templates},
        )


def _split(texts: Sequence[str]) -> list[Chunk]:
    work = np.cumsum([0, *(min(len(text), READ_CHARACTERS // 4) + _PER_TEXT for text in texts)])
    chunks, start = [], 0
    while start < len(texts):
        size = np.clip(work[start] // 2, _FIRST_CHUNK, _LARGEST_CHUNK)
        stop = min(max(int(np.searchsorted(work, work[start] + size)), start + 24), len(texts))
        chunks.append(Chunk(start, stop, _digest(list(texts[start:stop]))))
        start = stop
    return chunks
