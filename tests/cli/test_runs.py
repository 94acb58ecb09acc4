import errno
import json
import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from museumtag.errors import MuseumtagError
from museumtag.files import read_listing, write_listing
from museumtag.runs import open_run, read_run


def write(folder, files, command="fill", overwrite=False, inputs=(), takes_in=()):
    with open_run(folder, command, overwrite, takes_in) as run:
        for name, text in files.items():
            run.output(name).write_text(text)
        run.finish({}, inputs)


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


def test_outputs_that_are_not_written_again_go_unless_they_are_inputs(tmp_path):
    write(tmp_path, {"a.reviewed.xlsx": "1", "a.filled.csv": "1", "a.filled.changes.csv": "1", "crops/a.jpg": "1"})
    write(tmp_path, {"b.csv": "2"}, inputs=[tmp_path / "a.filled.csv"])
    assert contents(tmp_path) == {"a.filled.csv": "1", "a.filled.changes.csv": "1", "b.csv": "2"}
    assert not (tmp_path / "crops").exists()


def test_the_results_for_another_catalogue_are_kept(tmp_path):
    for name in "ab":
        (tmp_path / name).touch()
        write(tmp_path / "out", {f"{name}.filled.csv": name}, inputs=[tmp_path / name])
    assert [path.name for path in tmp_path.glob("out/*.csv")] == ["b.filled.csv"]
    assert [path.read_text() for path in tmp_path.glob("out/kept/*/a.filled.csv")] == ["a"]


def test_edits_that_a_command_takes_in_do_not_stop_it(tmp_path):
    files = {"questions.csv": "1", "a [1].filled.xlsx": "1"}
    write(tmp_path, files)
    for name in files:
        (tmp_path / name).write_text("answered")
    with pytest.raises(MuseumtagError, match="xlsx was edited"):
        write(tmp_path, files, takes_in=["questions.csv"])
    write(tmp_path, files, takes_in=["questions.csv", "*.filled.xlsx"])
    assert sorted(contents(tmp_path).values()) == ["1", "1", "answered", "answered"]


@pytest.mark.parametrize("sign", ["~$a.xlsx", ".~lock.a.xlsx#", None])
def test_an_open_output_stops_a_run_before_it_starts(tmp_path, monkeypatch, sign):
    def as_on_windows(path, mode="r", *arguments, opener=Path.open, **options):
        if path.name == "a.xlsx" and mode != "rb":
            raise PermissionError(errno.EACCES, "in use")
        return opener(path, mode, *arguments, **options)

    write(tmp_path, {"a.xlsx": "1"})
    if sign:
        (tmp_path / sign).touch()
    else:
        monkeypatch.setattr(Path, "open", as_on_windows)
    with pytest.raises(MuseumtagError, match="xlsx is open in another program"), open_run(tmp_path, "fill", True):
        pytest.fail("the run started")


@pytest.mark.parametrize("name", ["a.csv", "b.xlsx", "c.html"])
def test_an_output_opened_during_a_run_loses_neither_run(tmp_path, monkeypatch, name):
    def as_on_windows(source, target, replace=os.replace):
        if tmp_path / name in (Path(source), Path(target)):
            raise PermissionError(errno.EACCES, "in use")
        replace(source, target)

    old, new = (dict.fromkeys(["a.csv", "b.xlsx", "c.html"], text) for text in "12")
    write(tmp_path, old)
    (tmp_path / "a.csv").write_text("edited")
    with monkeypatch.context() as patch, pytest.raises(MuseumtagError, match=f"{name} is open.*unpublished"):
        patch.setattr(os, "replace", as_on_windows)
        write(tmp_path, new, overwrite=True)
    (aside,) = tmp_path.glob("unpublished*")
    assert contents(aside) == new
    assert {name: contents(tmp_path)[name] for name in old} == old | {"a.csv": "edited"}
    write(tmp_path, new, overwrite=True)
    assert sorted(contents(tmp_path).values()) == ["2", "2", "2", "edited"]
    assert not aside.exists()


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
