"""How jobs say what they are doing without printing: the command line listens, a notebook need not."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Advance = Callable[[int], None]


class Listener:
    """Keeps the notes and the time each stage took, for `run.json`. Subclasses also show them."""

    def __init__(self) -> None:
        self.notes: list[str] = []
        self.timings: dict[str, float] = defaultdict(float)

    def show_note(self, message: str) -> None:
        pass

    @contextmanager
    def show_stage(self, label: str, total: int | None) -> Iterator[Advance]:
        yield lambda steps: None


NOBODY = Listener()
listener = NOBODY


@contextmanager
def listening(new: Listener) -> Iterator[None]:
    global listener
    earlier, listener = listener, new
    try:
        yield
    finally:
        listener = earlier


def note(message: str) -> None:
    """Tell the user something, in a full sentence, unless they have been told."""
    if message not in listener.notes:
        listener.notes.append(message)
        listener.show_note(message)


@contextmanager
def stage(label: str, total: int | None = None) -> Iterator[Advance]:
    """A step of a job. Call the yielded function with the number of units just finished."""
    started = time.perf_counter()
    with listener.show_stage(label, total) as advance:
        yield advance
    listener.timings[label] += time.perf_counter() - started
