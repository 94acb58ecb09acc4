import csv
import zipfile

import pytest
from openpyxl import Workbook
from PIL import Image

from museumtag import progress
from museumtag.catalog.changes import Change


@pytest.fixture
def notes():
    with progress.listening(progress.Listener()):
        yield progress.listener.notes


@pytest.fixture(scope="session")
def save():
    """Save lines as a workbook or CSV file, by the path's ending."""

    def save(path, lines):
        if path.suffix == ".csv":
            with path.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows(lines)
        else:
            workbook = Workbook()
            for line in lines:
                workbook.active.append([None if cell == "" else cell for cell in line])
            workbook.save(path)
        return path

    return save


@pytest.fixture(scope="session")
def repack():
    """Change or add parts of a ZIP file: each edit is new content, or a function of the old text."""

    def repack(path, edits):
        with zipfile.ZipFile(path) as archive:
            parts = {name: archive.read(name) for name in archive.namelist()}
        for name, edit in edits.items():
            parts[name] = edit(parts[name].decode()) if callable(edit) else edit
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in parts.items():
                if content is not None:
                    archive.writestr(name, content)
        return path

    return repack


@pytest.fixture(scope="session")
def change():
    def change(row, column, value, state="unreviewed", **more):
        return Change(row, column, value, 0.93, "test model", "2027-01-02", state, **more)

    return change


@pytest.fixture
def folder_of(tmp_path):
    """A folder of small pictures with the given names."""

    def folder_of(*names):
        for name in names:
            path = tmp_path / "pictures" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.new("RGB", (4, 4)).save(path, "PNG")
        return tmp_path / "pictures"

    return folder_of
