"""A rule as it is shown to a person: how much it covers, and a fair sample of its matches."""

import zlib
from dataclasses import dataclass

import numpy as np

from interval.engine.core import Engine
from interval.rules import Condition, wording
from interval.rules.wording import Segment

EXAMPLES = 5


@dataclass(frozen=True)
class Preview:
    words: list[Segment]  # what follows "Texts that"
    coverage: int  # rows matched
    estimated: bool  # scaled up from the texts indexed so far
    example_ids: list[int]
    examples: list[str]
    excerpts: list[list[Segment]]  # the examples, cut to the evidence and with it marked


def preview(engine: Engine, condition: Condition, whole: bool = False) -> Preview:
    """`whole` waits until the condition can be matched against every text."""
    library = engine.library()
    docs, corpus = engine.match(condition, whole)
    random = np.random.default_rng([engine.seed, zlib.crc32(condition.key.encode())])
    shown = random.choice(docs, min(EXAMPLES, len(docs)), replace=False).tolist()
    return Preview(
        wording.describe(condition, library.settings.templates),
        library.coverage(docs, len(corpus)),
        len(corpus) < len(library),
        library.docs.first_row[shown].tolist(),
        [corpus.texts[doc] for doc in shown],
        [wording.highlight(condition, corpus, doc) for doc in shown],
    )
