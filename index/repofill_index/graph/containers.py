"""What the standard libraries' containers hand out.

Their sources say it through layers of iterators and traits, if they are on disk at all. Across
languages the same few method names give an element, so one table serves, with names in lower case
and without underscores.
"""

from repofill_index.graph.values import UNKNOWN, Value, Values, guessed, outside, union
from repofill_index.languages.expressions import LIST, TUPLE

_GIVES_ELEMENT = frozenset(
    """get getmut getordefault getvalueordefault getvalue at pop popleft popfront popback poll peek
    take shift dequeue remove first last front back top next find findlast findfirst findany single
    firstordefault lastordefault singleordefault firstasync firstordefaultasync elementat getfirst
    getlast setdefault computeifabsent unwrap expect unwrapor unwraporelse unwrapordefault orelse
    orelsethrow orelseget result value current second lock read write borrow borrowmut load upgrade
    join begin end orinsert orinsertwith ordefault getnowait
    one oneornone scalar scalarone scalaroneornone create aget afirst latest earliest findby
    firstornull lastornull singleornull getornull fetch sample detect""".split()  # noqa: SIM905
)
_KEEPS_ELEMENTS = frozenset(
    """iter itermut intoiter iterator stream filter where slice concat sort sorted orderby thenby
    orderbydescending reverse rev reversed copy clone cloned copied toowned tolist toarray tovec
    tolistasync asref asmut asderef asslice asenumerable asqueryable skip limit distinct collect
    drain ok okor okorelse maperr context withcontext configureawait peekable entry
    sublist all exclude selectrelated prefetchrelated annotate offset scalars unique options
    filterby select reject compact uniq sortby each eachwithindex toa sortedby tomutablelist
    assequence""".split()  # noqa: SIM905
)
# Unwrapping what is already unwrapped, and the chained calls of PyTorch modules.
_PASSES_THROUGH = frozenset({"unwrap", "expect", "second", "value", "to", "cuda", "cpu", "eval"})
_PAIR_LABELS = (TUPLE, "pair", "tuple", "Entry", "KeyValuePair", "Tuple")


def member_of(container: Value, name: str) -> Values | None:
    """What a method or property of an outside generic type gives; None if it is not known."""
    if not container.arguments:
        return None
    if name.isdecimal():
        return item_of(container, int(name[:3]))
    name = name.lower().replace("_", "")
    if name in ("key", "getkey") or (name == "first" and container.label in _PAIR_LABELS):
        return container.arguments[0]
    if name in _GIVES_ELEMENT:
        return guessed(_element(container))
    if name in _KEEPS_ELEMENTS:
        return (container,)
    if name in ("values", "valuesmut"):
        return outside(LIST, container.arguments[-1])
    if name in ("keys", "keyset"):
        return outside(LIST, container.arguments[0])
    if name in ("items", "entries", "entryset"):
        return outside(LIST, outside(TUPLE, *container.arguments))
    if name in ("getorcreate", "updateorcreate"):
        return outside(TUPLE, _element(container), UNKNOWN)
    if name == "enumerate":
        return outside(LIST, outside(TUPLE, UNKNOWN, _element(container)))
    return None


def keeps_value(name: str) -> bool:
    """Whether a library's member of this name, used on a class of ours, gives it again."""
    name = name.lower().replace("_", "")
    return name in _KEEPS_ELEMENTS or name in _PASSES_THROUGH


def item_of(container: Value, position: int | None) -> Values:
    if not container.arguments:
        return UNKNOWN
    if container.label not in _PAIR_LABELS:
        return _element(container)
    if position is None:
        return union(container.arguments)
    return container.arguments[position] if position < len(container.arguments) else UNKNOWN


def each_of(container: Value, maps_give_keys: bool) -> Values:
    if not container.arguments:
        return UNKNOWN
    if container.label in _PAIR_LABELS:
        return union(container.arguments)
    if _is_map(container) and not maps_give_keys:
        return outside(TUPLE, *container.arguments)
    return container.arguments[0]


def _element(container: Value) -> Values:
    is_keyed = _is_map(container) or container.label in _PAIR_LABELS
    return (
        container.arguments[1] if is_keyed and container.arguments[1:] else container.arguments[0]
    )


def _is_map(container: Value) -> bool:
    label = container.label.lower()
    return "map" in label or "dict" in label or label == "record"
