"""A model as a folder of data files. Loading one runs nothing that is in it."""

import filecmp
import json
import os
import shutil
import zipfile
import zlib
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load as load_arrays
from safetensors.numpy import save as save_arrays

from interval.errors import IntervalError, NotFound, quote
from interval.features import hub
from interval.features.encoder import Encoder, PlainEncoder, open_encoder
from interval.rules import Rule, binding, parse_rule
from interval.students.cascade import Cascade
from interval.students.familiar import Familiar
from interval.students.head import Head
from interval.students.model import Model, Said
from interval.students.operating import OperatingPoint
from interval.students.shift import Baseline
from interval.students.tagger import Tagger
from interval.students.tokens import Vocabulary
from interval.task import Tags

FORMAT = 2
MANIFEST, HEAD, WORDS, ENCODER = "model.json", "head.safetensors", "words.json", "encoder"
RULES, QUICK, CARD, ONNX = "rules.json", "quick.safetensors", "README.md", "onnx"
FAMILIAR = "familiar.safetensors"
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
        about = {"rule": str(rule), "class": rule.label, "when": binding.as_data(rule.condition)}
        return about | ({"forbids": True} if rule in said.forbidding else {})

    rules = {name: list(map(entry, getattr(said, name))) for name in ("binding", "guiding")}
    return rules | {"labels": said.labels, "hinted": sorted(said.hinted or ())}


def _read_said(path: Path) -> Said:
    data = json.loads((path / RULES).read_bytes())
    first, second = ([parse_rule(r["rule"]) for r in data[name]] for name in ("binding", "guiding"))
    forbidding = {
        parse_rule(r["rule"]) for r in data["binding"] + data["guiding"] if "forbids" in r
    }
    labels = {
        key: own if isinstance(own, str) else Tags(own) for key, own in data["labels"].items()
    }
    return Said(first, second, labels, forbidding, set(data.get("hinted", ())))


def _checksum(file: Path) -> int:
    total = 0
    with file.open("rb") as opened:
        if file.suffix == ".json":  # git may change their line ends
            return zlib.crc32(opened.read().replace(b"\r\n", b"\n"))
        while block := opened.read(1 << 20):
            total = zlib.crc32(block, total)
    return total


def _own_checksum(manifest: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(manifest | {"crc32": 0}, sort_keys=True).encode())


def seal(folder: Path, manifest: dict[str, Any] | None = None) -> None:
    """Write the manifest, with a checksum of itself and of every other file but the card."""
    manifest = manifest or json.loads((folder / MANIFEST).read_bytes())
    files = {f.relative_to(folder).as_posix(): f for f in sorted(folder.rglob("*")) if f.is_file()}
    manifest["files"] = {n: _checksum(f) for n, f in files.items() if n not in (MANIFEST, CARD)}
    manifest["crc32"] = _own_checksum(manifest)
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1), "utf-8")


def _verify(path: Path, manifest: dict[str, Any]) -> None:
    if "head_crc32" in manifest:  # from before every file had one
        sums = {HEAD: manifest["head_crc32"]}
    elif manifest["crc32"] == _own_checksum(manifest):
        sums = manifest["files"]
    else:
        raise ValueError(f"{MANIFEST} was changed")
    for name, saved in sums.items():
        if Path(name).anchor or ".." in Path(name).parts:
            raise ValueError(f"{name} is outside the model")
        moved_out = name.startswith(f"{ONNX}/") and not (path / name).exists()
        if not moved_out and not ((path / name).is_file() and _checksum(path / name) == saved):
            raise ValueError(f"{name} is not what was saved")


def save(model: Model, folder: Path, with_encoder: bool = True) -> None:
    folder.mkdir(exist_ok=True)
    baseline, quick = model.baseline, model.cascade and model.cascade.head
    for name, held in [(HEAD, model.head), (QUICK, quick), (FAMILIAR, baseline.familiar)]:
        if held:
            arrays = {part: np.ascontiguousarray(array) for part, array in vars(held).items()}
            (folder / name).write_bytes(save_arrays(arrays))
    reader = model.reader
    if isinstance(reader, Vocabulary):
        (folder / WORDS).write_text(json.dumps(reader.words), "utf-8")
    elif with_encoder:
        copy_encoder(reader.folder, folder / ENCODER)
    (folder / RULES).write_bytes(json.dumps(_as_data(model.said), indent=1).encode())
    manifest = {
        "type": _NAME,
        "format": FORMAT,
        "classes": model.classes,
        "multi_label": model.task.multi_label,
        "text_columns": model.text_columns,
        "operating_point": asdict(model.point),
        "gate": model.cascade and model.cascade.gate,
        "baseline": {"texts": baseline.texts, "classes": baseline.classes},
        "prefix": reader.prefix if isinstance(reader, Encoder) else None,
    }
    seal(folder, manifest)


def has_encoder(folder: Path, encoder: Encoder) -> bool:
    """Whether an export holds a copy of this encoder, and reads with it in the same way."""
    own = [f.relative_to(encoder.folder) for p in hub.FILES for f in encoder.folder.glob(p)]
    with suppress(OSError, ValueError, KeyError, TypeError):
        manifest = json.loads((folder / MANIFEST).read_bytes())
        alike = manifest["format"] > 1 or isinstance(encoder, PlainEncoder)
        # An older export may lack files that say nothing about a plain encoder.
        _, different, lacking = filecmp.cmpfiles(encoder.folder, folder / ENCODER, own, False)
        whole = not lacking or (manifest["format"] == 1 and len(lacking) < len(own))
        return alike and whole and not different and manifest["prefix"] == encoder.prefix
    return False


def is_tiny(folder: Path) -> bool:
    """Whether loading it would open no encoder."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        return json.loads((folder / MANIFEST).read_bytes())["prefix"] is None
    return True


def is_model(folder: Path) -> bool:
    return (folder / MANIFEST).is_file() and (folder / HEAD).is_file()


def load(folder: str | os.PathLike[str], encoder: Encoder | None = None) -> Model:
    """An exported model. `encoder` stands in for one that was not saved with it."""
    path, shown = Path(folder), quote(str(folder))
    if not (path / MANIFEST).is_file():
        remedy = "Make one with 'interval export --model'."
        if zipfile.is_zipfile(path) or is_model(path / "model"):
            remedy = "Unzip the download, and name the folder 'model' that is inside it."
        raise NotFound(f"There is no model in {shown}. {remedy}")
    try:
        manifest = json.loads((path / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT:
            raise IntervalError(
                f"{shown} has model format {manifest['format']}, and this INTERVAL reads up to "
                f"{FORMAT}. Upgrade interval-teach."
            )
        _verify(path, manifest)
        head, first = Head(**load_arrays((path / HEAD).read_bytes())), manifest["format"] == 1
        if len(head.bias) != len(manifest["classes"]):
            raise ValueError("its weights are not those of its classes")
        if manifest["prefix"] is None:
            reader: Encoder | Vocabulary = Vocabulary(json.loads((path / WORDS).read_bytes()))
        else:
            # Format 1 took every encoder for a plain one, and its students learned from that.
            opener = PlainEncoder if first else open_encoder
            reader = encoder or opener(path.absolute() / ENCODER, manifest["prefix"])
        said = Said() if first else _read_said(path)
        point = OperatingPoint(**manifest.get("operating_point", {}))
        cascade = None
        if (gate := manifest.get("gate")) is not None:
            cascade = Cascade(Head(**load_arrays((path / QUICK).read_bytes())), gate)
        familiar = None
        if FAMILIAR in manifest.get("files", ()):
            familiar = Familiar(**load_arrays((path / FAMILIAR).read_bytes()))
        rest = point, cascade, Baseline(**manifest.get("baseline", {}), familiar=familiar)
        return (Tagger if manifest.get("multi_label") else Model)(
            manifest["classes"], head, reader, said, manifest["text_columns"], *rest
        )
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise IntervalError(
            f"The model in {shown} is damaged ({quote(error)}). Export or copy it again."
        ) from error
