"""A complete list forbids every other name, so each way of being wrong about that has a test."""

import pytest

from tests.index.graph.project import Project
from tests.index.graph.samples import shop


def members(model, use="x = Cart()\nprint(x.‸)", other=""):
    files = f"--- model.py\n{model}\n--- other.py\n{other}\n--- main.py\nfrom model import Cart\n"
    return Project(f"{files}{use}\n").members()


PLAIN = "class Cart:\n    def total(self): ..."


@pytest.mark.parametrize("language", ["python", "java", "go", "cpp"])
def test_plain_class_is_complete(language):
    found = Project(shop(language, "log(x.fi‸)")).members()
    assert found.complete
    assert found.typed == "fi"
    assert {"first", "total", "clear"} <= found.names


@pytest.mark.parametrize("language", ["javascript", "typescript", "csharp", "rust"])
def test_objects_that_anyone_can_extend_are_never_complete(language):
    assert not Project(shop(language, "log(x.‸)")).members().complete


@pytest.mark.parametrize(
    "model",
    [
        "import torch\nclass Cart(torch.nn.Module):\n    def total(self): ...",
        f"{PLAIN}\n    def __getattr__(self, name): ...",
        f"{PLAIN}\n    def load(self, k, v): setattr(self, k, v)",
        f"{PLAIN}\n    def load(self, d): self.__dict__.update(d)",
        f"@register\n{PLAIN}",
        "class Cart(metaclass=Meta):\n    def total(self): ...",
        f"{PLAIN}\ndef fill(cart, k):\n    setattr(cart, k, 1)",
        f"{PLAIN}\nclass Mixed(Cart, Unknown): ...",
    ],
)
def test_dynamic_class_is_not_complete(model):
    found = members(model)
    assert "total" in found.names
    assert not found.complete


@pytest.mark.parametrize(
    "use",
    [
        "x = Cart() if a else load()\nprint(x.‸)",
        "x = Cart()\nx = load()\nprint(x.‸)",
        "def f(x):\n    print(x.‸)\nf(Cart())",
        "def f(cart):\n    print(cart.‸)",
        "x = Cart()\nx.unheard_of()\nprint(x.‸)",
        "class Sub(Cart):\n    def __init__(self):\n        # The first field.\n        self.‸",
    ],
)
def test_uncertain_receiver_is_not_complete(use):
    found = members(PLAIN, use)
    assert "total" in found.names
    assert not found.complete


def test_complete_list_holds_what_others_add():
    other = "from model import Cart as C\nclass Big(C):\n    wheels = 4\nC().owner = 1"
    found = members(PLAIN, "def f(x: Cart):\n    print(x.‸)", other)
    assert found.complete
    assert {"total", "wheels", "owner", "__class__"} <= found.names


def test_package_counts_its_submodules():
    found = Project("""
        --- shop/__init__.py
        VERSION = 1
        --- shop/tax/rates.py
        --- shop/cart.py
        --- main.py
        import shop
        shop.‸
        """).members()
    assert found.complete
    assert {"VERSION", "tax", "cart"} <= found.names


def test_go_package_with_unindexed_generated_code_is_not_complete(tmp_path):
    (tmp_path / "cart_string.go").write_text("package main")
    assert not Project(shop("go", "x.‸"), root=tmp_path).members().complete


def test_java_class_with_generated_members_is_not_complete():
    source = shop("java", "x.‸").replace("public class Cart", "@lombok.Data public class Cart")
    assert not Project(source).members().complete


def test_neighbour_named_like_a_library_is_only_a_guess():
    found = Project("""
        --- shop/__init__.py
        --- shop/redis.py
        def connect(): ...
        --- shop/main.py
        import redis
        redis.‸
        """).members()
    assert found.names == {"connect"}
    assert not found.complete


def test_members_come_once_a_number_after_the_dot_is_deleted():
    project = Project(shop("rust", "x.0‸"))
    path, text, offset = project.cursor
    project.outlines()
    members = project.graph.members_at(path, text[: offset - 1] + text[offset:], offset - 1)
    assert "first" in members.names
