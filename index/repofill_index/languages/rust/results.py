"""How Rust's returns and calls follow a result that becomes a `Result` or an `Option`."""

import re
from collections.abc import Sequence

from repofill_index.languages.results import ResultRules, type_list

_WRAPPER = re.compile(r"((?:\w+::)*(Result|Option))<((?s:.*))>")
_CONSTRUCTORS = {"Result": "Ok", "Option": "Some"}
_NEVER_RETURNS = re.compile(r"(?:panic|todo|unimplemented|unreachable|bail)!")
_WRAPPED = {"Result": re.compile(r"(?:Ok|Err)\("), "Option": re.compile(r"Some\(|None$")}


class RustResults(ResultRules):
    awaiting, returns_last_expression = "{}.await", True
    before_result = " -> "

    def breaks(self, old: str, new: str) -> bool:
        return bool(_wrapper_of(old, new)) or super().breaks(old, new)

    def returned(self, old: str, new: str, values: Sequence[str]) -> str | None:
        if not (wrapper := _wrapper_of(old, new)):
            return None
        value = "".join(values) or "()"
        is_done = _WRAPPED[wrapper].match(value) and wrapper not in old
        return (
            value
            if is_done or _NEVER_RETURNS.match(value)
            else f"{_CONSTRUCTORS[wrapper]}({value})"
        )

    def last_statement(self, old: str, new: str) -> str:
        return "" if old else self.returned(old, new, ()) or ""

    def called(self, call: str, new: str, callers_result: str) -> str | None:
        """Adds `?` if the caller fails in the same way."""
        own, callers = _WRAPPER.fullmatch(new), _WRAPPER.fullmatch(callers_result)
        if not (own and callers):
            return None
        is_same = own[1] == callers[1] and type_list(own[3])[1:] == type_list(callers[3])[1:]
        return f"{call}?" if is_same else None


def _wrapper_of(old: str, new: str) -> str:
    found = _WRAPPER.fullmatch(new)
    return found[2] if found and type_list(found[3])[:1] == [old or "()"] else ""
