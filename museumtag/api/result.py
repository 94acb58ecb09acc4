"""What every job returns, and how it reaches a run folder."""

import logging
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

lazy import pandas

from museumtag import progress
from museumtag.errors import MuseumtagError
from museumtag.runs import Run, is_main_process, open_run

PathLike = str | os.PathLike[str]


class Result(ABC):
    """A finished job."""

    command: ClassVar[str]  # as `run.json` names it
    folder: Path | None = None  # where it was last saved
    notes: Sequence[str] = ()  # what the job had to say

    @abstractmethod
    def to_frame(self) -> pandas.DataFrame:
        """The lines of the job's listing."""

    @abstractmethod
    def write(self, run: Run) -> None:
        """Write every output, and finish the run."""

    def save(self, folder: PathLike, overwrite: bool = False) -> Path:
        """Write the folder that the command writes."""
        with running(self.command, folder, overwrite, self.notes) as job:
            job.finish(self)
        return Path(folder)


@dataclass(frozen=True)
class Job:
    """A job under way. It has a run only if it was given a folder to write to."""

    run: Run | None

    @property
    def work(self) -> Path | None:
        """Where checkpoints go."""
        return self.run.work if self.run else None

    def finish[R: Result](self, result: R) -> R:
        result.notes = tuple(progress.listener.notes)
        if self.run:
            result.folder = self.run.folder
            if is_main_process():
                result.write(self.run)
        return result


class _Logged(progress.Listener):
    def show_note(self, message: str) -> None:
        logging.getLogger("museumtag").warning("%s", message)


@contextmanager
def logging_notes(earlier: Iterable[str] = ()) -> Iterator[None]:
    """Unless the caller is listening already, notes become log records, and are kept apart from other jobs'."""
    if progress.listener is not progress.NOBODY:
        yield
        return
    listener = _Logged()
    listener.notes += earlier
    with progress.listening(listener):
        yield


@contextmanager
def running(
    command: str, out: PathLike | None, overwrite: bool, notes: Iterable[str] = (), takes_in: Iterable[str] = ()
) -> Iterator[Job]:
    """Hold the folder `out`, if there is one, while a job runs. End the job with `return job.finish(result)`."""
    with logging_notes(notes), ExitStack() as stack:
        yield Job(None if out is None else stack.enter_context(open_run(Path(out), command, overwrite, takes_in)))


def existing(path: PathLike | None) -> Path | None:
    if path is not None and not Path(path).exists():
        raise MuseumtagError(f"{path} does not exist. Check the name, and the folder that it starts from.")
    return None if path is None else Path(path)


def as_frame(header: Sequence[str], lines: Iterable[Sequence[object]]) -> pandas.DataFrame:
    return pandas.DataFrame(list(lines), columns=list(header))
