"""The Vim plugin's arithmetic on texts, against the server's own, on random texts."""

import json
import random
import subprocess

from lsprotocol import converters, types

from repofill.lsp.buffer import Buffer
from tests.editors.machine import find_editor, printed_configuration

# It is added to the plugin's script, whose functions it calls.
CHECK = """
var results = []
for case in json_decode(readfile('cases.json')[0])
  deletebufline('%', 1, '$')
  setline(1, case.old)
  const change = ChangeBetween(case.old + [''], case.new + [''])
  Replace(case.range, case.text)
  add(results, {change: change, replaced: getline(1, '$')})
endfor
writefile([json_encode(results)], 'results.json')
"""
PIECES = ["a", "b", " ", "\t", "😀", "e\u0301", "\n", "\n"]


def position(text, offset):
    *above, head = text[:offset].split("\n")
    return {"line": len(above), "character": len(head)}


def random_case(chance):
    old, text = ("".join(chance.choices(PIECES, k=chance.randrange(size))) for size in (10, 5))
    old += "\n"
    start, end = sorted(chance.randint(0, len(old)) for _ in range(2))
    new = old[:start] + text + old[end:]
    return {
        "old": old.split("\n")[:-1],
        "new": new.removesuffix("\n").split("\n"),
        "range": {"start": position(old, start), "end": position(old, end)},
        "text": text,
    }


def test_changes_and_edits_give_the_same_text_on_both_sides(machine):
    chance, folder = random.Random(0), machine.home
    cases = [random_case(chance) for _ in range(3000)]
    (folder / "cases.json").write_text(json.dumps(cases))
    (folder / "check.vim").write_text(printed_configuration("vim") + CHECK)
    command = [find_editor("vim"), "--clean", "-es", "-V1", "-S", "check.vim", "-c", "qall!"]
    subprocess.run(command, cwd=folder, env=machine.environment, input=b"", check=True)

    converter = converters.get_converter()
    results = json.loads((folder / "results.json").read_bytes())
    for case, result in zip(cases, results, strict=True):
        assert result["replaced"] == case["new"], case
        buffer = Buffer("\n".join([*case["old"], ""]), "utf-32")
        buffer.apply(converter.structure(result["change"], types.TextDocumentContentChangePartial))
        assert buffer.text.split("\n") == [*case["new"], ""], case
