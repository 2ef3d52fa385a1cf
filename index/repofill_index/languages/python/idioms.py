"""What the common Python frameworks make of a call, where no annotation says so."""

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
    """From a call's first argument, and that argument's text."""
    name = last_name(callee)
    if name in _TO_ONE or name in _TO_MANY:
        model = written.strip("\"'").rpartition(".")[2]
        related = Instance(Name(model) if written[:1] in "\"'" else argument)
        instance = This() if model == "self" else related
        return instance if name in _TO_ONE else list_of(instance)
    if name in _STARTS_QUERY and last_name(argument)[:1].isupper():
        return list_of(Instance(argument))
    is_statement = written.startswith(("select(", "stmt", "statement"))
    return (
        argument if name in _RUNS_QUERY and isinstance(callee, Attribute) and is_statement else None
    )


def is_django_model(bases: tuple[Expression, ...], source: bytes) -> bool:
    """Django gives each one `objects`."""
    names = map(last_name, bases)
    return b"django" in source and any(name.endswith(("Model", "AbstractUser")) for name in names)
