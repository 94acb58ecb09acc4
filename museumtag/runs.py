"""The folder that a command writes: one run at a time, outputs published together, people's edits kept."""

import json
import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from museumtag import __version__, progress
from museumtag.errors import MuseumtagError
from museumtag.files import sha256, write_json

FORMAT_VERSION = 1
RECORD = "run.json"
KEPT = "kept"
UNPUBLISHED = "unpublished"
_STAGING, _REPLACED, _WORK, _LOCK = ".staging", ".replaced", ".work", ".lock"
_SPREADSHEETS = (".xlsx", ".xlsm", ".xltx", ".xltm", ".xls", ".csv", ".tsv", ".txt")
# Name -> hashes of what we wrote under that name. Anything else found there is a person's work.
_WRITTEN = ".written.json"


def is_main_process() -> bool:
    """Under `accelerate launch` every process runs the job, but only the first prints and writes."""
    return os.environ.get("RANK", "0") == "0"


@dataclass(frozen=True)
class Run:
    folder: Path
    command: str
    started: datetime
    taken_in: Mapping[str, str] = field(default_factory=dict)  # name -> hash, of files whose edits the command reads

    @property
    def work(self) -> Path:
        """A folder for checkpoints: it outlives an interruption and goes when the run finishes."""
        return self.folder / _WORK

    def output(self, name: str) -> Path:
        """Where to write the output `name`. It appears in the run folder when `finish` is called."""
        path = self.folder / _STAGING / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def finish(self, options: Mapping[str, Any], inputs: Iterable[Path], **facts: Any) -> None:
        """Write `run.json`, with `facts` such as model and quality, and publish every output."""
        inputs = [path.resolve() for path in inputs]
        record = {
            "format_version": FORMAT_VERSION,
            "version": __version__,
            "command": self.command,
            "date": self.started.isoformat(timespec="seconds"),
            "options": {name: _absolute(value) for name, value in options.items()},
            "inputs": {str(path): sha256(path) for path in inputs},
            **facts,
            "notes": progress.listener.notes,
            "timings": {label: round(seconds, 2) for label, seconds in progress.listener.timings.items()},
        }
        write_json(self.output(RECORD), record)
        new = {name: self.folder / _STAGING / name for name in _files_in(self.folder / _STAGING)}
        stale = self._stale(new, inputs)
        # The results for another catalogue are not outdated by this run, so they are not deleted.
        to_keep = [name for name in stale if "/" not in name] if self._held_other_inputs(inputs) else []
        try:
            _refuse_if_open(self.folder, [*stale, *new])
            self._publish(new, stale, to_keep)
        except _InUse as error:
            aside = f"{UNPUBLISHED}-{_now()}"
            self._publish({f"{aside}/{name}": path for name, path in new.items()}, [], [])
            raise MuseumtagError(
                f"{error} Meanwhile the earlier results are unchanged, and this run's are in {self.folder / aside}."
            ) from None
        shutil.rmtree(self.work, ignore_errors=True)

    def _stale(self, new: Collection[str], inputs: Sequence[Path]) -> list[str]:
        """Earlier outputs that this run does not write again. They may show rows that have been excluded since."""
        # A model goes only when another replaces it. An input stays, and so does the list of changes beside it.
        spared = [] if any(name.startswith("model/") for name in new) else ["model/"]
        home = self.folder.resolve()
        spared += [f"{path.relative_to(home).with_suffix('').as_posix()}." for path in inputs if home in path.parents]
        return [name for name in written_hashes(self.folder) if name not in new and not name.startswith(tuple(spared))]

    def _held_other_inputs(self, inputs: Sequence[Path]) -> bool:
        try:
            earlier = list(read_run(self.folder).get("inputs", ()))
        except MuseumtagError:
            return False
        return bool(earlier) and Path(earlier[0]) not in inputs

    def _publish(self, new: Mapping[str, Path], stale: Sequence[str], to_keep: Collection[str]) -> None:
        """Put every new file in place, or none. The record goes first and comes last, so it never tells of a mix."""
        folder, earlier = self.folder, written_hashes(self.folder)
        hashes = {name: sha256(path) for name, path in new.items()}
        # Both generations count as ours until the last file has moved, in case we are killed half way.
        write_json(folder / _WRITTEN, earlier | {name: [*earlier.get(name, []), hashes[name]] for name in new})
        old = [name for name in sorted([*stale, *new], key=lambda name: name != RECORD) if (folder / name).is_file()]
        edited = {name for name in old if _is_edited(folder / name, earlier.get(name, []))}
        shelf = folder / KEPT / _now()
        kept = {name: shelf / name for name in old if name in edited or name in to_keep}
        moves = [(folder / name, kept.get(name, folder / _REPLACED / name)) for name in old]
        moves += [(new[name], folder / name) for name in sorted(new, key=lambda name: name == RECORD)]
        try:
            _move_all(moves)
        except _InUse:
            write_json(folder / _WRITTEN, earlier)
            raise
        remaining = {name: earlier[name] for name in earlier.keys() - set(stale)}
        write_json(folder / _WRITTEN, remaining | {name: [digest] for name, digest in hashes.items()})
        for parent in sorted({parent for name in stale for parent in Path(name).parents[:-1]}, reverse=True):
            with suppress(OSError):  # it still holds something
                (folder / parent).rmdir()
        for name, path in kept.items():
            if name not in edited:
                progress.note(f"{name} came from a run on another file. It is now {path}.")
            elif self.taken_in.get(name) == sha256(path):
                progress.note(f"Your {name} has been read, and is kept as {path}.")
            else:
                progress.note(f"{name} held changes that this run has not read. It is now {path}.")


class _InUse(MuseumtagError):
    """An output that another program has open."""

    def __init__(self, path: Path, sign: Path | None = None) -> None:
        remedy = f" If it is not open anywhere, delete {sign}." if sign else ""
        super().__init__(f"{path} is open in another program. Close it and run the command again.{remedy}")


@contextmanager
def open_run(folder: Path, command: str, overwrite: bool = False, takes_in: Iterable[str] = ()) -> Iterator[Run]:
    """Take `folder` for a run of `command`. A folder that holds an untouched earlier run is reused.

    `takes_in` names, as they are or with `*`, the outputs in which the command reads what a person typed. Their edits
    do not stop the run, and move to `kept/` like any others.
    """
    run = Run(folder, command, datetime.now().astimezone())
    if not is_main_process():
        yield run
        return
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / _LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise MuseumtagError(f"Another run is writing to {folder}. Wait for it, or choose another --out.") from None
    try:
        written = written_hashes(folder)
        _refuse_if_open(folder, written)
        read = [name for pattern in takes_in for name in written if _is_named(name, pattern)]
        if not overwrite:
            _refuse_if_taken(folder, command, read)
        _clear_scratch(folder)
        yield replace(run, taken_in={name: sha256(folder / name) for name in read if (folder / name).is_file()})
    finally:
        _clear_scratch(folder)
        lock.release()
        if is_new and all(path.name == _LOCK for path in folder.iterdir()):
            shutil.rmtree(folder, ignore_errors=True)


def read_run(folder: Path) -> dict[str, Any]:
    """The `run.json` of a finished run."""
    try:
        record: dict[str, Any] = json.loads((folder / RECORD).read_bytes())
        version = int(record["format_version"])
    except FileNotFoundError:
        raise MuseumtagError(f"{folder} has no {RECORD}. Give the folder that a finished run wrote.") from None
    except ValueError, KeyError, TypeError:
        raise MuseumtagError(f"{folder / RECORD} is damaged. Run the command again with --overwrite.") from None
    if version > FORMAT_VERSION:
        raise MuseumtagError(f"{folder} was written by a newer museumtag. Upgrade museumtag to open it.")
    return record


def edited_files(folder: Path) -> list[str]:
    """The outputs that have changed since a run wrote them."""
    return [name for name, hashes in written_hashes(folder).items() if _is_edited(folder / name, hashes)]


def _refuse_if_taken(folder: Path, command: str, taken_in: Collection[str]) -> None:
    if (folder / RECORD).exists() and (other := read_run(folder).get("command")) != command:
        raise MuseumtagError(f"{folder} holds a run of `{other}`. Choose another --out, or add --overwrite.")
    if edited := [name for name in edited_files(folder) if name not in taken_in]:
        raise MuseumtagError(
            f"{folder / edited[0]} was edited after the last run. Choose another --out, "
            f"or add --overwrite, which moves edited files to {folder / KEPT}."
        )


def _refuse_if_open(folder: Path, names: Iterable[str]) -> None:
    """Windows cannot replace a file that Excel has open. Elsewhere, saving it later would undo the run."""
    for path in (folder / name for name in names if name.lower().endswith(_SPREADSHEETS)):
        if not path.is_file():
            continue
        # Excel and LibreOffice each leave a small file beside one that they have open.
        for sign in (path.with_name(f"~${path.name}"), path.with_name(f".~lock.{path.name}#")):
            if sign.exists():
                raise _InUse(path, sign)
        try:
            path.open("r+b").close()
        except PermissionError:
            if os.access(path, os.W_OK):  # or else it is only marked read-only
                raise _InUse(path) from None


def _move_all(moves: Sequence[tuple[Path, Path]]) -> None:
    """Move each file, or else put back those that have moved."""
    for done, (source, target) in enumerate(moves):
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            source.replace(target)
        except OSError as error:
            for back, moved in reversed(moves[:done]):
                moved.replace(back)
            if isinstance(error, PermissionError):
                raise _InUse(target if _STAGING in source.parts else source) from None
            raise


def _is_named(name: str, pattern: str) -> bool:
    return name == pattern or (name.count("/") == pattern.count("/") and fnmatchcase(name, pattern))


def _files_in(folder: Path) -> list[str]:
    return [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]


def _clear_scratch(folder: Path) -> None:
    for name in (_STAGING, _REPLACED):
        shutil.rmtree(folder / name, ignore_errors=True)


def _now() -> str:
    return datetime.now().strftime("%Y-%m-%d-%H%M%S-%f")


def written_hashes(folder: Path) -> dict[str, list[str]]:
    """For each output, the hashes under which it counts as untouched."""
    try:
        return dict(json.loads((folder / _WRITTEN).read_bytes()))
    except FileNotFoundError, ValueError:
        return {}


def _is_edited(path: Path, hashes: list[str]) -> bool:
    return path.is_file() and sha256(path) not in hashes


def _absolute(option: Any) -> Any:
    """Later commands read the options back, perhaps from another working folder."""
    return str(option.resolve()) if isinstance(option, Path) else option
