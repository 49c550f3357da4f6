"""The contract between long analyses and whatever runs them.

A chunk is a module-level function of plain arguments. Its random numbers come
from `stream(seed, stage, block)`, where blocks have a fixed size, so a result
does not depend on how many workers shared the chunks, or on their kind.
"""

import os
import threading
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Self, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from analysis.journal import Journal

T = TypeVar("T")


def stream(seed: int, stage: str, block: int) -> np.random.Generator:
    """The random numbers of one block of one stage of a run."""
    return np.random.default_rng([seed, zlib.crc32(stage.encode()), block])


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@cache
def shared_threads() -> Executor:
    return ThreadPoolExecutor(cores(), thread_name_prefix="chunk")


class _BlasLimit:
    """The limit is the process's, so the first to enter sets it and the last to leave lifts it."""

    lock = threading.Lock()
    users = 0
    limit: Any = None
    libraries = staticmethod(cache(ThreadpoolController))

    @classmethod
    def hand_over(cls) -> None:
        """threadpoolctl 3.8 ignores all threads but the last to set a limit, until that thread
        has left a `with` block."""
        with cls.libraries().limit():
            pass


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep matrix products on the calling thread: their rounding depends on the thread count."""
    with _BlasLimit.lock:
        if not _BlasLimit.users:
            _BlasLimit.limit = _BlasLimit.libraries().limit(limits=1, user_api="blas")
            _BlasLimit.hand_over()
        _BlasLimit.users += 1
    try:
        yield
    finally:
        with _BlasLimit.lock:
            _BlasLimit.users -= 1
            if not _BlasLimit.users:
                _BlasLimit.limit.restore_original_limits()
                _BlasLimit.hand_over()


def _alone(chunk: Callable[..., T], *arguments: Any) -> T:
    with one_blas_thread():
        return chunk(*arguments)


def _unwatched(done: float, doing: str) -> None:
    """The progress callback of a run that nobody follows."""


@dataclass(frozen=True)
class Runner:
    """Where an analysis sends its chunks, and whom it tells of its progress.

    `progress(done, doing)` gets the share of the work done and a few words on
    the current stage. It cancels the run by raising. A calibration keeps its
    simulations in `journal`, if there is one.
    """

    executor: Executor = field(default_factory=shared_threads)
    progress: Callable[[float, str], None] = _unwatched
    in_flight: int = field(default_factory=lambda: 2 * cores())
    journal: Journal | None = None

    def map(self, chunk: Callable[..., T], arguments: Iterable[tuple[Any, ...]]) -> Iterator[T]:
        """Yield `chunk(*a)` for each `a`, in order.

        Only a few chunks are queued at a time, so that runs on one executor
        take turns and a cancelled run leaves little behind.
        """
        queued: deque[Future[T]] = deque()
        try:
            for args in arguments:
                queued.append(self.executor.submit(_alone, chunk, *args))
                if len(queued) >= self.in_flight:
                    yield queued.popleft().result()
            while queued:
                yield queued.popleft().result()
        finally:
            for future in queued:
                future.cancel()

    def gather(
        self, chunk: Callable[..., T], arguments: Sequence[tuple[Any, ...]], doing: str
    ) -> list[T]:
        """All of `map`'s results, with progress reported after each."""
        results: list[T] = []
        for result in self.map(chunk, arguments):
            results.append(result)
            self.progress(len(results) / len(arguments), doing)
        return results

    def part(self, number: float, of: float) -> Self:
        """A runner for one of `of` equal parts of the work, counted from 0."""
        return replace(
            self, progress=lambda done, doing: self.progress((number + done) / of, doing)
        )
