"""`museumtag ground`"""

from pathlib import Path
from typing import Any

import click

from museumtag.cli import ground_options, options
lazy from museumtag.cli.console import say
lazy from museumtag.images.folder import SUFFIXES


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
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    default=0.8,
    show_default=True,
    help="Export the boxes that are at least this likely to be right. The others wait for review.",
)
@click.option("--draw", is_flag=True, help="Also write the pictures with their sure boxes drawn on.")
@click.option("--crops", is_flag=True, help="Also write each sure box as a picture.")
@click.option("--canvas-column", metavar="NAME", help="The column of IIIF canvas ids, for the annotations.")
@click.option("--canvas-template", metavar="URL", help="Or a pattern: https://example.org/{id}/canvas/{number}.")
@options.reading
@options.machine
@options.output
def command(source: Path | None, out: Path | None, seed: int, **given: Any) -> None:
    """Box the things that titles and descriptions name.

    Writes boxes.csv, boxes.coco.json, annotations.json, report.html and run.json. An interrupted run resumes.
    """
    if source is None and given["images"] is None:
        raise click.UsageError("Give a catalogue with --images, a picture with --text, or --images with --classes.")
    folder = options.run_folder(out, source or given["images"], "ground")
    if source and source.suffix.lower() in SUFFIXES:
        source, given["images"] = None, source
    counts = options.open_given(source, given).ground(out=folder, **given).grounding.counts()
    say("Pictures: {pictures:,}. Phrases found: {phrases_found:,}. Unsure: {phrases_unsure:,}.".format(**counts))
    say("Sure boxes, which are exported: {boxes_sure:,}. Waiting for review: {boxes_to_review:,}.".format(**counts))
    say(f"Boxes:  {folder / 'boxes.csv'}\nReport: {folder / 'report.html'}")
