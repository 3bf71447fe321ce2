"""Entities and parts of speech, from spaCy."""

import importlib.metadata
import re
import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from interval.corpus.bag import Bag
from interval.errors import IntervalError, quote

READ_CHARACTERS = 3_000

# What each tag is called in a rule's plain words.
ENTITIES = {
    "CARDINAL": "a number",
    "MONEY": "an amount of money",
    "PERCENT": "a percentage",
    "DATE": "a date or period",
    "TIME": "a time of day",
    "URL": "a web address",
    "EMAIL": "an e-mail address",
    "PHONE": "a phone number",
    "ORDINAL": "a rank, such as “first”",
    "QUANTITY": "a measurement",
    "PERSON": "a person's name",
    "ORG": "an organisation's name",
    "GPE": "a country, state or city",
    "LOC": "a place",
    "FAC": "a building or road",
    "NORP": "a nationality, religion or party",
    "PRODUCT": "a product's name",
    "EVENT": "a named event",
    "WORK_OF_ART": "the title of a work",
    "LAW": "a named law",
    "LANGUAGE": "a language's name",
    "MISC": "some other name",
}
PARTS_OF_SPEECH = {
    "ADJ": "an adjective",
    "ADP": "a preposition",
    "ADV": "an adverb",
    "AUX": "an auxiliary verb",
    "CCONJ": "a joining word, such as “and”",
    "DET": "a determiner, such as “the”",
    "INTJ": "an exclamation",
    "NOUN": "a noun",
    "NUM": "a numeral",
    "PART": "a particle, such as “not”",
    "PRON": "a pronoun",
    "PROPN": "a proper name",
    "PUNCT": "punctuation",
    "SCONJ": "a word such as “if” or “because”",
    "SYM": "a symbol",
    "VERB": "a verb",
    "X": "an unclassifiable word",
}

_NUMBER, _SIGN = {"LIKE_NUM": True}, {"IS_CURRENCY": True}
_UNITS = ["dollar", "dollars", "euro", "euros", "pound", "pounds", "usd", "eur", "gbp", "cents"]
_MONTH = {"LOWER": {"REGEX": r"^(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
                             r"(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember|\.)?$"}}  # fmt: skip
_TOKEN_PATTERNS = {
    "entity:CARDINAL": [[_NUMBER]],
    "pos:NUM": [[_NUMBER]],
    "entity:MONEY": [[_SIGN, _NUMBER], [_NUMBER, _SIGN], [_NUMBER, {"LOWER": {"IN": _UNITS}}]],
    "entity:PERCENT": [[_NUMBER, {"LOWER": {"IN": ["%", "percent"]}}]],
    "entity:DATE": [[_NUMBER, _MONTH], [_MONTH, _NUMBER]],
    "entity:URL": [[{"LIKE_URL": True}]],
    "entity:EMAIL": [[{"LIKE_EMAIL": True}]],
}
# These span punctuation at which tokenisers split in ways that differ by language.
_DATE = r"\b(?:\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.](?:\d{4}|\d\d))\b"
_TEXT_PATTERNS = {
    "entity:DATE": _DATE,
    "entity:TIME": r"(?i)\b(?:[012]?\d:[0-5]\d|1?\d ?[ap]m)\b",
    "entity:PHONE": rf"(?<![\d.,-])(?!{_DATE})\+?\(?\d(?:[ ()-]{{0,2}}\d){{8,14}}(?!\d)",
    "entity:URL": r"https?://[^\s\"<>]+",
}
WITHOUT_PIPELINE = frozenset(_TOKEN_PATTERNS | _TEXT_PATTERNS)


def installed_pipelines() -> list[str]:
    """Trained spaCy pipelines on this machine, found without importing spaCy."""
    return sorted(point.name for point in importlib.metadata.entry_points(group="spacy_models"))


class Tagger:
    def __init__(self, language: str, pipeline: str | None) -> None:
        import spacy
        from spacy.matcher import Matcher

        # spaCy imports the package that it is given, so a project must not name just any.
        if pipeline and pipeline not in installed_pipelines():
            raise IntervalError(
                f"This project uses the spaCy pipeline {quote(pipeline)}, which is not installed. "
                "Install it with 'python -m spacy download' and its name."
            )
        if pipeline:
            self.nlp = spacy.load(pipeline, exclude=["parser", "lemmatizer", "senter"])
        else:
            self.nlp = spacy.blank("en" if language == "en" else "xx")
        self.matcher = Matcher(self.nlp.vocab)
        for tag, patterns in _TOKEN_PATTERNS.items():
            self.matcher.add(tag, patterns)
        self.patterns = {tag: re.compile(pattern) for tag, pattern in _TEXT_PATTERNS.items()}
        self._busy = threading.Lock()

    def _tags(self, doc: Any, text: str) -> dict[str, tuple[int, int]]:
        found: dict[str, tuple[int, int]] = {}
        for span in doc.ents:
            label = "PERSON" if span.label_ == "PER" else span.label_
            found.setdefault(f"entity:{label}", (span.start_char, span.end_char))
        for span in self.matcher(doc, as_spans=True):
            found.setdefault(span.label_, (span.start_char, span.end_char))
        for tag, pattern in self.patterns.items():
            if match := pattern.search(text):
                found.setdefault(tag, match.span())
        for first in np.unique(doc.to_array("POS"), return_index=True)[1].tolist():
            token = doc[first]
            found.setdefault(f"pos:{token.pos_}", (token.idx, token.idx + len(token)))
        return found

    def tag(self, texts: Sequence[str]) -> tuple[Bag, np.ndarray]:
        """Each text's tags, such as "entity:MONEY", and where each first occurs."""
        read = [text[:READ_CHARACTERS] for text in texts]
        with self._busy, self.nlp.memory_zone():  # or spaCy keeps every word that it has seen
            found = list(map(self._tags, self.nlp.pipe(read, batch_size=32), read))
        spans = np.array([span for tags in found for span in tags.values()], np.int32)
        return Bag.of_names([list(tags) for tags in found]), spans.reshape(-1, 2)


@lru_cache(maxsize=2)
def load_tagger(language: str, pipeline: str | None) -> Tagger:
    return Tagger(language, pipeline)
