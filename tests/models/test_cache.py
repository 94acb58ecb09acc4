from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from museumtag.models.cache import open_cache


def test_runs_that_start_together_share_a_new_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MUSEUMTAG_CACHE", str(tmp_path))
    together, keys = Barrier(4, timeout=30), ["a", "b", "c", "d"]

    def run(key):
        for name in range(40):
            together.wait()
            with open_cache(str(name)) as cache:
                cache.put([(key, key.encode())])

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(run, keys))
    for name in range(40):
        with open_cache(str(name)) as cache:
            assert dict(cache.get(keys)) == {key: key.encode() for key in keys}
