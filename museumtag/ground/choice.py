"""Which engine a run uses, and why."""

from pathlib import Path

from museumtag import progress
from museumtag.errors import MuseumtagError
from museumtag.ground.engines.base import Engine
from museumtag.ground.engines.groundingdino import GroundingDino, weights_on_disk
from museumtag.ground.engines.regions import Regions
from museumtag.models.backbone import Backbone
from museumtag.models.machine import Machine
from museumtag.models.saved import SavedModel, load_model


def choose_engine(machine: Machine, name: str | None = None, source: Path | None = None) -> tuple[Engine, str]:
    """The engine, and the reason for it, which is also told to the user. `source` holds a model of either."""
    engine, reason = _choose(machine, name, source)
    progress.note(f"Using the {engine.name} engine, because {reason}.")
    return engine, reason


def _choose(machine: Machine, name: str | None, source: Path | None) -> tuple[Engine, str]:
    saved = _saved_regions(source) if source else None
    if source and name and (name == Regions.name) != (saved is not None):
        raise MuseumtagError(f"{source} is not a model for the {name} engine. Leave out --engine.")
    if saved:
        return Regions(machine, saved), f"its model was given ({source})"
    if name == Regions.name:
        return Regions(machine), "it was asked for"
    if source:
        return GroundingDino(machine, source), f"its weights were given ({source})"
    if found := weights_on_disk():
        return GroundingDino(machine, found), f"its weights are on this machine ({found})"
    if name:
        return GroundingDino(machine), "the job asks for it"
    if not machine.is_gpu:
        reason = "it is the faster one without a GPU, and GroundingDINO's weights are not on this machine"
        return Regions(machine), reason
    try:
        return GroundingDino(machine), "this machine has a GPU"
    except MuseumtagError as error:
        progress.note(str(error))
        return Regions(machine), "GroundingDINO's weights could not be downloaded"


def _saved_regions(source: Path) -> SavedModel | None:
    if source.is_file() or (source / "config.json").exists():
        return None
    saved = load_model(source, "ground")
    return saved if saved.settings.get("engine") == Regions.name else None


def choose_backbone(engine: Engine, machine: Machine, name: str | None = None) -> Backbone:
    """What the `regions` engine has learned holds only for the backbone that it learned with."""
    if isinstance(engine, Regions) and engine.saved:
        return engine.saved.backbone(machine, name)
    return Backbone(name or "siglip2", machine)
