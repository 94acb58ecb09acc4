"""What `adapt`, `tag`, `explain` and `evaluate tags` have in common."""

from pathlib import Path
from typing import Any
lazy from collections import Counter

import click

from museumtag.cli import options
lazy from museumtag.api.opening import OpenCollection
lazy from museumtag.api.tag_results import Tagging
lazy from museumtag.cli.console import say, show_table

_MOST_LISTED, _COMMONEST = 12, 10
_NEED_A_CATALOG = ("sheet", "encoding", "id_column", "image_column", "media", "exclude", "column")

images = click.option(
    "--images",
    type=click.Path(exists=True, path_type=Path),
    help="Folder of pictures, with its subfolders, or one file.",
)
classes = click.option(
    "--classes", type=options.FILE, help="The classes: one a line, or a table with synonyms and descriptions."
)
templates = click.option(
    "--template",
    "templates",
    metavar="TEXT",
    multiple=True,
    help='Wording for the classes, as "a woodcut of a {}". Repeatable.',
)
threshold = click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    help="The least confidence for a tag.  [default: 0.7, or 0.4 for each of several]",
)
writing = options.together(
    threshold,
    click.option("--multi", is_flag=True, help="Give a picture every class that it shows, as subject keywords."),
    click.option("--reviewed", type=options.FOLDER, help="With --multi: learn from the review of this run too."),
    click.option("--xmp", is_flag=True, help="Also write XMP sidecars, in the run folder."),
    click.option(
        "--xmp-names",
        type=click.Choice(["full", "adobe"], case_sensitive=False),
        help="full: photo.jpg.xmp (the default). adobe: photo.xmp. Implies --xmp.",
    ),
    click.option("--catalog", type=options.FILE, help="Also write the tags in a copy of this catalogue."),
    click.option("--column", metavar="NAME", default="Tags", show_default=True, help="The copy's column for the tags."),
    options.reading,
    options.output,
    options.backbone,
    options.machine,
)


def open_pictures(given: dict[str, Any], command: str) -> OpenCollection:
    """Open what the `writing` options describe, and leave in `given` the job's own options."""
    catalog, images = given.pop("catalog"), given["images"]
    if not catalog:
        context = click.get_current_context()
        for name in _NEED_A_CATALOG:
            if context.get_parameter_source(name) is not click.core.ParameterSource.DEFAULT:
                raise click.UsageError(f"--{name.replace('_', '-')} is about a catalogue. Give one with --catalog.")
    elif images and images.is_file():
        raise click.UsageError("With --catalog, --images must be a folder.")
    if not images and not catalog:
        raise click.UsageError("Give the pictures with --images.")
    given["out"] = options.run_folder(given["out"], images or catalog, command)
    given.update(xmp=given["xmp"] or bool(given["xmp_names"]), xmp_names=given["xmp_names"] or "full")
    return options.open_given(catalog, given)


def show_tags(tagging: Tagging, folder: Path) -> None:
    lines = tagging.lines
    counts = Counter(term for line in lines for term, _ in line.tags)
    if len(lines) <= _MOST_LISTED:
        names = ("; ".join(term for term, _ in line.tags) or line.label for line in lines)
        shown = [(line.image, name, line.status, f"{line.confidence:.2f}") for line, name in zip(lines, names)]
        show_table(("Picture", "Label", "Status", "Confidence"), shown, text_columns=3)
    elif counts:
        show_table(("Commonest tags", "Pictures"), counts.most_common(_COMMONEST))
    tagged, classes = sum(bool(line.tags) for line in lines), len(tagging.tagger.classes)
    say(f"{tagged:,} tagged and {len(lines) - tagged:,} unsure, in {len(counts):,} of {classes:,} classes.")
    say(f"Tags:   {folder / 'tags.csv'}\nReport: {folder / 'report.html'}")
