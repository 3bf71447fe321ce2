"""The manual's examples run, and it covers the product."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from typer.main import get_command

import interval
from interval import limits
from interval.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(
        r"^```(\w+)\n(.*?)^```", (ROOT / "docs" / page).read_text("utf-8"), re.S | re.M
    )


@pytest.mark.parametrize(
    "page", ["tutorial.md", "python.md", "scale.md", "tags.md", "topics.md", "monitoring.md"]
)
def test_the_examples_run(page, sample_features, tmp_path):
    features, sharing = sample_features
    shutil.copytree(ROOT / "data", tmp_path / "data")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    options = {"cwd": tmp_path, "env": os.environ | {"PATH": path}, "text": True, "check": True}
    for language, code in blocks(page):
        for line in code.splitlines() if language == "sh" else ():
            subprocess.run(line, shell=True, input="1\nn\n" * 4, **options)
            if line.startswith("interval new"):
                (tmp_path / "tickets" / "cache").mkdir(exist_ok=True)
                (tmp_path / "tickets" / "cache" / "features").symlink_to(features)
    python = "\n".join(code for language, code in blocks(page) if language == "python")
    subprocess.run([sys.executable, "-c", sharing + python], **options)
    assert "billing" in interval.load(tmp_path / "model").predict(["I was charged twice"])[0]


def test_the_example_rules_parse():
    (rules,) = (code for language, code in blocks("rules.md") if language == "text")
    assert [str(interval.parse_rule(line)) for line in rules.splitlines()] == rules.splitlines()


def test_every_command_is_documented():
    manual = (ROOT / "docs" / "cli.md").read_text("utf-8")
    for name, command in get_command(app).commands.items():
        for sub in getattr(command, "commands", [""]):
            assert f"`interval {name} {sub}".strip() in manual


def test_no_version_older_than_the_tested_one_is_allowed():
    pins = dict(re.findall(r"(?m)^([\w-]+)==(\d+\.\d+)", (ROOT / "constraints.txt").read_text()))
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    lowest = dict(re.match(r"([\w-]+)>=([\d.]+)", each).groups() for each in needs)
    assert lowest == {name: pins[name] for name in lowest}


def test_every_limit_is_documented():
    manual = (ROOT / "docs" / "promises.md").read_text("utf-8")
    for name, value in vars(limits).items():
        if name.isupper():
            assert (f"{value // 10**6:,} MB" if name.endswith("BYTES") else f"{value:,}") in manual


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
