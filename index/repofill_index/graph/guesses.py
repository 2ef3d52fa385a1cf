"""Guesses the class of an unresolved receiver, from its name and the members used on it."""

import re
from collections import Counter

from repofill_index.graph.cursor import CursorContext
from repofill_index.graph.repair import PLACEHOLDER
from repofill_index.graph.resolver import Resolver
from repofill_index.graph.summary import Stub, SummaryTable, last_word
from repofill_index.graph.values import Environment, Value, Values
from repofill_index.languages import library_names
from repofill_index.languages.expressions import Attribute, Expression, Name
from repofill_index.languages.facts import CLASS_FORMS, Definition, Form
from repofill_index.languages.locating import distance

MAX_GUESSES = 2
# A member that more classes than this have, such as `name`, is no evidence for any of them.
MAX_OWNERS = 40
# How many of the members used on the receiver are compared, nearest the cursor first.
MAX_EVIDENCE = 12
# How many candidate classes are scored. Each costs a walk over its bases.
MAX_CANDIDATES = 12
# A class with the variable's name, or a similar one, scores like this many matching members.
SAME_NAME_WEIGHT = 2.0
SIMILAR_NAME_WEIGHT = 1.0
# The penalty for each used member that the class lacks. It is small, as members can be patched in.
MISSING_WEIGHT = 0.6
# The score that a guess must exceed. A similar name is enough, unless a member is missing.
MIN_SCORE = 0.5
# When candidates are shortlisted, a similar name counts as this many matching members.
NAME_VOTES = 4


def receiver_values(cursor: CursorContext, resolver: Resolver) -> Values:
    values = resolver.unwrap(resolver.evaluate(cursor.receiver, cursor.place))
    if needs_guess(cursor.receiver, values, cursor.place, resolver):
        return values + guess_classes(cursor.receiver_text, cursor, resolver)
    return values


def needs_guess(
    expression: Expression, values: Values, place: Environment, resolver: Resolver
) -> bool:
    """Whether an expression's type is unknown, and it is not known to come from a library."""
    if any(
        value.definition or value.label not in ("", *library_names.TOP_TYPES) for value in values
    ):
        return False
    while isinstance(expression, Attribute):
        expression = expression.base
    if not isinstance(expression, Name):
        return True
    found = resolver.names.look_up(expression.name, place, as_type=False)
    return not found or bool(resolver.follow(found[0]))


def guess_classes(written: str, cursor: CursorContext, resolver: Resolver) -> Values:
    """The likeliest classes for a receiver, whose text in the buffer is `written`."""
    view = resolver.view
    words = re.findall(r"[A-Za-z]\w*", re.sub(r"\(.*\)|\[.*\]", "", written))
    if not words:
        return ()
    name = re.sub(r"^(?:m_|get_?)", "", words[-1])
    used = members_used_on(written, cursor)[:MAX_EVIDENCE]
    votes: Counter[Stub] = Counter()
    for member in used:
        owners = {
            owner for each in view.stubs(SummaryTable.BY_NAME, member) if (owner := each.parent)
        }
        if len(owners) <= MAX_OWNERS:
            votes.update(owner for owner in owners if owner.form in CLASS_FORMS)
    for owner in view.stubs(SummaryTable.CLASS_ENDINGS, last_word(name)):
        votes[owner] += round(NAME_VOTES * _name_similarity(name, owner.name))

    def order(owner: Definition | Stub, score: float) -> tuple[float, tuple[int, int], str, int]:
        return -score, distance(owner.file.path, view.live.path), owner.file.path, owner.start

    scores: dict[Definition, float] = {}
    for owner in sorted(votes, key=lambda owner: order(owner, votes[owner]))[:MAX_CANDIDATES]:
        for value in resolver.names.instance_of(view.definition(owner)):
            if value.definition is None or value.definition.form is not Form.CLASS:
                continue
            held = sum(bool(resolver.names.member(value, member)) for member in used)
            similarity = _name_similarity(name, value.definition.name)
            if (score := similarity + held - MISSING_WEIGHT * (len(used) - held)) > MIN_SCORE:
                scores[value.definition] = score
    best = sorted(scores, key=lambda owner: order(owner, scores[owner]))[:MAX_GUESSES]
    return tuple(Value(owner, True, is_exact=False) for owner in best)


def members_used_on(written: str, cursor: CursorContext) -> list[str]:
    """The names that follow the same receiver elsewhere in the buffer, the nearest first."""
    text = cursor.file.source.decode(errors="replace")
    offset = len(cursor.file.source[: cursor.place.position].decode(errors="replace"))
    found = re.finditer(re.escape(written) + r"(?:[?!]?\.|->|::)(\w+)", text)
    uses = [use for use in found if not re.match(r"\w", text[use.start() - 1 : use.start()])]
    uses.sort(key=lambda use: abs(use.start() - offset))
    return [name for name in dict.fromkeys(use[1] for use in uses) if PLACEHOLDER not in name]


def _name_similarity(variable: str, class_name: str) -> float:
    variable, class_name = variable.replace("_", "").lower(), class_name.lower()
    if class_name in (variable, f"i{variable}"):
        return SAME_NAME_WEIGHT
    return SIMILAR_NAME_WEIGHT if variable in class_name or class_name in variable else 0
