"""`museumtag weights`"""

from pathlib import Path

import click

from museumtag.cli import options
lazy from museumtag.cli.console import say, show_table
lazy from museumtag.models.weights import SOURCES, copy_weights, locate, on_disk, remove_weights


@click.group("weights")
def command() -> None:
    """List, download and remove pretrained models."""


@command.command("list")
@options.quiet
def list_weights() -> None:
    """Show the known models and which are on this machine."""
    lines = []
    for name, source in SOURCES.items():
        folder = on_disk(source)
        size = size_text(sum(path.stat().st_size for path in folder.iterdir())) if folder else "not downloaded"
        lines.append((name, source.repository, source.purpose, size))
    show_table(("Name", "Repository", "Used for", "On disk"), lines, text_columns=3)


@command.command()
@click.argument("names", nargs=-1, required=True)
@click.option("--to", type=click.Path(file_okay=False, path_type=Path), help="Also copy here, for an offline machine.")
@options.quiet
def download(names: tuple[str, ...], to: Path | None) -> None:
    """Download models now, so that later runs need no network."""
    for name in names:
        say(f"{name} is in {copy_weights(name, to) if to else locate(name).folder}")


@command.command()
@click.argument("names", nargs=-1, required=True)
@options.quiet
def remove(names: tuple[str, ...]) -> None:
    """Delete downloaded models."""
    for name in names:
        say(f"Removed {name}, which frees {size_text(remove_weights(name))}.")


def size_text(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.{0 if size >= 1e7 else 1}f} MB"
