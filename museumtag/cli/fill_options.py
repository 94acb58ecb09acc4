"""What `fill`, `audit`, `finetune fill` and `evaluate fill` have in common."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from museumtag.cli import options
lazy from museumtag.api.opening import OpenCollection
lazy from museumtag.cli.console import show_table
lazy from museumtag.fill.headlines import vouching
lazy from museumtag.fill.suggestions import ColumnSummary


def _vocabulary_files(ctx: click.Context, option: click.Parameter, given: Iterable[str]) -> dict[str, Path]:
    return {
        name: Path(str(options.FILE.convert(file, option, ctx))) for name, file in options.pairs(ctx, option, given)
    }


learning = options.together(
    options.collection,
    click.option(
        "--column",
        "columns",
        metavar="NAME",
        multiple=True,
        help="A column to work on. Repeatable.  [default: the descriptive ones]",
    ),
    click.option(
        "--group-column", metavar="NAME", help="The column that says which objects are one lot.  [default: inferred]"
    ),
    click.option(
        "--vocabulary",
        "vocabularies",
        metavar="COLUMN=FILE",
        multiple=True,
        callback=_vocabulary_files,
        help="The only terms allowed in a column. Repeatable.",
    ),
    click.option(
        "--separator",
        "separators",
        metavar="COLUMN=MARK",
        multiple=True,
        callback=lambda *given: dict(options.pairs(*given)),
        help="What parts several values in a cell; nothing after = for none.  [default: detected]",
    ),
    click.option("--terms", type=options.FILE, help="Your edited copy of the built-in terms."),
    options.backbone,
    options.machine,
    options.output,
)
precision = click.option(
    "--precision",
    type=click.FloatRange(0.5, 1, max_open=True),
    help="The share of written cells that must be right.  [default: 0.9]",
)


def open_for(command: str, given: dict[str, Any]) -> OpenCollection:
    """Open the collection, and leave in `given` what the command's job takes."""
    catalog = given.pop("catalog")
    given["out"] = options.run_folder(given["out"], catalog, command)
    return options.open_given(catalog, given)


def show_summary(summary: Iterable[ColumnSummary]) -> None:
    lines = [
        (each.column, each.blanks, each.filled, each.withheld, "\n".join(vouching(each)) or "-") for each in summary
    ]
    show_table(("Column", "Blanks", "Filled", "Left blank", "What vouches for the filled"), lines)
