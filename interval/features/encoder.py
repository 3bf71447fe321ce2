"""Sentence embeddings, as sentence-transformers gives them."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from interval import tuning
from interval.corpus.bag import Bag
from interval.features import layout
from interval.features.hub import ModelRef
from interval.features.network import Network, finite

Encoded = tuple[Bag, np.ndarray]  # some texts' token ids, and their embeddings
# Far more than 512 tokens take up; tokenising the rest would be wasted.
READ_CHARACTERS = 10_000


class Encoder:
    """Texts to unit vectors. All preparation of a text is in `tokenizer`, so it can be exported."""

    pad: int

    def __init__(self, folder: Path, prefix: str, tokenizer: Any, longest: int) -> None:
        from tokenizers import normalizers

        self.folder, self.prefix, self.tokenizer = folder, prefix, tokenizer
        steps = [normalizers.NFC(), *[normalizers.Prepend(prefix)] * bool(prefix)]
        tokenizer.normalizer = normalizers.Sequence([*steps, *filter(None, [tokenizer.normalizer])])
        self.longest = longest
        self.read_at_most(longest)

    def read_at_most(self, tokens: int) -> None:
        self.longest = min(self.longest, tokens)
        self.characters = READ_CHARACTERS * max(1, self.longest // 512)
        self.tokenizer.enable_truncation(self.longest)

    def pieces(self, texts: Sequence[str]) -> Bag:
        """Each text's token ids."""
        encoded = self.tokenizer.encode_batch_fast([text[: self.characters] for text in texts])
        return Bag.of_ids([encoding.ids for encoding in encoded])

    def read(self, texts: Sequence[str]) -> Encoded:
        pieces = self.pieces(texts)
        return pieces, self.embed(texts, pieces)

    def embed(self, texts: Sequence[str], pieces: Bag | None = None, exact: bool = False) -> Any:
        """`pieces` spares tokenising again. `exact` uses full precision whatever the processor."""
        raise NotImplementedError

    def token_vectors(self) -> np.ndarray | None:
        """The table that the model looks each token up in, if it has one."""
        return None

    def __reduce__(self) -> Any:
        return _reopened, (type(self), self.folder, self.prefix)

    def in_torch(self) -> Any:
        """A module from token ids and their mask to vectors, which can also `save` itself."""
        raise NotImplementedError


class PlainEncoder(Encoder):
    """A transformer and the mean of its states, or the first. This is the fast path."""

    def __init__(self, folder: Path, prefix: str = "") -> None:
        self.network = network = Network(folder)
        super().__init__(
            folder, prefix, network.tokenizer, min(layout.length(folder), network.longest)
        )
        self.pad, self.first_token_only = network.pad, layout.pooling(folder) == ["cls"]

    def token_vectors(self) -> np.ndarray | None:
        from interval.features.bert import Weights

        plain = layout.is_bert(self.folder, self.network.config)
        return Weights(self.folder)["embeddings.word_embeddings.weight"] if plain else None

    @cached_property
    def _exact(self) -> Network:
        return Network(self.folder, exact=True)

    def pool(self, hidden: Any, mask: Any) -> Any:
        """One unit vector per text from its tokens' states. Takes NumPy arrays or torch tensors."""
        summed = hidden[:, 0] if self.first_token_only else (mask[:, None, :] @ hidden)[:, 0]
        return summed / ((summed * summed).sum(1) ** 0.5)[:, None]

    def embed(self, texts: Sequence[str], pieces: Bag | None = None, exact: bool = False) -> Any:
        network = self._exact if exact else self.network

        def step(_: np.ndarray, ids: np.ndarray, mask: np.ndarray) -> np.ndarray:
            with np.errstate(all="ignore"):
                return self.pool(network.backend.states(ids, mask), mask.astype(np.float32))

        rows = (self.pieces(texts) if pieces is None else pieces).rows()
        return finite(network.run(rows, step), self.folder)

    def in_torch(self) -> Any:
        from interval.features.transformer import Pooled

        return Pooled(self.folder, self.pool)


def _reopened(kind: type, folder: Path, prefix: str) -> Encoder:
    """A cluster's worker gets an encoder with every task, and must not load it each time."""
    return _opened(kind, folder, prefix, folder.stat().st_mtime_ns)


@lru_cache(maxsize=1)
def _opened(kind: type, folder: Path, prefix: str, _written: int) -> Encoder:
    return kind(folder, prefix)


def open_encoder(folder: Path, prefix: str = "") -> Encoder:
    if layout.is_plain(folder):
        return PlainEncoder(folder, prefix)
    from interval.features.library import LibraryEncoder

    return LibraryEncoder(folder, prefix)


@lru_cache(maxsize=2)
def load_encoder(model: ModelRef) -> Encoder:
    return open_encoder(model.folder(), model.prefix)


def open_topic_encoder(model: ModelRef) -> Encoder:
    encoder = open_encoder(model.folder(), model.prefix)
    encoder.read_at_most(tuning.TOPIC_TOKENS)
    return encoder
