"""Classifying new texts, with a project's current model or with an exported one."""

from pydantic import Field

from interval import limits
from interval.review.views import View
from interval.web.api.common import Body, Routes
from interval.web.workspace import workspace

routes = Routes("prediction")


class Texts(Body):
    texts: list[str] = Field(max_length=1000)


class Prediction(View):
    label: str
    confidence: float
    probabilities: dict[str, float]


class Predictions(View):
    predictions: list[Prediction]


@routes.on("post", "/predict")
def predict(body: Texts) -> Predictions:
    """Classify texts. A project's model first catches up with every answer."""
    longest = max(map(len, body.texts), default=0)
    limits.check("A text", longest, limits.TEXT_CHARACTERS, "characters", "Shorten it.")
    model = workspace().model()
    probs, names = model.predict_proba(body.texts), model.classes_.tolist()
    rows = zip(*model.decide(probs), probs.round(4).tolist(), strict=True)
    return Predictions(
        predictions=[
            Prediction(
                label=label, confidence=sure, probabilities=dict(zip(names, row, strict=True))
            )
            for label, sure, row in rows
        ]
    )
