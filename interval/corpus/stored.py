"""A project's corpus, of which only the first docs need fit in memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from interval import tuning
from interval.corpus.bag import Bag
from interval.corpus.texts import Corpus, Texts
from interval.files.cells import as_column
from interval.store import Store, batches, rows
from interval.store.texts import StoredTexts

_PART_TEXTS = 50_000
Split = Callable[[list[str]], Bag]


class _Part(Texts):
    def __init__(self, texts: list[str], split: Split) -> None:
        super().__init__(texts)
        self._split = split

    @cached_property
    def words(self) -> Bag:
        return self._split(self.texts)  # type: ignore[arg-type]


class StoredCorpus(Corpus):
    texts: StoredTexts
    has_words = False

    def __init__(self, store: Store, split: Split) -> None:
        """`split` fetches some texts' words from where they are kept."""
        of_row, names = rows.read_docs_of_rows(store), store.get("columns")

        def column(name: str) -> list[str]:
            return as_column(rows.read_column(store, len(of_row), names.index(name)))

        super().__init__(StoredTexts(store, int(of_row.max()) + 1), of_row, names, column)
        self._split, self._kept = split, {0: _Part(self.texts.held, split)}
        self.batches = batches.listed(store)

    def docs_of(self, some: Iterable[batches.Batch]) -> np.ndarray:
        """A mask of the docs that have a row in any of these batches."""
        found = np.zeros(len(self), bool)
        for each in some:
            found[self.of_row[each.rows : each.text_ids.stop]] = True
        return found

    @property
    def held(self) -> int:
        return len(self.texts.held)

    def read_words(self) -> None:
        """So that no search or preview has to wait for that."""
        self.has_words = self.has_words or all(len(part.words) for _, part in self.parts())

    def parts(self) -> Iterator[tuple[int, Texts]]:
        """As many characters again as are held stay in memory once they are read."""
        yield 0, self._kept[0]
        mean = 1 + sum(map(len, self.texts.held[:1000])) // min(self.held, 1000)
        size = int(np.clip(tuning.POOL_CHARACTERS // 10 // mean, 1, _PART_TEXTS))
        for start in range(self.held, len(self), size):
            part = self._kept.get(start) or _Part(self.texts[start : start + size], self._split)
            if (start - self.held) * mean < tuning.POOL_CHARACTERS:
                self._kept[start] = part
            yield start, part

    def read(self, docs: Sequence[int]) -> list[str]:
        return self.texts.take(docs)

    @cached_property
    def blank(self) -> np.ndarray:
        return np.isin(np.arange(len(self)), self.texts.blank())
