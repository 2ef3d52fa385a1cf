"""The result types of Django's and SQLAlchemy's calls, which no annotation gives."""

from repofill_index.languages.expressions import (
    Attribute,
    Expression,
    Instance,
    Name,
    This,
    last_name,
    list_of,
)

_TO_ONE = ("ForeignKey", "OneToOneField")
_TO_MANY = ("ManyToManyField",)
_STARTS_QUERY = ("select", "query")
_RUNS_QUERY = ("exec", "execute", "scalars")


def result_by_idiom(callee: Expression, argument: Expression, written: str) -> Expression:
    """The type of a relation field or a query, from the call's first argument and its text."""
    name = last_name(callee)
    if name in _TO_ONE or name in _TO_MANY:
        model = written.strip("\"'").rpartition(".")[2]
        related = Instance(Name(model) if written[:1] in "\"'" else argument)
        instance = This() if model == "self" else related
        return instance if name in _TO_ONE else list_of(instance)
    if name in _STARTS_QUERY and last_name(argument)[:1].isupper():
        return list_of(Instance(argument))
    runs_query = name in _RUNS_QUERY and isinstance(callee, Attribute)
    return argument if runs_query and written.startswith(("select(", "stmt", "statement")) else None


def is_django_model(bases: tuple[Expression, ...], source: bytes) -> bool:
    """Whether a class with these bases is a Django model, which gets an `objects` manager."""
    names = map(last_name, bases)
    return b"django" in source and any(name.endswith(("Model", "AbstractUser")) for name in names)
