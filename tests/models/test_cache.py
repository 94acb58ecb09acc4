import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

import pytest

from museumtag.models import keys
from museumtag.models.cache import open_cache
from museumtag.models.cache_size import SCHEMA


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("MUSEUMTAG_CACHE", str(tmp_path))
    return tmp_path


def store(folder, name, megabytes, days_ago=0):
    with open_cache(name) as cache:
        cache.put([("key", bytes(megabytes * 10**6))])
    used = (folder / f"{name}.sqlite").stat().st_mtime - days_ago * 86400
    os.utime(folder / f"{name}.sqlite", (used, used))


def kept(folder):
    return sorted(path.stem for path in folder.glob("*.sqlite"))


def test_runs_that_start_together_share_a_new_cache(folder):
    together, letters = Barrier(4, timeout=30), ["a", "b", "c", "d"]

    def run(key):
        for name in range(40):
            together.wait()
            with open_cache(str(name)) as cache:
                cache.put([(key, key.encode())])

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(run, letters))
    for name in range(40):
        with open_cache(str(name)) as cache:
            assert dict(cache.get(letters)) == {key: key.encode() for key in letters}


def test_a_write_ahead_log_is_folded_in_as_hosts_cannot_share_one(folder):
    with closing(sqlite3.connect(folder / "old.sqlite")) as database, database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute(SCHEMA)
        database.execute("INSERT INTO entries VALUES ('key', x'01')")
    with open_cache("old") as cache:
        cache.put([("other", b"")])
        assert dict(cache.get(["key"])) == {"key": b"\1"}
        assert [path.name for path in folder.iterdir()] == ["old.sqlite"]


def test_the_cache_is_shown_and_cleared_by_kind(cli, folder):
    assert "takes 0.0 MB" in cli("cache").stderr
    for name in ("pictures-a", "pictures-b", "texts-a"):
        store(folder, name, 1)
    with closing(sqlite3.connect(folder / "pictures-of-mine.sqlite")) as database:
        database.execute("CREATE TABLE loans (object TEXT)")
    shown = cli("cache").stderr
    assert "2.0 MB" in next(line for line in shown.splitlines() if "pictures" in line)
    assert "takes 3.0 MB" in shown
    assert "no kind 'picture'" in cli("cache", "clear", "picture", code=2).stderr
    assert "Freed 2.0 MB" in cli("cache", "clear", "pictures").stderr
    assert kept(folder) == ["pictures-of-mine", "texts-a"]
    cli("cache", "clear")
    assert kept(folder) == ["pictures-of-mine"]


def test_a_limit_drops_the_longest_unused_now_and_after_later_runs(cli, folder):
    for name, days_ago in {"a": 3, "b": 2, "c": 1}.items():
        store(folder, name, 1, days_ago)
    assert "500MB" in cli("cache", "limit", "lots", code=2).stderr
    cli("cache", "limit", "2.5", "mb")
    assert kept(folder) == ["b", "c"]
    with open_cache("b"):
        pass
    store(folder, "d", 1)
    assert kept(folder) == ["b", "d"]
    store(folder, "e", 3)
    assert kept(folder) == ["b", "d", "e"], "what a run uses is spared, or it would be computed twice"


@pytest.mark.skipif(os.name == "nt", reason="Windows does not let an open file go")
def test_a_run_outlives_the_clearing_of_its_cache(cli, folder):
    with open_cache("pictures-a") as cache:
        cache.put([("first", b"")])
        cli("cache", "clear")
        cache.put([("second", b"")])
    assert kept(folder) == []


def test_results_are_filed_under_their_own_code_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(keys, "_PACKAGE", tmp_path)
    (tmp_path / "job/__pycache__").mkdir(parents=True)

    def key_after(name, content):
        (tmp_path / name).write_bytes(content)
        return keys.code_key.__wrapped__("job")

    first = key_after("job/sums.py", b"a = 1\n")
    assert key_after("job/sums.py", b"a = 1\r\n") == key_after("other.py", b"") == first
    assert key_after("job/__pycache__/sums.pyc", b"") == first
    assert len({first, key_after("job/sums.py", b"a = 2\n"), key_after("job/words.toml", b"")}) == 3
