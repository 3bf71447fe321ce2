"""Any order of the things that people say, against a plain model of what should stand."""

import itertools
import shutil
from collections import Counter
from dataclasses import dataclass

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from interval import IntervalError, Project, parse_rule, review

BUDGET, RULE_COST = 9, 2
EXPERTS = ("first", "second", "third")
STRENGTH = ["no", "written", "usually", "always"]
CONDITIONS = [f'ngram("{word}")' for word in ("zebra", "yak", "wombat")]  # never offered

experts, verdicts = st.sampled_from(EXPERTS), st.sampled_from(STRENGTH)
picks = st.integers(0, 100)


def pick(choices, number):
    return list(choices)[number % len(choices)]


@dataclass
class Said:
    """An answer in a session. `time` is when it was first given, `changed` when it last was."""

    expert: str
    query: object
    class_id: int | None
    verdict: str | None
    time: int
    changed: int


class Expected:
    """Classes are numbered here as they are added, and `became` follows them through merges."""

    def __init__(self, names):
        self.names, self.became = dict(enumerate(names)), {n: n for n in range(len(names))}
        self.said = []
        self.settled = {}  # text: (class or None, time)
        self.rules = {}  # (condition, class): [verdict, switch], for those given outside sessions

    def merge(self, gone, kept):
        del self.names[gone]
        self.became = {old: kept if now == gone else now for old, now in self.became.items()}
        for condition in CONDITIONS:
            both = [self.rules.pop((condition, each), None) for each in (gone, kept)]
            if both := [each for each in both if each]:
                merit = {id(r): (r[1] and r[0] != "no", STRENGTH.index(r[0])) for r in both}
                self.rules[condition, kept] = max(both, key=lambda r: merit[id(r)])

    def label(self, text):
        """A settlement; else the most votes, each expert's latest; else the latest of those."""
        settled, since = self.settled.get(text, (None, -1))
        if settled is not None:
            return self.became[settled]
        given = [s for s in self.said if s.class_id is not None and not s.verdict]
        votes = {s.expert: s for s in given if s.query.text == text and s.time > since}.values()
        tally = Counter(self.became[vote.class_id] for vote in votes)
        best = max(votes, key=lambda v: (tally[self.became[v.class_id]], v.changed), default=None)
        return best and self.became[best.class_id]

    def all_rules(self):
        judged = {
            (str(s.query.rule.condition), self.became[s.class_id]): [s.verdict, True]
            for s in self.said
            if s.verdict
        }
        return {(c, self.names[n]): tuple(r) for (c, n), r in (judged | self.rules).items()}


def test_the_project_always_agrees_with_what_was_said(indexed, tickets, tmp_path):
    clock = itertools.count()
    start = shutil.copytree(indexed, tmp_path / "start")
    with Project.open(start) as project:
        for name in ("returns", "other"):
            project.add_class(name)
        project.wait()

    class Teaching(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.project = Project.open(shutil.copytree(start, tmp_path / str(next(clock))))
            self.texts = list(tickets.texts)
            self.expected = Expected([*tickets.classes, "returns", "other"])
            self.sessions = {
                expert: self.project.session(
                    BUDGET, expert, rule_cost=RULE_COST, min_rules=2, overlap=at / 2
                )
                for at, expert in enumerate(EXPERTS)
            }

        def some_class(self, number):
            class_id = pick(self.expected.names, number)
            return class_id, self.expected.names[class_id]

        def some_rule(self, number):
            key = pick(self.expected.rules, number)
            sought = parse_rule(f'{key[0]} -> "{self.expected.names[key[1]]}"')
            return key, next(k.id for k in self.project.rules.known if k.rule == sought)

        @rule(expert=experts, number=picks, verdict=verdicts, twice=st.booleans())
        def answer(self, expert, number, verdict, twice):
            if not (query := self.sessions[expert].next()):
                return
            assert query.rule or self.expected.settled.get(query.text, [None])[0] is None
            class_id, name = self.some_class(number)
            verdict = verdict.replace("written", "usually") if query.rule else None
            for _ in range(1 + twice):
                self.sessions[expert].answer(query, name, verdict)
            if verdict == "no":  # that is about the class that was offered
                class_id = next(n for n, c in self.expected.names.items() if c == query.label)
            self.expected.said.append(Said(expert, query, class_id, verdict, *[next(clock)] * 2))

        @rule(expert=experts)
        def skip(self, expert):
            if query := self.sessions[expert].next():
                self.sessions[expert].skip(query)
                self.expected.said.append(Said(expert, query, None, None, *[next(clock)] * 2))

        @precondition(lambda self: self.expected.said)
        @rule(number=picks)
        def undo(self, number):
            expert = pick(self.expected.said, number).expert
            self.sessions[expert].undo()
            self.expected.said.remove([s for s in self.expected.said if s.expert == expert][-1])

        @precondition(lambda self: any(s.class_id is not None for s in self.expected.said))
        @rule(number=picks, other=picks, verdict=verdicts, by_owner=st.booleans())
        def change_an_answer(self, number, other, verdict, by_owner):
            said = pick([s for s in self.expected.said if s.class_id is not None], number)
            answers = review.history(self.project, limit=1000).items
            (old,) = (answer for answer in answers if answer.query_id == said.query.id)
            (class_id, name), who = self.some_class(other), "owner" if by_owner else said.expert
            verdict = said.verdict and verdict
            new = self.project.change_answer(old.id, name, verdict, who)
            if (name, verdict) != (old.label, old.verdict):
                said.class_id, said.verdict, said.changed = class_id, verdict, next(clock)
                assert (new.expert, new.author) == (said.expert, who)

        @rule(number=picks, label=st.none() | picks)
        def settle(self, number, label):
            asked = [s.query.text for s in self.expected.said if not s.query.rule]
            text = pick(asked or self.texts, number)
            class_id, name = (None, None) if label is None else self.some_class(label)
            self.project.label(self.texts.index(text), name)
            self.expected.settled[text] = (class_id, next(clock))

        @rule(condition=st.sampled_from(CONDITIONS), number=picks, verdict=verdicts)
        def add_a_rule(self, condition, number, verdict):
            class_id, name = self.some_class(number)
            self.project.rules.add(f'{condition} -> "{name}"', verdict)
            known = self.expected.rules.setdefault((condition, class_id), [verdict, True])
            known[0] = known[0] if verdict == "written" else verdict

        @precondition(lambda self: self.expected.rules)
        @rule(number=picks, on=st.booleans())
        def switch(self, number, on):
            key, rule_id = self.some_rule(number)
            self.project.rules.switch(rule_id, on)
            self.expected.rules[key][1] = on

        @precondition(lambda self: self.expected.rules)
        @rule(number=picks, verdict=verdicts)
        def change_a_verdict(self, number, verdict):
            key, rule_id = self.some_rule(number)
            self.project.rules.edit(rule_id, verdict=verdict)
            self.expected.rules[key][0] = verdict

        @precondition(lambda self: self.expected.rules)
        @rule(number=picks, condition=st.sampled_from(CONDITIONS), other=picks)
        def edit(self, number, condition, other):
            (key, rule_id), (class_id, name) = self.some_rule(number), self.some_class(other)
            if key != (condition, class_id) in self.expected.rules:
                with pytest.raises(IntervalError, match="already"):
                    self.project.rules.edit(rule_id, f'{condition} -> "{name}"')
            else:
                self.project.rules.edit(rule_id, f'{condition} -> "{name}"')
                self.expected.rules[condition, class_id] = self.expected.rules.pop(key)

        @rule()
        def export_and_import_the_rules(self):
            self.project.rules.save(file := self.project.folder / "rules.txt")
            if self.expected.all_rules():
                self.project.rules.load(file)
                assert self.project.rules.text() == file.read_text("utf-8")

        @rule(number=picks)
        def rename(self, number):
            """The description stays, so that no model has to read a new one."""
            class_id, name = self.some_class(number)
            self.project.rename_class(name, new_name := f"class {next(clock)}")
            self.expected.names[class_id] = new_name

        @precondition(lambda self: len(self.expected.names) > 2)
        @rule(first=picks, second=picks)
        def merge(self, first, second):
            (gone, name), (kept, into) = self.some_class(first), self.some_class(second)
            if gone != kept:
                self.project.merge_classes(name, into)
                self.expected.merge(gone, kept)

        @precondition(lambda self: len(self.texts) < 64)
        @rule(number=picks)
        def add_texts(self, number):
            added = [pick(self.texts, number), f"one more ticket, number {len(self.texts)}"]
            self.project.add_texts(added)
            self.texts += added

        @rule()
        def reopen(self):
            self.project.close()
            self.project = Project.open(self.project.folder)
            self.sessions = {name: self.project.resume(s.id) for name, s in self.sessions.items()}

        @invariant()
        def agrees(self):
            expected, labels = self.expected, map(self.expected.label, self.texts)
            assert self.project.classes == sorted(expected.names.values())
            assert self.project.labels == {
                row: expected.names[label] for row, label in enumerate(labels) if label is not None
            }
            assert expected.all_rules() == {
                (str(k.rule.condition), k.rule.label): (k.verdict, k.enabled)
                for k in self.project.rules.known
            }
            for expert, session in self.sessions.items():
                own = [s for s in expected.said if s.expert == expert and s.class_id is not None]
                assert session.spent == sum(RULE_COST if s.verdict else 1 for s in own) <= BUDGET

        def teardown(self):
            self.project.close()

    run_state_machine_as_test(
        Teaching, settings=settings(max_examples=15, stateful_step_count=50, phases=["generate"])
    )
