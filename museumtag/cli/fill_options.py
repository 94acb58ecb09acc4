"""What `fill`, `audit`, `finetune fill` and `evaluate fill` have in common."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from museumtag.cli import options

if TYPE_CHECKING:
    from museumtag.fill.study import Choices
    from museumtag.fill.suggestions import ColumnSummary


def _vocabulary_files(ctx: click.Context, option: click.Parameter, given: Iterable[str]) -> list[tuple[str, str]]:
    pairs = options.pairs(ctx, option, given)
    return [(column, str(Path(str(options.FILE.convert(file, option, ctx))).resolve())) for column, file in pairs]


learning = options.together(
    options.collection,
    click.option(
        "--column",
        metavar="NAME",
        multiple=True,
        help="A column to work on. Repeatable.  [default: the descriptive ones]",
    ),
    click.option(
        "--group-column", metavar="NAME", help="The column that says which objects are one lot.  [default: inferred]"
    ),
    click.option(
        "--vocabulary",
        metavar="COLUMN=FILE",
        multiple=True,
        callback=_vocabulary_files,
        help="The only terms allowed in a column. Repeatable.",
    ),
    click.option(
        "--separator",
        metavar="COLUMN=MARK",
        multiple=True,
        callback=options.pairs,
        help="What parts several values in a cell; nothing after = for none.  [default: detected]",
    ),
    options.backbone,
    options.machine,
    options.output,
)
precision = click.option(
    "--precision",
    type=click.FloatRange(0.5, 1, max_open=True),
    default=0.9,
    show_default=True,
    help="The share of written cells that must be right.",
)


def given_choices(given: dict[str, Any]) -> "Choices":
    from museumtag.catalog.vocabulary import read_vocabulary
    from museumtag.fill.study import Choices

    vocabularies = {column: read_vocabulary(Path(file)) for column, file in given["vocabulary"]}
    return Choices(given["column"], given["group_column"], vocabularies, dict(given["separator"]))


def show_summary(summary: Iterable["ColumnSummary"]) -> None:
    from museumtag.cli.console import show_table

    def measured(line: "ColumnSummary") -> str:
        return "-" if line.precision is None else f"{line.precision:.1%} of {line.checked:,}"

    lines = [(line.column, line.blanks, line.filled, line.withheld, measured(line)) for line in summary]
    show_table(("Column", "Blanks", "Filled", "Withheld", "Measured precision"), lines)
