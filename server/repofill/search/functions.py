"""Finding functions from plain words or from code, for a command or an editor."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from repofill.errors import UserError
from repofill_index.api.repository import (
    EncoderError,
    Hit,
    Progress,
    Repository,
    load_encoder,
    terms,
)

DEFAULT_LIMIT = 10
MAX_LIMIT = 1_000
# The longest query, which is as much as is indexed of any one function.
MAX_QUERY_CHARS = 20_000


@dataclass(frozen=True, slots=True)
class SearchResult:
    repository: Repository
    hit: Hit

    @property
    def file(self) -> Path:
        assert self.repository.root is not None
        return Path(os.path.normpath(self.repository.root / self.hit.path))


def find_functions(
    repositories: Sequence[Repository],
    embedding_model: str,
    query: str,
    limit: int,
    on_progress: Progress | None = None,
) -> list[SearchResult]:
    """The best matches first. Blocks until the repositories are read. Raises `UserError`."""
    if not has_words(query):
        return []
    try:
        encoder = load_encoder(embedding_model)
    except EncoderError as error:
        raise UserError(str(error)) from error
    results = [
        SearchResult(repository, replace(hit, score=round(hit.score, 4)))
        for repository in repositories
        for hit in islice(repository.functions_like(encoder, query, on_progress), limit)
    ]
    # One function can be found twice, since folders share references and may be nested.
    distinct: dict[tuple[Path, int, str], SearchResult] = {}
    for found in sorted(results, key=lambda found: -found.hit.score):
        distinct.setdefault((found.file, found.hit.start_line, found.hit.name), found)
    return list(distinct.values())[:limit]


def has_words(query: str) -> bool:
    """Whether the query has anything to look for. Raises `UserError` if it is too long."""
    if len(query) > MAX_QUERY_CHARS:
        raise UserError(
            f"The query has {len(query):,} characters, and the limit is {MAX_QUERY_CHARS:,}."
        )
    return bool(terms(query))
