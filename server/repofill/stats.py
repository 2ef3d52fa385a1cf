"""How many suggestions and next edits were shown and accepted. Counts only, on this machine."""

import logging
import threading
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path

import platformdirs
from filelock import FileLock
from pydantic import BaseModel, Field, NonNegativeInt, ValidationError

from repofill.errors import UserError
from repofill.remedies import command

_VERSION = 1
# Latency histogram buckets, so that the file never grows. Longer waits count in the last one.
_BUCKETS_MS = (10, 25, 50, 100, 150, 200, 300, 500, 750, 1_000, 1_500, 2_500, 5_000, 30_000)
# Counts are saved this long after the first unsaved one. A killed server loses no more.
_SAVE_SECONDS = 60.0
# The wait for the file's lock. Others hold it for a millisecond; editors allow 2 s for an exit.
_LOCK_SECONDS = 1.0

logger = logging.getLogger(__name__)


class SuggestionCounts(BaseModel):
    shown: NonNegativeInt = 0
    accepted: NonNegativeInt = 0
    keys_saved: NonNegativeInt = 0
    waits: dict[int, NonNegativeInt] = {}
    """A latency histogram of the shown suggestions, keyed by each bucket's upper bound in ms."""

    def __add__(self, other: "SuggestionCounts") -> "SuggestionCounts":
        return SuggestionCounts(
            shown=self.shown + other.shown,
            accepted=self.accepted + other.accepted,
            keys_saved=self.keys_saved + other.keys_saved,
            waits=Counter(self.waits) + Counter(other.waits),
        )

    def milliseconds_for(self, share: float) -> int | None:
        """The latency percentile: `share` of the suggestions came within this time."""
        left = share * sum(self.waits.values())
        for bucket, count in sorted(self.waits.items()):
            left -= count
            if left <= 0:
                return bucket
        return None


class NextEditCounts(BaseModel):
    offered: NonNegativeInt = 0
    accepted: NonNegativeInt = 0


class _Versioned(BaseModel):
    version: int = _VERSION


class Stats(_Versioned):
    """The file's format. Later releases must still open it: add fields only with defaults."""

    since: date = Field(default_factory=date.today)
    sources: dict[str, SuggestionCounts] = {}
    next_edits: NextEditCounts = Field(default_factory=NextEditCounts)

    def add(self, other: "Stats") -> None:
        for source, counts in other.sources.items():
            self.sources[source] = self.sources.get(source, SuggestionCounts()) + counts
        self.next_edits.offered += other.next_edits.offered
        self.next_edits.accepted += other.next_edits.accepted


class Recorder:
    """Collects counts in memory and saves them periodically. Thread-safe."""

    def __init__(self) -> None:
        self._unsaved: Stats | None = None
        self._counting = threading.Lock()
        self._saving = threading.Lock()

    def count_shown(self, source: str, milliseconds: float) -> None:
        bucket = bisect_left(_BUCKETS_MS, min(milliseconds, _BUCKETS_MS[-1]))
        counts = SuggestionCounts(shown=1, waits={_BUCKETS_MS[bucket]: 1})
        self._count(Stats(sources={source: counts}))

    def count_accepted(self, source: str, keys_saved: int) -> None:
        self._count(Stats(sources={source: SuggestionCounts(accepted=1, keys_saved=keys_saved)}))

    def count_next_edits(self, *, offered: int = 0, accepted: int = 0) -> None:
        self._count(Stats(next_edits=NextEditCounts(offered=offered, accepted=accepted)))

    def save(self) -> None:
        """Writes the unsaved counts to disk. Also waits for a save on another thread."""
        with self._saving:
            with self._counting:
                unsaved, self._unsaved = self._unsaved, None
            try:
                if unsaved:
                    _add_to_file(unsaved)
            except UserError as error:
                logger.warning("Counts were not saved. %s", error)

    def _count(self, counts: Stats) -> None:
        with self._counting:
            if self._unsaved is None:
                self._unsaved = Stats()
                timer = threading.Timer(_SAVE_SECONDS, self.save)
                timer.daemon = True
                timer.start()
            self._unsaved.add(counts)


def stats_file() -> Path:
    return platformdirs.user_state_path("repofill", appauthor=False) / "stats.json"


def load_stats() -> Stats:
    file = stats_file()
    try:
        content = file.read_bytes()
        if _Versioned.model_validate_json(content).version > _VERSION:
            raise UserError(
                f"{file} is from a later repofill. Upgrade, or {command('stats', '--reset')}."
            )
        return Stats.model_validate_json(content)
    except FileNotFoundError:
        return Stats()
    except ValidationError as error:
        raise UserError(
            f"{file} is damaged. {command('stats', '--reset')} starts afresh."
        ) from error
    except OSError as error:
        raise UserError(f"{file} can't be read: {error.strerror}.") from error


def reset_stats() -> None:
    with _locked_file() as file:
        file.unlink(missing_ok=True)


def _add_to_file(unsaved: Stats) -> None:
    with _locked_file() as file:
        stats = load_stats()
        stats.add(unsaved)
        # Readers take no lock, so the file is replaced whole.
        draft = file.with_suffix(".new")
        draft.touch(0o600)
        draft.write_text(stats.model_dump_json(), encoding="utf-8")
        draft.replace(file)


@contextmanager
def _locked_file() -> Iterator[Path]:
    file = stats_file()
    try:
        file.parent.mkdir(0o700, parents=True, exist_ok=True)
        with FileLock(file.with_suffix(".lock"), timeout=_LOCK_SECONDS, mode=0o600):
            yield file
    except OSError as error:
        raise UserError(f"{file} can't be written: {error.strerror or error}") from error
