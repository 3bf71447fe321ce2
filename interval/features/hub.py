"""Finding a model's files: in a local folder, in the hub's cache, or by downloading them."""

import json
import sys
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from interval.errors import IntervalError, Unavailable, quote

# Data only: never code, and never pickled weights.
FILES = (
    "config.json",
    "model*.safetensors",
    "model.safetensors.index.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "sentence_bert_config.json",
    "1_Pooling/config.json",
)


@dataclass(frozen=True)
class ModelRef:
    """A hub name with the revision that it is pinned to, or a local folder."""

    name: str
    revision: str | None = None

    def pinned(self) -> "ModelRef":
        """This model with its exact revision, which does not need the weights to be here yet."""
        if Path(self.name).is_dir():
            return ModelRef(str(self.folder().resolve()))
        if self.revision:
            return self
        folder = self._cached() or self._download(["config.json"])
        return ModelRef(self.name, folder.name)

    def folder(self) -> Path:
        """Where the files are, after downloading them if need be."""
        folder = Path(self.name)
        if not folder.is_dir():
            folder = self._cached() or self._download(list(FILES), announce=True)
        if not _is_whole(folder):
            raise IntervalError(
                f"The model {quote(self.name)} lacks config.json, tokenizer.json or safetensors "
                "weights. Choose another model, or save this one again with transformers."
            )
        return folder

    def _cached(self) -> Path | None:
        from huggingface_hub import try_to_load_from_cache

        try:
            found = try_to_load_from_cache(self.name, "config.json", revision=self.revision)
        except ValueError:
            return None
        folder = Path(found).parent if isinstance(found, str) else None
        return folder if folder and _is_whole(folder) else None

    def _download(self, patterns: list[str], announce: bool = False) -> Path:
        from huggingface_hub import snapshot_download
        from huggingface_hub.utils import disable_progress_bars

        fetch: Any = partial(
            snapshot_download, self.name, revision=self.revision, allow_patterns=patterns
        )
        try:
            if announce:
                with disable_progress_bars():
                    size = sum(file.file_size for file in fetch(dry_run=True))
                print(f"Downloading {self.name} ({size / 1e6:,.0f} MB), once.", file=sys.stderr)
            with nullcontext() if announce and sys.stderr.isatty() else disable_progress_bars():
                return Path(fetch())
        except Exception as error:  # the hub's client lets its HTTP library's errors through
            raise Unavailable(
                f"Cannot download the model {quote(self.name)} ({type(error).__name__}). Check "
                "its name, the network and the free disk space, or give a local model folder."
            ) from error


def _is_whole(folder: Path) -> bool:
    named = all((folder / name).exists() for name in ("config.json", "tokenizer.json"))
    return named and any(folder.glob("model*.safetensors"))


def read_config(folder: Path, name: str) -> dict[str, Any]:
    """One of a model's JSON files, or nothing where the model has no such file."""
    file = folder / name
    return json.loads(file.read_text("utf-8")) if file.exists() else {}


def first_position(config: dict[str, Any]) -> int:
    """Some families number their tokens' positions from after the padding token's id."""
    late = any(name in config.get("model_type", "") for name in ("roberta", "mpnet"))
    return config.get("pad_token_id", 1) + 1 if late else 0
