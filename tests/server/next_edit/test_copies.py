"""A name that is changed in a pasted block follows through that block alone."""

from contextlib import closing

import pytest

from tests.support.refactoring import User

# The text above the block, the block, the text below, and the copy once `width` is `depth`.
BLOCKS = {
    "a.py": (
        "def check(box, errors):\n",
        '    if box.width > MAX_WIDTH:\n        errors.append("--width", box.get_width())\n',
        "    return errors\n",
        '    if box.depth > MAX_DEPTH:\n        errors.append("--depth", box.get_depth())\n',
    ),
    "a.ts": (
        "function build(query: any, parts: string[]) {\n",
        "  if (query.width) {\n    parts.push(`width=${query.minWidth}`)\n  }\n",
        "}\n",
        "  if (query.depth) {\n    parts.push(`depth=${query.minDepth}`)\n  }\n",
    ),
    "a.go": (
        "package app\n\nfunc read(flags Flags) {\n",
        '\twidth := flags.Int("width")\n\tflags.SetWidth(width)\n',
        "}\n",
        '\tdepth := flags.Int("depth")\n\tflags.SetDepth(depth)\n',
    ),
    "A.java": (
        "class A {\n  int width, depth;\n",
        "  void setWidth(int width) {\n    this.width = width;\n  }\n",
        "}\n",
        "  void setDepth(int depth) {\n    this.depth = depth;\n  }\n",
    ),
    "lib.rs": (
        "fn read(map: &mut Map, size: Size) {\n",
        '    map.insert("width", size.width);\n',
        "}\n",
        '    map.insert("depth", size.depth);\n',
    ),
}
CONSTANTS = "MAX_WIDTH = MAX_DEPTH = 9\n"


@pytest.mark.parametrize("by_keys", [False, True])
@pytest.mark.parametrize("changes_upper", [False, True])
@pytest.mark.parametrize("path", BLOCKS)
def test_a_duplicate_is_adapted_and_its_original_stays(tmp_path, path, changes_upper, by_keys):
    head, block, tail, adapted = BLOCKS[path]
    head = CONSTANTS * path.endswith(".py") + head
    user = User(tmp_path, {path: head + block + tail})
    with closing(user.project):
        user.type(path, len(head + block), len(head + block), block, by_keys=False)
        at = len(head) + len(block) * (not changes_upper) + block.lower().index("width")
        user.type(path, at, at + 5, adapted[block.lower().index("width") :][:5], by_keys)
        assert user.take_every_offer() == []
    assert user.texts[path] == head + (adapted + block if changes_upper else block + adapted) + tail


def test_a_name_that_is_changed_in_old_code_does_not_follow(tmp_path):
    head, block, tail, _ = BLOCKS["a.ts"]
    user = User(tmp_path, {"a.ts": head + block + tail})
    with closing(user.project):
        at = len(head) + block.index("width")
        user.type("a.ts", at, at + 5, "depth", by_keys=False)
        offer = user.offer()
    assert offer is None or offer.kind != "copy"


def test_lines_that_were_moved_are_not_a_copy(tmp_path):
    head, block, tail, _ = BLOCKS["a.ts"]
    user = User(tmp_path, {"a.ts": f"{head}{block}  parts.sort()\n{tail}"})
    with closing(user.project):
        user.type("a.ts", len(head), len(head + block), "", by_keys=False)
        at = len(user.texts["a.ts"]) - len(tail)
        user.type("a.ts", at, at, block, by_keys=False)
        at += block.index("width")
        user.type("a.ts", at, at + 5, "depth", by_keys=False)
        offer = user.offer()
    assert offer is None or offer.kind != "copy"
