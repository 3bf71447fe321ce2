"""Kill a working process at random points, and check that no acknowledged answer is lost.

python benchmarks/kills.py --kills 100
"""

import argparse
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import interval

PHASES = ("import", "indexing", "answering", "training", "export")
CLASSES = {"billing": "invoices and payments", "outage": "the service is down"}


def texts(count: int) -> list[str]:
    topics = ("my invoice is wrong", "the server is down", "please refund me", "nothing loads")
    return [f"Ticket {number}: {topics[number % 4]}" for number in range(count)]


def work(folder: Path, phase: str) -> None:
    """Repeat one phase for ever. Each answer is printed once the project has acknowledged it."""
    project = interval.Project.open(folder / "project")
    chance = random.Random()
    for round_ in range(10**9):
        if round_ == 1:  # the first round has loaded the libraries and models
            print("ready", flush=True)
        if phase == "import":
            name = f"imported-{chance.getrandbits(32)}"
            interval.Project.create(folder / name, texts(3000), CLASSES, language="en").close()
        elif phase == "indexing":
            project.add_texts([f"Later ticket {chance.getrandbits(40)}" for _ in range(3)])
            project.index()
        elif phase == "answering":
            session = project.session(1, rules=False)
            if not (query := session.next()):
                project.add_texts([f"Later ticket {chance.getrandbits(40)}" for _ in range(50)])
                continue
            session.answer(query, label := chance.choice(list(CLASSES)))
            print(query.text_id, label, flush=True)
        elif phase == "training":
            project.add_rule(f'ngram("{chance.randrange(400)}") -> billing')
            project.wait()
        else:
            project.export(folder / "model")


def check(folder: Path, acknowledged: dict[int, str]) -> int:
    """The number of lost answers. Anything that is half-made raises."""
    for imported in folder.glob("imported-*"):
        if not (imported / "project.db").exists():  # the same import must then be possible again
            interval.Project.create(imported, texts(3000), CLASSES, language="en").close()
        with interval.Project.open(imported) as whole:
            assert len(whole) == 3000
        shutil.rmtree(imported)
    assert interval.load(folder / "model").predict(["the server is down"])[0] in CLASSES
    with interval.Project.open(folder / "project") as project:
        assert project.store.read("PRAGMA integrity_check") == [("ok",)]
        project.wait()
        return len(acknowledged.items() - project.labels.items())


def main(kills: int) -> int:
    chance, acknowledged, lost, counts = random.Random(0), {}, 0, Counter()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        small = {"prompt_model": None, "pipeline": None}  # so that each restart is quick
        with interval.Project.create(folder / "project", texts(400), CLASSES, **small) as project:
            project.export(folder / "model")
        for phase in (PHASES[kill % len(PHASES)] for kill in range(kills)):
            command = [sys.executable, __file__, "--work", name, phase]
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as worker:
                lines = []
                while (line := worker.stdout.readline()) != "ready\n":
                    assert line, "the worker stopped by itself"
                    lines.append(line)
                time.sleep(chance.uniform(0, 0.5))
                assert worker.poll() is None, "the worker stopped by itself"
                worker.kill()
                lines += [line for line in worker.stdout if line.endswith("\n")]
            acknowledged |= {int(row): label for row, label in map(str.split, lines)}
            lost, counts[phase] = max(lost, check(folder, acknowledged)), counts[phase] + 1
    print(f"{kills} kills {dict(counts)}: {len(acknowledged)} answers acknowledged, {lost} lost")
    return lost


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--work", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.work:
        work(Path(arguments.work[0]), arguments.work[1])
    sys.exit(bool(main(arguments.kills)))
