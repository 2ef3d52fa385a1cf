import pytest

from repofill_index.graph.outline import Role
from tests.index.graph.project import Project, check_receiver

KILN = "--- oven.py\nclass Kiln:\n    def fire(self): ...\n"


@pytest.mark.parametrize(
    "alias",
    ["Annotated[Kiln, Depends(load)]", "Kiln | None", "Optional[Kiln]", 'NewType("Hot", Kiln)'],
)
def test_an_alias(alias):
    deps = f"--- deps.py\nfrom oven import Kiln\nHot = {alias}\n"
    check_receiver(f"{KILN}{deps}--- a.py\nfrom deps import Hot\ndef f(x: Hot):\n    x.‸", "fire")


@pytest.mark.parametrize(
    "fixture",
    [
        "def warmed():\n    return Kiln()",
        "def warmed():\n    yield Kiln()",
        "def warmed() -> Generator[Kiln, None, None]:\n    yield make()",
        "def cold():\n    return Kiln()\n@pytest.fixture\ndef warmed(cold):\n    return cold",
    ],
)
@pytest.mark.parametrize("place", ["conftest.py", "tests/conftest.py", None])
def test_a_fixture(fixture, place):
    fixture = f'from oven import Kiln\n@pytest.fixture(scope="module")\n{fixture}\n'
    files = f"--- {place}\n{fixture}--- tests/test_a.py\n" if place else f"--- test_a.py\n{fixture}"
    check_receiver(f"{KILN}{files}def test_it(warmed):\n    warmed.‸", "fire")


DJANGO = """
    --- app/models.py
    from django.db import models
    class Kiln(models.Model):
        name = models.CharField(max_length=9)
        def fire(self): ...
    class Pot(models.Model):
        owner = models.ForeignKey(Kiln, on_delete=models.CASCADE)
        spare = models.OneToOneField("app.Kiln", null=True)
        others = models.ManyToManyField(Kiln)
    --- app/views.py
    from app.models import Kiln, Pot
    def view(x: Pot, session):
        """


@pytest.mark.parametrize(
    "line",
    [
        "x.owner.‸",
        "x.spare.‸",
        "x.others.first().‸",
        "Kiln.objects.filter(name=1).order_by('a').get().‸",
        "y, _ = Kiln.objects.get_or_create()\n        y.‸",
        "get_object_or_404(Kiln, pk=1).‸",
        "session.get(Kiln, 1).‸",
        "session.exec(select(Kiln).where(1)).one().‸",
    ],
)
def test_a_model_is_followed_through_relations_and_queries(line):
    check_receiver(DJANGO + line, "fire")


def test_a_manager_takes_its_models_fields():
    project = Project(DJANGO + "Pot.objects.create(owner=1, ‸)")
    assert project.names(Role.EXPECTED) == {"spare", "others"}


def test_a_brief_signature_keeps_its_markers():
    source = (
        "--- a.py\nclass A:\n    def find(self, a: int, /, *, b: dict[str, int] = {}): ...\nA().‸"
    )
    assert "def find(self, a, /, *, b)" in Project(source).rendered(form="brief")
