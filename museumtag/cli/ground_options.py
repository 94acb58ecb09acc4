"""What `ground`, `finetune ground` and `evaluate ground` have in common."""

from pathlib import Path

import click

from museumtag.cli import options
lazy from museumtag.api.ground_results import Table
lazy from museumtag.cli.console import show_table

ENGINES = click.Choice(["groundingdino", "regions"], case_sensitive=False)
FILE_OR_FOLDER = click.Path(exists=True, path_type=Path)

text_columns = click.option(
    "--text-column",
    "text_columns",
    metavar="NAME",
    multiple=True,
    help="A column that says what the picture shows. Repeatable.  [default: titles and descriptions]",
)
models = options.together(
    click.option(
        "--model", type=FILE_OR_FOLDER, help="From `finetune ground`, or a GroundingDINO folder or .pth file."
    ),
    options.backbone,
)


def show_scores(table: Table) -> None:
    headings, lines = table
    cells = [(name, *("-" if each is None else f"{each:.1f}" for each in figures)) for name, figures in lines.items()]
    show_table(("", *headings), cells)
