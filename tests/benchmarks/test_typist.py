from pathlib import Path

from benchmarks.typist import Task, Typist

TASK = Task(Path("a.py"), "def f():\n    ", 'show(names["it\'s"])\n    return total', "\n# end\n")


class Buffer:
    """Applies the typist's edits, and records the text at each request."""

    def open(self, file, text, cursor):
        self.text, self.seen = text, []

    def replace(self, start, end, text):
        self.text = self.text[:start] + text + self.text[end:]

    def ask(self, text, cursor):
        assert text == self.text
        self.seen.append(f"{text[len(TASK.before) : cursor]}‸{text[cursor : -len(TASK.after)]}")


def typed(**habits):
    typist = Typist(buffer := Buffer(), TASK, **habits)
    while typist.remaining:
        typist.press()
        typist.ask()
    assert buffer.text == TASK.before + TASK.text + TASK.after
    return buffer.seen


def test_the_editor_closes_brackets_and_quotes_but_no_apostrophe():
    assert {"show(‸)", 'show(names["it\'‸"])', 'show(names["it\'s"]‸)'} < {*typed(typo_chance=0)}


def test_a_new_line_with_its_indentation_is_one_key():
    seen = typed(closes_brackets=False, typo_chance=0)
    assert len(seen) == len(TASK.text) - 4
    assert all(text.endswith("‸") for text in seen)


def test_each_typo_costs_two_keys():
    extra = len(typed(typo_chance=0.5)) - len(typed(typo_chance=0))
    assert extra > 0 and extra % 2 == 0


def test_an_accepted_suggestion_types_over_the_closers_that_it_has():
    typist = Typist(buffer := Buffer(), TASK)
    for text in ("show(", 'names["it\'s"])'):
        typist.accept(text)
        typist.ask()
    assert buffer.seen == ["show(‸)", 'show(names["it\'s"])‸']
