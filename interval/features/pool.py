"""The texts that are indexed, with their features, in memory."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from interval.corpus.bag import Bag
from interval.corpus.texts import Texts
from interval.features.encoder import Encoded, Encoder, load_encoder
from interval.features.families import Block, families, family_of
from interval.features.settings import Settings


class Pool(Texts):
    """The first docs of a corpus, as far as they are indexed. Docs are in shuffled order, so any
    head of them is a sample. `beyond` encodes docs that are not indexed yet. The slow
    families, and the topic encoder's vectors in `topics`, are of the first docs only."""

    def __init__(
        self,
        texts: Sequence[str],
        settings: Settings,
        blocks: dict[str, Block],
        beyond: Callable[[np.ndarray], Encoded] | None = None,
        topics: np.ndarray | None = None,
    ) -> None:
        super().__init__(texts)
        self.settings, self.blocks, self._beyond = settings, blocks, beyond
        self.topics = topics
        self.families = [family for family in families(settings) if family.name in blocks]
        self.pieces, self.embedding = blocks["embedding"].bag, np.asarray(blocks["embedding"].dense)
        prompts = ((f.template, blocks[f.name].dense) for f in self.families if f.template)
        self.prompt_states = {name: state for name, state in prompts if state is not None}

    @cached_property
    def words(self) -> Bag:
        return self.blocks["words"].bag

    @property
    def encoder(self) -> Encoder:
        return load_encoder(self.settings.encoder)

    def bag(self, kind: str, template: str | None = None) -> Bag:
        """The names that this kind of predicate looks in; none where its family does not reach."""
        bag = self.blocks[family_of(kind, template)].bag
        unreached = np.full(len(self) - len(bag), bag.offsets[-1])
        return replace(bag, offsets=np.append(bag.offsets, unreached)) if len(unreached) else bag

    def head(self, size: int) -> "Pool":
        """The first `size` texts, sharing this pool's arrays."""
        if size >= len(self):
            return self

        def cut() -> Pool:
            blocks = {name: block.head(size) for name, block in self.blocks.items()}
            topics = None if self.topics is None else self.topics[:size]
            return Pool(self.texts[:size], self.settings, blocks, topics=topics)

        return self.memo(("head", size), cut)

    def take(self, docs: np.ndarray) -> "Pool":
        """These texts, numbered from 0, without their topic vectors."""
        blocks = {name: block.take(docs) for name, block in self.blocks.items()}
        return Pool([self.texts[doc] for doc in docs], self.settings, blocks)

    def encoded(self, docs: np.ndarray) -> Encoded:
        """Of any docs of the corpus: a label must be learned whether its text is indexed or not."""
        inside = docs < len(self)
        pieces, embedding = self.pieces.take(docs[inside]), self.embedding[docs[inside]]
        if not inside.all():
            assert self._beyond
            more, order = self._beyond(docs[~inside]), np.argsort(~inside, kind="stable").argsort()
            pieces = Bag.joined([pieces, more[0]]).take(order)
            embedding = np.vstack([embedding, more[1]])[order]
        return pieces, embedding.astype(np.float32)

    def similarity(self, vector: np.ndarray) -> np.ndarray:
        """Each text's cosine with `vector`, after the direction that all texts share is removed."""

        # The zero vector's share keeps a pool of one or two texts from centring itself away.
        sample = self.embedding[:1024].astype(np.float32)
        centre = sample.sum(0) / (len(sample) + 0.01)
        parts = np.array_split(self.embedding, len(self) // 4096 + 1)  # a copy of all is too large
        lengths = self.memo(
            "lengths", lambda: np.hstack([np.linalg.norm(p - centre, axis=1) for p in parts])
        )
        sought = ((vector - centre) / np.linalg.norm(vector - centre)).astype(np.float32)
        return (
            np.hstack([part.astype(np.float32) @ sought for part in parts]) - centre @ sought
        ) / lengths
