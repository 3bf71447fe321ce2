"""Features on disk, a chunk of texts and a family to a file.

A file's name is a hash of the chunk's texts and of all else that the family depends on, so a stale
file is never read and a new template costs only its own files. Files are written whole; a damaged
or missing one is simply computed again.
"""

import hashlib
import json
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from interval.atomic import replacing
from interval.corpus.bag import Bag
from interval.features.encoder import READ_CHARACTERS
from interval.features.families import Block, families
from interval.features.settings import Settings

VERSION = 2  # raise it when what a family computes changes
# A chunk's work, in characters. The first is small so that the first question comes soon.
_FIRST_CHUNK, _LARGEST_CHUNK, _PER_TEXT = 12_000, 100_000, 40


@dataclass(frozen=True)
class Chunk:
    start: int
    stop: int
    digest: str


def _digest(value: object) -> str:
    return hashlib.blake2b(json.dumps(value).encode(), digest_size=12).hexdigest()


def _cut(texts: Sequence[str]) -> Iterator[Chunk]:
    work = np.cumsum([0, *(min(len(text), READ_CHARACTERS // 4) + _PER_TEXT for text in texts)])
    start = 0
    while start < len(texts):
        size = np.clip(work[start] // 2, _FIRST_CHUNK, _LARGEST_CHUNK)
        stop = min(max(int(np.searchsorted(work, work[start] + size)), start + 24), len(texts))
        yield Chunk(start, stop, _digest(list(texts[start:stop])))
        start = stop


class Chunked:
    """Some texts with the files of their features."""

    def __init__(self, folder: Path, texts: Sequence[str], settings: Settings) -> None:
        self.folder, self.texts, self.settings = folder, texts, settings
        self.families = {family.name: family for family in families(settings)}
        self._keys = {n: _digest([VERSION, repr(f.inputs)]) for n, f in self.families.items()}

    @cached_property
    def chunks(self) -> list[Chunk]:
        return list(_cut(self.texts))

    def covering(self, docs: int) -> list[Chunk]:
        """The chunks that the first so many docs are in."""
        return [chunk for chunk in self.chunks if chunk.start < docs]

    def file(self, chunk: Chunk, family: str) -> Path:
        return self.folder / f"{chunk.digest}-{self._keys[family]}.npz"

    def save(self, chunk: Chunk, family: str, block: Block) -> None:
        arrays = block.bag.to_arrays() | ({} if block.dense is None else {"dense": block.dense})
        with replacing(self.file(chunk, family), durable=False) as draft, draft.open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)

    def read(self, chunk: Chunk, family: str, keep: bool = True) -> Block:
        """A missing block is computed, and saved if it is to be kept."""
        try:
            with self.file(chunk, family).open("rb") as file, np.load(file) as saved:
                return Block(Bag.from_arrays(saved), saved.get("dense"))
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
            block = self.families[family].compute(self.texts[chunk.start : chunk.stop])
            if keep:
                self.save(chunk, family, block)
            return block

    def words(self) -> Bag:
        return Bag.joined(self.read(chunk, "words").bag for chunk in self.chunks)
