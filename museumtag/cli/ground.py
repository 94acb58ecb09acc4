"""`museumtag ground`"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from museumtag.cli import ground_options, options

if TYPE_CHECKING:
    from museumtag.catalog.collection import Collection
    from museumtag.ground.boxes import Described


@click.command("ground")
@click.argument("source", metavar="[CATALOG | IMAGE]", type=options.FILE, required=False)
@options.images
@click.option("--text", help="The description, when IMAGE is one picture.")
@ground_options.text_columns
@click.option("--classes", type=options.FILE, help="Look for this fixed list of things instead of phrases.")
@click.option(
    "--engine", type=ground_options.ENGINES, help="[default: groundingdino on a GPU or with its weights on disk]"
)
@ground_options.models
@click.option("--draw", is_flag=True, help="Also write the pictures with their boxes drawn on.")
@click.option("--crops", is_flag=True, help="Also write each box as a picture.")
@click.option("--canvas-column", metavar="NAME", help="The column of IIIF canvas ids, for the annotations.")
@click.option("--canvas-template", metavar="URL", help="Or a pattern: https://example.org/{id}/canvas/{number}.")
@options.reading
@options.machine
@options.output
def command(source: Path | None, **given: Any) -> None:
    """Box the things that titles and descriptions name.

    Writes boxes.csv, boxes.coco.json, annotations.json, report.html and run.json. An interrupted run resumes.
    """
    from museumtag.cli.console import say
    from museumtag.images.folder import SUFFIXES
    from museumtag.runs import is_main_process

    is_picture = source is not None and source.suffix.lower() in SUFFIXES
    given |= {"image": source if is_picture else None, "catalog": None if is_picture else source}
    _check(given)
    source = source or Path(given["images"])
    with options.given_run(source, "ground", given) as run:
        collection = options.given_collection(source, given) if given["catalog"] else None
        if collection:
            collection.require_pictures()
            given["id_column"] = collection.id_column

        from museumtag.adapt.classes import read_classes
        from museumtag.ground.choice import choose_engine
        from museumtag.ground.iiif import find_canvases
        from museumtag.ground.job import ground
        from museumtag.ground.outputs import write_ground_run
        from museumtag.models.backbone import Backbone
        from museumtag.models.machine import choose_machine

        classes = [term.label for term in read_classes(given["classes"])] if given["classes"] else []
        machine = choose_machine(given["device"])
        engine, reason = choose_engine(machine, given["engine"], given["model"])
        if not (classes or given["text"] or given["text_column"]):
            classes = list(engine.classes)
        described = _described(collection, classes, given)
        canvases = find_canvases(described, collection, given["canvas_column"], given["canvas_template"])
        backbone = Backbone(given["backbone"] or "siglip2", machine)
        grounding = ground(described, engine, backbone)
        if not is_main_process():
            return
        model = {"engine": engine.name, "reason": reason, **backbone.describe(), **engine.facts}
        write_ground_run(run, source, grounding, canvases, model, given)
    found, unsure = grounding.phrases(found=True), grounding.phrases(found=False)
    say(f"Pictures: {len(grounding.pictures):,}. Phrases found: {found:,}. Unsure: {unsure:,}.")
    say(f"Boxes:  {run.folder / 'boxes.csv'}\nReport: {run.folder / 'report.html'}")


def _check(given: dict[str, Any]) -> None:
    lists_things = given["classes"] or given["model"]
    mistakes = {
        "Give a catalogue with --images, a picture with --text, or --images with --classes.": not (
            given["catalog"]
            or (given["image"] and given["text"])
            or (lists_things and (given["image"] or given["images"]))
        ),
        "--text describes one picture. For a catalogue, use --text-column.": given["text"] and not given["image"],
        "--text-column needs a catalogue.": given["text_column"] and not given["catalog"],
        "--exclude needs a catalogue.": given["exclude"] and not given["catalog"],
        "--classes takes the place of a description: leave out --text and --text-column.": given["classes"]
        and (given["text"] or given["text_column"]),
        "--model is a GroundingDINO, which the regions engine cannot use.": given["model"]
        and given["engine"] == "regions",
        "Give --canvas-column or --canvas-template, not both.": given["canvas_column"] and given["canvas_template"],
    }
    for message, is_made in mistakes.items():
        if is_made:
            raise click.UsageError(message)


def _described(collection: "Collection | None", classes: list[str], given: dict[str, Any]) -> "list[Described]":
    from museumtag.errors import MuseumtagError
    from museumtag.ground import descriptions
    from museumtag.images.folder import find_pictures
    from museumtag.images.picture import Picture

    if collection:
        columns = [] if classes else descriptions.text_columns(collection, given["text_column"])
        described = descriptions.describe_collection(collection, columns)
    elif not (classes or given["text"]):
        raise MuseumtagError("This model has no list of classes. Say what to look for with --text or --classes.")
    else:
        pictures = [Picture(given["image"], given["image"].name)] if given["image"] else find_pictures(given["images"])
        if not pictures:
            raise MuseumtagError(f"There are no pictures in {given['images']}. Check the folder given with --images.")
        described = [descriptions.describe_picture(picture, given["text"] or "") for picture in pictures]
    phrases = descriptions.class_phrases(classes)
    return [replace(each, phrases=phrases) for each in described] if classes else described
