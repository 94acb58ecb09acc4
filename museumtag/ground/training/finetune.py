"""CIGAr's training: adapt BERT, add context attention, then fine-tune GroundingDINO on boxes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch
from PIL import Image

from museumtag import progress
from museumtag.errors import MuseumtagError
from museumtag.files import fingerprint
from museumtag.ground.boxes import Box, Boxed
from museumtag.ground.engines.groundingdino import GroundingDino
from museumtag.ground.metrics import Pair, Scores, score_classes, score_pictures
from museumtag.ground.phrases.finder import query_for
from museumtag.ground.pipeline import batch_size
from museumtag.ground.training.batches import batch_loss
from museumtag.ground.training.bert import Probe, adapt_bert, probe, tag_captions
from museumtag.ground.training.copies import small_copies
from museumtag.images.decode import decode_all
from museumtag.models.cache import content_keys
from museumtag.models.embedding import batched
from museumtag.models.machine import in_pieces
from museumtag.models.training import Schedule, train

PARTS = ("training", "validation", "test")
_WEIGHT_DECAY, _CLIP_NORM = 1e-4, 0.1  # the authors'


@dataclass(frozen=True)
class Recipe:
    """The defaults are the paper's."""

    epochs: int = 10
    batch_size: int = 8
    learning_rate: float = 1e-5
    drop_every: int = 4
    patience: int = 3
    context: bool = True
    adapt_bert: bool = True
    train_backbones: bool = False
    seed: int = 0


@dataclass(frozen=True)
class Training:
    parts: dict[str, list[Boxed]]
    before: Scores  # on the test pictures
    after: Scores
    validation: list[float]  # mAP at the start and after each epoch
    probes: dict[str, Probe]  # "before" and "after" the adaptation, where there were captions to test on


def finetune(
    engine: GroundingDino, examples: Sequence[Boxed], recipe: Recipe, work: Path, classes: Sequence[str] = ()
) -> Training:
    """Train the engine's detector in place. With `classes`, it learns to tell that fixed list apart."""
    classes = list(dict.fromkeys(map(query_for, classes)))
    keys = content_keys([each.described.picture for each in examples])
    parts = _split(examples, keys, recipe.seed)
    copies = small_copies(engine, examples, keys, work / "pictures")
    learn, validation, test = _split(copies, keys, recipe.seed).values()
    taught = [(key, each.described.visible, each.boxes) for key, each in zip(keys, examples)]
    checkpoint = work / fingerprint(engine.facts, recipe, classes, taught)
    detector = engine.detector
    with progress.stage("Measuring the model before training"):
        before = _measure(engine, test, classes)
    probes = _adapt(engine, parts, recipe.seed, checkpoint) if recipe.adapt_bert else {}

    if not recipe.context:
        detector.context = None
    elif detector.context is None:
        torch.manual_seed(recipe.seed)
        detector.add_context()
    detector.requires_grad_(True)
    for backbone in (detector.bert, detector.network.model.backbone):
        backbone.requires_grad_(recipe.train_backbones)
    schedule = Schedule(
        recipe.epochs,
        recipe.batch_size,
        recipe.learning_rate,
        weight_decay=_WEIGHT_DECAY,
        shape="steps",
        epochs_per_drop=recipe.drop_every,
        clip_norm=_CLIP_NORM,
        patience=recipe.patience,
        seed=recipe.seed,
    )
    standing = train(
        detector,
        partial(batch_loss, detector, learn, classes),
        len(learn),
        schedule,
        engine.machine,
        "Training the detector",
        validate=lambda: _measure(engine, validation, classes).map,
        checkpoint=checkpoint,
    )
    if not standing.improved:
        progress.note("No epoch did better on the validation pictures than the start, so the start was kept.")
    with progress.stage("Measuring the trained model"):
        return Training(parts, before, _measure(engine, test, classes), standing.scores, probes)


def _split(examples: Sequence[Boxed], keys: Sequence[str], seed: int) -> dict[str, list[Boxed]]:
    """Eight, one and one in ten. Copies of one picture stay together."""
    order = sorted(set(keys), key=lambda key: fingerprint(seed, key))
    if len(order) < len(PARTS):
        raise MuseumtagError(
            f"Only {len(order)} pictures have boxes to learn from. Training needs at least {len(PARTS)}, and a few "
            "hundred to do good. Check the text columns, try the other --engine, or give boxes with --boxes."
        )
    tenth = max(1, len(order) // 10)
    held_out = dict.fromkeys(order[:tenth], "validation") | dict.fromkeys(order[tenth : 2 * tenth], "test")
    return {
        part: [each for each, key in zip(examples, keys) if held_out.get(key, "training") == part] for part in PARTS
    }


def _adapt(engine: GroundingDino, parts: dict[str, list[Boxed]], seed: int, checkpoint: Path) -> dict[str, Probe]:
    detector, machine = engine.detector, engine.machine
    learn, validation, test = ([each.described.visible for each in part] for part in parts.values())
    captions = tag_captions(detector, learn)
    if not captions:
        progress.note("The descriptions name nothing, so BERT was not adapted to them.")
        return {}
    seen = set(learn)
    held_out = [tag_captions(detector, [text for text in part if text not in seen]) for part in (validation, test)]
    if not all(held_out):
        progress.note("BERT was not probed, as too few held-out descriptions differ from the training ones.")
    run_probe = partial(probe, detector, held_out[0], held_out[1], machine, seed)
    probes = {"before": run_probe()} if all(held_out) else {}
    phrases = [box.phrase for each in parts["training"] for box in each.boxes]
    adapt_bert(detector, captions, phrases, machine, seed, checkpoint)
    return probes | {"after": run_probe()} if probes else {}


def _measure(engine: GroundingDino, examples: Sequence[Boxed], classes: Sequence[str]) -> Scores:
    mine = examples[engine.machine.share(len(examples))]
    images = decode_all([each.described.picture for each in mine], lambda picture: picture.image, engine.side)
    readable = ((example, image) for example, image in zip(mine, images) if image)

    def answered(batch: list[tuple[Boxed, Image.Image]], pieces: int) -> list[Pair]:
        return [pair for part in batched(batch, -(-len(batch) // pieces)) for pair in _pairs(engine, part, classes)]

    pairs: list[Pair] = []
    for batch in batched(readable, batch_size(engine.machine)):
        pairs += in_pieces(partial(answered, batch), len(batch))[0]
    return (score_classes if classes else score_pictures)(engine.machine.collect(pairs))


def _pairs(engine: GroundingDino, batch: list[tuple[Boxed, Image.Image]], classes: Sequence[str]) -> list[Pair]:
    examples, images = zip(*batch)
    names = [classes or list(dict.fromkeys(box.phrase for box in each.boxes)) for each in examples]
    answers = engine.find(images, names, [each.described.visible for each in examples])
    pairs: list[Pair] = []
    for example, own, answer in zip(examples, names, answers):
        found = ((name, each) for name, candidates in zip(own, answer) for each in candidates)
        pairs.append(
            (example.boxes, [Box.from_corners(name, box.corners, example.size, box.score) for name, box in found])
        )
    return pairs
