"""Seeing, capping and clearing the cache. Whole files go, the longest unused first."""

import os
import sqlite3
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from museumtag.files import atomic, cache_folder

SCHEMA = "CREATE TABLE entries (key TEXT PRIMARY KEY, value BLOB)"
DEFAULT_LIMIT = 10 * 10**9
_LIMIT_FILE = "limit.txt"
_STARTED = time.time()
_CLOCK_SLACK = 2  # seconds; some disks round a file's time down


@dataclass(frozen=True)
class CacheFile:
    path: Path
    size: int
    used: float  # seconds since 1970

    @property
    def kind(self) -> str:
        return self.path.stem.partition("-")[0]


def mark_used(path: Path) -> None:
    with suppress(OSError):  # it may be somebody else's, in a shared folder
        os.utime(path)


def cache_files() -> list[CacheFile]:
    """The longest unused come first."""
    return [each for each in _databases() if _is_ours(each.path)]


def read_limit() -> int:
    try:
        return int((cache_folder() / _LIMIT_FILE).read_text("utf-8"))
    except FileNotFoundError, ValueError:
        return DEFAULT_LIMIT


def set_limit(size: int) -> int:
    """Store the limit with the cache, and meet it now. Returns the bytes freed."""
    with atomic(cache_folder() / _LIMIT_FILE) as temporary:
        temporary.write_text(f"{size}\n", "utf-8")
    return keep_within_limit(spare_recent=False)


def keep_within_limit(spare_recent: bool) -> int:
    """Returns the bytes freed. A run spares what has been used since it started, so that it computes nothing twice."""
    limit, freed = read_limit(), 0
    if sum(each.size for each in _databases()) <= limit:
        return 0
    files = cache_files()
    excess = sum(each.size for each in files) - limit
    for each in files:
        if freed >= excess or (spare_recent and each.used > _STARTED - _CLOCK_SLACK):
            break
        freed += delete(each)
    return freed


def delete(file: CacheFile) -> int:
    """Returns the bytes freed: none if it may not go, as on Windows while a run has it open."""
    try:
        for companion in ("", "-journal", "-wal", "-shm"):
            Path(f"{file.path}{companion}").unlink(missing_ok=True)
    except PermissionError:
        return 0
    return file.size


def _databases() -> list[CacheFile]:
    found = []
    for path in cache_folder().glob("*.sqlite"):
        with suppress(FileNotFoundError):  # another run has just deleted it
            status = path.stat()
            found.append(CacheFile(path, status.st_size, status.st_mtime))
    return sorted(found, key=lambda each: each.used)


def _is_ours(path: Path) -> bool:
    """MUSEUMTAG_CACHE may name a folder in which people keep databases of their own."""
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)) as database:
            return database.execute("SELECT sql FROM sqlite_master WHERE type = 'table'").fetchall() == [(SCHEMA,)]
    except sqlite3.DatabaseError:
        return False
