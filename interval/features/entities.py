"""Entities and parts of speech, from spaCy."""

import importlib.metadata
import importlib.util
import threading
import tomllib
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import regex

from interval.corpus.bag import Bag
from interval.errors import IntervalError, quote
from interval.features.layout import read_config
from interval.packs import PACKS
from interval.text.words import UNSPACED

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

_WORTH_SEARCHING = regex.compile(r"[\d@]|://|www\.")
_BY_PATTERN = ("CARDINAL", "MONEY", "PERCENT", "DATE", "TIME", "URL", "EMAIL", "PHONE")
# spaCy also knows a language's words for numbers, and addresses without "http".
_NUMBER, _UNITS = (
    {"LIKE_NUM": True},
    ["dollar", "dollars", "euro", "euros", "pound", "pounds", "cents"],
)
_TOKEN_PATTERNS = {
    "entity:CARDINAL": [[_NUMBER]],
    "pos:NUM": [[_NUMBER]],
    "entity:MONEY": [[_NUMBER, {"LOWER": {"IN": _UNITS}}]],
    "entity:PERCENT": [[_NUMBER, {"LOWER": "percent"}]],
    "entity:URL": [[{"LIKE_URL": True}]],
}


@cache
def _text_patterns() -> dict[str, Any]:
    """Tokenisers split in ways that differ by language, so these read the text itself."""
    listed = tomllib.loads((PACKS / "entities.toml").read_text("utf-8"))
    months, money, percent, joined_money, joined_percent = (
        f"(?:{'|'.join(listed[name].split())})"
        for name in ("months", "currencies", "percent", "joined_currencies", "joined_percent")
    )
    letter = rf"[\w--[{UNSPACED}\p{{Hangul}}]]"  # one that would be part of the same word
    start, end = f"(?<!{letter})", f"(?!{letter})"
    number, day = r"(?<!\d[.,])\d++(?:[.,]\d++)*+", r"\d\d?(?:st|nd|rd|th|er|[.º])?"
    date = rf"{start}(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[/.]\d\d?[/.](?:\d{{4}}|\d\d)){end}"
    patterns = {
        "entity:CARDINAL": rf"{start}{number}{end}",
        "pos:NUM": rf"{start}{number}{end}",
        "entity:MONEY": rf"\p{{Sc}} ?{number}"
        rf"|{start}{number} ?(?:\p{{Sc}}|{money}{end}|{joined_money})",
        "entity:PERCENT": rf"{start}(?:{number} ?(?:[%％٪]|{percent}{end}|{joined_percent})"
        rf"|%{number}{end})",
        "entity:DATE": rf"{date}|{start}\d{{1,4}}(?:[年년] ?\d\d?[月월]|[月월] ?\d\d?[日号일])"
        rf"|{start}(?:{day} (?:(?:de|of) )?{months}|{months}\.? (?:\d{{4}}|{day})){end}"
        rf"|{start}\d\d?\.? \p{{L}}{{3,}}\.? (?:19|20)\d\d{end}",  # a month in any other language
        "entity:TIME": rf"{start}(?:(?:[012]?\d[:h][0-5]\d|1?\d ?[ap]m|\d\d? uhr){end}"
        rf"|\d\d?[時点시])",
        "entity:PHONE": rf"(?<![\d.,-])(?!{date})\+?\(?\d(?:[ ()-]{{0,2}}\d){{8,14}}(?!\d)",
        "entity:URL": rf"(?:https?://|{start}www\.)[!#-;=?-~]+",
        "entity:EMAIL": rf"(?<![{letter}.+-])[{letter}.+-]++@[{letter}-]+(?:\.[{letter}-]+)+",
    }
    return {tag: regex.compile(each, regex.I | regex.V1) for tag, each in patterns.items()}


@cache
def findable(pipeline: str | None) -> frozenset[str]:
    """The tags that a project with this pipeline can find. German's, for one, has no GPE."""
    tags = {"pos:NUM", *(f"entity:{name}" for name in _BY_PATTERN)}
    if pipeline and pipeline not in installed_pipelines():  # indexing will say what to install
        return frozenset(
            {*(f"entity:{e}" for e in ENTITIES), *(f"pos:{p}" for p in PARTS_OF_SPEECH)}
        )
    if pipeline and (package := importlib.util.find_spec(pipeline)) and package.origin:
        labels = read_config(Path(package.origin).parent, "meta.json").get("labels", {})
        tags |= set(map(_entity, labels.get("ner", ())))
        tagged = not {"tagger", "morphologizer"}.isdisjoint(labels)
        tags |= {f"pos:{name}" for name in PARTS_OF_SPEECH if tagged}
    return frozenset(tags)


def _entity(label: str) -> str:
    return f"entity:{'PERSON' if label == 'PER' else label}"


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
        self._busy = threading.Lock()

    def _tags(self, doc: Any, text: str) -> dict[str, tuple[int, int]]:
        found: dict[str, tuple[int, int]] = {}
        for span in doc.ents:
            found.setdefault(_entity(span.label_), (span.start_char, span.end_char))
        for tag, pattern in _text_patterns().items() if _WORTH_SEARCHING.search(text) else ():
            if tag not in found and (match := pattern.search(text)):
                found[tag] = match.span()
        for span in self.matcher(doc, as_spans=True):
            found.setdefault(span.label_, (span.start_char, span.end_char))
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
