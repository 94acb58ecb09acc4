"""`museumtag audit`"""

from collections import Counter
from typing import Any

import click

from museumtag.cli import fill_options
lazy from museumtag.cli.console import say, show_table
lazy from museumtag.fill.listings import SUSPICIONS


@click.command("audit")
@fill_options.learning
def command(**given: Any) -> None:
    """List the likely mistakes among a catalogue's known cells.

    Writes suspects.csv, report.html and run.json, and changes nothing.
    """
    result = fill_options.open_for("audit", given).audit(**given)
    counts = Counter(line.kind for line in result.lines)
    show_table(("To look at", "Lines"), [(words, counts[kind]) for kind, words in SUSPICIONS.items()])
    say(f"Report: {given['out'] / 'report.html'}")
