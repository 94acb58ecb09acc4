"""What a cached result depends on, as short names that are cheap to work out. Imports no torch.

There is one rule: a result is filed under its inputs and the `code_key` of the code that computes it. Nobody has to
remember to raise a number, and a change elsewhere in the program throws nothing away.
"""

import os
import platform
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path

from museumtag.files import fingerprint
from museumtag.images.picture import Picture
from museumtag.models.cache import content_keys
from museumtag.models.weights import present

_PACKAGE = Path(__file__).parent.parent
_MACHINE_SETTINGS = ("MUSEUMTAG_PLAIN_FLOATS", "CUDA_VISIBLE_DEVICES")


@cache
def code_key(*parts: str) -> str:
    """Differs when any of these files or folders of the package does, as in `code_key("fill", "models/tower.py")`."""
    files = []
    for part in (_PACKAGE / name for name in parts):
        files += sorted(part.rglob("*.*"), key=Path.as_posix) if part.is_dir() else [part]
    sources = (path for path in files if path.parent.name != "__pycache__")
    # A checkout on Windows may have other line ends.
    return fingerprint(*(path.read_bytes().replace(b"\r\n", b"\n") for path in sources))


def model_key(names: Sequence[str], device: str | None) -> str:
    """Differs when a run that uses any of these models on `device` could embed otherwise. Downloads nothing.

    Only torch can say which device and number format a run gets, so the things that decide it stand in for them.
    A model that is not on disk counts as such: ask again after a run that may have downloaded it.
    """
    weights = [found and (found.revision, found.settings_key) for found in map(present, names)]
    machine = platform.node(), version("torch"), [os.environ.get(name) for name in _MACHINE_SETTINGS]
    return fingerprint(list(names), weights, device, machine, code_key("models"))


def pictures_key(pictures: Sequence[Picture]) -> str:
    """Differs when the bytes or the order of the pictures do."""
    return fingerprint(content_keys(pictures))
