"""Sentence embeddings."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from interval import tuning
from interval.corpus.bag import Bag
from interval.corpus.words import TAG
from interval.features.hub import ModelRef, read_config
from interval.features.network import Network

# Far more than the tokens that a model reads; tokenising the rest would be wasted.
READ_CHARACTERS = 10_000


def default_prefix(name: str) -> str:
    """What the model was trained to see before each text."""
    model = re.sub(r"[/\\]snapshots[/\\]\w+$", "", name)  # a folder in the hub's cache
    return "query: " if re.search(r"(?<![a-z0-9])e5(?![a-z0-9])", Path(model).name.lower()) else ""


class Encoder:
    """Texts to unit vectors. All preparation of a text is in `tokenizer`, so it can be exported."""

    def __init__(self, folder: Path, prefix: str = "") -> None:
        from tokenizers import Regex, normalizers

        self.folder, self.prefix = folder, prefix
        self.network = Network(folder)
        self.tokenizer, self.pad = self.network.tokenizer, self.network.pad
        steps = [normalizers.Replace(Regex(TAG.replace("(?:a|", "(?:")), " "), normalizers.NFC()]
        steps += [normalizers.Prepend(prefix)] if prefix else []
        steps += [self.tokenizer.normalizer] if self.tokenizer.normalizer else []
        self.tokenizer.normalizer = normalizers.Sequence(steps)
        trained_on = read_config(folder, "sentence_bert_config.json").get("max_seq_length")
        self.tokenizer.enable_truncation(min(trained_on or 512, self.network.longest))
        pooling = read_config(folder, "1_Pooling/config.json")
        self.first_token_only = bool(
            pooling.get("pooling_mode_cls_token") or pooling.get("pooling_mode") == "cls"
        )

    @cached_property
    def _exact(self) -> Network:
        return Network(self.folder, exact=True)

    def pieces(self, texts: Sequence[str]) -> Bag:
        """Each text's token ids."""
        encoded = self.tokenizer.encode_batch_fast([text[:READ_CHARACTERS] for text in texts])
        return Bag.of_ids([encoding.ids for encoding in encoded])

    def pool(self, hidden: Any, mask: Any) -> Any:
        """One unit vector per text from its tokens' states. Takes NumPy arrays or torch tensors."""
        summed = hidden[:, 0] if self.first_token_only else (mask[:, None, :] @ hidden)[:, 0]
        return summed / ((summed * summed).sum(1) ** 0.5)[:, None]

    def embed_pieces(self, rows: Sequence[Any], exact: bool = False) -> np.ndarray:
        """Vectors for rows of token ids; `exact` uses full precision whatever the processor."""
        network = self._exact if exact else self.network

        def step(_: np.ndarray, ids: np.ndarray, mask: np.ndarray) -> np.ndarray:
            return self.pool(network.backend.states(ids, mask), mask.astype(np.float32))

        return network.run(rows, step)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        return self.embed_pieces(self.pieces(texts).rows())


@lru_cache(maxsize=2)
def load_encoder(model: ModelRef) -> Encoder:
    return Encoder(model.folder(), default_prefix(model.name))


@lru_cache(maxsize=1)
def load_topic_encoder(model: ModelRef) -> Encoder:
    encoder = Encoder(model.folder(), default_prefix(model.name))
    encoder.tokenizer.enable_truncation(min(tuning.TOPIC_TOKENS, encoder.network.longest))
    return encoder
