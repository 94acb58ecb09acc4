"""`museumtag evaluate fill`"""

from typing import Any

import click

from museumtag.cli import fill_options
lazy from museumtag.cli.console import say, show_table
lazy from museumtag.report.fill_evaluation import tables


@click.command("fill")
@fill_options.learning
@fill_options.precision
@click.option("--compare", is_flag=True, help="Also train and score the MUZE paper's seven systems.")
@click.option(
    "--epochs", type=click.IntRange(1), help="Passes for each of those systems.  [default: 100, fewer on a CPU]"
)
def command(**given: Any) -> None:
    """Hide a fifth of the known cells, fill them, and score the result."""
    result = fill_options.open_for("evaluate fill", given).evaluate(**given)

    for table in tables(result.evaluation):
        say(table.title)
        show_table(table.header, table.lines, table.text_columns)
    say(f"Report: {given['out'] / 'report.html'}")
