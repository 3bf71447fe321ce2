"""Scoring against a labelled file, and comparing with an earlier export."""

from flask_openapi3 import FileStorage
from pydantic import BaseModel

from interval import review
from interval.evaluation.report import Evaluation, evaluate
from interval.review.comparison import Comparison
from interval.web.api.routes import Routes
from interval.web.api.uploads import Columns
from interval.web.transfers import received, takes_file
from interval.web.workspace import project, workspace

scoring, comparing = Routes("scoring"), Routes("comparing")


class LabelledFile(BaseModel):
    file: FileStorage
    options: Columns = Columns()


class EarlierModel(BaseModel):
    file: FileStorage


@scoring.on("post", "/evaluate")
@takes_file
def evaluate_file(form: LabelledFile) -> Evaluation:
    """Score the model on a labelled file, less the texts that it was taught. Nothing is kept."""
    served = workspace().model() if workspace().is_model else project()
    with received(form.file) as (file, name):
        options = {k: v for k, v in form.options.arguments(name).items() if v is not None}
        return evaluate(served, file, **options)


@comparing.on("post", "/compare")
@takes_file
def compare_model(form: EarlierModel) -> Comparison:
    """What changes class from a downloaded model's zip, and which is right more often."""
    with received(form.file) as (file, name):
        return review.compare(project(), file, upload=name)
