"""`interval export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from interval.cli import common
from interval.cli.common import say
from interval.errors import IntervalError


def export(
    project: common.ProjectFolder,
    folder: Annotated[Path | None, Argument(help="Short for --model.")] = None,
    model: Annotated[Path | None, Option("--model", "-o", help="A folder for the model.")] = None,
    labels: Annotated[Path | None, Option(help="A file for every row with its label.")] = None,
    rules: Annotated[Path | None, Option(help="A file for the rules.")] = None,
    student: common.StudentKind = "default",
    onnx: Annotated[bool, Option("--onnx", help="Also write the model as ONNX.")] = False,
    format: Annotated[
        str | None, Option(help="For --labels: label-studio, prodigy or doccano.")
    ] = None,
    engine: common.EngineName = "local",
    scheduler: common.Scheduler = None,
) -> None:
    """Write the model, the labelled file or the rules."""
    model = model or folder
    with common.open_project(project) as opened:
        if not (model or labels or rules):
            raise IntervalError("Nothing to export. Give --model, --labels or --rules.")
        if rules:
            opened.rules.save(rules)
            say(f"Wrote the rules to {rules}.")
        if model or labels:
            opened.log.state().require_classes()
            with common.progress_bar("Indexing") as progress:
                opened.current.ready(progress=progress)
        if model:
            opened.export(model, student, onnx)
            say(f"Wrote the model to {model}.")
        if labels:
            with common.progress_bar("Classifying") as progress:
                opened.export_labels(labels, format, student, engine, scheduler, progress)
            say(f"Wrote {len(opened):,} labelled rows to {labels}.")
