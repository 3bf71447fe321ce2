"""A project's progress, in figures that need no model."""

from dataclasses import dataclass

from interval.teaching.current import Current


@dataclass(frozen=True)
class Status:
    texts: int  # rows, repeats included
    distinct: int
    indexed: int  # of the distinct texts
    learning: bool  # the model that pages show is catching up
    labels: int  # distinct texts with a label
    guesses: int  # and with a guess from another system
    rules: int  # in use
    rejected_rules: int
    audited: int
    classes: list[str]
    multi_label: bool  # they are tags, of which a text has any number
    catch_all: str | None  # the class for anything else
    labels_by_class: dict[str, int]
    text_columns: list[str]
    recipe: str
    language: str
    encoder: str
    topic_encoder: str | None
    prompt_model: str | None
    templates: list[str]
    pipeline: str | None  # spaCy's; without one, names are not recognised
    failures: dict[str, str]  # by background job


def status(current: Current) -> Status:
    now = current.snapshot()
    state, settings = now.state, now.settings
    indexed = current.cache.indexed()
    return Status(
        len(now.corpus.of_row),
        len(now.corpus),
        indexed if indexed < now.corpus.held else len(now.corpus),  # the others need nothing
        current.learning,
        len(state.labels),
        len(state.guessed),
        sum(known.in_use for known in state.rules),
        sum(known.verdict == "no" for known in state.rules),
        len(state.audited),
        state.classes.names,
        state.classes.task.multi_label,
        state.classes.catch_all.name if state.classes.catch_all else None,
        {each.name: state.label_counts[each.id] for each in state.classes.all},
        current.store.get("text_columns"),
        state.recipe,
        settings.language,
        settings.encoder.name,
        settings.topic_encoder.name if settings.topic_encoder else None,
        settings.prompt_model.name if settings.prompt_model else None,
        list(settings.templates),
        settings.pipeline,
        current.failures.all(),
    )
