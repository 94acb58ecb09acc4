"""Work on other threads, handed back in order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")
DECODERS = min(os.cpu_count() or 1, 16)


def work_ahead(work: Callable[[T], R], things: Iterable[T], workers: int, ahead: int) -> Iterator[Future[R]]:
    """Like a pool's `map`, but at most `ahead` results wait in memory, and an interruption drops the rest."""
    waiting: deque[Future[R]] = deque()
    pool = ThreadPoolExecutor(workers)
    try:
        for thing in things:
            waiting.append(pool.submit(work, thing))
            if len(waiting) > ahead:
                yield waiting.popleft()
        while waiting:
            yield waiting.popleft()
    finally:
        pool.shutdown(cancel_futures=True)
