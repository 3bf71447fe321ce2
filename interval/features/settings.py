"""Which models and templates a project's features come from."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from interval.errors import IntervalError, quote
from interval.features.entities import installed_pipelines
from interval.features.hub import ModelRef
from interval.features.templates import Template, default_templates, read_pack

AUTO, NONE = "auto", "none"
ENGLISH = {"encoder": "intfloat/e5-small-v2", "prompts": "distilbert/distilroberta-base"}
TOPIC_ENCODER = "sentence-transformers/all-mpnet-base-v2"  # goes with the English encoder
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
    topic_encoder: ModelRef | None = None  # a larger one, which only the teacher reads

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
        topic_encoder: str | None = AUTO,
    ) -> "Settings":
        """Settings that suit these texts, with every model pinned to a revision."""
        language = detect_language(sample) if language == AUTO else language
        defaults = ENGLISH if language == "en" else MULTILINGUAL
        if topic_encoder == AUTO:  # whoever names an encoder may have no way to download another
            topic_encoder = TOPIC_ENCODER if (language, encoder) == ("en", AUTO) else None
        encoder = defaults["encoder"] if encoder == AUTO else encoder
        prompt_model = defaults["prompts"] if prompt_model == AUTO else prompt_model
        prompt_model = None if prompt_model == NONE else prompt_model
        if not (isinstance(top_k, int) and 1 <= top_k <= 100):
            raise IntervalError(f"top_k is {quote(top_k)}. Give a whole number from 1 to 100.")
        own = _checked_templates(templates, bool(prompt_model))
        return cls(
            language,
            ModelRef(str(encoder)).pinned(),
            _optional(prompt_model, masked=True),
            _pipeline(pipeline, language),
            default_templates(language) | own if prompt_model else {},
            top_k,
            _optional(topic_encoder),
        )

    def changed(
        self,
        encoder: str | None = None,
        prompt_model: str | None = None,
        pipeline: str | None = None,
        templates: Mapping[str, Any] | None = None,
        topic_encoder: str | None = None,
    ) -> "Settings":
        """These settings with other models, or with more templates. "none" drops a model."""
        prompts = self.prompt_model if prompt_model is None else _optional(prompt_model, True)
        own = _checked_templates(templates, prompts is not None)
        return replace(
            self,
            encoder=ModelRef(encoder).pinned() if encoder else self.encoder,
            prompt_model=prompts,
            topic_encoder=_optional(topic_encoder) if topic_encoder else self.topic_encoder,
            pipeline=_pipeline(pipeline, self.language) if pipeline else self.pipeline,
            templates=(self.templates or default_templates(self.language)) | own if prompts else {},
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
            ModelRef(**saved["topic_encoder"]) if saved.get("topic_encoder") else None,
        )


def _optional(name: str | None, masked: bool = False) -> ModelRef | None:
    return None if name in (None, "", NONE) else ModelRef(str(name)).pinned(masked)


def _pipeline(name: str | None, language: str) -> str | None:
    installed = installed_pipelines()
    if name == AUTO:
        return next((each for each in installed if each.startswith(f"{language}_")), None)
    if name and name not in (NONE, *installed):
        raise IntervalError(
            f"The spaCy pipeline {quote(name)} is not installed. "
            "Install it with 'python -m spacy download' and its name."
        )
    return None if name == NONE else name


def _checked_templates(given: Any, prompting: bool) -> dict[str, Template]:
    given = read_pack(given) if isinstance(given, Path) else given
    if given and not prompting:
        raise IntervalError("Templates need a prompt model. Name one, or leave them out.")
    return {name: Template.checked(name, fields) for name, fields in (given or {}).items()}


def detect_language(sample: Sequence[str]) -> str:
    """The texts' language. English needs a clear majority, since its models know no other."""
    import py3langid

    # Single short texts are often misjudged, so they are read ten at a time.
    passages = [" ".join(t[:200] for t in sample[at : at + 10]) for at in range(0, len(sample), 10)]
    votes = Counter(py3langid.classify(passage.lower())[0] for passage in passages)
    if votes.pop("en", 0) >= 0.8 * len(passages):
        return "en"
    return votes.most_common(1)[0][0]
