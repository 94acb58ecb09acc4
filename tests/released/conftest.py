"""What a user of 0.1.0 has on disk. `make_archive.py` says how each folder was made and reviewed."""

import hashlib
import tarfile
from pathlib import Path

import pytest

ARCHIVE = Path(__file__).with_name("0.1.0.tar.xz")


@pytest.fixture(scope="session")
def archive():
    with tarfile.open(ARCHIVE) as packed:
        return {member.name: packed.extractfile(member).read() for member in packed}


@pytest.fixture
def museum(archive, tmp_path, monkeypatch):
    """The files in the working folder, as if the release had written them there."""
    folder = tmp_path.resolve() / "museum"
    files = {name: content.replace(b"@MUSEUM@", folder.as_posix().encode()) for name, content in archive.items()}
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    for name in files:
        if files[name] != archive[name]:
            count_as_untouched(folder / name)
    monkeypatch.chdir(folder)
    monkeypatch.setenv("MUSEUMTAG_WEIGHTS", str(folder / "weights"))
    monkeypatch.setenv("MUSEUMTAG_PLAIN_FLOATS", "1")
    return folder


def count_as_untouched(path):
    """A run folder lists its outputs' hashes, and putting the path into a file has changed its hash."""
    hashes = path.with_name(".written.json")
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    hashes.write_text(hashes.read_text().replace(f'"{path.name}": [', f'"{path.name}": ["{digest}",'))
