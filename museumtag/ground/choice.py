"""Which engine a run uses, and why."""

from pathlib import Path

from museumtag import progress
from museumtag.errors import MuseumtagError
from museumtag.ground.engines.base import Engine
from museumtag.ground.engines.groundingdino import GroundingDino, weights_on_disk
from museumtag.ground.engines.regions import Regions
from museumtag.models.machine import Machine


def choose_engine(machine: Machine, name: str | None = None, source: Path | None = None) -> tuple[Engine, str]:
    """The engine, and the reason for it, which is also told to the user. `source` holds GroundingDINO weights."""
    engine, reason = _choose(machine, name, source)
    progress.note(f"Using the {engine.name} engine, because {reason}.")
    return engine, reason


def _choose(machine: Machine, name: str | None, source: Path | None) -> tuple[Engine, str]:
    if name == Regions.name:
        return Regions(machine), "it was asked for"
    if source:
        return GroundingDino(machine, source), f"its weights were given ({source})"
    if found := weights_on_disk():
        return GroundingDino(machine, found), f"its weights are on this machine ({found})"
    if name:
        return GroundingDino(machine), "it was asked for"
    if not machine.is_gpu:
        return Regions(
            machine
        ), "it is the faster one without a GPU, and GroundingDINO's weights are not on this machine"
    try:
        return GroundingDino(machine), "this machine has a GPU"
    except MuseumtagError as error:
        progress.note(str(error))
        return Regions(machine), "GroundingDINO's weights could not be downloaded"
