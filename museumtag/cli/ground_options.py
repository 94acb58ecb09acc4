"""What `ground`, `finetune ground` and `evaluate ground` have in common."""

from collections.abc import Mapping
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING

import click

from museumtag.cli import options

if TYPE_CHECKING:
    from museumtag.ground.metrics import Scores

ENGINES = click.Choice(["groundingdino", "regions"], case_sensitive=False)
FILE_OR_FOLDER = click.Path(exists=True, path_type=Path)

text_columns = click.option(
    "--text-column",
    metavar="NAME",
    multiple=True,
    help="A column that says what the picture shows. Repeatable.  [default: titles and descriptions]",
)
models = options.together(
    click.option(
        "--model", type=FILE_OR_FOLDER, help="A GroundingDINO: fine-tuned, a transformers folder or a .pth file."
    ),
    options.backbone,
)


def show_scores(lines: Mapping[str, "Scores"]) -> None:
    from museumtag.cli.console import show_table

    figures = [(name, *(f"{figure:.1f}" for figure in astuple(scores))) for name, scores in lines.items()]
    show_table(("", "mAP", "mAP@0.5", "R@1", "R@10"), figures)
