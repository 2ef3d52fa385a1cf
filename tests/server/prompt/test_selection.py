from functools import partial
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import repofill
from repofill.prompt.budget import Budget
from repofill.prompt.gathering import gather
from repofill.prompt.prompter import Prompter
from repofill.prompt.sticky import Chooser
from repofill.prompt.window import place_window
from repofill.workspace.cursor import Cursor, Visit
from repofill_index.files.policy import Use
from repofill_index.repository import Repository
from repofill_index.view import IndexView
from tests.support.projects import cursor_in, open_project

COUNTER = Prompter(None, "shop", "#")


def chooser_for(repository, recent=()):
    index = IndexView(repository, Use.SUGGEST)
    return Chooser(index, COUNTER, partial(gather, index, recent=recent))


def choose(root, project, tokens=512, recent=()):
    document, cursor = open_project(root, project)
    chooser = chooser_for(document.project.repository, recent)
    return chooser.fresh(cursor, Budget(snippets=tokens)).snippets


def filler(name, count):
    return "".join(f"{name}_{n} = {name}_source({n})\n" for n in range(count))


def test_an_import_is_shown_as_its_signature(tmp_path):
    body = "".join(f"    step_{n}()\n" for n in range(40))
    project = (
        f"--- tax.py\ndef gross(net: int, rate=19) -> int:\n{body}"
        "--- main.py\nfrom tax import gross as brutto\nx = ‸"
    )
    best = choose(tmp_path, project, tokens=40)[-1]
    assert (best.path, best.kind, best.start_line) == ("tax.py", "definition", 1)
    assert "def gross(net: int, rate=19) -> int" in best.text
    assert "step_" not in best.text


def test_a_big_class_gives_up_members_and_not_its_place(tmp_path):
    methods = "".join(f"    def unrelated_{n}(self, a, b): ...\n" for n in range(200))
    project = (
        f"--- store.py\nclass Store:\n{methods}    def refund_order(self, order): ...\n"
        "--- main.py\nfrom store import Store\n"
        "def handle(store: Store, order):\n    # Refund the order.\n    store.‸"
    )
    best = choose(tmp_path, project, tokens=64)[-1]
    assert best.text.startswith("class Store")
    assert "refund_order" in best.text


def test_distant_parts_of_the_file_count_but_not_what_the_prompt_holds(tmp_path):
    example = "mailer = open_relay(host)\nmailer.deliver(letter)\n"
    project = example + filler("alpha", 300) + "pass\n" * 12 + "mailer = open_relay(host)\n‸"
    document, cursor = open_project(tmp_path, project)
    context = chooser_for(document.project.repository).fresh(cursor, Budget())
    assert "mailer.deliver(letter)" in context.snippets[-1].text
    windows = [snippet for snippet in context.snippets if snippet.kind != "definition"]
    assert all(snippet.end_line < context.window.lines.start for snippet in windows)


def test_copies_of_a_file_are_shown_once(tmp_path):
    code = "mailer = open_relay(host)\nmailer.deliver(letter)\nmailer.quit()\n"
    project = f"--- a.py\n{code}--- b.py\n{code}--- main.py\nmailer = open_relay(host)\n‸"
    assert len(choose(tmp_path, project)) == 1


def test_weak_hits_are_dropped_though_there_is_room(tmp_path):
    project = f"--- notes.md\nFrom alpha to omega.\n--- main.py\nomega = 1\n{filler('gamma', 9)}‸"
    assert choose(tmp_path, project) == ()


def test_code_that_the_user_was_just_at_is_shown(tmp_path):
    project = "--- notes.py\nRETRY_LIMIT = 5\n--- main.py\nx = ‸"
    assert choose(tmp_path, project) == ()
    [snippet] = choose(tmp_path, project, recent=[Visit("notes.py", 1)])
    assert (snippet.kind, snippet.text) == ("recent", "RETRY_LIMIT = 5")


@pytest.mark.parametrize(
    ("suffix", "top", "access"), [("py", "", "relay."), ("php", "<?php\n", "$relay->")]
)
def test_a_receiver_of_unknown_type_gets_what_others_use_on_its_name(tmp_path, suffix, top, access):
    project = f"--- a.{suffix}\n{top}{access}deliver();\n--- b.{suffix}\n{top}{access}‸"
    document, cursor = open_project(tmp_path, project)
    candidates = gather(document.project.index, place_window(cursor, Budget(), COUNTER, None))
    assert f"{access}deliver" in [each.text() for each in candidates]


def test_snippets_are_chosen_again_on_a_jump_or_a_change_to_their_source(tmp_path):
    top = "from tax import gross\n"
    project = f"--- tax.py\ndef gross(net): ...\n--- main.py\n{top}‸\n{filler('alpha', 40)}"
    document, cursor = open_project(tmp_path, project)
    repository = document.project.repository
    chooser = chooser_for(repository)
    context = chooser.fresh(cursor, Budget())
    typed = cursor.after_typing("x = gross(1)\ny = ")
    assert chooser.follow(context, typed).snippets == context.snippets
    assert chooser.follow(context, cursor_in(cursor.text + "‸")) is None
    repository.set_buffer("tax.py", "def gross(net, rate): ...\n")
    repository.sync()
    assert chooser.follow(context, typed) is None


@pytest.fixture(scope="module")
def own_source():
    repository = Repository(Path(repofill.__file__).parent)
    repository.scan()
    return repository


@settings(max_examples=60)
@given(
    path=st.sampled_from(["completion/completer.py", "prompt/packing.py", "lsp/session.py"]),
    share=st.floats(0, 1),
    tokens=st.integers(0, 1200),
)
def test_snippets_keep_to_their_budget_and_windows_are_real_text(own_source, path, share, tokens):
    text = own_source.text(path)
    cursor = Cursor(path, text, int(share * len(text)))
    snippets = chooser_for(own_source).fresh(cursor, Budget(snippets=tokens)).snippets
    assert sum(COUNTER.snippets([(snippet.path, snippet.text) for snippet in snippets])) <= tokens
    for snippet in snippets:
        if snippet.kind != "definition":
            lines = own_source.text(snippet.path).split("\n")
            assert snippet.text == "\n".join(lines[snippet.start_line - 1 : snippet.end_line])
