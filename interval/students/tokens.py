"""The `tiny` student's tokens: plain words, split without any model."""

import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np

from interval.corpus.bag import Bag

# Simpler than the rules' words, so that polars here and a tokenizer beside ONNX split alike.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_WORD = rf"[\p{{L}}\p{{M}}\p{{N}}&&[^{_UNSPACED}]]+|\S"
_UNKNOWN = "[unknown]"
_MOST_WORDS = 200_000


def _split(texts: Sequence[str]) -> Any:
    import polars as pl

    normal = [text if text.isascii() else unicodedata.normalize("NFKC", text) for text in texts]
    column = pl.col("text").str.to_lowercase()
    return pl.DataFrame({"text": normal}, {"text": pl.String}).select(column.str.extract_all(_WORD))


class Vocabulary:
    """Word 0 stands for every word that is not listed."""

    pad = 0

    def __init__(self, words: list[str]) -> None:
        import polars as pl

        self.words = words
        self._type = pl.Enum(words)

    @classmethod
    def learn(cls, texts: Sequence[str]) -> "Vocabulary":
        words = _split(texts)["text"].explode().drop_nulls()
        counts = words.value_counts().sort("count", "text", descending=True)
        return cls([_UNKNOWN, *counts["text"].head(_MOST_WORDS)])

    def pieces(self, texts: Sequence[str]) -> Bag:
        split = _split(texts)["text"]
        lengths = split.list.len().to_numpy()
        words = split.filter(lengths > 0).explode()
        ids = words.cast(self._type, strict=False).to_physical().fill_null(0).to_numpy()
        return Bag(ids.astype(np.int32), np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)]))

    def read(self, texts: Sequence[str]) -> tuple[Bag, np.ndarray]:
        """As an encoder would, but with vectors of no width."""
        return self.pieces(texts), np.zeros((len(texts), 0), np.float32)

    @property
    def tokenizer(self) -> Any:
        """The same splitting, for use beside an ONNX export."""
        from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers

        numbers = {word: number for number, word in enumerate(self.words)}
        tokenizer = Tokenizer(models.WordLevel(numbers, _UNKNOWN))
        # Its Lowercase goes a letter at a time, and so would miss Greek's final sigma.
        sigma = Regex(r"\p{Cased}\p{Case_Ignorable}*\KΣ(?!\p{Case_Ignorable}*\p{Cased})")
        tokenizer.normalizer = normalizers.Sequence(
            [normalizers.NFKC(), normalizers.Replace(sigma, "ς"), normalizers.Lowercase()]
        )
        tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(_WORD), "removed", invert=True)
        return tokenizer
