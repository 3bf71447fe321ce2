"""Finding a model's files: in a local folder, in the hub's cache, or by downloading them."""

import re
import sys
from contextlib import nullcontext
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import Any

from interval.errors import IntervalError, Unavailable, quote
from interval.features.layout import is_measured, read_config

# Data only: never code, and never pickled weights.
_OWN = (
    "config.json",
    "model*.safetensors",
    "model.safetensors.index.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "sentence_*_config.json",
)
FILES = (
    *_OWN,
    "modules.json",
    "config_sentence_transformers.json",
    *(f"[0-9]_*/{n}" for n in _OWN),
)
_NEEDED = ("config.json", "tokenizer.json", "sentence_bert_config.json", "1_Pooling/config.json")


def _prefix(name: str) -> str:
    """What a model was trained to see before each text, where only its name says so."""
    model = Path(re.sub(r"[/\\]snapshots[/\\]\w+$", "", name)).name  # a folder in the hub's cache
    return "query: " if re.search(r"(?<![a-z0-9])e5(?![a-z0-9])", model.lower()) else ""


@dataclass(frozen=True)
class ModelRef:
    """A hub name with the revision that it is pinned to, or a local folder. `alias` is the link
    that the folder was named by."""

    name: str
    revision: str | None = None
    alias: str | None = None

    @property
    def prefix(self) -> str:
        return _prefix(self.name) or _prefix(self.alias or "")

    def pinned(self, masked: bool = False) -> "ModelRef":
        """This model with its exact revision, which does not need the weights to be here yet.
        `masked` refuses one that was saved without the weights for filling a blank."""
        if Path(self.name).is_dir():
            folder, given = self.folder().resolve(), Path(self.name).name
            pinned = ModelRef(str(folder), alias=None if given == folder.name else given)
        else:
            folder = self._cached() or self._download(["config.json", "modules.json"])
            pinned = replace(self, revision=folder.name)
        kinds = read_config(folder, "config.json").get("architectures") or ["MaskedLM"]
        # A sentence encoder is saved without them, whatever its config still says.
        headless = not re.search("MaskedLM|PreTraining|LMHead", " ".join(kinds))
        if masked and (headless or (folder / "modules.json").exists()):
            raise IntervalError(
                f"The model {quote(self.name)} has no weights for filling a blank. Choose a masked "
                "language model for prompts, such as distilbert/distilroberta-base."
            )
        return pinned

    def folder(self) -> Path:
        """Where the files are, after downloading them if need be."""
        folder = Path(self.name)
        if not folder.is_dir():
            folder = self._cached() or self._download(list(FILES), announce=True)
        for needed in ("tokenizer.json", "model*.safetensors"):
            if not any([*folder.glob(needed), *folder.glob(f"0_*/{needed}")]):
                raise IntervalError(
                    f"The model {quote(self.name)} lacks {needed}. Choose another, or load it with "
                    "transformers, save it to a folder and name that."
                )
        return folder

    def _cached(self) -> Path | None:
        """Only if it is whole. Other programs fetch just the files that they need, and a download
        may have been cut off."""
        import huggingface_hub as hub

        try:
            found = hub.try_to_load_from_cache(self.name, "config.json", revision=self.revision)
            folder = Path(found).parent if isinstance(found, str) else None
            if folder and is_measured(folder) and all((folder / n).exists() for n in _NEEDED):
                return folder
            listed = hub.get_cached_repo_tree(self.name, revision=self.revision)
        except (ValueError, hub.errors.CachedRepoTreeNotFoundError):
            return None
        wanted = [file.path for file in listed if any(fnmatch(file.path, each) for each in FILES)]
        return folder if folder and all((folder / name).exists() for name in wanted) else None

    def _download(self, patterns: list[str], announce: bool = False) -> Path:
        from huggingface_hub import errors, snapshot_download
        from huggingface_hub.utils import disable_progress_bars

        fetch: Any = partial(
            snapshot_download, self.name, revision=self.revision, allow_patterns=patterns
        )
        try:
            if announce:
                with disable_progress_bars():
                    size = sum(file.file_size for file in fetch(dry_run=True) if file.will_download)
                if size > 1e6:
                    print(f"Downloading {self.name} ({size / 1e6:,.0f} MB), once.", file=sys.stderr)
            with nullcontext() if announce and sys.stderr.isatty() else disable_progress_bars():
                return Path(fetch())
        except Exception as error:  # the hub's client lets its HTTP library's errors through
            gated = isinstance(error, errors.GatedRepoError) or isinstance(
                error.__cause__, errors.GatedRepoError
            )
            remedy = (
                "Accept its terms on its page at huggingface.co, and sign in with 'hf auth login'."
                if gated
                else "Check its name, the network and the free disk space, or give a local folder."
            )
            raise Unavailable(
                f"Cannot download the model {quote(self.name)} ({type(error).__name__}). {remedy}"
            ) from error
