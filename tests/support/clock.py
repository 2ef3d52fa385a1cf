"""An event loop whose clock doesn't depend on the machine's speed.

Time stands still while any code runs, on the loop or on a thread that the loop waits for. Once all
of it is waiting for a timer, the clock jumps to that timer.
"""

import asyncio
import selectors
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress


def run(coroutine):
    """Like `asyncio.run`."""
    with asyncio.Runner(loop_factory=ControlledLoop) as runner:
        return runner.run(coroutine)


class ControlledLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        self.now, self.running_jobs = 1000.0, 0
        self._threads = ThreadPoolExecutor()
        super().__init__(_SkippingSelector(self))
        self.set_default_executor(self._threads)

    def time(self):
        return self.now

    def run_in_executor(self, executor, function, *arguments):
        job = (executor or self._threads).submit(function, *arguments)
        result = asyncio.wrap_future(job, loop=self)
        self.stop_clock_during(job)
        return result

    def stop_clock_during(self, job):
        """Takes a `concurrent.futures.Future`."""
        self.running_jobs += 1
        job.add_done_callback(self._on_job_done)

    def _on_job_done(self, job):
        # A cancelled job may outlive the loop.
        with suppress(RuntimeError):
            self.call_soon_threadsafe(self._count_job_done)

    def _count_job_done(self):
        self.running_jobs -= 1


class _SkippingSelector(selectors.DefaultSelector):
    def __init__(self, loop):
        super().__init__()
        self._loop = loop

    def select(self, timeout=None):
        if timeout is None or (timeout and self._loop.running_jobs):
            return super().select(None)
        if not (events := super().select(0)):
            self._loop.now += timeout
        return events
