from pathlib import Path

from benchmarks.tools import Offer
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


def typed(task=TASK, **habits):
    typist = Typist(buffer := Buffer(), task, **habits)
    while typist.remaining:
        typist.press()
        typist.ask()
    assert buffer.text == task.before + task.text + task.after
    return buffer.seen


def test_the_editor_closes_brackets_and_quotes_but_no_apostrophe():
    assert {"show(‸)", 'show(names["it\'‸"])', 'show(names["it\'s"]‸)'} < {*typed(typo_chance=0)}


def test_a_new_line_with_its_indentation_is_one_key():
    assert len(typed(typo_chance=0)) == len(TASK.text) - 4


def test_enter_after_an_opener_moves_its_closer_to_a_line_of_its_own():
    task = TASK._replace(text="f({\n        a\n    })")
    assert {"f({‸})", "f({\n        ‸\n    })", "f({\n        a\n    ‸})"} < {
        *typed(task, typo_chance=0)
    }


def test_each_typo_costs_two_keys():
    extra = len(typed(typo_chance=0.5)) - len(typed(typo_chance=0))
    assert extra > 0 and extra % 2 == 0


def test_a_suggestion_is_right_only_if_it_leaves_each_closer_once():
    typist = Typist(buffer := Buffer(), TASK, typo_chance=0)
    for _ in "show(":
        typist.press()
    inside, whole = 'names["it\'s"]', 'names["it\'s"])'
    offers = Offer(inside), Offer(whole, 1), Offer(whole), Offer(inside, 1), Offer("nimes")
    assert [typist.gained_by(offer) for offer in offers] == [inside, whole, "", "", ""]
    for text in ("names[", '"it\'s"])'):
        typist.enter(text)
        typist.ask()
    assert buffer.seen == ["show(names[‸)", 'show(names["it\'s"])‸']
