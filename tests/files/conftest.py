from pathlib import Path

import pytest


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a file, exactly as given."""

    def save(content, name="texts.csv", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


@pytest.fixture
def shared():
    folder = Path(__file__).parents[3] / "shared"
    if not (folder / "files").is_dir():
        pytest.skip("the shared files are absent")
    return folder
