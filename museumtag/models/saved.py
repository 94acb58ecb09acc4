"""Model folders: JSON and safetensors with a format version, and a card for people. Never pickle."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors.torch import load_file, save
from torch import Tensor

from museumtag import __version__
from museumtag.errors import MuseumtagError
from museumtag.files import atomic, fingerprint, sha256, write_json
from museumtag.models.backbone import Backbone
from museumtag.models.machine import Machine

FORMAT_VERSION = 2  # it may hold tensors that a reader of version 1 would trip over; version 1 opens as it is
_SETTINGS, _TENSORS, _CARD = "model.json", "model.safetensors", "README.md"
_USED_BY = {"fill": "fill --model", "ground": "ground --model", "tag": "tag --model"}


@dataclass(frozen=True)
class SavedModel:
    folder: Path
    settings: dict[str, Any]
    tensors: dict[str, Tensor]
    revision: str

    def backbone(self, machine: Machine, given: str | None = None) -> Backbone:
        """The backbone in `settings["backbone"]`. `given` may name another copy of the same weights."""
        wanted = self.settings["backbone"]
        backbone = Backbone(given or wanted["name"], machine)
        if backbone.revision != wanted["revision"]:
            raise MuseumtagError(
                f"{self.folder} was trained on the backbone {wanted['name']}, and {backbone.name} has other weights. "
                "Leave out --backbone, or give the one that the model was trained on."
            )
        return backbone


def save_model(folder: Path, kind: str, settings: Mapping[str, Any], tensors: Mapping[str, Tensor], card: str) -> None:
    with atomic(folder / _TENSORS) as temporary:
        temporary.write_bytes(save({name: each.detach().cpu().contiguous().clone() for name, each in tensors.items()}))
    settings = json.loads(json.dumps(settings))
    checksums = {"tensors": sha256(folder / _TENSORS), "settings": fingerprint(settings)}
    record = {"format_version": FORMAT_VERSION, "version": __version__, "kind": kind, "checksums": checksums}
    (folder / _CARD).write_text(card, "utf-8")
    write_json(folder / _SETTINGS, record | {"settings": settings})


def load_model(folder: Path, kind: str) -> SavedModel:
    """Open a model folder, or the run folder that holds one."""
    if (folder / "model" / _SETTINGS).exists():
        folder = folder / "model"
    if not (folder / _SETTINGS).exists():
        raise MuseumtagError(f"{folder} holds no museumtag model. Give the `model` folder that a training wrote.")
    damaged = MuseumtagError(f"The model in {folder} is damaged or incomplete. Copy it again, or train it again.")
    try:
        record = json.loads((folder / _SETTINGS).read_bytes())
        if record["format_version"] > FORMAT_VERSION:
            raise MuseumtagError(f"The model in {folder} was saved by a newer museumtag. Upgrade museumtag to use it.")
        if record["kind"] != kind:
            raise MuseumtagError(f"The model in {folder} is for `museumtag {_USED_BY[record['kind']]}`.")
        checksums = {"tensors": sha256(folder / _TENSORS), "settings": fingerprint(record["settings"])}
        if checksums != record["checksums"]:
            raise damaged
    except FileNotFoundError, ValueError, KeyError, TypeError:
        raise damaged from None
    return SavedModel(folder, record["settings"], load_file(folder / _TENSORS), fingerprint(checksums))
