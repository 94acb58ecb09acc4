"""Work on other threads, handed back in order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

DECODERS = min(os.cpu_count() or 1, 16)
SHORT_SPINS = {
    "GOMP_SPINCOUNT": "1000",  # torch and scikit-learn on Linux, in turns of a loop
    "KMP_BLOCKTIME": "0",  # the same on Windows and macOS, in milliseconds
    "OPENBLAS_THREAD_TIMEOUT": "16",  # numpy and scipy, in cycles as a power of two
}


def work_ahead[T, R](work: Callable[[T], R], things: Iterable[T], workers: int, ahead: int) -> Iterator[Future[R]]:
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


def rest_idle_threads() -> None:
    """Make the maths libraries' threads sleep soon when they have no work. Call it before numpy or torch is imported.

    By default they spin for milliseconds. When another job has the core that they wait for, that is most of their time.
    """
    for name, setting in SHORT_SPINS.items():
        os.environ.setdefault(name, setting)
