"""The `regions` engine: boxes from DETR and from the backbone's heat maps, ranked by how well they fit those maps."""

from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path

from museumtag.errors import MuseumtagError
from museumtag.ground.engines.base import Answer, Request
from museumtag.ground.engines.features import Learned, find_choices
from museumtag.ground.engines.proposals import SIDE, Proposer
from museumtag.ground.engines.ranking import choose_boxes
from museumtag.ground.engines.weights import CONFIDENCE, MERIT, Weights
from museumtag.models.backbone import Backbone
from museumtag.models.machine import Machine
from museumtag.models.saved import SavedModel, save_model

_LAYOUT = {"merit": list(MERIT), "confidence": list(CONFIDENCE)}


class Regions:
    name = "regions"
    side = SIDE

    def __init__(self, machine: Machine, saved: SavedModel | None = None) -> None:
        """`saved` is what `finetune ground` learned from reviewed boxes."""
        self.proposer, self.saved = Proposer(machine), saved
        self.vocabulary, self.facts = self.proposer.vocabulary, dict(self.proposer.revisions)
        self.classes: tuple[str, ...] = ()
        self.weights = Weights()
        self.learned: dict[str, Learned] = {}
        if saved:
            self._take_in(saved)

    def _take_in(self, saved: SavedModel) -> None:
        settings, tensors = saved.settings, saved.tensors
        if settings["revisions"] != self.proposer.revisions or settings["features"] != _LAYOUT:
            raise MuseumtagError(
                f"{saved.folder} was trained with another DETR, DINOv2 or release of museumtag. "
                "Run `museumtag finetune ground` again on the same boxes."
            )
        self.classes, self.weights = tuple(settings["classes"]), Weights(tensors["merit"], tensors["confidence"])
        for place, noun in enumerate(settings["nouns"]):
            self.learned[noun] = Learned(*(tensors[f"{each.name}.{place}"] for each in fields(Learned)))
        self.facts |= {"weights": str(saved.folder.resolve()), "weights_revision": saved.revision}

    def propose(self, requests: Sequence[Request]) -> list[Answer]:
        answers = []
        for request, scene in zip(requests, self.proposer.scenes([request.image for request in requests])):
            choices = list(find_choices(scene, request.likeness, request.phrases, self.learned))
            votes = choose_boxes(request.phrases, choices, self.weights)
            answers.append([[vote.candidate(self.weights) for vote in own] for own in votes])
        return answers

    def save(self, folder: Path, backbone: Backbone, card: str) -> None:
        tensors = {"merit": self.weights.merit, "confidence": self.weights.confidence}
        for place, each in enumerate(self.learned.values()):
            tensors |= {f"{name}.{place}": tensor for name, tensor in vars(each).items()}
        settings = {
            "engine": self.name,
            "backbone": {"name": backbone.name, "revision": backbone.revision},
            "revisions": self.proposer.revisions,
            "features": _LAYOUT,
            "nouns": list(self.learned),
            "classes": self.classes,
        }
        save_model(folder, "ground", settings, tensors, card)
