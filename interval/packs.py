"""The data that ships with the package: rule packs, template packs and sample texts."""

from pathlib import Path

_HERE = Path(__file__).parent
# A wheel carries the two folders inside the package; a checkout has them at its root.
_INSTALLED = (_HERE / "_packs").is_dir()
PACKS = _HERE / "_packs" if _INSTALLED else _HERE.parent / "rules"
SAMPLES = _HERE / "_samples" if _INSTALLED else _HERE.parent / "data"
