"""`interval new` and `interval add`."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from interval.cli import common
from interval.cli.common import given, say

Source = Annotated[Path, Argument(metavar="FILE", help="A table, or a folder of .txt files.")]
Name = Annotated[
    str | None, Option("--batch", help="A name for these texts. By default, that of the file.")
]


def new(
    project: common.ProjectFolder,
    file: Source,
    classes: common.ClassList = None,
    batch: Name = None,
    text_column: common.TextColumns = None,
    label_column: common.LabelColumn = None,
    guess_column: common.GuessColumn = None,
    header: common.Header = None,
    encoding: common.Encoding = None,
    sheet: common.Sheet = None,
    tags: Annotated[
        bool, Option("--tags", "--multi-label", help="A text has any number of the classes.")
    ] = False,
    blank_is_none: common.BlankIsNone = None,
    seed: Annotated[int, Option(help="The seed of every random choice.")] = 0,
    language: Annotated[
        str | None, Option(help="A code such as de. Detected if not given.")
    ] = None,
    encoder: common.EncoderName = None,
    topic_encoder: common.TopicEncoderName = None,
    prompt_model: common.PromptModelName = None,
    pipeline: common.PipelineName = None,
    templates: common.TemplatePack = None,
) -> None:
    """Import a file of texts into a new project."""
    from interval.project import Project

    options = given(text_column=text_column, label_column=label_column, language=language)
    options |= given(batch=batch)
    options |= given(header=header, encoding=encoding, sheet=sheet, guess_column=guess_column)
    options |= given(topic_encoder=topic_encoder, multi_label=tags, blank_is_none=blank_is_none)
    options |= common.given(
        templates=templates, encoder=encoder, prompt_model=prompt_model, pipeline=pipeline
    )
    with Project.create(project, file, common.parse_classes(classes), seed, **options) as made:
        status = made.status()
    say(
        f"Imported {status.texts:,} texts ({status.distinct:,} distinct, {status.labels:,} "
        f"labelled) from the column {' + '.join(status.text_columns)}.",
        f"{'Tags' if tags else 'Classes'}: {', '.join(status.classes) or 'none yet'}. "
        f"Language: {status.language}.",
    )
    if guess_column:
        say(f"{status.guesses:,} distinct texts have a guess that names a class.")
    if status.catch_all:
        say(f"{status.catch_all} is for anything else; 'interval classes catch-all' changes that.")
    if not status.pipeline:
        say("Names of people and places are not recognised: there is no spaCy pipeline for them.")
    finding = f", or 'interval topics {project}' to find classes" * (len(status.classes) < 2)
    say(f"Next: interval serve {project}{finding}")


def add(
    project: common.ProjectFolder,
    file: Source,
    batch: Name = None,
    text_column: common.TextColumns = None,
    label_column: common.LabelColumn = None,
    guess_column: common.GuessColumn = None,
    header: common.Header = None,
    encoding: common.Encoding = None,
    sheet: common.Sheet = None,
    blank_is_none: common.BlankIsNone = None,
) -> None:
    """Add another file's texts to a project, as a batch."""
    options = given(text_column=text_column, label_column=label_column, guess_column=guess_column)
    options |= given(batch=batch)
    with common.open_project(project) as opened:
        ids = opened.add_texts(
            file,
            **options,
            **given(header=header, encoding=encoding, sheet=sheet, blank_is_none=blank_is_none),
        )
        name = opened.batches[-1].name
    say(
        f"Added {len(ids):,} texts, with ids from {ids[0]} to {ids[-1]}.",
        f"To see how they differ: {shlex.join(['interval', 'batches', str(project), name])}",
    )
