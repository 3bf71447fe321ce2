"""Asking why, in the terminal."""

import pytest

from interval import Project
from interval.cli import teach


@pytest.mark.parametrize(("replies", "kept"), [(["2", "2 a"], 1), (["0"], 0)])
def test_another_phrase_is_picked_by_its_number(
    tickets, tmp_path, monkeypatch, capsys, replies, kept
):
    texts = [f"{text} {n}" for n in range(5) for text in tickets.gold]
    small = {"prompt_model": None, "pipeline": None}
    with Project.create(tmp_path / "p", texts, tickets.classes, **small) as project:
        project.wait()
    shown, why, show = [], [], teach._show
    monkeypatch.setattr(teach, "_show", lambda *args: (shown.append(args[1]), show(*args)))

    def typed():
        while not (query := shown[-1]).alternatives:
            gold = "outage" if "Urgent" in query.text else tickets.gold[query.text[:-2]]
            yield "s" if query.rule else gold
        why.extend(query.alternatives)
        yield from [*replies, "q"]

    lines = typed()
    monkeypatch.setattr("builtins.input", lambda _prompt: next(lines))
    teach.teach(tmp_path / "p", budget=30)
    assert f"2 {why[0].condition}" in capsys.readouterr().out
    with Project.open(tmp_path / "p") as project:
        assert [(each.rule, each.verdict) for each in project.rules.known] == [
            (why[0], "always")
        ] * kept
