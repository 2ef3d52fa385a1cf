"""One folder's past fixes, kept current with its HEAD and its uncommitted changes."""

import logging
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Literal

from repofill_index.cache import Cache
from repofill_index.files.git import GitError, enclosing_checkout
from repofill_index.files.policy import Use
from repofill_index.files.rules import SkipReason
from repofill_index.history.fix_table import FixTable
from repofill_index.history.git import Objects, Tip, read_tip
from repofill_index.history.mining import MinedCommit, Miner, PastFix
from repofill_index.history.reverts import new_uncommitted_fixes, unreverted_fixes
from repofill_index.history.uncommitted import Uncommitted
from repofill_index.repository import Repository
from repofill_index.search.encoder import EncoderError, load_encoder

# Mining stops after this many fixes, which take some 30 MB.
MAX_FIXES = 20_000
# While a long history is mined, the fixes found so far are published this often.
PUBLISH_SECONDS = 2.0
# Publishing takes longer as the fixes grow. Mining then goes on this many times as long first.
MINING_PER_PUBLISHING = 10
# Mining pauses for this long after each key, which outlasts a typist's pauses. Otherwise it would
# halve the speed of a model that uses every core.
TYPING_PAUSE_SECONDS = 3.0
_POLL_SECONDS = 0.05

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class HistoryStatus:
    state: Literal["off", "mining", "ready", "failed"]
    commits: int = 0
    fixes: int = 0
    detail: str = ""
    """Why mining is off, has failed or has found nothing."""


class History:
    """Mines a folder's fixes in the background, from the first `refresh` on. Thread-safe."""

    def __init__(self, repository: Repository, embedding_model: str) -> None:
        self.fix_table: FixTable | None = None
        """The fixes found so far, or None while there are none."""
        self.embedding_model = embedding_model
        self.on_status: Callable[[], object] = lambda: None
        """Called on the mining thread when `status` changes."""
        self._repository = repository
        # Not a method, so that the tables that keep it don't keep this object alive.
        self._is_wanted = partial(_is_wanted, repository)
        self._checkout: Path | None = None
        self.status = HistoryStatus("mining") if self._find_checkout() else _NO_GIT
        self._cache = Cache()
        self._miner: Miner | None = None
        self._mined_for: tuple[Tip, str] | None = None
        self._excluded: set[str] = set()
        """The paths that the settings excluded from the index at the last catch-up."""
        self._committed: list[PastFix] = []
        self._uncommitted: Uncommitted | None = None
        self._compared_at = -1
        """The repository's generation when the uncommitted changes were last compared."""
        self._objects: Objects | None = None
        self._lock = threading.Lock()
        self._waiting: list[Future[None]] = []
        self._is_running = False
        self._is_urgent = False
        self._is_closed = False
        self._resumes_at = 0.0

    def refresh(self, *, hurry: bool) -> Future[None]:
        """Catches up with HEAD on a thread, which uses half a core unless `hurry` is set."""
        done: Future[None] = Future()
        done.set_running_or_notify_cancel()
        if self._is_closed or not self._find_checkout():
            done.set_result(None)
            return done
        with self._lock:
            self._waiting.append(done)
            self._is_urgent |= hurry
            if not self._is_running:
                self._is_running = True
                threading.Thread(target=self._run, name="history", daemon=True).start()
        return done

    def pause_for_typing(self) -> None:
        """Pauses background mining while the user types, unless a request is waiting for it."""
        self._resumes_at = time.monotonic() + TYPING_PAUSE_SECONDS

    def close(self) -> None:
        """Stops mining without waiting. The thread ends and frees its fixes shortly after."""
        self._is_closed = True
        self.on_status = lambda: None
        self.fix_table = self._miner = self._uncommitted = None
        self._committed = []
        if objects := self._objects:
            objects.close()

    def _find_checkout(self) -> bool:
        """Whether there is a git checkout. It keeps looking, since `git init` may come later."""
        if self._checkout is None and (root := self._repository.root):
            self._checkout = enclosing_checkout(root)
        return self._checkout is not None

    def _run(self) -> None:
        while True:
            with self._lock:
                served, self._waiting = self._waiting, []
                if not served:
                    self._is_running = self._is_urgent = False
                    if self._is_closed:
                        self.close()
                    return
            try:
                self._catch_up()
            except (GitError, OSError) as error:
                # These errors may be temporary, so the next refresh mines again.
                self._mined_for = None
                self._fail(str(error))
            except EncoderError as error:
                self._fail(str(error))
            except Exception:
                logger.exception("The history could not be mined")
                self._fail("the history could not be mined; the log says where")
            for done in served:
                done.set_result(None)

    def _catch_up(self) -> None:
        root = self._repository.root
        assert root is not None and self._checkout is not None
        folder = "".join(f"{part}/" for part in root.relative_to(self._checkout).parts)
        if self._exclusions_were_lifted():
            self._miner = self._mined_for = None
        miner = self._miner = self._miner or Miner(folder, self._is_wanted, self._cache)
        tip = None if self._is_closed else read_tip(self._checkout)
        if tip is None:
            self.fix_table = self._mined_for = self._uncommitted = None
            self._report(HistoryStatus("ready", detail="the repository has no commits yet"))
        elif (tip, self.embedding_model) != self._mined_for:
            if self._mined_for is None:
                self._cache.open()
            elif tip.shallow != self._mined_for[0].shallow:
                # The clone was deepened, so mine again: its former oldest commit now has changes.
                miner = self._miner = Miner(folder, self._is_wanted, self._cache)
            self._mined_for = tip, self.embedding_model
            self._report(HistoryStatus("mining", self.status.commits, self.status.fixes))
            self._pause(0)
            with Objects(tip, low_priority=not self._is_urgent) as self._objects:
                commits = self._collect(miner.mine(self._objects, tip.commit))
                blobs = self._objects.blobs(tip.commit, folder)
            self._uncommitted = Uncommitted(self._repository, blobs, self._is_wanted)
            self._compared_at = -1
            self._cache.stop_writing()
            fixes = self._publish(commits)
            detail = _TOO_SHALLOW if tip.shallow and not fixes else ""
            self._report(HistoryStatus("ready", len(commits), fixes, detail))
        if tip and self._uncommitted and self.status.state == "ready":
            self._add_uncommitted(tip, self._uncommitted)

    def _exclusions_were_lifted(self) -> bool:
        """Whether a path that was excluded at the last call is now allowed, and needs mining."""
        before, skipped = self._excluded, self._repository.skipped()
        reasons = (SkipReason.EXCLUDED, SkipReason.WITHHELD)
        self._excluded = {path for path, reason in skipped.items() if reason in reasons}
        return not before <= self._excluded

    def _add_uncommitted(self, tip: Tip, uncommitted: Uncommitted) -> None:
        if not self._is_urgent and self._compared_at == self._repository.generation:
            return
        self._pause(0)
        self._compared_at = self._repository.generation
        with Objects(tip, low_priority=not self._is_urgent) as self._objects:
            found = tuple(uncommitted.fixes(self._objects, lambda: self._is_closed))
        fixes = [*new_uncommitted_fixes(found, self._committed), *self._committed]
        if fixes != (self.fix_table.fixes if self.fix_table else []):
            self._use(fixes)

    def _collect(self, mined: Iterable[MinedCommit]) -> list[MinedCommit]:
        commits: list[MinedCommit] = []
        fixes = 0
        paused = time.monotonic()
        publish_at = paused + PUBLISH_SECONDS
        for commit in mined:
            commits.append(commit)
            fixes += len(commit.fixes)
            if fixes >= MAX_FIXES or self._is_closed:
                break
            if time.monotonic() > publish_at:
                started = time.thread_time()
                self.status = HistoryStatus("mining", len(commits), self._publish(commits))
                mining_seconds = MINING_PER_PUBLISHING * (time.thread_time() - started)
                publish_at = time.monotonic() + max(PUBLISH_SECONDS, mining_seconds)
            # Sleep for as long as the work took. A low-priority thread would hold the GIL and stall
            # others.
            self._pause(time.monotonic() - paused)
            paused = time.monotonic()
        return commits

    def _pause(self, seconds: float) -> None:
        earliest = time.monotonic() + seconds
        while not (self._is_urgent or self._is_closed):
            if (left := max(earliest, self._resumes_at) - time.monotonic()) <= 0:
                return
            time.sleep(min(left, _POLL_SECONDS))

    def _publish(self, commits: list[MinedCommit]) -> int:
        self._committed = unreverted_fixes(commits, cache(self._is_wanted))
        self._use(self._committed)
        return len(self._committed)

    def _use(self, fixes: list[PastFix]) -> None:
        model = self.embedding_model
        table = FixTable.of(fixes, load_encoder(model), self.fix_table) if fixes else None
        self.fix_table = table and replace(table, is_wanted=self._is_wanted)

    def _fail(self, detail: str) -> None:
        self.fix_table = None
        self._report(HistoryStatus("failed", detail=detail))

    def _report(self, status: HistoryStatus) -> None:
        if status != self.status and not self._is_closed:
            self.status = status
            self.on_status()


_NO_GIT = HistoryStatus("off", detail="the folder is not in a git repository")
_TOO_SHALLOW = "this shallow clone has no past changes; `git fetch --unshallow` gets them"


def _is_wanted(repository: Repository, path: str, text: str | None = None) -> bool:
    """Whether the current rules allow a path, even a deleted one. `text` is a past version."""
    refusal = repository.policy.reason_against(Use.INDEX, path, text=text)
    return not (refusal or repository.skip_reason(path))
