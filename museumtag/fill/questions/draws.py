"""`checks.json`: the pools from which checks were drawn. Without it no answer counts as a random sample."""

import base64
import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from museumtag.errors import MuseumtagError
from museumtag.files import write_json

FILE = "checks.json"
FORMAT_VERSION = 1
Draws = dict[str, list[np.ndarray]]  # by column, the marks of each pool's rows
_MARK = np.dtype("<u8")


def marks_of(keys: Iterable[object]) -> np.ndarray:
    """A number for each row, which stays the same when the catalogue is sorted or exported again."""
    digests = (hashlib.blake2b(repr(key).encode(), digest_size=_MARK.itemsize).digest() for key in keys)
    return np.frombuffer(b"".join(digests), _MARK)


def tickets(marks: np.ndarray, column: str) -> np.ndarray:
    """A fixed random number from 0 to 1 for each cell, by the SplitMix64 mixer."""
    mixed = marks ^ marks_of([column])
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return np.asarray((mixed >> np.uint64(11)) / 2**53)


def write_draws(path: Path, draws: Draws) -> None:
    pools = {
        name: [base64.b64encode(np.sort(pool).astype(_MARK).data).decode() for pool in draws[name]] for name in draws
    }
    write_json(path, {"format_version": FORMAT_VERSION, "pools": pools})


def read_draws(run_folder: Path) -> Draws:
    path = run_folder / FILE
    if not path.is_file():
        return {}
    try:
        stored = json.loads(path.read_bytes())
        if stored["format_version"] > FORMAT_VERSION:
            raise MuseumtagError(f"{run_folder} was written by a newer museumtag. Upgrade museumtag to open it.")
        return {
            name: [np.frombuffer(base64.b64decode(pool), _MARK) for pool in pools]
            for name, pools in stored["pools"].items()
        }
    except ValueError, KeyError, TypeError, AttributeError:
        raise MuseumtagError(f"{path} is damaged. Delete it: your answers stay, and new checks are drawn.") from None
