"""A model as a folder of data files. Loading one runs nothing that is in it."""

import json
import os
import shutil
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load as load_arrays
from safetensors.numpy import save as save_arrays

from interval.errors import IntervalError, NotFound, quote
from interval.features import hub
from interval.features.encoder import Encoder
from interval.rules import Rule, binding, parse_rule
from interval.students.head import Head
from interval.students.model import Model, Said
from interval.students.operating import OperatingPoint
from interval.students.tokens import Vocabulary

FORMAT = 2
MANIFEST, HEAD, WORDS, ENCODER = "model.json", "head.safetensors", "words.json", "encoder"
RULES = "rules.json"  # since format 2
_NAME = "interval-model"


def copy_encoder(source: Path, target: Path) -> None:
    """Copy those of an encoder's files that `target` does not have yet."""
    for file in (file for pattern in hub.FILES for file in source.glob(pattern)):
        copy = target / file.relative_to(source)
        if not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)


def _as_data(said: Said) -> dict[str, Any]:
    def entry(rule: Rule) -> dict[str, Any]:
        return {"rule": str(rule), "class": rule.label, "when": binding.as_data(rule.condition)}

    rules = {name: list(map(entry, getattr(said, name))) for name in ("binding", "guiding")}
    return rules | {"labels": said.labels}


def _read_said(path: Path, manifest: dict[str, Any]) -> Said:
    if manifest["format"] < 2:
        return Said()
    if zlib.crc32(saved := (path / RULES).read_bytes()) != manifest["rules_crc32"]:
        raise ValueError("its rules are not those that were saved")
    data = json.loads(saved)
    first, second = ([parse_rule(r["rule"]) for r in data[name]] for name in ("binding", "guiding"))
    return Said(first, second, data["labels"])


def save(model: Model, folder: Path, with_encoder: bool = True) -> None:
    folder.mkdir(exist_ok=True)
    arrays = {
        name: np.ascontiguousarray(getattr(model.head, name)) for name in Head.__annotations__
    }
    (folder / HEAD).write_bytes(head := save_arrays(arrays))
    reader = model.reader
    if isinstance(reader, Vocabulary):
        (folder / WORDS).write_text(json.dumps(reader.words), "utf-8")
    elif with_encoder:
        copy_encoder(reader.folder, folder / ENCODER)
    (folder / RULES).write_bytes(said := json.dumps(_as_data(model.said), indent=1).encode())
    manifest = {
        "type": _NAME,
        "format": FORMAT,
        "head_crc32": zlib.crc32(head),
        "rules_crc32": zlib.crc32(said),
        "classes": model.classes,
        "text_columns": model.text_columns,
        "operating_point": asdict(model.point),
        "prefix": reader.prefix if isinstance(reader, Encoder) else None,
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1), "utf-8")


def is_model(folder: Path) -> bool:
    return (folder / MANIFEST).is_file() and (folder / HEAD).is_file()


def load(folder: str | os.PathLike[str], encoder: Encoder | None = None) -> Model:
    """An exported model. `encoder` stands in for one that was not saved with it."""
    path, shown = Path(folder), quote(str(folder))
    if not (path / MANIFEST).is_file():
        raise NotFound(f"There is no model in {shown}. Make one with 'interval export --model'.")
    try:
        manifest = json.loads((path / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT:
            raise IntervalError(
                f"{shown} has model format {manifest['format']}, and this INTERVAL reads up to "
                f"{FORMAT}. Upgrade interval-teach."
            )
        head = Head(**load_arrays(saved := (path / HEAD).read_bytes()))
        if (zlib.crc32(saved), len(head.bias)) != (
            manifest["head_crc32"],
            len(manifest["classes"]),
        ):
            raise ValueError("its weights are not those that were saved")
        if manifest["prefix"] is None:
            reader: Encoder | Vocabulary = Vocabulary(json.loads((path / WORDS).read_bytes()))
        else:
            reader = encoder or Encoder(path / ENCODER, manifest["prefix"])
        said = _read_said(path, manifest)
        point = OperatingPoint(**manifest.get("operating_point", {}))
        return Model(manifest["classes"], head, reader, said, manifest["text_columns"], point)
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise IntervalError(
            f"The model in {shown} is damaged ({quote(error)}). Export or copy it again."
        ) from error
