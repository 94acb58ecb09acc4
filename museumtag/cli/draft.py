"""`museumtag draft`"""

from pathlib import Path
from typing import Any

import click

from museumtag.cli import fill_options, options
lazy from museumtag.api import opening
lazy from museumtag.cli.console import say, show_table
lazy from museumtag.fill.drafts import TALLY, tally, what_was_drafted


@click.command("draft")
@click.argument("images", metavar="DIR", type=options.FOLDER)
@click.option("--terms", type=options.FILE, help="Your edited copy of the built-in terms.")
@fill_options.precision
@click.option(
    "--questions", type=click.IntRange(0, 1000), default=50, show_default=True, help="The most questions to ask."
)
@options.backbone
@options.machine
@options.output
def command(images: Path, **given: Any) -> None:
    """Start a catalogue from a folder of photographs.

    Writes catalog.xlsx, with a row and a thumbnail for each picture and a draft of its object type, material, technique
    and subjects. Nothing vouches for drafts: check them with `museumtag review`, or type over them.
    """
    folder = given["out"] = options.run_folder(given["out"], images, "draft")
    result = opening.open(images=images).draft(**given)
    show_table(TALLY, tally(result.filling.suggestions))
    say(" ".join(what_was_drafted(result.filling.suggestions)))
    say(f"Catalogue: {folder / result.copy_name}\nReport:    {folder / 'report.html'}")
    say(f'\nCheck the drafts with `museumtag review "{folder}"`, or type over them in the catalogue.')
    if result.filling.next_round.questions:
        say(f"To improve them, answer in {folder / 'questions.csv'} and run this command again.")
