"""`museumtag finetune fill`"""

from typing import Any

import click

from museumtag.cli import fill_options


@click.command("fill")
@fill_options.learning
@fill_options.precision
@click.option(
    "--epochs",
    type=click.IntRange(0),
    default=3,
    show_default=True,
    help="Most passes that tune the picture encoder; 0 leaves it as it is.",
)
def command(**given: Any) -> None:
    """Tune the picture encoder and parseNet on a catalogue, and save them for `fill --model`."""
    from museumtag.cli.console import say

    result = fill_options.open_for("finetune fill", given).finetune(**given)
    fill_options.show_summary(result.model.summary)
    say(f'That is what it would do with this catalogue. To use it, add --model "{given["out"] / "model"}" to `fill`.')
