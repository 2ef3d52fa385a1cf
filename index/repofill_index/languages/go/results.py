"""How Go's returns follow a new list of results."""

import re
from collections.abc import Sequence

from repofill_index.languages.results import ResultRules, type_list

_ZERO_VALUES = {
    r"error|any|[*\[].*|(?:map|func|chan|interface)\b.*": "nil",
    "string": '""',
    r"u?int\d*|float\d+|byte|rune": "0",
}


class GoResults(ResultRules):
    def breaks(self, old: str, new: str) -> bool:
        return len(_types(old)) != len(_types(new))

    def returned(self, old: str, new: str, values: Sequence[str]) -> str | None:
        was, now = _types(old), _types(new)
        if len(values) == len(now) or (not values and _has_names(new)):
            return ", ".join(values)
        if len(values) != len(was):
            return None
        left, found = list(zip(was, values, strict=True)), []
        for wanted in now:
            kept = next((each for each in left if each[0] == wanted), None)
            found.append(left.pop(left.index(kept))[1] if kept else _zero_value(wanted))
        # A type that was replaced needs a new value, and dropping a call would drop its effect.
        is_lossy = bool(left) and (len(now) > len(was) or any("(" in value for _, value in left))
        return None if is_lossy or "" in found else ", ".join(found)

    def last_statement(self, old: str, new: str) -> str:
        values = None if old else self.returned(old, new, ())
        return "" if values is None else f"return {values}".rstrip()

    def checked(
        self, statement: str, call: str, old: str, new: str, callers_result: str
    ) -> list[str]:
        *others, last = _types(callers_result) or [""]
        zeros = ["false" if each == "bool" else _zero_value(each) for each in others]
        if last != "error" or "" in zeros or _types(new) != [*_types(old), "error"]:
            return []
        leaving = [f"\treturn {', '.join([*zeros, 'err'])}", "}"]
        if statement == call and not old:
            return [f"if err := {call}; err != nil {{", *leaving]
        found = re.fullmatch(rf"([\w., ]+) (:?=) {re.escape(call)}", statement)
        return [f"{found[1]}, err {found[2]} {call}", "if err != nil {", *leaving] if found else []


def _items(result: str) -> list[str]:
    return type_list(result[1:-1] if result.startswith("(") else result)


def _has_names(result: str) -> bool:
    return any(re.match(r"(?!chan |func )\w+ +\S", each) for each in _items(result))


def _types(result: str) -> list[str]:
    items = _items(result)
    if not _has_names(result):
        return items
    # In `(a, b int)`, a name without a type has that of the next one.
    found: list[str] = []
    for each in reversed(items):
        found.insert(0, each.partition(" ")[2].strip() or found[0] if found or " " in each else "")
    return found


def _zero_value(written: str) -> str:
    """Empty for `bool` too, since an added `ok` is true on the paths that exist already."""
    return next((zero for types, zero in _ZERO_VALUES.items() if re.fullmatch(types, written)), "")
