"""`museumtag finetune ground`"""

from pathlib import Path
from typing import Any

import click

from museumtag.cli import ground_options, options

_COUNT = click.IntRange(min=1)


@click.command("ground", context_settings={"show_default": True})
@options.collection
@ground_options.text_columns
@click.option(
    "--boxes", type=ground_options.FILE_OR_FOLDER, help="Your own boxes: a COCO file, or a reviewed run folder."
)
@click.option("--engine", type=ground_options.ENGINES, help="What makes the boxes otherwise.  [default: groundingdino]")
@click.option("--classes", type=options.FILE, help="Train for this fixed list of things instead of phrases.")
@ground_options.models
@click.option("--epochs", type=_COUNT, default=10, help="Passes over the pictures, at most.")
@click.option("--patience", type=_COUNT, default=3, help="Stop after this many epochs without a gain.")
@click.option("--batch-size", type=_COUNT, default=8, help="Pictures a step.")
@click.option("--learning-rate", type=click.FloatRange(0, 1, min_open=True), default=1e-5, help="At the start.")
@click.option("--drop-every", type=_COUNT, default=4, metavar="EPOCHS", help="How often the rate falls tenfold.")
@click.option(
    "--context/--no-context", default=None, help="Let phrases see the description.  [default: unless --classes]"
)
@click.option("--plain-bert", is_flag=True, help="Do not adapt BERT to the descriptions.")
@click.option("--train-backbones", is_flag=True, help="Also train Swin and BERT, as a model with random weights needs.")
@options.machine
@options.output
def command(**given: Any) -> None:
    """Train GroundingDINO on your collection (CIGAr), for `museumtag ground --model`.

    It learns from an engine's refined boxes, or from your own. A full-size model needs a GPU.
    """
    from museumtag.cli.console import say
    from museumtag.runs import is_main_process

    if given["boxes"] and given["engine"]:
        raise click.UsageError("Give --boxes or --engine, not both: each says where the boxes come from.")
    catalog: Path = given["catalog"]
    with options.given_run(catalog, "finetune ground", given) as run:
        collection = options.given_collection(catalog, given)
        collection.require_pictures()

        from museumtag.adapt.classes import read_classes
        from museumtag.ground.descriptions import describe_collection, text_columns
        from museumtag.ground.engines.groundingdino import GroundingDino, weights_on_disk
        from museumtag.ground.engines.regions import Regions
        from museumtag.ground.training.finetune import Recipe, finetune
        from museumtag.ground.training.labels import given_labels, pseudo_labels
        from museumtag.ground.training.outputs import write_ground_model
        from museumtag.models.backbone import Backbone
        from museumtag.models.machine import choose_machine

        terms = read_classes(given["classes"]) if given["classes"] else []
        recipe = Recipe(
            **{
                name: given[name]
                for name in ("epochs", "batch_size", "learning_rate", "drop_every", "patience", "seed")
            },
            context=not terms if given["context"] is None else given["context"],
            adapt_bert=not given["plain_bert"],
            train_backbones=given["train_backbones"],
        )
        reads_text = recipe.context or recipe.adapt_bert or not given["boxes"]
        described = describe_collection(
            collection, text_columns(collection, given["text_column"]) if reads_text else []
        )
        machine = choose_machine(given["device"])
        detector = GroundingDino(machine, given["model"] or weights_on_disk())
        if given["boxes"]:
            examples, labels = given_labels(described, given["boxes"], terms), "the boxes that you gave"
        else:
            engine = Regions(machine) if given["engine"] == Regions.name else detector
            examples = pseudo_labels(described, engine, Backbone(given["backbone"] or "siglip2", machine), terms)
            labels = f"model-labelled boxes from the {engine.name} engine"
        classes = [term.label for term in terms]
        training = finetune(detector, examples, recipe, run.work, classes)
        if not is_main_process():
            return
        write_ground_model(run, detector, training, recipe, classes, labels, given)
    ground_options.show_scores({"Before": training.before, "After": training.after})
    say(f"Measured on {len(training.parts['test']):,} held-out pictures, against {labels}.")
    say(f"Model:  {run.folder / 'model'}\nReport: {run.folder / 'report.html'}")
