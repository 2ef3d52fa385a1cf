"""A test's control of the clock of the event loop in a server process."""

from tests.support.servers import patched

_PATCH = """
    import asyncio, pathlib, time

    def loop_time(loop, started=time.monotonic(), file=pathlib.Path({file!r})):
        return started + {speed} * (time.monotonic() - started) + float(file.read_text())

    asyncio.BaseEventLoop.time = loop_time
"""


class ServerClock:
    """Start the server with `environment`. At a `speed` of 0, no deadline passes by itself."""

    def __init__(self, folder, *, speed=0):
        self._file, self._offset = folder / "offset", 0
        self.environment = patched(folder, _PATCH.format(file=str(self._file), speed=speed))
        self._file.write_text("0")

    def advance(self, editor, seconds):
        self._offset += seconds
        draft = self._file.with_suffix(".new")
        draft.write_text(str(self._offset))
        draft.replace(self._file)
        # A sleeping loop looks at the clock again only when a message comes.
        editor.status()
