import errno
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from museumtag.errors import MuseumtagError
from museumtag.files import read_listing, write_listing
from museumtag.runs import open_run, read_run


def write(folder, files, command="fill", overwrite=False):
    with open_run(folder, command, overwrite) as run:
        for name, text in files.items():
            run.output(name).write_text(text)
        run.finish({}, [])


def contents(folder):
    files = (path for path in folder.rglob("[!.]*") if path.is_file() and path.name != "run.json")
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_a_rerun_replaces_untouched_files_and_old_crops_but_not_a_model(tmp_path):
    write(tmp_path, {"a.csv": "1", "crops/old.jpg": "1", "model/model.json": "1"})
    write(tmp_path, {"a.csv": "2"})
    assert contents(tmp_path) == {"a.csv": "2", "model/model.json": "1"}


def test_edits_stop_a_rerun_and_survive_overwrite(tmp_path):
    write(tmp_path, {"a.csv": "1"})
    (tmp_path / "a.csv").write_text("edited")
    (tmp_path / "b.csv").write_text("theirs")
    with pytest.raises(MuseumtagError, match="--overwrite"):
        write(tmp_path, {"a.csv": "2"})
    write(tmp_path, {"a.csv": "2", "b.csv": "2"}, overwrite=True)
    assert sorted(contents(tmp_path).values()) == ["2", "2", "edited", "theirs"]


def test_one_run_and_one_command_to_a_folder(tmp_path):
    with open_run(tmp_path, "fill"), pytest.raises(MuseumtagError, match="Another run"):
        write(tmp_path, {})
    write(tmp_path, {})
    with pytest.raises(MuseumtagError, match="holds a run of `fill`"):
        write(tmp_path, {}, "audit")


def test_a_failed_run_leaves_the_earlier_one_whole(tmp_path):
    write(tmp_path, {"a.csv": "1"})
    with pytest.raises(KeyboardInterrupt), open_run(tmp_path, "fill") as run:
        run.output("a.csv").write_text("half")
        raise KeyboardInterrupt
    assert contents(tmp_path) == {"a.csv": "1"}


def test_a_newer_run_folder_is_refused(tmp_path):
    (tmp_path / "run.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(MuseumtagError, match="newer"):
        read_run(tmp_path)


def test_a_full_disk_and_a_damaged_cache_get_plain_messages(cli, example, tiny_backbone, tmp_path, monkeypatch):
    monkeypatch.setenv("MUSEUMTAG_CACHE", str(tmp_path / "cache"))
    arguments = "fill", example / "catalog.csv", "--images", example / "images", "--column", "Place"
    arguments += "--backbone", tiny_backbone, "--out", tmp_path / "out"

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    assert "The disk is full" in cli(*arguments, code=1).stderr
    assert not list(tmp_path.glob("out/[!.]*"))
    (tmp_path / "cache/files.sqlite").write_bytes(b"rubbish" * 1000)
    assert "Delete it" in cli(*arguments, code=1).stderr


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text("'=+-@\t\r\n\", aé語", max_size=6), min_size=2, max_size=2))
def test_listings_stay_text_and_read_back_exactly(tmp_path_factory, cells):
    import csv

    path = tmp_path_factory.getbasetemp() / "listing.csv"
    write_listing(path, ["a", "b"], [cells])
    assert list(read_listing(path)) == [dict(zip("ab", cells))]
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert not any(cell.startswith(tuple("=+-@\t\r")) for line in csv.reader(file) for cell in line)
