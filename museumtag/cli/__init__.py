"""The command line: the only code that prints. One module a command, imported when it is called."""

import errno
import importlib
from typing import Any

import click

from museumtag import __version__
from museumtag.errors import MuseumtagError

_REMEDIES = {
    errno.ENOSPC: "The disk is full. Free some space and run the command again; your files are unchanged.",
    errno.EFBIG: "This disk cannot hold so large a file. Choose one with more space, with --out or MUSEUMTAG_CACHE.",
    errno.EACCES: "Close it if it is open in Excel or another program, check that you may use it, and try again.",
    errno.EROFS: "Choose a folder that you can write to with --out.",
}


class Commands(click.Group):
    """Finds `finetune fill` as `command` in the module `finetune_fill`."""

    def __init__(self, *args: Any, names: tuple[str, ...], prefix: str = "", **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.names, self.prefix = names, prefix

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self.names, *self.commands]

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in self.names:
            return self.commands.get(name)
        command: click.Command = importlib.import_module(f"{__name__}.{self.prefix}{name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except MuseumtagError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise
        except OSError as error:
            path = error.filename2 or error.filename
            cause = f"{path}: {error.strerror}" if path else error.strerror or str(error)
            raise click.ClickException(f"{cause}. {_REMEDIES.get(error.errno or 0, '')}".strip()) from error


@click.group(
    cls=Commands,
    names=(
        *("inspect", "fill", "draft", "audit", "review", "apply"),
        *("ground", "adapt", "tag", "explain", "terms", "weights", "cache"),
    ),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="museumtag")
def main() -> None:
    """Fill catalogue gaps, box described objects and tag pictures. Nothing of yours leaves this machine."""


@main.group(cls=Commands, names=("fill", "ground"), prefix="finetune_")
def finetune() -> None:
    """Train a model on your collection and save it."""


@main.group(cls=Commands, names=("fill", "ground", "tags"), prefix="evaluate_")
def evaluate() -> None:
    """Measure how well a job does on your collection."""
