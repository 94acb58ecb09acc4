"""`ground`, `finetune ground` and `evaluate ground`."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from museumtag.api.ground_results import Boxes, BoxEvaluation, TrainedDetector, TrainedRegions
from museumtag.api.result import PathLike, existing, logging_notes, running
from museumtag.errors import MuseumtagError
lazy from museumtag.adapt.classes import read_classes
lazy from museumtag.api.opening import OpenCollection
lazy from museumtag.ground import job as boxing
lazy from museumtag.ground.boxes import Described
lazy from museumtag.ground.choice import choose_backbone, choose_engine
lazy from museumtag.ground.coco import PictureBoxes, by_picture, read_boxes
lazy from museumtag.ground.descriptions import class_phrases, describe_collection, describe_picture, text_columns
lazy from museumtag.ground.engines.groundingdino import GroundingDino
lazy from museumtag.ground.engines.regions import Regions
lazy from museumtag.ground.evaluate import evaluate_boxes, read_guesses
lazy from museumtag.ground.iiif import find_canvases
lazy from museumtag.ground.phrases.lexicon import Terms
lazy from museumtag.ground.training.finetune import Recipe, finetune
lazy from museumtag.ground.training.labels import given_labels, pseudo_labels
lazy from museumtag.ground.training.regions import finetune_regions
lazy from museumtag.images.folder import find_pictures
lazy from museumtag.images.picture import Picture
lazy from museumtag.models.machine import choose_machine
lazy from museumtag.review.taking import decided_boxes
lazy from museumtag.runs import read_run
lazy from museumtag.terms.thesaurus import Thesaurus, load_thesaurus

EngineName = Literal["groundingdino", "regions"]


def ground(
    opened: OpenCollection,
    *,
    text: str | None = None,
    text_columns: Sequence[str] = (),
    classes: PathLike | None = None,
    engine: EngineName | None = None,
    model: PathLike | None = None,
    backbone: str | None = None,
    min_confidence: float = 0.8,
    draw: bool = False,
    crops: bool = False,
    canvas_column: str | None = None,
    canvas_template: str | None = None,
    device: str | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
) -> Boxes:
    """Box the things that titles and descriptions name.

        museumtag.open("catalog.xlsx", images="photos").ground().to_frame()
        museumtag.open(images="print.jpg").ground(text="two women and a boat").save("out")

    A box is sure, and so exported, from `min_confidence`.
    """
    is_picture = opened.collection is None and opened.images is not None and opened.images.is_file()
    _refuse(
        {
            "--text describes one picture. For a catalogue, use --text-column.": text and not is_picture,
            "--text-column needs a catalogue.": text_columns and opened.collection is None,
            "--classes takes the place of a description: leave out --text and --text-column.": classes
            and (text or text_columns),
            "Give --canvas-column or --canvas-template, not both.": canvas_column and canvas_template,
            "--min-confidence is a number from 0 to 1.": not 0 <= min_confidence <= 1,
        }
    )
    with running(Boxes.command, out, overwrite, opened.notes) as job:
        if opened.collection:
            opened.collection.require_pictures()

        classes, model, thesaurus = existing(classes), existing(model), load_thesaurus(opened.settings.terms)
        labels = [term.label for term in read_classes(classes)] if classes else []
        machine = choose_machine(device)
        chosen, reason = choose_engine(machine, engine, model)
        if not (labels or text or text_columns):
            labels = list(chosen.classes)
        described = _things_to_box(opened, labels, text, text_columns, thesaurus)
        canvases = find_canvases(described, opened.collection, canvas_column, canvas_template)
        seer = choose_backbone(chosen, machine, backbone)
        grounding = boxing.ground(described, chosen, seer, min_confidence, thesaurus)
        options = {
            **({"image": opened.images, "images": None} if is_picture else {"image": None}),
            **{"text": text, "text_column": text_columns, "classes": classes, "engine": engine, "model": model},
            **{"backbone": backbone, "min_confidence": min_confidence, "draw": draw, "crops": crops},
            **{"canvas_column": canvas_column, "canvas_template": canvas_template, "device": device},
        }
        facts = {"engine": chosen.name, "reason": reason, **seer.describe(), **chosen.facts}
        return job.finish(Boxes(opened, grounding, canvases, boxing.is_measured(chosen, seer), facts, options))


def finetune_ground(
    opened: OpenCollection,
    *,
    boxes: PathLike | None = None,
    text_columns: Sequence[str] = (),
    classes: PathLike | None = None,
    engine: EngineName | None = None,
    model: PathLike | None = None,
    backbone: str | None = None,
    epochs: int = 10,
    patience: int = 3,
    batch_size: int = 8,
    learning_rate: float = 1e-5,
    drop_every: int = 4,
    context: bool | None = None,
    plain_bert: bool = False,
    train_backbones: bool = False,
    device: str | None = None,
    seed: int = 0,
    out: PathLike | None = None,
    overwrite: bool = False,
) -> TrainedDetector | TrainedRegions:
    """Train an engine on the collection, for `ground(model=...)`.

    With `boxes`, a COCO file or a reviewed run folder, the engine that `ground` would use learns from them. Without,
    GroundingDINO learns from the boxes of `engine`. The options from `epochs` to `train_backbones` are its own.
    """
    collection = opened.require_catalog()
    with running(TrainedDetector.command, out, overwrite, opened.notes) as job, ExitStack() as stack:
        collection.require_pictures()

        boxes, classes, model = existing(boxes), existing(classes), existing(model)
        terms, given = read_classes(classes) if classes else [], _vouched_boxes(boxes) if boxes else []
        names, machine = [term.label for term in terms], choose_machine(device)
        options: dict[str, Any] = {"boxes": boxes, "text_column": text_columns, "classes": classes, "engine": engine}
        options |= {"model": model, "backbone": backbone, "device": device, "seed": seed}
        learner, _ = choose_engine(machine, engine if boxes else GroundingDino.name, model)
        context = not terms if context is None else context
        is_regions = isinstance(learner, Regions)
        needs_text = not boxes or (not is_regions and (context or not plain_bert))
        columns = _columns(opened, text_columns, needs_text) if needs_text or (is_regions and not terms) else []
        described = _describe(opened, columns, load_thesaurus(opened.settings.terms))
        if isinstance(learner, Regions):
            seer, learner.classes = choose_backbone(learner, machine, backbone), tuple(names)
            taught = finetune_regions(learner, seer, given_labels(described, given, terms), seed)
            return job.finish(TrainedRegions(opened, options, learner, seer, taught))

        assert isinstance(learner, GroundingDino)
        if boxes:
            accepted = [(name, size, [box for box in own if box.found]) for name, size, own in given]
            examples, labels = given_labels(described, accepted, terms), "the boxes that you gave"
        else:
            teacher = Regions(machine) if engine == Regions.name else learner
            examples = pseudo_labels(described, teacher, choose_backbone(teacher, machine, backbone), terms)
            labels = f"model-labelled boxes from the {teacher.name} engine"
        recipe = Recipe(
            epochs, batch_size, learning_rate, drop_every, patience, context, not plain_bert, train_backbones, seed
        )
        work = job.work or Path(stack.enter_context(TemporaryDirectory(prefix="museumtag-")))
        training = finetune(learner, examples, recipe, work, names)
        return job.finish(TrainedDetector(opened, options | vars(recipe), learner, training, recipe, names, labels))


def evaluate_ground(
    boxes: PathLike | Boxes, answers: PathLike, *, closed_set: bool = False, found_only: bool = False
) -> BoxEvaluation:
    """Score a result of `ground`, its folder, a `boxes.csv` or a COCO file against true boxes.

    `answers` is a COCO file, a CSV like `boxes.csv`, or a reviewed run folder.
    """
    guesses: list[PictureBoxes]
    with logging_notes():
        if isinstance(boxes, Boxes):
            guesses = [(each.described.picture.name, each.size, each.boxes) for each in boxes.grounding.pictures]
        else:
            existing(boxes)
            guesses = read_guesses(Path(boxes))
        existing(answers)
        truths = [(name, size, [box for box in own if box.found]) for name, size, own in _vouched_boxes(Path(answers))]
        return BoxEvaluation(*evaluate_boxes(guesses, truths, Path(answers), closed_set, found_only))


def _refuse(mistakes: Mapping[str, object]) -> None:
    for message, is_made in mistakes.items():
        if is_made:
            raise MuseumtagError(message)


def _vouched_boxes(path: Path) -> list[PictureBoxes]:
    """The boxes of a file, or those decided on in a run's review. A rejected box is not `found`."""
    if not path.is_dir():
        return [(name, size, [box for box in own if box.found]) for name, size, own in read_boxes(path)]
    kept, rejected = decided_boxes(path) if read_run(path)["command"] == Boxes.command else ([], [])
    if not kept:
        raise MuseumtagError(
            f"{path} holds no accepted boxes. Accept some with `museumtag review` on a run of `ground`."
        )
    decided = [(line, True) for line in kept] + [(line, False) for line in rejected]
    return by_picture(replace(line, box=replace(line.box, found=found)) for line, found in decided)


def _columns(opened: OpenCollection, given: Sequence[str], required: bool = True) -> list[str]:
    given = [given] if isinstance(given, str) else given
    return text_columns(opened.require_catalog(), given or opened.settings.text_column, required)


def _describe(opened: OpenCollection, columns: Sequence[str], thesaurus: Thesaurus) -> list[Described]:
    return describe_collection(opened.require_catalog(), columns, Terms(thesaurus))


def _things_to_box(
    opened: OpenCollection, labels: Sequence[str], text: str | None, columns: Sequence[str], thesaurus: Thesaurus
) -> list[Described]:
    if opened.collection:
        described = _describe(opened, [] if labels else _columns(opened, columns), thesaurus)
    else:
        assert opened.images is not None
        if not (labels or text):
            raise MuseumtagError("Say what to look for with --text or --classes, or give a catalogue.")
        is_picture = opened.images.is_file()
        pictures = [Picture(opened.images, opened.images.name)] if is_picture else find_pictures(opened.images)
        if not pictures:
            raise MuseumtagError(f"There are no pictures in {opened.images}. Check the folder given with --images.")
        described = [describe_picture(picture, text or "", Terms(thesaurus)) for picture in pictures]
    phrases = class_phrases(labels)
    return [replace(each, phrases=phrases) for each in described] if labels else described
