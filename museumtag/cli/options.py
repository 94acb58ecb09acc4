"""Options that mean the same in every command."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

from museumtag import progress
from museumtag.cli.launch import spread_over_gpus
lazy from museumtag.api import opening
lazy from museumtag.api.opening import OpenCollection
lazy from museumtag.cli.console import Terminal
lazy from museumtag.runs import is_main_process

Decorator = Callable[[Any], Any]
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def together(*decorators: Decorator) -> Decorator:
    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def pairs(ctx: click.Context, option: click.Parameter, given: Iterable[str]) -> tuple[tuple[str, str], ...]:
    """Callback for options written NAME=VALUE."""
    for text in given:
        if "=" not in text:
            raise click.BadParameter(f"write it as {option.metavar}, not {text!r}")
    return tuple((name, value) for name, _, value in (text.partition("=") for text in given))


def _listen(ctx: click.Context, option: click.Parameter, quiet: bool) -> None:
    ctx.with_resource(progress.listening(Terminal(quiet or not is_main_process())))


quiet = click.option("--quiet", is_flag=True, expose_value=False, callback=_listen, help="Print only errors.")
images = click.option("--images", type=FOLDER, help="Folder of pictures; subfolders are searched too.")
backbone = click.option("--backbone", metavar="NAME", help="clip, siglip2, an open_clip name or a folder.")
model = click.option("--model", type=FOLDER, help="A saved model folder, or the run folder that holds one.")
output = together(
    click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="Folder to write to."),
    click.option("--overwrite", is_flag=True, help="Reuse a folder whose files were edited; they move to kept/."),
    quiet,
)
machine = together(
    click.option("--device", metavar="NAME", help="cpu, cuda, cuda:N or mps.  [default: the fastest present]"),
    click.option(
        "--gpus",
        metavar="N|all",
        is_eager=True,
        expose_value=False,
        callback=spread_over_gpus,
        help="Share the work among several GPUs.",
    ),
    click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, show_default=True, help="Random seed."),
)
reading = together(
    click.option("--sheet", metavar="NAME", help="The sheet that holds the catalogue."),
    click.option("--encoding", metavar="NAME", help="Text encoding of a CSV file, such as cp1252."),
    click.option("--id-column", metavar="NAME", help="The column that identifies each object."),
    click.option("--image-column", metavar="NAME", help="The column that names the pictures."),
    click.option("--media", type=FILE, help="A second table that links identifiers to pictures."),
    click.option(
        "--exclude",
        metavar="COLUMN=VALUE",
        multiple=True,
        callback=pairs,
        help="Leave out rows with this value: they are not read, learned from or shown. Repeatable.",
    ),
)
collection = together(click.argument("catalog", type=FILE), images, reading)


def open_given(catalog: Path | None, options: dict[str, Any]) -> OpenCollection:
    """Open what the `images` and `reading` options describe, and take those out of `options`."""
    names = "images", "sheet", "encoding", "id_column", "image_column", "media", "exclude"
    return opening.open(catalog, **{name: options.pop(name) for name in names if name in options})


def run_folder(out: Path | None, source: Path, command: str) -> Path:
    """By default a run's folder is named after its input and its command."""
    return out or Path(f"{source.resolve().stem}-{command.replace(' ', '-')}")
