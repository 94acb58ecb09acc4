"""The model and the listings that `finetune ground` writes."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

from museumtag.files import write_listing
from museumtag.ground.boxes import Boxed
from museumtag.ground.coco import write_coco
from museumtag.ground.engines.groundingdino import GroundingDino, save_detector
from museumtag.ground.engines.regions import Regions
from museumtag.ground.training.finetune import Recipe, Training
from museumtag.ground.training.regions import RegionsTraining
from museumtag.models.backbone import Backbone
from museumtag.runs import Run

_USE = "Use it with `museumtag ground CATALOG --images DIR --model THIS_FOLDER`."
_DETECTOR_CARD = """# A GroundingDINO fine-tuned by museumtag

{use}

- Learned from {pictures:,} pictures, with {labels}.
- mAP@0.5 on {tested:,} held-out pictures, against boxes from the same source: {before} before, {after} after.
- `detector/` opens in transformers. The context layer in `model.safetensors` works only in museumtag.

It holds no pictures or rows, but a model trained on descriptions may give away some of their wording.
"""
_REGIONS_CARD = """# The regions engine, taught by museumtag

{use}

- Learned from the boxes that you gave on {pictures:,} pictures.
- Best box right, on held-out pictures: {before}% before, {after}% after.

It holds no pictures or rows. `model.json` lists the nouns that it was taught.
"""


def write_detector(
    run: Run, engine: GroundingDino, training: Training, recipe: Recipe, classes: Sequence[str], labels: str
) -> None:
    """`labels` says where the boxes came from."""
    card = _DETECTOR_CARD.format(
        use=_USE,
        pictures=len(training.parts["training"]),
        labels=labels,
        tested=len(training.parts["test"]),
        before=training.before.map50,
        after=training.after.map50,
    )
    facts = {"recipe": asdict(recipe), "started_from": engine.facts["weights_revision"]}
    save_detector(run.output("model"), engine.detector, classes, facts, card)
    _write_labels(run, training.parts)


def write_regions(run: Run, engine: Regions, backbone: Backbone, training: RegionsTraining) -> None:
    before, after = training.before.hit, training.after.hit
    card = _REGIONS_CARD.format(use=_USE, pictures=len(training.pictures), before=before, after=after)
    engine.save(run.output("model"), backbone, card)
    _write_labels(run, {"cross-validation": training.pictures})


def _write_labels(run: Run, parts: Mapping[str, Sequence[Boxed]]) -> None:
    everything = [(part, each) for part, examples in parts.items() for each in examples]
    lines = [(each.described.row, each.described.id, each.described.picture.name, part) for part, each in everything]
    write_listing(run.output("split.csv"), ("row", "id", "image", "part"), lines)
    labels = ((each.described.picture.name, each.size, each.found) for _, each in everything)
    write_coco(run.output("labels.coco.json"), labels)
