"""Logging to standard error. The log says where something failed, but never quotes user code."""

import logging
import sys
import threading
import traceback


def start_logging() -> None:
    """Sets up the log, and routes Python's warnings and uncaught exceptions to it."""
    handler = logging.StreamHandler()
    handler.setFormatter(_WithoutSource())
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(True)
    # pygls's errors also reach the server's own error handler, so its logger is silenced.
    logging.getLogger("pygls").setLevel(logging.CRITICAL)

    def log(error: BaseException | None) -> None:
        logging.getLogger(__name__).error("Unexpected failure", exc_info=error)

    sys.excepthook = lambda _kind, error, _traceback: log(error)
    sys.unraisablehook = lambda failure: log(failure.exc_value)
    threading.excepthook = lambda failure: log(failure.exc_value)


class _WithoutSource(logging.Formatter):
    """Omits exception messages and libraries' log messages, which may quote the user's code."""

    def format(self, record: logging.LogRecord) -> str:
        is_ours = record.name.startswith("repofill")
        message = record.getMessage() if is_ours else f"at {record.filename}:{record.lineno}"
        lines = [f"{self.formatTime(record)} {record.levelname} {record.name}: {message}\n"]
        error = record.exc_info[1] if record.exc_info else None
        while error is not None:
            lines += [*traceback.format_tb(error.__traceback__), f"{type(error).__name__}\n"]
            error = error.__cause__
        return "".join(lines).rstrip()
