import errno
import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import interval
from interval import IntervalError, Project
from interval.features.chunks import Chunked

ROOT = Path(__file__).parents[2]


def test_kills_lose_no_acknowledged_answer():
    """A short run of the benchmark, which checks the project after each kill."""
    command = [sys.executable, str(ROOT / "benchmarks" / "kills.py"), "--kills", "5"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "0 lost" in done.stdout


@pytest.mark.parametrize("damage", ["truncate", "flip", "empty", "delete"])
def test_a_damaged_cache_heals(folder, tickets, damage):
    with Project.open(folder) as project:
        before = project.predict_proba(tickets.texts)
    for file in [file for file in (folder / "cache").rglob("*") if file.is_file()]:
        data = file.read_bytes()
        middle = len(data) // 2
        if damage == "delete":
            file.unlink()
        elif damage == "flip":
            file.write_bytes(data[:middle] + b"\xff" * 64 + data[middle + 64 :])
        else:
            file.write_bytes(data[: middle if damage == "truncate" else 0])
    with Project.open(folder) as project:
        np.testing.assert_allclose(project.predict_proba(tickets.texts), before, atol=1e-6)


def test_the_cache_can_be_deleted_while_the_project_is_open(project):
    project.wait()
    shutil.rmtree(project.folder / "cache")
    project.label(1, "billing")
    assert project.predict(["charged twice"]) == ["billing"]


def test_a_full_disk_refuses_the_write_and_keeps_the_rest(project):
    project.label(1, "billing")
    store = project.store
    store.read("PRAGMA max_page_count = 1")  # SQLite then reports a full disk when it must grow
    with pytest.raises(IntervalError, match="disk is full.*Nothing was changed"):
        project.add_texts([f"text {number} " * 50 for number in range(500)])
    store.read("PRAGMA max_page_count = 100000")
    project.label(2, "billing")
    assert (len(project), sorted(project.labels)) == (61, [1, 2])


def test_a_failed_export_keeps_the_good_model(project, tmp_path, monkeypatch):
    project.export(tmp_path / "model", "tiny")
    project.wait()

    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(shutil, "copyfile", full)
    with pytest.raises(IntervalError, match="No space"):
        project.export(tmp_path / "model")
    assert interval.load(tmp_path / "model").predict(["refund my payment"]) == ["billing"]
    assert sorted(file.name for file in tmp_path.iterdir()) == ["model", "tickets"]


def test_a_crashed_job_shows_in_status_and_is_tried_again(folder, cli, monkeypatch):
    shutil.rmtree(folder / "cache")
    with Project.open(folder) as project:
        monkeypatch.setattr(Chunked, "save", lambda *_: 1 / 0)
        with pytest.raises(IntervalError, match="Indexing failed"):
            project.wait()
        assert "Failed   indexing: ZeroDivisionError" in cli("status", folder).stdout
        monkeypatch.undo()
        project.wait()
        assert project.status().failures == {}


def test_an_offline_machine_gets_a_clear_error(folder, cli, tmp_path):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}
    (tmp_path / "t.txt").write_text("the first text is here\nand this is the second one\n")
    new = cli("new", tmp_path / "p", tmp_path / "t.txt", "--classes", "a,b", env=offline, code=1)
    assert not (tmp_path / "p").exists()
    shutil.rmtree(folder / "cache")
    teach = cli("teach", folder, "--budget", 1, env=offline, code=1, input="")
    for done in (new, teach):
        assert "Cannot download the model 'intfloat/e5-small-v2'" in done.stderr
        assert len(done.stderr.splitlines()) == 1


def test_local_model_folders_work_offline(project, cli, tmp_path):
    settings = project.current.snapshot().settings
    models = (
        "--encoder",
        settings.encoder.folder(),
        "--prompt-model",
        settings.prompt_model.folder(),
    )
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}
    (tmp_path / "t.txt").write_text("the first text is here\nand this is the second one\n")
    cli("new", tmp_path / "p", tmp_path / "t.txt", "--classes", "a,b", *models, env=offline)
    cli("export", tmp_path / "p", "--model", tmp_path / "m", env=offline)
    assert interval.load(tmp_path / "m").reader.prefix == "query: "


def test_twenty_experts_and_the_command_line_at_once(folder, tickets, cli, tmp_path):
    with Project.open(folder, live=True) as project:

        def expert(number):
            session = project.session(2, expert=f"expert {number}", rules=False)
            texts = []
            for query in session:
                with ThreadPoolExecutor(2) as clicks:  # a double click
                    list(clicks.map(session.answer, [query] * 2, [tickets.gold[query.text]] * 2))
                texts.append(query.text)
            return session.spent, texts

        with ThreadPoolExecutor(24) as threads:
            words = ("refund", "invoice", "card")
            others = [
                threads.submit(cli, "rules", "add", folder, f'ngram("{w}") -> billing')
                for w in words
            ]
            others.append(threads.submit(project.backup, tmp_path / "backup"))
            spent, texts = zip(*threads.map(expert, range(20)), strict=True)
            for other in others:
                other.result()
        assert set(spent) == {2}
        assert len({text for pair in texts for text in pair}) == 40
        assert (project.status().labels, project.status().rules) == (40, 3)
        assert Project.open(tmp_path / "backup").labels.items() <= project.labels.items()


def test_a_newer_or_foreign_or_damaged_project_is_refused(folder):
    def run(statement):
        with closing(sqlite3.connect(folder / "project.db")) as db:
            db.execute(statement)

    run("PRAGMA user_version = 99")
    with pytest.raises(IntervalError, match="format 99"):
        Project.open(folder)
    run("PRAGMA application_id = 0")
    with pytest.raises(IntervalError, match="not an INTERVAL project"):
        Project.open(folder)
    (folder / "project.db").write_bytes(b"junk" * 1000)
    with pytest.raises(IntervalError, match="restore a backup"):
        Project.open(folder)
