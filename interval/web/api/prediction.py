"""Classifying new texts, with a project's current model or with an exported one."""

from pydantic import Field

from interval import limits
from interval.web.api.routes import Routes
from interval.web.schemas import Body, Reply
from interval.web.workspace import workspace

routes = Routes("prediction")


class Texts(Body):
    texts: list[str] = Field(max_length=1000)


class Prediction(Reply):
    label: str
    confidence: float
    probabilities: dict[str, float]


class Predictions(Reply):
    predictions: list[Prediction]


@routes.on("post", "/predict")
def predict(body: Texts) -> Predictions:
    """Classify texts. A project's model first catches up with every answer."""
    longest = max(map(len, body.texts), default=0)
    limits.check("A text", longest, limits.TEXT_CHARACTERS, "characters", "Shorten it.")
    model = workspace().model()
    decided, names = model.decide(body.texts), model.classes_.tolist()
    rows = zip(decided.labels, decided.confidence, decided.probs.round(4).tolist(), strict=True)
    return Predictions(
        predictions=[
            Prediction(
                label=label, confidence=sure, probabilities=dict(zip(names, row, strict=True))
            )
            for label, sure, row in rows
        ]
    )
