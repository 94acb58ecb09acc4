"""What has been computed from the user's pictures and texts, in SQLite, which lets two runs share it. No torch."""

import hashlib
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from museumtag import progress
from museumtag.errors import MuseumtagError
from museumtag.files import cache_folder
from museumtag.images.picture import Picture
from museumtag.models.cache_size import SCHEMA, keep_within_limit, mark_used

_KEYS_PER_QUERY = 500
_SECONDS_BETWEEN_SAVES = 1.0  # each save waits for the disk


class Cache:
    """Bytes by key. They are saved as they come, so a killed run loses about a second's work."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._unsaved: list[tuple[str, bytes]] = []
        self._saved_at = -_SECONDS_BETWEEN_SAVES

    def get(self, keys: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        self.save()
        for start in range(0, len(keys), _KEYS_PER_QUERY):
            some = keys[start : start + _KEYS_PER_QUERY]
            marks = ",".join("?" * len(some))
            yield from self._database.execute(f"SELECT key, value FROM entries WHERE key IN ({marks})", some).fetchall()

    def put(self, entries: Iterable[tuple[str, bytes]]) -> None:
        self._unsaved += entries
        if time.monotonic() - self._saved_at >= _SECONDS_BETWEEN_SAVES:
            self.save()

    def save(self) -> None:
        entries, self._unsaved = self._unsaved, []
        if not entries:
            return
        try:
            with self._database:
                self._database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", entries)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_READONLY_DBMOVED":  # cleared during this run, which can do without
                raise
        self._saved_at = time.monotonic()


@contextmanager
def open_cache(name: str) -> Iterator[Cache]:
    """The cache called `name`. Put everything that the values depend on, except their key, into the name.

    The name's first word says what kind of thing it holds. `keys.py` has the rule for the rest.
    """
    path = cache_folder() / f"{name}.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=120)) as database:
            # A write-ahead log, which 0.1.0's files have, needs shared memory: two hosts with one home would ruin it.
            with suppress(sqlite3.OperationalError):  # another run has the file open
                database.execute("PRAGMA journal_mode = DELETE")
            database.execute("PRAGMA synchronous = NORMAL")
            database.execute(SCHEMA.replace("TABLE", "TABLE IF NOT EXISTS"))
            mark_used(path)
            cache = Cache(database)
            try:
                yield cache
            finally:
                cache.save()
            has_grown = database.total_changes > 0
    except sqlite3.OperationalError as error:
        raise MuseumtagError(
            f"The cache in {path.parent} cannot be used ({error}). Free some space, or point MUSEUMTAG_CACHE elsewhere."
        ) from error
    except sqlite3.DatabaseError as error:
        raise MuseumtagError(f"The cache file {path} is damaged. Delete it; it is rebuilt by itself.") from error
    if has_grown:
        keep_within_limit(spare_recent=True)


def content_keys(pictures: Sequence[Picture]) -> list[str]:
    """A hash of each picture's bytes. A file is read again only when its size or times have changed."""
    stamps = [_stamp(picture) for picture in pictures]
    with open_cache("files") as cache:
        known = {stamp: key.decode() for stamp, key in cache.get(stamps)}
        new = [(stamp, picture) for stamp, picture in zip(stamps, pictures) if stamp not in known]
        if new:
            with progress.stage("Checking the pictures", len(new)) as advance, ThreadPoolExecutor(4) as threads:
                for start in range(0, len(new), _KEYS_PER_QUERY):
                    some = dict(new[start : start + _KEYS_PER_QUERY])
                    hashed = dict(zip(some, threads.map(_hash, some.values())))
                    cache.put((stamp, key.encode()) for stamp, key in hashed.items() if key)
                    known |= hashed
                    advance(len(some))
    # A file that cannot be read keeps a key of its own, and the decoder reports it.
    return [known[stamp] or stamp for stamp in stamps]


def _stamp(picture: Picture) -> str:
    try:
        status = picture.path.stat()
        facts = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    except OSError:
        facts = "missing"
    return ascii(f"{Path.absolute(picture.path)} {picture.member} {facts}")


def _hash(picture: Picture) -> str:
    try:
        with picture.open() as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:32]  # type: ignore[call-overload]
    except OSError:
        return ""
