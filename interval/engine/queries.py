"""A query as the expert sees it."""

from dataclasses import dataclass, field
from html import escape

from interval.engine.core import Engine
from interval.engine.previews import Preview, preview
from interval.rules import Rule, parse_condition
from interval.rules.wording import Segment, sentence
from interval.store.sessions import QueryRow


@dataclass(frozen=True)
class Query:
    """`kind` is "instance" (which class is `text`?), "rule" (does `rule` hold?) or, in recipes
    where the expert writes the rules, "group" (which rule covers `examples`?)."""

    id: int
    kind: str
    cost: float
    text_id: int | None  # for a rule, the text that it was found in
    text: str | None
    rule: Rule | None = None
    label: str | None = None  # the class proposed for the rule
    example_ids: list[int] = field(default_factory=list)
    examples: list[str] = field(default_factory=list)  # the rule's matches, or the text's group
    preview: Preview | None = field(default=None, repr=False)

    @property
    def coverage(self) -> int | None:
        return self.preview and self.preview.coverage  # type: ignore[return-value]

    @property
    def sentence(self) -> list[Segment]:
        """The rule in plain words, as runs of text that are stressed or not."""
        return sentence(self.preview.words, self.label) if self.preview and self.label else []

    def __str__(self) -> str:
        if self.kind == "rule":
            return "".join(text for text, _ in self.sentence)
        return "\n".join(self.examples) if self.kind == "group" else self.text or ""

    def _repr_html_(self) -> str:
        if self.preview:
            about = "about " * self.preview.estimated
            title = f"{_html(self.sentence, 'b')} ({about}{self.coverage:,} texts)"
            items = [_html(excerpt, "mark") for excerpt in self.preview.excerpts]
        elif self.kind == "group":
            title, items = "Which rule covers these texts?", list(map(escape, self.examples))
        else:
            title, items = f"Which class is text {self.text_id}?", [escape(self.text or "")]
        listed = "".join(f"<li>{item}</li>" for item in items)
        # These classes keep Jupyter from reading dollar signs as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore"><p>{title}</p><ul>{listed}</ul></div>'


def _html(segments: list[Segment], tag: str) -> str:
    return "".join(f"<{tag}>{escape(t)}</{tag}>" if on else escape(t) for t, on in segments)


def present(engine: Engine, row: QueryRow, cost: float) -> Query:
    docs = engine.library().docs
    ids, texts = docs.first_row[row.docs].tolist(), [docs.texts[doc] for doc in row.docs]
    about = (row.id, row.kind, cost, ids[0] if ids else None, texts[0] if texts else None)
    if row.condition is None:
        return Query(*about, example_ids=ids, examples=texts)
    rule = Rule(parse_condition(row.condition), engine.state().classes.of(row.class_id).name)
    shown = preview(engine, rule.condition)
    return Query(*about, rule, rule.label, shown.example_ids, shown.examples, shown)
