"""Running blocking work from the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, TypeVarTuple

_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")


class WorkerThread(ThreadPoolExecutor):
    """One thread, which runs its jobs in the order they were given."""

    def __init__(self, name: str) -> None:
        super().__init__(1, thread_name_prefix=name)

    async def run(
        self, function: Callable[[*_Arguments], _Result], *arguments: *_Arguments
    ) -> _Result:
        return await asyncio.get_running_loop().run_in_executor(self, function, *arguments)
