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
from interval.features import large
from interval.features.encoder import load_encoder, open_topic_encoder
from interval.features.entities import load_tagger
from interval.features.hub import ModelRef
from interval.features.settings import Settings

FOR_ALL = ("words", "embedding")  # the other families are slow
TOPIC = "topic"


@dataclass(frozen=True, eq=False)
class Block:
    """One family's features of some texts: a list of names or ids each, and perhaps a vector."""

    bag: Bag
    dense: np.ndarray | None = None  # texts × width, float16

    def head(self, size: int) -> "Block":
        size = min(size, len(self.bag))
        return Block(self.bag.head(size), None if self.dense is None else self.dense[:size])

    def take(self, docs: np.ndarray) -> "Block":
        """Of ascending docs. A slow family leaves out those that it does not reach."""
        docs = docs[docs < len(self.bag)]
        return Block(self.bag.take(docs), None if self.dense is None else self.dense[docs])


@dataclass(frozen=True)
class Family:
    name: str
    inputs: object  # all that its block depends on, besides the texts
    compute: Callable[[Sequence[str]], Block]  # any machine can run it
    mined: tuple[str, ...] = ()  # the kinds of predicate that are mined from its names
    template: str | None = None
    taught: bool = True  # if not, it is computed only for a rule that reads it


def family_of(kind: str, template: str | None = None) -> str:
    """The one whose names this kind of predicate looks in."""
    return {"entity": "tags", "pos": "tags", "prompt": f"prompt:{template}"}.get(kind, "words")


def _words(texts: Sequence[str]) -> Block:
    return Block(Texts(texts).words)


def _embedding(settings: Settings, texts: Sequence[str]) -> Block:
    """The encoder's token ids, and its vector of length 1."""
    pieces, vectors = load_encoder(settings.encoder).read(texts)
    return Block(pieces, vectors.astype(np.float16))


def _topic(model: ModelRef, texts: Sequence[str]) -> Block:
    vectors = large.model(open_topic_encoder, model).embed(texts)
    return Block(Bag.of_ids([[]] * len(texts)), vectors.astype(np.float16))


def _tags(settings: Settings, texts: Sequence[str]) -> Block:
    """Names such as "entity:MONEY" and "pos:NUM"."""
    tags, spans = load_tagger(settings.language, settings.pipeline).tag(texts)
    return Block(replace(tags, spans=spans))


def _prompt(settings: Settings, template: str, texts: Sequence[str]) -> Block:
    """The likeliest words for the blank, best first, and the model's state there."""
    from interval.features.prompts import open_prompter

    words, state = large.model(open_prompter, settings.prompt_model).fill(
        texts, template, settings.top_k
    )
    return Block(words, state.astype(np.float16))


def families(settings: Settings) -> list[Family]:
    tagger = ("tags", settings.language, settings.pipeline)
    found = [
        Family("tags", tagger, partial(_tags, settings), ("entity",)),
        Family("words", "words", _words, ("starts", "ngram")),
        Family("embedding", settings.encoder, partial(_embedding, settings)),
    ]
    for name, template in settings.templates.items():
        inputs = (settings.prompt_model, template.text, settings.top_k)
        compute = partial(_prompt, settings, template.text)
        # Beside a topic encoder, asking for the topic adds nothing (docs/results.md).
        taught = not (name == TOPIC and settings.topic_encoder)
        found.append(Family(family_of("prompt", name), inputs, compute, ("prompt",), name, taught))
    if model := settings.topic_encoder:
        found.append(Family(TOPIC, (model, tuning.TOPIC_TOKENS), partial(_topic, model)))
    return found
