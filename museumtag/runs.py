"""The folder that a command writes: one run at a time, outputs published together, people's edits kept."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from museumtag import __version__, progress
from museumtag.errors import MuseumtagError
from museumtag.files import sha256, write_json

FORMAT_VERSION = 1
RECORD = "run.json"
KEPT = "kept"
_STAGING, _WORK, _LOCK = ".staging", ".work", ".lock"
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
        record = {
            "format_version": FORMAT_VERSION,
            "version": __version__,
            "command": self.command,
            "date": self.started.isoformat(timespec="seconds"),
            "options": {name: _absolute(value) for name, value in options.items()},
            "inputs": {str(path.resolve()): sha256(path) for path in inputs},
            **facts,
            "notes": progress.listener.notes,
            "timings": {label: round(seconds, 2) for label, seconds in progress.listener.timings.items()},
        }
        write_json(self.output(RECORD), record)
        self._publish()
        shutil.rmtree(self.work, ignore_errors=True)

    def _publish(self) -> None:
        staging = self.folder / _STAGING
        new = {path.relative_to(staging).as_posix(): sha256(path) for path in staging.rglob("*") if path.is_file()}
        earlier = written_hashes(self.folder)
        # Both generations count as ours until the last file has moved, in case we are killed half way.
        write_json(self.folder / _WRITTEN, earlier | {name: [*earlier.get(name, []), new[name]] for name in new})
        # Old crops may show rows excluded since, so subfolders go. A model goes only when another replaces it.
        spared = () if any(name.startswith("model/") for name in new) else "model/"
        stale = [name for name in earlier if name not in new and "/" in name and not name.startswith(spared)]
        for name in [*stale, *sorted(new, key=lambda name: name == RECORD)]:
            target = self.folder / name
            if _is_edited(target, earlier.get(name, [])):
                self._keep(name)
            if name in new:
                target.parent.mkdir(parents=True, exist_ok=True)
                (staging / name).replace(target)
            else:
                target.unlink(missing_ok=True)
                del earlier[name]
        write_json(self.folder / _WRITTEN, earlier | {name: [digest] for name, digest in new.items()})

    def _keep(self, name: str) -> None:
        kept = self.folder / KEPT / datetime.now().strftime("%Y-%m-%d-%H%M%S-%f") / name
        kept.parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).rename(kept)
        progress.note(f"{name} held changes that museumtag did not make. It is now {kept}.")


@contextmanager
def open_run(folder: Path, command: str, overwrite: bool = False) -> Iterator[Run]:
    """Take `folder` for a run of `command`. A folder that holds an untouched earlier run is reused."""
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
        if not overwrite:
            _refuse_if_in_use(folder, command)
        shutil.rmtree(folder / _STAGING, ignore_errors=True)
        yield run
    finally:
        shutil.rmtree(folder / _STAGING, ignore_errors=True)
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
    except (ValueError, KeyError, TypeError):
        raise MuseumtagError(f"{folder / RECORD} is damaged. Run the command again with --overwrite.") from None
    if version > FORMAT_VERSION:
        raise MuseumtagError(f"{folder} was written by a newer museumtag. Upgrade museumtag to open it.")
    return record


def edited_files(folder: Path) -> list[str]:
    """The outputs that have changed since a run wrote them."""
    return [name for name, hashes in written_hashes(folder).items() if _is_edited(folder / name, hashes)]


def _refuse_if_in_use(folder: Path, command: str) -> None:
    if (folder / RECORD).exists() and (other := read_run(folder).get("command")) != command:
        raise MuseumtagError(f"{folder} holds a run of `{other}`. Choose another --out, or add --overwrite.")
    if edited := edited_files(folder):
        raise MuseumtagError(
            f"{folder / edited[0]} was edited after the last run. Choose another --out, "
            f"or add --overwrite, which moves edited files to {folder / KEPT}."
        )


def written_hashes(folder: Path) -> dict[str, list[str]]:
    """For each output, the hashes under which it counts as untouched."""
    try:
        return dict(json.loads((folder / _WRITTEN).read_bytes()))
    except (FileNotFoundError, ValueError):
        return {}


def _is_edited(path: Path, hashes: list[str]) -> bool:
    return path.is_file() and sha256(path) not in hashes


def _absolute(option: Any) -> Any:
    """Later commands read the options back, perhaps from another working folder."""
    return str(option.resolve()) if isinstance(option, Path) else option
