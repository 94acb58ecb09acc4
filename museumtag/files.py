"""Writing files whole or not at all, and the CSV listings that every command writes."""

import csv
import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

# Leading apostrophes count too, so that reading a listing back always undoes exactly one.
_RUNS_AS_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def cache_folder() -> Path:
    """Where everything derived from the user's data is cached."""
    return Path(os.environ.get("MUSEUMTAG_CACHE") or user_cache_path("museumtag", appauthor=False))


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fingerprint(*things: object) -> str:
    """A short name for some inputs and settings: arrays count by their bytes, the rest by their `repr`."""
    digest = hashlib.sha256()
    for thing in things:
        digest.update(thing.tobytes() if hasattr(thing, "tobytes") else repr(thing).encode())
        digest.update(b"\0")
    return digest.hexdigest()[:32]


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield temporary
        with temporary.open("r+b") as file:
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_json(path: Path, content: Any) -> None:
    with atomic(path) as temporary:
        temporary.write_text(json.dumps(content, indent=2, ensure_ascii=False, default=str) + "\n", "utf-8")


def write_listing(path: Path, header: Sequence[str], lines: Iterable[Sequence[object]]) -> None:
    """Write one of our own CSV files. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    # Excel only takes a CSV for UTF-8 when it starts with a byte order mark.
    with atomic(path) as temporary, temporary.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_escape, header))
        writer.writerows(map(_escape, line) for line in lines)


def read_listing(path: Path) -> Iterator[dict[str, str]]:
    """The lines of a file from `write_listing`, with the escapes undone."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        for line in csv.DictReader(file, restval=""):
            yield {name: unescape(cell) for name, cell in line.items() if name is not None}


def _escape(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _RUNS_AS_FORMULA.match(cell) else cell


def unescape(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _RUNS_AS_FORMULA.match(cell) else cell
