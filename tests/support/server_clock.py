"""A test's control of the clock of the event loop in a server process."""

from tests.support.servers import patched

_PATCH = """
    import asyncio, pathlib, time

    def loop_time(loop, started=time.monotonic(), file=pathlib.Path({file!r})):
        return started + {speed} * (time.monotonic() - started) + file.stat().st_size / 1000

    asyncio.BaseEventLoop.time = loop_time
"""


class ServerClock:
    """Start the server with `environment`. At a `speed` of 0, no deadline passes by itself."""

    def __init__(self, folder, *, speed=0):
        # Its size is the milliseconds to add. Windows can't replace a file that is being read.
        self._file = folder / "offset"
        self.environment = patched(folder, _PATCH.format(file=str(self._file), speed=speed))
        self._file.touch()

    def advance(self, editor, seconds):
        with self._file.open("ab") as file:
            file.write(bytes(round(seconds * 1000)))
        # A sleeping loop looks at the clock again only when a message comes.
        editor.status()
