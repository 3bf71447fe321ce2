"""Classifying new texts, with a project's current model or with an exported one."""

from pydantic import Field

from interval import limits
from interval.review import Shift, TextExplanation
from interval.web.api.routes import Routes
from interval.web.schemas import Body, Reply
from interval.web.workspace import workspace

routes = Routes("prediction")


Cell = str | int | float | bool | None


class Texts(Body):
    texts: list[str] = Field(max_length=1000)
    columns: dict[str, list[Cell]] | None = Field(
        None, description="For rules that read columns: each one's cells, in the order of `texts`."
    )
    shift: bool = Field(False, description="Also say how they differ from what was taught.")


class Text(Body):
    text: str
    columns: dict[str, Cell] | None = None


class Prediction(Reply):
    label: str | list[str]
    confidence: float
    probabilities: dict[str, float]
    source: str  # what decided: a "label", a "rule" or the "model"
    review: bool  # the operating point sends it to a person


class Predictions(Reply):
    predictions: list[Prediction]
    unchecked: list[str]  # columns that rules read; without `columns`, those rules are passed over
    shift: Shift | None


def _check_length(*texts: str) -> None:
    longest = max(map(len, texts), default=0)
    limits.check("A text", longest, limits.TEXT_CHARACTERS, "characters", "Shorten it.")


@routes.on("post", "/predict")
def predict(body: Texts) -> Predictions:
    """Classify texts. A project's model first catches up with every answer."""
    _check_length(*body.texts)
    model = workspace().model()
    rows, names = model.rows(body.texts, body.columns), model.classes_.tolist()
    decided = model.decide(rows)
    return Predictions(
        predictions=[
            Prediction(
                label=decided.labels[at],
                confidence=decided.confidence[at],
                probabilities=dict(zip(names, probs, strict=True)),
                source=decided.source(at),
                review=decided.review[at],
            )
            for at, probs in enumerate(decided.probs.round(4).tolist())
        ],
        unchecked=model.columns if body.columns is None else [],
        shift=model.shift(rows, decided) if body.shift else None,
    )


@routes.on("post", "/explain")
def explain(body: Text) -> TextExplanation:
    """The label or rule that decides any text's class, or else the words that weigh most."""
    _check_length(body.text)
    return workspace().model().explain(body.text, body.columns)
