"""Trees, and what the names in them stand for: all that edits are made of."""

from repofill_index.graph.meanings import Match, Meaning
from repofill_index.graph.name_use import Declared, NameUse, UseKind, word_pattern
from repofill_index.graph.symbols import IMPORTED, SymbolId
from repofill_index.graph.use_queries import NameQueries
from repofill_index.imports.moving import moved
from repofill_index.imports.removing import import_removal
from repofill_index.languages.facts import Form
from repofill_index.syntax.assignments import assignment_to, call_span, calls_in, is_expression
from repofill_index.syntax.entries import Entry, entries_around, statement_around
from repofill_index.syntax.excerpts import closers_after
from repofill_index.syntax.functions import FunctionSyntax, function_around, function_named_at
from repofill_index.syntax.lists import ItemKind, ItemList, ListItem, bind_arguments
from repofill_index.syntax.places import (
    is_caught,
    is_commented_out,
    is_in_string,
    is_keyword_at,
    list_around,
    may_await,
    top_level_span,
)
from repofill_index.syntax.signatures import (
    declared_type,
    function_around_parameter,
    name_at,
    parameter_type_at,
    parameters_at,
)
from repofill_index.syntax.tokenizing import needs_brackets, read_tokens
from repofill_index.syntax.tokens import NAME_ROLES, CodeTokens, Slot, TokenLine, TokenRole
from repofill_index.syntax.trees import ParsedText
from repofill_index.syntax.words import WORD_OR_SIGN, indentation_step, margin_of
