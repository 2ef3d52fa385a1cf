"""Parses the changed files that a query needs, without waiting for the next build."""

import re
from collections.abc import Collection
from posixpath import dirname, splitext

from repofill_index.graph.store import Store
from repofill_index.graph.view import View

# A query first parses all changed files if there are at most this many.
MAX_CATCH_UP_FILES = 24


def catch_up(store: Store, view: View, replaced: Collection[str]) -> None:
    """Parses changed files now, except those in `replaced`, for which the view has its own text."""
    live = view.live
    if len(store.pending) <= MAX_CATCH_UP_FILES:
        store.parse_now(path for path in store.pending if path not in replaced)
    elif live.module.namespace is not None:
        # Files in one namespace don't import each other, so guess them by folder and by class name.
        view.parse_folder(dirname(live.path))
        suffix = splitext(live.path)[1]
        words = dict.fromkeys(re.findall(rb"\b[A-Z]\w+", live.source))
        paths = [path for word in words for path in view.files_named(word.decode() + suffix)]
        waiting = [path for path in paths if path in store.pending and path != live.path]
        store.parse_now(waiting[:MAX_CATCH_UP_FILES])
