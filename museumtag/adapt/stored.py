"""An adapted tagger as a model folder. It holds no picture, file name or embedding of a picture."""

from dataclasses import asdict
from pathlib import Path

from museumtag.adapt.classes import Wording
from museumtag.adapt.student import Head
from museumtag.adapt.tagger import Tagger
from museumtag.catalog.vocabulary import Term
from museumtag.models.machine import Machine
from museumtag.models.saved import load_model, save_model

_CARD = """# A museumtag tagging model

It tags pictures with {count:,} classes, which `model.json` lists. It was adapted, without labels, to {pictures:,}
pictures, and holds none of them. It needs the backbone `{backbone}`, whose licence applies too.

    museumtag tag --images PICTURES --model THIS_FOLDER

Its accuracy has not been measured: `museumtag evaluate tags` does that against labels of your own. It expects
pictures like those it was adapted to, with the classes in like shares.
"""


def save_tagger(folder: Path, tagger: Tagger, pictures: int) -> None:
    settings = {
        "backbone": {"name": tagger.backbone.name, "revision": tagger.backbone.revision},
        "classes": [asdict(term) for term in tagger.classes],
        "templates": tagger.templates,
        "kept": tagger.kind,
        "unit_embeddings": tagger.head.unit,
        "first_block": tagger.first_block,
    }
    parts = {"head": tagger.head.state_dict(), "wording": vars(tagger.wording), "student": tagger.learned}
    tensors = {f"{part}/{name}": tensor for part, named in parts.items() for name, tensor in named.items()}
    card = _CARD.format(count=len(tagger.classes), pictures=pictures, backbone=Path(tagger.backbone.name).name)
    save_model(folder, "tag", settings, tensors, card)


def load_tagger(folder: Path, machine: Machine, backbone: str | None = None) -> Tagger:
    saved = load_model(folder, "tag")
    settings = saved.settings
    head, wording, student = (
        {name.removeprefix(part): tensor.clone() for name, tensor in saved.tensors.items() if name.startswith(part)}
        for part in ("head/", "wording/", "student/")
    )
    return Tagger(
        saved.backbone(machine, backbone),
        tuple(Term(**{**term, "synonyms": tuple(term["synonyms"])}) for term in settings["classes"]),
        tuple(settings["templates"]),
        Wording(**wording),
        Head(**head, unit=settings["unit_embeddings"]),
        settings["kept"],
        settings["first_block"],
        student,
    )
