import pytest

from repofill_index.graph.outline import Role
from tests.index.graph.project import Project, check_receiver, check_rendering

MODEL = """
--- src/shop/__init__.py
from .model import Cart as Basket
from .model import *
--- src/shop/model.py
from contextlib import contextmanager
class Cart:
    def total(self): ...
    def __enter__(self): return self
    @classmethod
    def load(cls): return cls()
class Store:
    def __init__(self, main: "Cart | None"):
        self.main = main
        self.all = []
    def add(self):
        self.all.append(Cart())
    @property
    def spare(self):
        made = Cart()
        return made
class Box(Generic[T]):
    def open(self) -> T: ...
async def fetch() -> Optional[Cart]: ...
@contextmanager
def borrowed():
    yield Cart()
"""


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("tests/a.py", "import shop.model\nshop.model.Cart().‸"),
        ("tests/a.py", "import shop.model as m\nm.Cart().‸"),
        ("tests/a.py", "from shop import Basket\nBasket().‸"),
        ("tests/a.py", "from shop import *\nBasket().‸"),
        ("tests/a.py", "from shop import model\nmodel.Cart().‸"),
        ("tests/a.py", "def f():\n    from src.shop import Basket\n    Basket().‸"),
        ("src/shop/a.py", "from . import model\nmodel.Cart().‸"),
        ("src/shop/a.py", "import model\nmodel.Cart().‸"),
        ("src/shop/deep/a.py", "from ..model import Cart as C\nC().‸"),
    ],
)
def test_imports(path, code):
    check_receiver(f"{MODEL}--- {path}\n{code}\n", has="total")


@pytest.mark.parametrize(
    "code",
    [
        "Cart.load().‸",
        "Store().main.‸",
        "Store().spare.‸",
        "Store().all[0].‸",
        "with Cart() as x:\n    x.‸",
        "with borrowed() as x:\n    x.‸",
        "async def f():\n    x = await fetch()\n    x.‸",
        "def f(xs: dict[str, list[Cart]]):\n    for k, v in xs.items():\n        v[0].‸",
        "def f(xs: List['Cart']):\n    return [x.‸ for i, x in enumerate(xs)]",
        "def f(b: Box[Cart]):\n    b.open().‸",
        "def f(x):\n    if isinstance(x, Cart):\n        x.‸",
        "def f(a, x):\n    x.‸\ndef g():\n    y = Cart()\n    f(1, x=y)",
        "def f(x):\n    x.load()\n    x.‸",
        "a, x = 1, Cart()\nprint(f'{a} {x.‸}')",
        "class Big(Cart):\n    def f(self):\n        super().‸",
    ],
)
def test_receivers(code):
    check_receiver(f"{MODEL}--- main.py\nfrom shop.model import *\n{code}\n", has="total")


def test_library_module_is_not_taken_for_a_class_of_that_name():
    assert Project(f"{MODEL}--- main.py\nimport cart\ncart.‸\n").names() == set()


def test_constructor_is_the_callee():
    project = Project(f"{MODEL}--- main.py\nfrom shop import Store\nStore(‸\n")
    assert project.rendered(Role.CALLEE) == 'def __init__(self, main: "Cart | None"): ...'


CLIENT = '''
    --- client.py
    class Client(Base):
        """Talks to the shop.

        At length.
        """
        password = "hunter"
        header = "Bearer 8f3a9c1e77"
        def __init__(
            self,
            name: str,  # shown to users
            retry=Retry(times=3, wait=0.5),
            **options,
        ):
            self.name = name
        @classmethod
        async def open(cls, mode="r") -> "Client":
            """Connects."""
    --- main.py
    from client import Client
    Client().‸
    '''


def test_rendering():
    check_rendering(
        CLIENT,
        '''
        class Client(Base):
            """Talks to the shop."""
            password = "..."
            header = "..."
            def __init__(self, name: str, retry=..., **options): ...
            name: str
            @classmethod
            async def open(cls, mode="r") -> "Client":
                """Connects."""
        ''',
    )


def test_brief_rendering():
    briefs = [entry.brief.strip() for entry in Project(CLIENT).outlines()[0].entries]
    assert briefs[2:] == [
        "def __init__(self, name, retry, **options)",
        "name: str",
        "async def open(cls, mode)",
    ]


def test_a_long_chain_of_subscripts_is_read_once():
    code = f"from shop.model import *\nDeep = list{'[int]' * 28}\nCart().‸"
    check_receiver(f"{MODEL}--- main.py\n{code}\n", has="total")
