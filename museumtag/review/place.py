"""Where a person is in a review, kept in the run folder for the next start. The page decides what that holds."""

import json
from pathlib import Path
from typing import Any

from museumtag.files import sha256, write_json
from museumtag.runs import RECORD

_FILE = ".place.json"


def edition(run_folder: Path) -> str:
    """A name that changes whenever the job runs again."""
    return sha256(run_folder / RECORD)[:12]


def write_place(run_folder: Path, place: Any) -> None:
    write_json(run_folder / _FILE, dict(place))


def read_place(run_folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((run_folder / _FILE).read_bytes()))
    except FileNotFoundError, ValueError:
        return {}


def unticked(run_folder: Path) -> list[str]:
    """The keys of the items that she has unticked in a grid, and not yet decided on."""
    place = read_place(run_folder)
    ticks = place.get("ticks", ()) if place.get("edition") == edition(run_folder) else ()
    return [key for key, is_ticked in ticks if not is_ticked]
