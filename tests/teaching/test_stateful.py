"""Any order of answers, skips, undos, merges and reopenings, against a plain model of them."""

import itertools
import shutil

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from interval import Project

BUDGET = 7


def test_the_project_always_agrees_with_what_was_said(indexed, tickets, tmp_path):
    folders = (tmp_path / str(number) for number in itertools.count())

    class Teaching(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.project = Project.open(shutil.copytree(indexed, next(folders)))
            self.session = self.project.session(BUDGET, rule_cost=2, min_rules=2)
            self.said = []  # (query, class or None, cost)
            self.now = {name: name for name in tickets.classes}

        @rule(choice=st.integers(0, 2), twice=st.booleans())
        def answer(self, choice, twice):
            if query := self.session.next():
                label = self.project.classes[choice % len(self.project.classes)]
                verdict = "always" if query.kind == "rule" else None
                for _ in range(1 + twice):
                    self.session.answer(query, label, verdict)
                self.said.append((query, label, 2 if verdict else 1))

        @rule()
        def skip(self):
            if query := self.session.next():
                self.session.skip(query)
                self.said.append((query, None, 0))

        @precondition(lambda self: self.said)
        @rule()
        def undo(self):
            self.session.undo()
            assert self.session.next().id == self.said.pop()[0].id

        @precondition(lambda self: len(self.project.classes) > 2)
        @rule(order=st.permutations(list(tickets.classes)))
        def merge(self, order):
            self.project.merge_classes(order[0], order[1])
            self.now[order[0]] = order[1]

        @rule()
        def reopen(self):
            self.project.close()
            self.project = Project.open(self.project.folder)
            self.session = self.project.resume(self.session.id)

        @invariant()
        def agrees(self):
            given = [(query, self.now[label]) for query, label, _ in self.said if label]
            by_text = {query.text: label for query, label in given if query.kind == "instance"}
            rows = enumerate(tickets.texts)
            assert self.project.labels == {i: by_text[text] for i, text in rows if text in by_text}
            rules = [(query.rule.condition, label) for query, label in given if query.rule]
            assert [(each.condition, each.label) for each in self.project.rules] == rules
            assert self.session.spent == sum(cost for *_, cost in self.said) <= BUDGET

        def teardown(self):
            self.project.close()

    run_state_machine_as_test(
        Teaching, settings=settings(max_examples=15, stateful_step_count=25, phases=["generate"])
    )
