"""Starting a project from a file, and adding another file's texts."""

from typing import Any

from flask_openapi3 import FileStorage
from pydantic import BaseModel, Field

from interval import limits
from interval.errors import Conflict
from interval.project import Project, recognise_catch_all
from interval.review import file_preview
from interval.web.api.routes import Routes
from interval.web.schemas import Body, Reply
from interval.web.transfers import received, takes_file
from interval.web.workspace import project, workspace

routes = Routes("uploads")


class Columns(Body):
    text_columns: list[str] | None = Field(
        default=None, description="Found if not given; may be several."
    )
    label_column: str | list[str] | None = Field(default=None, description="Or one for each tag.")
    blank_is_none: bool | None = Field(default=None, description="Whether a blank means no tag.")
    header: bool | None = None
    encoding: str | None = None
    sheet: str | None = None

    def arguments(self, name: str) -> dict[str, Any]:
        same = self.model_dump(include=Reading.model_fields.keys() - {"text_columns"})
        return same | {"text_column": self.text_columns or None, "name": name}


class Reading(Columns):
    guess_column: str | None = Field(default=None, description="From another system; only hints.")


class Adding(Reading):
    batch: str | None = Field(default=None, description="A name. By default, that of the file.")


class NewClass(Body):
    name: str
    description: str = ""


class Previewing(Reading):
    multi_label: bool | None = Field(default=None, description="By default, as the labels are.")


class Founding(Adding):
    multi_label: bool = Field(default=False, description="A text has any number of the classes.")
    renamed: dict[str, str] = Field(
        default={}, description="The class for each label that calls it something else."
    )
    classes: list[NewClass] | None = Field(
        default=None, description="By default, those in the labels."
    )
    catch_all: str | None = Field(
        default=None, description="The class for anything else. Recognised if left out."
    )
    seed: int = 0


class Named(Body):
    classes: list[NewClass] = Field(max_length=limits.CLASSES)


class Recognised(Reply):
    catch_all: str | None


class Upload(BaseModel):
    file: FileStorage
    options: Adding = Adding()


class TrialUpload(BaseModel):
    file: FileStorage
    options: Previewing = Previewing()


class FirstUpload(BaseModel):
    file: FileStorage
    options: Founding = Founding()


class Added(Reply):
    first_id: int
    texts: int


@routes.on("post", "/files/preview")
@takes_file
def preview_file(form: TrialUpload) -> file_preview.FilePreview:
    """How a file would be read. Nothing is kept."""
    existing = project() if workspace().has_project else None
    with received(form.file) as (file, name):
        options: Any = form.options.arguments(name) | {"multi_label": form.options.multi_label}
        return file_preview.preview_file(file, project=existing, **options)


@routes.on("post", "/classes/preview")
def preview_classes(body: Named) -> Recognised:
    """Which of these classes would be taken to be for anything else. Nothing is kept."""
    at = recognise_catch_all([(each.name, each.description) for each in body.classes])
    return Recognised(catch_all=None if at is None else body.classes[at].name)


@routes.on("post", "/project")
@takes_file
def create_project(form: FirstUpload) -> Added:
    """Make the project from a file, and start indexing it."""
    if workspace().has_project:
        raise Conflict("There is a project here already. Add texts to it, or serve a new folder.")
    how = form.options
    classes = [(each.name, each.description) for each in how.classes or ()]
    with received(form.file) as (file, name):
        options = how.arguments(name) | how.model_dump(
            include={"batch", "catch_all", "renamed", "multi_label"}, exclude_unset=True
        )
        Project.create(workspace().folder, file, classes or None, how.seed, **options).close()
    return Added(first_id=0, texts=len(project()))


@routes.on("post", "/project/texts")
@takes_file
def add_texts(form: Upload) -> Added:
    """Append a file's rows to the project."""
    with received(form.file) as (file, name):
        ids = project().add_texts(file, batch=form.options.batch, **form.options.arguments(name))
    return Added(first_id=ids.start, texts=len(ids))
