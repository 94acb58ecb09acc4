"""What `adapt`, `tag`, `explain` and `evaluate tags` have in common."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from museumtag.cli import options

if TYPE_CHECKING:
    from museumtag.adapt.tagger import Tagger
    from museumtag.adapt.tagging import Tag
    from museumtag.catalog.collection import Collection
    from museumtag.catalog.vocabulary import Term
    from museumtag.images.picture import Picture

Given = dict[str, Any]
_NEED_A_CATALOG = ("sheet", "encoding", "id_column", "image_column", "media", "exclude", "column")

images = click.option(
    "--images",
    type=click.Path(exists=True, path_type=Path),
    help="Folder of pictures, with its subfolders, or one file.",
)
template = click.option(
    "--template", metavar="TEXT", multiple=True, help='Wording for the classes, as "a woodcut of a {}". Repeatable.'
)
threshold = click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    default=0.7,
    show_default=True,
    help="The confidence below which a picture is unsure.",
)
writing = options.together(
    threshold,
    click.option("--multi", is_flag=True, help="Allow several tags for a picture."),
    click.option("--xmp", is_flag=True, help="Also write XMP sidecars, in the run folder."),
    click.option("--catalog", type=options.FILE, help="Also write the tags in a copy of this catalogue."),
    click.option("--column", metavar="NAME", default="Tags", show_default=True, help="The copy's column for the tags."),
    options.reading,
    options.output,
    options.backbone,
    options.machine,
)


def classes(required: bool = False) -> options.Decorator:
    help = "The classes: one a line, or a table with synonyms and descriptions."
    return click.option("--classes", type=options.FILE, required=required, help=help)


def given_source(given: Given) -> Path:
    """What the run is named after. Refuses options that would otherwise be ignored."""
    if not given["catalog"]:
        context = click.get_current_context()
        for name in _NEED_A_CATALOG:
            if context.get_parameter_source(name) is not click.core.ParameterSource.DEFAULT:
                raise click.UsageError(f"--{name.replace('_', '-')} is about a catalogue. Give one with --catalog.")
    elif given["images"] and given["images"].is_file():
        raise click.UsageError("With --catalog, --images must be a folder.")
    if not given["column"].strip():
        raise click.UsageError("--column needs a name.")
    if source := given["images"] or given["catalog"]:
        return source
    raise click.UsageError("Give the pictures with --images.")


def given_pictures(given: Given) -> tuple[list["Picture"], "Collection | None"]:
    from museumtag.adapt.sources import pictures_in, pictures_of

    if not given["catalog"]:
        return pictures_in(given["images"]), None
    collection = options.given_collection(given["catalog"], given)
    return pictures_of(collection), collection


def refuse_classes_with_model(given: Given) -> None:
    if given["model"] and (given.get("classes") or given["template"]):
        raise click.UsageError("A model brings its own classes and wording. Leave out --classes and --template.")


def given_tagger(given: Given, terms: Sequence["Term"] = (), backbone: str | None = None) -> "Tagger":
    """The saved model, or else a zero-shot tagger of the classes file or of `terms`."""
    from museumtag.adapt.classes import check_templates, read_classes
    from museumtag.adapt.stored import load_tagger
    from museumtag.adapt.tagger import BACKBONE, zero_shot_tagger
    from museumtag.models.backbone import Backbone
    from museumtag.models.machine import choose_machine

    machine = choose_machine(given["device"])
    if given.get("model"):
        return load_tagger(given["model"], machine, given["backbone"])
    terms = read_classes(given["classes"]) if given.get("classes") else terms
    templates = check_templates(given["template"])
    return zero_shot_tagger(Backbone(given["backbone"] or backbone or BACKBONE, machine), terms, templates)


def show_tags(tagger: "Tagger", tags: Sequence["Tag"], folder: Path) -> None:
    from collections import Counter

    from museumtag.cli.console import say, show_table

    labels = tagger.labels
    counts = Counter(labels[each] for tag in tags for each in tag.given)
    if len(tags) <= 12:
        names = ("; ".join(labels[each] for each in tag.given or [each for each, _ in tag.choices[:1]]) for tag in tags)
        lines = [(tag.picture.name, name, tag.status, f"{tag.confidence:.2f}") for tag, name in zip(tags, names)]
        show_table(("Picture", "Label", "Status", "Confidence"), lines, text_columns=3)
    elif counts:
        show_table(("Commonest tags", "Pictures"), counts.most_common(10))
    tagged = sum(bool(tag.given) for tag in tags)
    say(f"{tagged:,} tagged and {len(tags) - tagged:,} unsure, in {len(counts):,} of {len(labels):,} classes.")
    say(f"Tags:   {folder / 'tags.csv'}\nReport: {folder / 'report.html'}")
