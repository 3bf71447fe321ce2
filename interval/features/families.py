"""The families of features: how each is computed, what it depends on, and which rules read it.

Every family gives a `Block`, so the cache stores them all alike.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from interval import tuning
from interval.corpus.bag import Bag
from interval.corpus.texts import Texts
from interval.features.encoder import load_encoder, load_topic_encoder
from interval.features.entities import load_tagger
from interval.features.hub import ModelRef
from interval.features.settings import Settings

TOPIC = "topic"  # this family is slow, so it is computed for the sample alone


@dataclass(frozen=True, eq=False)
class Block:
    """One family's features of some texts: a list of names or ids each, and perhaps a vector."""

    bag: Bag
    dense: np.ndarray | None = None  # texts × width, float16

    def head(self, size: int) -> "Block":
        return Block(self.bag.head(size), None if self.dense is None else self.dense[:size])

    def take(self, docs: np.ndarray) -> "Block":
        return Block(self.bag.take(docs), None if self.dense is None else self.dense[docs])


@dataclass(frozen=True)
class Family:
    name: str
    inputs: object  # all that its block depends on, besides the texts
    compute: Callable[[Sequence[str]], Block]  # any machine can run it
    mined: tuple[str, ...] = ()  # the kinds of predicate that are mined from its names
    matched: tuple[str, ...] = ()  # other kinds that look in them
    template: str | None = None


def _words(texts: Sequence[str]) -> Block:
    return Block(Texts(texts).words)


def _embedding(settings: Settings, texts: Sequence[str]) -> Block:
    """The encoder's token ids, and its vector of length 1."""
    pieces, vectors = load_encoder(settings.encoder).read(texts)
    return Block(pieces, vectors.astype(np.float16))


def _topic(model: ModelRef, texts: Sequence[str]) -> Block:
    vectors = load_topic_encoder(model).embed(texts)
    return Block(Bag.of_ids([[]] * len(texts)), vectors.astype(np.float16))


def _tags(settings: Settings, texts: Sequence[str]) -> Block:
    """Names such as "entity:MONEY" and "pos:NUM"."""
    tags, spans = load_tagger(settings.language, settings.pipeline).tag(texts)
    return Block(replace(tags, spans=spans))


def _prompt(settings: Settings, template: str, texts: Sequence[str]) -> Block:
    """The likeliest words for the blank, best first, and the model's state there."""
    from interval.features.prompts import load_prompter

    words, state = load_prompter(settings.prompt_model).fill(texts, template, settings.top_k)
    return Block(words, state.astype(np.float16))


def families(settings: Settings) -> list[Family]:
    tagger = ("tags", settings.language, settings.pipeline)
    found = [
        Family("tags", tagger, partial(_tags, settings), ("entity",), ("pos",)),
        Family("words", "words", _words, ("starts", "ngram")),
        Family("embedding", settings.encoder, partial(_embedding, settings)),
    ]
    for name, template in settings.templates.items():
        inputs = (settings.prompt_model, template.text, settings.top_k)
        compute = partial(_prompt, settings, template.text)
        found.append(Family(f"prompt:{name}", inputs, compute, ("prompt",), template=name))
    if model := settings.topic_encoder:
        found.append(Family(TOPIC, (model, tuning.TOPIC_TOKENS), partial(_topic, model)))
    return found
