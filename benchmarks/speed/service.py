"""What a person feels through HTTP, and every other call on a large project."""

import json
import os
import re
import subprocess
import tempfile
import threading
import time
import urllib.request
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

import interval
from benchmarks.speed import common
from benchmarks.speed.common import seconds

TOKEN = "benchmark-token-0123456789"
THINKING = 0.5  # seconds between answers: a very quick person
CLASSES = common.DATA / "agnews" / "classes.json"


class Server:
    def __init__(self, process: subprocess.Popen) -> None:
        self.address = re.search(r"http://[\d.:]+", process.stdout.readline())[0]
        self.peak = 0.0
        threading.Thread(target=self._watch, args=[process], daemon=True).start()

    def _watch(self, process: subprocess.Popen) -> None:
        while process.poll() is None:
            self.peak = max(self.peak, common.memory(process.pid))
            time.sleep(0.2)

    def __call__(self, path: str, body: object = None, method: str | None = None):
        headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.address + path, data, headers, method=method)
        with urllib.request.urlopen(request) as reply:
            content = reply.read()
        return json.loads(content) if content[:1] == b"{" else content

    def teach(self, names: list[str], answers: int, busy: bool = True) -> dict[str, list[float]]:
        """Seconds from each answer to the next question. If `busy`, with a preview and a search
        between, which keeps the student training."""
        session = f"/api/sessions/{self('/api/sessions', {'budget': 1000})['id']}"
        query, times = self(f"{session}/next"), defaultdict(list)
        for turn in range(answers):
            time.sleep(THINKING)
            word = (re.findall("[a-z]{4,}", query["text"] or "") or ["with"])[0]
            preview = partial(self, "/api/rules/preview", {"rule": f'ngram("{word}")'})
            if busy:
                times["preview"].append(seconds(preview))
                times["search"].append(seconds(partial(self, f"/api/texts?q={word}")))
            rule, start = query["kind"] == "rule", time.perf_counter()
            answer = {"verdict": "usually"} if rule else {"label": names[turn % len(names)]}
            self(f"{session}/answers", {"query_id": query["id"], **answer})
            query = self(f"{session}/next")
            times["answer to question"].append(time.perf_counter() - start)
        return times


@contextmanager
def serving(folder: Path) -> Iterator[Server]:
    command, env = [*common.COMMAND, "serve", folder, "--port", "0"], {"INTERVAL_TOKEN": TOKEN}
    with subprocess.Popen(
        command, env=os.environ | env, stdout=subprocess.PIPE, text=True
    ) as child:
        try:
            yield Server(child)
        finally:
            child.terminate()


def report(what: str, server: Server, names: list[str]) -> None:
    alone = server.teach(names, 40, busy=False)["answer to question"]
    times = {"answers alone": alone, **server.teach(names, 40)}
    each = (
        f"{k} {np.median(v) * 1e3:.0f} / {np.percentile(v, 95) * 1e3:.0f}" for k, v in times.items()
    )
    print(f"{what}: median / p95 ms: {', '.join(each)}; peak {server.peak:.2f} GB", flush=True)


def waiting() -> None:
    for size in (1000, 100_000):
        with tempfile.TemporaryDirectory() as name:
            folder, file = Path(name, "project"), common.mixed(size, Path(name))
            importing, _ = common.command("new", folder, file, "--classes", CLASSES)
            start = time.perf_counter()
            with serving(folder) as server:
                server(f"/api/sessions/{server('/api/sessions', {'budget': 9})['id']}/next")
                first = time.perf_counter() - start
            print(f"{size:,} texts: new {importing:.1f} s, then the first question {first:.1f} s")
            common.borrow_features(
                folder, max(0.1, 1 - 25_000 / size)
            )  # the rest is done meanwhile
            with serving(folder) as server:
                report(f"{size:,} texts", server, list(common.classes("agnews")))


@contextmanager
def large_project(
    classes: dict[str, str], **options: bool
) -> Iterator[tuple[interval.Project, Path]]:
    with tempfile.TemporaryDirectory() as name:
        file = common.mixed(100_000, Path(name))
        with interval.Project.create(Path(name, "project"), file, classes, **options) as project:
            common.borrow_features(project.folder)
            yield project, file


def crowded() -> None:
    """150 classes and 1,000 rules."""
    names = list(common.classes("banking77").values())
    names = [*names, *(f"not {name}" for name in names)][:150]
    counts = Counter(re.findall("[a-z]{4,}", " ".join(common.base()).lower()))
    with large_project(dict(zip(names, names, strict=True))) as (project, _):
        rules = (
            f'ngram("{word}") -> "{names[at % 150]}"'
            for at, (word, _) in enumerate(counts.most_common(1100)[100:])
        )
        project.rules.add_all((at, rule, "written") for at, rule in enumerate(rules))
        with serving(project.folder) as server:
            report("100,000 texts, 150 classes, 1,000 rules", server, names)


def tags() -> None:
    """48 tags."""
    classes = common.classes("nlupp-banking")
    with (
        large_project(classes, multi_label=True) as (project, _),
        serving(project.folder) as server,
    ):
        report("100,000 texts, 48 tags", server, list(classes))


def calls() -> None:
    """Every route, command and Python call at 100,000 texts."""
    with large_project(common.classes("agnews")) as (project, file):
        folder, scratch = project.folder, file.parent
        with serving(folder) as server:
            server.teach(project.classes, 20)
            _routes(server)
        for arguments in (
            ["--help"],
            ["status", folder],
            ["rules", "list", folder],
            ["rules", "add", folder, 'ngram("goal") -> Sports'],
            ["rules", "test", folder, 'ngram("bank")'],
            ["classes", "rename", folder, "World", "World"],
            ["backup", folder, scratch / "backup"],
            ["export", folder, "--model", scratch / "model"],
            ["export", folder, "--labels", scratch / "labels.csv"],
        ):
            _command(arguments)
        project = interval.Project.open(folder)
        for what, call in {
            "wait()": project.wait,
            "label()": lambda: project.label(5, "World"),
            "labels": lambda: project.labels,
            "matches(ngram)": lambda: project.matches('ngram("credit card")'),
            "matches(regex)": lambda: project.matches('regex("won.*prize")'),
            "matches(like)": lambda: project.matches('like("my card is lost")'),
            "predict(), after a label": lambda: project.predict(["a text"]),
            "group()": project.group,
            "add_function()": lambda: project.add_function(lambda t: None, "none"),
            "vote_matrix()": project.vote_matrix,
            "add_texts()": lambda: project.add_texts(["one more text"]),
        }.items():
            print(f"| project.{what} | {seconds(call):.3f} s |", flush=True)


def _command(arguments: list) -> None:
    shown = " ".join(str(word) for word in arguments if not isinstance(word, Path))
    print("| interval {} | {:.2f} s | {:.2f} GB |".format(shown, *common.command(*arguments)))


def monitoring() -> None:
    """Next month's 2,000 texts, for a project of 100,000."""
    with large_project(common.classes("agnews")) as (project, file):
        folder, later = project.folder, common.DATA / "agnews" / "test.csv"
        model, written = file.with_name("model"), file.with_name("sorted.csv")
        project.export(model)
        for arguments in (
            ["predict", model, later, "-o", written, "--no-shift"],
            ["predict", model, later, "-o", written],
            ["evaluate", model, later],
            ["compare", folder, model],
            ["topics", folder],
            ["add", folder, later, "--batch", "later"],
            ["batches", folder, "later"],
            ["remove", folder, "later"],
        ):
            _command(arguments)


def _routes(server: Server) -> None:
    """Each is timed after a new label, which outdates what it could reuse, and then again."""
    paths = server("/api/openapi.json")["paths"]
    routes = [(path, None) for path, by in paths.items() if "get" in by and "{" not in path]
    routes += [("/", None), ("/api/texts/7", None), ("/api/texts?similar_to=7", None)]
    routes += [("/api/texts?predicted=World", None), ("/api/predict", {"texts": ["a text"]})]
    routes += [("/api/rules/preview", {"rule": r}) for r in ('regex("a.*z")', 'like("rain")')]
    for number, (path, body) in enumerate(routes):
        if "download" in path and "labels" in path:
            continue  # the same work as the command
        server(f"/api/texts/{number}/label", {"label": "World"}, "PUT")
        first, again = (seconds(partial(server, path, body)) for _ in range(2))
        print(f"| {path} {body or ''} | {first:.3f} s | {again:.3f} s |", flush=True)
    print(f"peak {server.peak:.2f} GB")
