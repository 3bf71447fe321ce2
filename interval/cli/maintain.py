"""`interval index`, `configure` and `backup`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from interval.cli import common
from interval.cli.common import open_project, say


def index(
    project: common.ProjectFolder,
    engine: common.EngineName = "local",
    scheduler: common.Scheduler = None,
) -> None:
    """Compute all the texts' features now, rather than in the background while teaching."""
    with open_project(project) as opened:
        with common.progress_bar("Indexing") as progress:
            opened.index(progress, engine, scheduler)
        say(f"All {len(opened):,} texts are indexed.")


def configure(
    project: common.ProjectFolder,
    encoder: common.EncoderName = None,
    topic_encoder: common.TopicEncoderName = None,
    prompt_model: common.PromptModelName = None,
    pipeline: common.PipelineName = None,
    templates: common.TemplatePack = None,
) -> None:
    """Change a project's models, or add prompt templates."""
    changes = common.given(
        templates=templates, encoder=encoder, prompt_model=prompt_model, pipeline=pipeline
    )
    with open_project(project) as opened:
        opened.configure(**changes, **common.given(topic_encoder=topic_encoder))


def backup(
    project: common.ProjectFolder,
    folder: Annotated[Path, Argument(help="A new folder, which opens as a project.")],
) -> None:
    """Copy a project, even while it is served."""
    with open_project(project) as opened:
        opened.backup(folder)
    say(f"Backed up to {folder}.")
