"""The model, the labelled file and the rules."""

from pathlib import Path
from typing import Literal
from zipfile import ZipFile

from pydantic import BaseModel
from werkzeug import Response

from interval import tuning
from interval.web.api.routes import Routes
from interval.web.transfers import download
from interval.web.workspace import project

routes = Routes("downloads")


class ModelChoice(BaseModel):
    student: Literal["default", "tiny"] = "default"


class LabelsChoice(BaseModel):
    format: Literal["csv", "xlsx", "jsonl", "tsv", "json", "parquet"] = "csv"


class RulesChoice(BaseModel):
    format: Literal["txt", "csv", "xlsx"] = "txt"


@routes.on("get", "/downloads/model")
def download_model(query: ModelChoice) -> Response:
    """A zip of the folder `model`, for `interval.load` and `interval predict`."""

    def write(target: Path) -> None:
        project().export(folder := target.with_name("model"), query.student)
        with ZipFile(target, "w") as archive:  # stored: weights do not compress
            for file in sorted(folder.rglob("*")):
                archive.write(file, file.relative_to(folder.parent))

    return download("model.zip", write)


@routes.on("get", "/downloads/labels")
def download_labels(query: LabelsChoice) -> Response:
    """Every row with its label, confidence and source."""

    def write(target: Path) -> None:
        project().current.indexed(tuning.NEEDED_TEXTS, lambda *_: None)  # as a script would
        project().export_labels(target)

    return download(f"labelled.{query.format}", write)


@routes.on("get", "/downloads/rules")
def download_rules(query: RulesChoice) -> Response:
    """Every rule with its verdict and switch, in a form that can be imported again."""
    return download(f"rules.{query.format}", project().rules.save)
