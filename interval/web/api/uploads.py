"""Starting a project from a file, and adding another file's texts."""

from typing import Any

from flask_openapi3 import FileStorage
from pydantic import BaseModel, Field

from interval import files
from interval.engine.classes import Classes
from interval.engine.state import OWNER
from interval.errors import Conflict
from interval.project import Project
from interval.review.file_preview import FilePreview, preview_table
from interval.review.views import View
from interval.web.api.common import Body, Routes
from interval.web.transfers import received, takes_file
from interval.web.workspace import project, workspace

routes = Routes("uploads")


class Reading(Body):
    text_columns: list[str] | None = Field(
        default=None, description="Found if not given; may be several."
    )
    label_column: str | None = None
    header: bool | None = None
    encoding: str | None = None
    sheet: str | None = None

    def columns(self) -> dict[str, Any]:
        return {"text_column": self.text_columns or None, "label_column": self.label_column}


class NewClass(Body):
    name: str
    description: str = ""


class Founding(Reading):
    classes: list[NewClass] | None = Field(
        default=None, description="By default, those in the labels."
    )
    seed: int = 0


class Upload(BaseModel):
    file: FileStorage
    options: Reading = Reading()


class FirstUpload(BaseModel):
    file: FileStorage
    options: Founding = Founding()


class Added(View):
    first_id: int
    texts: int


def _table(upload: FileStorage, how: Reading) -> files.Table:
    hints = [*(how.text_columns or ()), *filter(None, [how.label_column])]
    with received(upload) as (file, name):
        return files.read_table(
            file, name=name, header=how.header, encoding=how.encoding, sheet=how.sheet, hints=hints
        )


@routes.on("post", "/files/preview")
@takes_file
def preview_file(form: Upload) -> FilePreview:
    """How a file would be read. Nothing is kept."""
    usual = project().status().text_columns if workspace().has_project else []
    return preview_table(_table(form.file, form.options), **form.options.columns(), prefer=usual)


@routes.on("post", "/project")
@takes_file
def create_project(form: FirstUpload) -> Added:
    """Make the project from a file, and start indexing it."""
    if workspace().has_project:
        raise Conflict("There is a project here already. Add texts to it, or serve a new folder.")
    how = form.options
    classes = [(each.name, each.description) for each in how.classes or ()]
    Classes().additions(classes, OWNER)  # refuses a repeated name, which the dict would hide
    folder, table = workspace().folder, _table(form.file, how)
    Project.create(folder, table, dict(classes) or None, how.seed, **how.columns()).close()
    return Added(first_id=0, texts=len(project()))


@routes.on("post", "/project/texts")
@takes_file
def add_texts(form: Upload) -> Added:
    """Append a file's rows to the project."""
    ids = project().add_texts(_table(form.file, form.options), **form.options.columns())
    project().engine.warm_up()
    return Added(first_id=ids.start, texts=len(ids))
