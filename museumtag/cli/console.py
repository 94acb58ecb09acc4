"""Progress, notes and tables on the terminal. All of it goes to stderr."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Table

from museumtag import progress

_SECONDS_BETWEEN_LOG_LINES = 20


class Terminal(progress.Listener):
    def __init__(self, quiet: bool) -> None:
        super().__init__()
        # No markup or emoji codes: a cell that says "[bold]" stays text.
        self.console = Console(stderr=True, quiet=quiet, markup=False, emoji=False, highlight=False)
        if not self.console.is_terminal:
            self.console.width = 160

    def show_note(self, message: str) -> None:
        self.console.print(message, soft_wrap=True)

    @contextmanager
    def show_stage(self, label: str, total: int | None) -> Iterator[progress.Advance]:
        if not self.console.is_terminal:
            yield self._logged(label, total)
            return
        counts = [MofNCompleteColumn(), TimeRemainingColumn(elapsed_when_finished=True)] if total else []
        title = TextColumn("{task.description}", markup=False)
        with Progress(title, BarColumn(), *counts, console=self.console, transient=not total) as bar:
            task = bar.add_task(label, total=total)
            yield lambda steps: bar.advance(task, steps)

    def _logged(self, label: str, total: int | None) -> progress.Advance:
        """A log file cannot redraw a bar, so it gets a line now and then."""
        if total or label not in self.timings:
            self.console.print(f"{label}...")
        started = shown = time.monotonic()
        done = 0

        def advance(steps: int) -> None:
            nonlocal done, shown
            done += steps
            if total and done and time.monotonic() - shown > _SECONDS_BETWEEN_LOG_LINES:
                shown = time.monotonic()
                left = (shown - started) * (total - done) / done
                self.console.print(f"{label}: {done:,} of {total:,}, {left // 60:.0f}:{int(left % 60):02} remaining")

        return advance


def say(message: str) -> None:
    """Print a closing line, which unlike a note is not kept in `run.json`."""
    progress.listener.show_note(message)


def show_table(header: Sequence[str], lines: Iterable[Sequence[object]], text_columns: int = 1) -> None:
    """Print a table whose first `text_columns` are text and the rest figures."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for position, name in enumerate(header):
        table.add_column(name, justify="left" if position < text_columns else "right", overflow="fold")
    for line in lines:
        table.add_row(*(f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in line))
    if isinstance(progress.listener, Terminal):
        progress.listener.console.print(table)
