"""The words that a masked language model puts in a template's blank."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from interval.corpus.bag import Bag
from interval.errors import IntervalError, quote
from interval.features.hub import ModelRef
from interval.features.network import Network, finite
from interval.text.folding import fold

# A long text keeps its opening and its close, where writers say what it is and what they think.
HEAD_TOKENS, TAIL_TOKENS = 64, 96
_READ_CHARACTERS = 4_000


class Prompter:
    def __init__(self, folder: Path) -> None:
        self.network = Network(folder, masked=True)
        self.tokenizer = tokenizer = self.network.tokenizer
        masks = [tokenizer.token_to_id(mask) for mask in ("<mask>", "[MASK]")]
        if masks == [None, None]:
            raise IntervalError(
                f"The model in {quote(str(folder))} has no mask token. "
                "Choose a masked language model for prompts."
            )
        self.mask = next(mask for mask in masks if mask is not None)
        self.opening, self.closing = tokenizer.encode("").ids
        tokenizer.encode_special_tokens = True  # "<mask>" inside a user's text is just text
        self.word = cache(lambda token: fold(tokenizer.decode([token]).strip()))

    def _ids(self, texts: Sequence[str]) -> list[list[int]]:
        return [e.ids for e in self.tokenizer.encode_batch_fast(texts, add_special_tokens=False)]

    def _part(self, part: str) -> list[int]:
        """A part of a template. The blank stands for a word together with the space before it."""
        first, *rest = self._ids([piece.rstrip() for piece in part.split("{blank}")])
        return [*first, self.mask, *rest[0]] if rest else first

    def rows(self, texts: Sequence[str], template: str) -> list[list[int]]:
        """Token ids of each text in the template. Only the text is cut, so the blank survives."""
        before, after = template.split("{text}")
        start, end = [self.opening, *self._part(before)], [*self._part(after), self.closing]
        room = min(HEAD_TOKENS + TAIL_TOKENS, self.network.longest - len(start) - len(end))
        head = room * HEAD_TOKENS // (HEAD_TOKENS + TAIL_TOKENS)
        space = " " if before.endswith(" ") else ""
        bodies = self._ids([space + " ".join(_ends(text).split()) for text in texts])
        return [
            start + (b if len(b) <= room else b[:head] + b[head - room :]) + end for b in bodies
        ]

    def fill(self, texts: Sequence[str], template: str, k: int) -> tuple[Bag, np.ndarray]:
        """Each text's top `k` words, best first, and the model's hidden state at the blank."""
        rows, backend = self.rows(texts, template), self.network.backend
        blanks = np.array([[row.index(self.mask)] for row in rows])
        state = self.network.run(rows, lambda at, *batch: backend.states(*batch, blanks[at])[:, 0])
        finite(state, self.network.folder)
        tops = [_top(backend.logits(state[at : at + 128]), k) for at in range(0, len(rows), 128)]
        return Bag.of_names(list(map(self.word, top)) for top in np.vstack(tops).tolist()), state


def _ends(text: str) -> str:
    half = _READ_CHARACTERS // 2
    return text if len(text) <= _READ_CHARACTERS else f"{text[:half]} {text[-half:]}"


def _top(logits: np.ndarray, k: int) -> np.ndarray:
    """Each row's best columns, best first. The k-th highest of some groups' highest is a bar that
    few clear, which is many times quicker than partitioning a whole vocabulary."""
    groups = min(max(k, 512), logits.shape[1])
    grouped = logits[:, : logits.shape[1] // groups * groups].reshape(len(logits), -1, groups)
    rows, columns = np.nonzero(logits >= np.sort(grouped.max(1))[:, [-k]])
    ranked = columns[np.lexsort((-logits[rows, columns], rows))]
    return ranked[rows.searchsorted(np.arange(len(logits)))[:, None] + np.arange(k)]


def open_prompter(model: ModelRef) -> Prompter:
    return Prompter(model.folder())
