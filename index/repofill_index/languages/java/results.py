"""How Java's returns follow a result that becomes an `Optional`."""

import re
from collections.abc import Sequence

from repofill_index.languages.results import ResultRules

_BOXES = {"int": "Integer", "char": "Character"}
_NEVER_NULL = re.compile(r'new \w+\([^()]*\)|"[^"]*"')


class JavaResults(ResultRules):
    def breaks(self, old: str, new: str) -> bool:
        return _is_made_optional(old, new) or super().breaks(old, new)

    def returned(self, old: str, new: str, values: Sequence[str]) -> str | None:
        if not (values and _is_made_optional(old, new)):
            return None
        [value] = values
        if value == "null":
            return "Optional.empty()"
        if value.startswith("Optional."):
            return value
        is_present = old.islower() or _NEVER_NULL.fullmatch(value)
        return f"Optional.of({value})" if is_present else f"Optional.ofNullable({value})"


def _is_made_optional(old: str, new: str) -> bool:
    return new == f"Optional<{_BOXES.get(old, old[:1].upper() + old[1:])}>"
