"""`museumtag adapt`"""

from typing import Any

import click

from museumtag.cli import tag_options
lazy from museumtag.cli.console import say


@click.command("adapt")
@tag_options.images
@tag_options.classes
@tag_options.templates
@click.option(
    "--recipe",
    type=click.Choice(["default", "paper"], case_sensitive=False),
    default="default",
    show_default=True,
    help="paper: InfoMSD's own settings, which assume classes of equal size and want a GPU.",
)
@click.option(
    "--minutes",
    type=click.FloatRange(0, 10_000),
    help="Train a student for about this long.  [default: 0 on a CPU; on a GPU 5, if it is likely to be kept]",
)
@click.option(
    "--blocks",
    type=click.IntRange(1),
    metavar="N",
    help="Train the last N blocks.  [default: as many as --minutes allows]",
)
@click.option(
    "--epochs",
    type=click.IntRange(1),
    metavar="N",
    help="For --recipe paper.  [default: 10, or as many as make 200 steps]",
)
@tag_options.writing
def command(**given: Any) -> None:
    """Adapt a model to your pictures, without labels, and tag them.

    Writes model/, tags.csv, report.html and run.json. If it is interrupted, run it again to go on.
    """
    adapting = tag_options.open_pictures(given, "adapt").adapt(**given)
    say(adapting.verdict)
    tag_options.show_tags(adapting, given["out"])
    say(f"Model:  {given['out'] / 'model'}")
