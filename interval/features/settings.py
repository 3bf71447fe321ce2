"""Which models and templates a project's features come from."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from interval.errors import IntervalError, quote
from interval.features.entities import installed_pipelines
from interval.features.hub import ModelRef
from interval.features.templates import Template, default_templates

AUTO = "auto"
ENGLISH = {"encoder": "intfloat/e5-small-v2", "prompts": "distilbert/distilroberta-base"}
MULTILINGUAL = {
    "encoder": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "prompts": "FacebookAI/xlm-roberta-base",
}


@dataclass(frozen=True)
class Settings:
    language: str
    encoder: ModelRef
    prompt_model: ModelRef | None
    pipeline: str | None
    templates: dict[str, Template] = field(default_factory=dict)
    top_k: int = 10

    @classmethod
    def choose(
        cls,
        sample: Sequence[str],
        language: str = AUTO,
        encoder: str = AUTO,
        prompt_model: str | None = AUTO,
        pipeline: str | None = AUTO,
        templates: Mapping[str, Any] | None = None,
        top_k: int = 10,
    ) -> "Settings":
        """Settings that suit these texts, with every model pinned to a revision."""
        language = detect_language(sample) if language == AUTO else language
        defaults = ENGLISH if language == "en" else MULTILINGUAL
        encoder = defaults["encoder"] if encoder == AUTO else encoder
        prompt_model = defaults["prompts"] if prompt_model == AUTO else prompt_model
        installed = installed_pipelines()
        if pipeline == AUTO:
            pipeline = next((name for name in installed if name.startswith(f"{language}_")), None)
        elif pipeline and pipeline not in installed:
            raise IntervalError(
                f"The spaCy pipeline {quote(pipeline)} is not installed. Install it."
            )
        if not (isinstance(top_k, int) and 1 <= top_k <= 100):
            raise IntervalError(f"top_k is {quote(top_k)}. Give a whole number from 1 to 100.")
        own = {name: Template.checked(name, given) for name, given in (templates or {}).items()}
        if own and not prompt_model:
            raise IntervalError("Templates need a prompt model. Name one, or leave them out.")
        return cls(
            language,
            ModelRef(str(encoder)).pinned(),
            ModelRef(str(prompt_model)).pinned() if prompt_model else None,
            pipeline,
            default_templates(language) | own if prompt_model else {},
            top_k,
        )

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Settings":
        return cls(
            saved["language"],
            ModelRef(**saved["encoder"]),
            saved["prompt_model"] and ModelRef(**saved["prompt_model"]),
            saved["pipeline"],
            {name: Template(**fields) for name, fields in saved["templates"].items()},
            saved["top_k"],
        )


def detect_language(sample: Sequence[str]) -> str:
    """The texts' language. English needs a clear majority, since its models know no other."""
    import py3langid

    # Single short texts are often misjudged, so they are read ten at a time.
    passages = [" ".join(t[:200] for t in sample[at : at + 10]) for at in range(0, len(sample), 10)]
    votes = Counter(py3langid.classify(passage.lower())[0] for passage in passages)
    if votes.pop("en", 0) >= 0.8 * len(passages):
        return "en"
    return votes.most_common(1)[0][0]
