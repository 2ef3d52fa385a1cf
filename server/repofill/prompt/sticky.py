"""When to choose snippets again. Changing one means that the model reads all that follows it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from repofill.prompt.budget import Budget, TokenCounter
from repofill.prompt.candidate import Candidate, Snippet
from repofill.prompt.packing import pack, worth
from repofill.prompt.window import Window, place_window
from repofill.workspace.cursor import Cursor
from repofill_index.api.view import IndexView

# Moving further than this between two requests is a jump.
_JUMP_LINES = 15
# New snippets are clearly better if they are worth this many times the old, and this much more.
_BETTER_FACTOR = 1.3
_BETTER_MARGIN = 0.15


@dataclass(frozen=True, slots=True)
class Context:
    window: Window
    snippets: tuple[Snippet, ...]
    budget: Budget
    chosen_for: Window
    """The window as it was when the snippets were chosen."""
    versions: Mapping[str, object]
    """The versions of the other files that the snippets come from."""
    generation: int
    """The index's generation at the last search for better snippets. -1 forces another."""


@dataclass(frozen=True, slots=True)
class Chooser:
    index: IndexView
    counter: TokenCounter
    gather: Callable[[Window], list[Candidate]]

    def fresh(self, cursor: Cursor, budget: Budget, previous: Context | None = None) -> Context:
        """The best context. Snippets that it shares with `previous` keep their places."""
        return self._choose(self._window(cursor, budget, previous), budget, previous)[0]

    def bare(self, cursor: Cursor, budget: Budget, previous: Context | None) -> Context:
        """The window at this cursor with the previous snippets, which needs no search."""
        window = self._window(cursor, budget, previous)
        return Context(window, previous.snippets if previous else (), budget, window, {}, -1)

    def follow(self, previous: Context, cursor: Cursor) -> Context | None:
        """The same snippets at a new cursor, or None after a jump or a change to their sources."""
        if abs(cursor.line - previous.window.cursor.line) > _JUMP_LINES:
            return None
        if any(self.index.version(path) != v for path, v in previous.versions.items()):
            return None
        context = replace(previous, window=self._window(cursor, previous.budget, previous))
        if not _own_snippets_hold(context):
            return None
        generation = self.index.generation
        if generation == previous.generation:
            return context
        return self.better(context) or replace(context, generation=generation)

    def better(self, context: Context) -> Context | None:
        """Clearly better snippets for the same window, if there are any."""
        chosen, candidates = self._choose(context.window, context.budget, context)
        needed = worth(candidates, context.snippets) * _BETTER_FACTOR + _BETTER_MARGIN
        return chosen if worth(candidates, chosen.snippets) > needed else None

    def _window(self, cursor: Cursor, budget: Budget, previous: Context | None) -> Window:
        before = previous.window if previous and previous.budget == budget else None
        return place_window(cursor, budget, self.counter, before)

    def _choose(
        self, window: Window, budget: Budget, previous: Context | None
    ) -> tuple[Context, list[Candidate]]:
        generation = self.index.generation
        candidates = self.gather(window) if budget.snippets else []
        sources = {candidate.path: candidate.source or candidate.path for candidate in candidates}
        sources.pop(window.cursor.path, None)
        versions = {source: self.index.version(source) for source in sources.values()}
        snippets = pack(candidates, budget.snippets, self.counter)
        ordered = _in_known_order(snippets, previous.snippets if previous else ())
        used = {sources[snippet.path] for snippet in snippets if snippet.path in sources}
        versions = {source: versions[source] for source in used}
        return Context(window, ordered, budget, window, versions, generation), candidates


def _in_known_order(snippets: list[Snippet], known: Sequence[Snippet]) -> tuple[Snippet, ...]:
    """Orders snippets so that the run that the model has read already stays at the start."""
    rest = {(snippet.path, snippet.text): snippet for snippet in snippets}
    kept = []
    for snippet in known:
        if (snippet.path, snippet.text) not in rest:
            break
        kept.append(rest.pop((snippet.path, snippet.text)))
    return (*kept, *rest.values())


def _own_snippets_hold(context: Context) -> bool:
    """Whether the current file's snippets are still untouched by edits and by the window."""
    then, now = context.chosen_for, context.window
    own = [snippet for snippet in context.snippets if snippet.path == now.cursor.path]
    if not own:
        return True
    old, new = then.cursor.text, now.cursor.text
    if not (new.startswith(old[: then.start]) and new.endswith(old[then.end :])):
        return False
    added_lines = new.count("\n") - old.count("\n")
    held_then, held_now = then.lines, now.lines
    return all(
        snippet.end_line < held_now.start
        if snippet.end_line < held_then.start
        else snippet.start_line + added_lines >= held_now.stop
        for snippet in own
        if snippet.kind != "definition"
    )
