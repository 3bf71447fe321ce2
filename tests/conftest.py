"""Shared fixtures. The texts here are model-written."""

import itertools
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import interval

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"
CLASSES = {
    "billing": "about invoices and payments",
    "outage": "the service is down",
    "shipping": "about parcels and delivery",
}
_COMPLAINTS = {
    "billing": [
        "my card was charged twice",
        "I need a refund of $40",
        "the invoice shows the wrong amount",
        "please refund my last payment",
    ],
    "outage": [
        "the server is down",
        "the website will not load",
        "we get error 503 on every page",
        "the app is down and nobody can log in",
    ],
    "shipping": [
        "my parcel has not arrived",
        "the courier left the parcel in the rain",
        "the delivery to Paris is late",
        "I cannot track my package",
    ],
}
_FRAMES = ["Hello, {}.", "Since Monday {}!", "Urgent: {}", "{}, can you help?", "Sadly {} again"]
GOLD = {
    frame.format(complaint): label
    for label, complaints in _COMPLAINTS.items()
    for complaint, frame in itertools.product(complaints, _FRAMES)
}
TEXTS = [*GOLD, next(iter(GOLD))]  # the last row repeats the first


@pytest.fixture(scope="session")
def tickets():
    """`texts` (61 rows), their `gold` class by text, and the `classes`."""
    return type("Tickets", (), {"texts": TEXTS, "gold": GOLD, "classes": CLASSES})


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the shared data is absent")
    return SHARED


@pytest.fixture(scope="session")
def indexed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("indexed") / "tickets"
    with interval.Project.create(folder, TEXTS, CLASSES) as project:
        project.wait()
    return folder


@pytest.fixture(scope="session")
def sample_features(tmp_path_factory, worker_id):
    """A cache of features for all the manual's examples, which would each take a minute to index
    the same texts. With it comes Python code that makes every new project use it."""
    base = tmp_path_factory.getbasetemp()
    (folder := (base if worker_id == "master" else base.parent) / "features").mkdir(exist_ok=True)
    code = f"""
import interval
def create(*given, create=interval.Project.create, **options):
    project = create(*given, **options)
    (project.folder / "cache").mkdir(exist_ok=True)
    (project.folder / "cache" / "features").symlink_to({str(folder)!r})
    return project
interval.Project.create = create
"""
    return folder, code


@pytest.fixture
def folder(indexed, tmp_path):
    """The folder of a fresh project on the tickets, already indexed with the real models."""
    return Path(shutil.copytree(indexed, tmp_path / "tickets"))


@pytest.fixture
def project(folder):
    with interval.Project.open(folder) as opened:
        yield opened


@pytest.fixture(scope="session")
def cli():
    """Run the command in a process of its own."""

    def run(*arguments, code=0, **options):
        command = [sys.executable, "-m", "interval", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
        assert done.returncode == code, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def tagged():
    """Tickets with none, one or two of the classes as tags: their `gold` tags by text."""
    gold = {text: [label] for text, label in list(GOLD.items())[::2]}
    for a, b in itertools.combinations(_COMPLAINTS, 2):
        for first, second in itertools.product(_COMPLAINTS[a], _COMPLAINTS[b][:3]):
            gold[f"{first}, and {second}"] = [a, b]
    idle = ["thanks for the chat", "have a good weekend", "what are your opening hours"]
    gold |= {frame.format(words): [] for words in idle for frame in _FRAMES[:4]}
    return type("Tagged", (), {"texts": list(gold), "gold": gold, "classes": CLASSES})


@pytest.fixture(scope="session")
def indexed_tags(tmp_path_factory, tagged):
    folder = tmp_path_factory.mktemp("indexed") / "tags"
    with interval.Project.create(folder, tagged.texts, CLASSES, multi_label=True) as project:
        project.wait()
    return folder


@pytest.fixture
def tag_folder(indexed_tags, tmp_path):
    return Path(shutil.copytree(indexed_tags, tmp_path / "tags"))


@pytest.fixture
def tag_project(tag_folder):
    with interval.Project.open(tag_folder) as opened:
        yield opened
