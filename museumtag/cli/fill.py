"""`museumtag fill`"""

from typing import Any

import click

from museumtag.cli import fill_options, options
lazy from museumtag.cli.console import say
lazy from museumtag.fill.headlines import what_answers_buy, what_was_written


@click.command("fill")
@fill_options.learning
@fill_options.precision
@click.option(
    "--questions", type=click.IntRange(0, 1000), default=50, show_default=True, help="The most questions to ask."
)
@options.model
@click.option("--deny", type=options.FILE, help="A list of terms never to write.")
@click.option("--replace-unknown", is_flag=True, help="Also fill cells that say unknown, n.d. or the like.")
def command(**given: Any) -> None:
    """Fill a catalogue's blank cells from its words, its known cells and any pictures.

    Writes a filled copy, suggestions.csv, questions.csv and report.html. The catalogue itself is never changed.
    Answer the questions and run the same command again to fill more.
    """
    result = fill_options.open_for("fill", given).fill(**given)
    filling, folder = result.filling, given["out"]
    fill_options.show_summary(filling.summary)
    say(" ".join(what_was_written(filling.summary, filling.precision)))
    say(f"Filled copy: {folder / result.copy_name}\nReport:      {folder / 'report.html'}")
    if offer := what_answers_buy(filling.next_round):
        say(f'\nAnswer in {folder / "questions.csv"} and run this command again, or use `museumtag review "{folder}"`.')
        say(offer)
