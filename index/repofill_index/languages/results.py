"""How a language awaits a call, and how its returns and calls follow a new result type."""

import re
from collections.abc import Sequence
from typing import ClassVar

# Generic types that allow their argument as it is, or that `async` supplies.
_TRANSPARENT = re.compile(r"(?:\w+\.)*(?:Optional|Union|Promise|Annotated|Final|Readonly)\b")


class ResultRules:
    """`old` and `new` are result types as they are written, and empty where none is."""

    awaiting: ClassVar[str] = ""
    """The format of an awaited call. Empty if the language has no `await`."""
    promise: ClassVar[str] = ""
    """The format of an async function's result type, if that differs from a plain one's."""
    returning: ClassVar[str] = "return {}"
    returns_last_expression: ClassVar[bool] = False
    before_result: ClassVar[str] = " "
    """What stands between a function's parameters and its result type."""

    def breaks(self, old: str, new: str) -> bool:
        """Whether the old returns and calls are surely wrong for the new type."""
        is_wrapped = re.fullmatch(rf"[\w.:]+[<\[]{re.escape(old)}(?:,.*)?[>\]]", new)
        return bool(old and is_wrapped) and not _TRANSPARENT.match(new)

    def returned(self, old: str, new: str, values: Sequence[str]) -> str | None:
        """What to return in place of the values. None if that isn't known."""
        return None

    def last_statement(self, old: str, new: str) -> str:
        """The statement that has to end a function that had no result before."""
        return ""

    def checked(
        self, statement: str, call: str, old: str, new: str, callers_result: str
    ) -> list[str]:
        """The lines that take the place of a call's statement and pass its error on, if known."""
        return []

    def called(self, call: str, new: str, callers_result: str) -> str | None:
        """The call, rewritten to give what it gave before. None if the user has to decide."""
        return None


class PythonResults(ResultRules):
    awaiting = "await {}"


class TypeScriptResults(ResultRules):
    awaiting, promise = "await {}", "Promise<{}>"


def type_list(written: str) -> list[str]:
    """Splits at the commas that are outside all brackets."""
    found, depth = [""], 0
    for token in re.findall(r"[-=]>|<-|.", written, re.DOTALL):
        depth += (token in "([{<") - (token in ")]}>")
        if token == "," and not depth:
            found.append("")
        else:
            found[-1] += token
    return [each.strip() for each in found if each.strip()]
