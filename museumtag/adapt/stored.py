"""An adapted tagger as a model folder. It holds no picture, file name or embedding of a picture."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from torch import Tensor

from museumtag.adapt.classes import TextEmbeddings
from museumtag.adapt.student import Head
from museumtag.adapt.subjects.keywords import Keyword
from museumtag.adapt.subjects.tagger import SubjectTagger
from museumtag.adapt.tagger import Tagger
from museumtag.catalog.vocabulary import Term
from museumtag.errors import MuseumtagError
from museumtag.models.dinov2 import Dinov2
from museumtag.models.machine import Machine
from museumtag.models.saved import SavedModel, load_model, save_model

_CARD = """# A museumtag tagging model

It tags pictures with {count:,} classes, which `model.json` lists. It was adapted to {pictures:,} pictures, and holds
none of them. It needs {needs}, under the makers' own terms.

    museumtag tag --images PICTURES --model THIS_FOLDER

Its accuracy has not been measured: `museumtag evaluate tags` does that against labels of your own. It expects
pictures like those it was adapted to, with the classes in like shares.
"""


def save_tagger(folder: Path, tagger: Tagger | SubjectTagger, pictures: int) -> None:
    settings: dict[str, Any] = {
        "backbone": {"name": tagger.backbone.name, "revision": tagger.backbone.revision},
        "classes": [asdict(term) for term in tagger.classes],
        "kept": tagger.kind,
    }
    needs = f"the backbone `{Path(tagger.backbone.name).name}`"
    parts: dict[str, Any]
    if isinstance(tagger, SubjectTagger):
        keywords = [[each.names, each.concepts, each.broader] for each in tagger.keywords]
        settings["subjects"] = {"keywords": keywords, "built_in": tagger.built_in, "scale": tagger.scale}
        parts = {"head": tagger.correction.state_dict() if tagger.correction else {}}
    else:
        settings |= {"templates": tagger.templates, "unit_embeddings": tagger.head.unit}
        settings["first_block"] = tagger.first_block
        parts = {"head": tagger.head.state_dict(), "wording": vars(tagger.wording), "student": tagger.learned}
        if tagger.reliability is not None:
            parts["confidence"] = {"reliability": tagger.reliability}
        if view := tagger.second_view:
            settings["second_view"] = {"revision": view.revision, "grid": view.grid}
            needs += " and DINOv2"
    tensors = {f"{part}/{name}": tensor for part, named in parts.items() for name, tensor in named.items()}
    save_model(
        folder, "tag", settings, tensors, _CARD.format(count=len(tagger.classes), pictures=pictures, needs=needs)
    )


def load_tagger(folder: Path, machine: Machine, backbone: str | None = None) -> Tagger | SubjectTagger:
    saved = load_model(folder, "tag")
    settings, head = saved.settings, _part(saved, "head/")
    classes = tuple(Term(**{**term, "synonyms": tuple(term["synonyms"])}) for term in settings["classes"])
    if subjects := settings.get("subjects"):
        return SubjectTagger(
            saved.backbone(machine, backbone),
            tuple(Keyword(term, *map(tuple, lists)) for term, lists in zip(classes, subjects["keywords"])),
            subjects["built_in"],
            settings["kept"],
            subjects["scale"],
            Head(head["weight"], head["bias"]) if head else None,
        )
    return Tagger(
        saved.backbone(machine, backbone),
        classes,
        tuple(settings["templates"]),
        TextEmbeddings(**_part(saved, "wording/")),
        Head(**head, unit=settings["unit_embeddings"]),
        settings["kept"],
        settings["first_block"],
        _part(saved, "student/"),
        _second_view(saved, machine),
        _part(saved, "confidence/").get("reliability"),
    )


def _part(saved: SavedModel, prefix: str) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): each.clone() for name, each in saved.tensors.items() if name.startswith(prefix)}


def _second_view(saved: SavedModel, machine: Machine) -> Dinov2 | None:
    if not (wanted := saved.settings.get("second_view")):
        return None
    view = Dinov2(machine, wanted["grid"])
    if view.revision != wanted["revision"]:
        raise MuseumtagError(
            f"{saved.folder} was trained with other weights of DINOv2 than those in {view.weights.folder}. "
            "Put the ones that it was trained with there, or run `museumtag adapt` again."
        )
    return view
