"""The folder that `finetune ground` writes."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple
from typing import Any

from museumtag.files import write_listing
from museumtag.ground.coco import write_coco
from museumtag.ground.engines.groundingdino import GroundingDino, save_detector
from museumtag.ground.outputs import write_boxes_page
from museumtag.ground.training.finetune import Recipe, Training
from museumtag.runs import Run

_CARD = """# A GroundingDINO fine-tuned by museumtag

Use it with `museumtag ground CATALOG --images DIR --model THIS_FOLDER`.

- Learned from {pictures:,} pictures, with {labels}.
- mAP@0.5 on {tested:,} held-out pictures, against boxes from the same source: {before} before, {after} after.
- `detector/` opens in transformers. The context layer in `model.safetensors` works only in museumtag.

It holds no pictures or rows, but a model trained on descriptions may give away some of their wording.
"""


def write_ground_model(
    run: Run,
    engine: GroundingDino,
    training: Training,
    recipe: Recipe,
    classes: Sequence[str],
    labels: str,
    options: Mapping[str, Any],
) -> None:
    """`labels` says where the boxes came from."""
    sizes = {part: len(examples) for part, examples in training.parts.items()}
    probes = {when: asdict(probe) for when, probe in training.probes.items()}
    quality = {
        "before": asdict(training.before),
        "after": asdict(training.after),
        "validation_map": training.validation,
    }
    quality |= {"probe": probes, "pictures": sizes, "labels": labels}
    before, after = training.before.map50, training.after.map50
    card = _CARD.format(pictures=sizes["training"], labels=labels, tested=sizes["test"], before=before, after=after)
    facts = {"recipe": asdict(recipe), "started_from": engine.facts["weights_revision"]}
    save_detector(run.output("model"), engine.detector, classes, facts, card)

    everything = [(part, each) for part, examples in training.parts.items() for each in examples]
    lines = [(each.described.row, each.described.id, each.described.picture.name, part) for part, each in everything]
    write_listing(run.output("split.csv"), ("row", "id", "image", "part"), lines)
    write_coco(
        run.output("labels.coco.json"), ((each.described.picture.name, each.size, each.boxes) for _, each in everything)
    )
    write_boxes_page(
        run,
        "ground_model.html",
        f"A detector for {options['catalog'].name}",
        [each for _, each in everything],
        labels=labels,
        sizes=sizes,
        scores={"Before training": astuple(training.before), "After training": astuple(training.after)},
        probes={f"{when.title()} adaptation": astuple(probe) for when, probe in training.probes.items()},
        facts={
            "Started from": engine.facts["weights"],
            "Validation mAP by epoch": ", ".join(f"{score:.1f}" for score in training.validation),
            "Date": f"{run.started:%Y-%m-%d %H:%M}",
        },
    )
    inputs = [path for name in ("catalog", "boxes", "classes") if (path := options[name]) and path.is_file()]
    model = {"name": engine.facts["weights"], "revision": engine.facts["weights_revision"], "engine": engine.name}
    run.finish(options, inputs, model=model, quality=quality)
