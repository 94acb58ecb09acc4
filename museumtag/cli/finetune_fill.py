"""`museumtag finetune fill`"""

from typing import Any

import click

from museumtag.cli import fill_options
lazy from museumtag.cli.console import say


@click.command("fill")
@fill_options.learning
@fill_options.precision
@click.option(
    "--epochs",
    type=click.IntRange(0),
    default=0,
    show_default=True,
    help="Most passes that also tune the picture encoder, which is slow on a CPU.",
)
def command(**given: Any) -> None:
    """Learn a catalogue more closely than `fill` has time to, and save the model for `fill --model`."""
    result = fill_options.open_for("finetune fill", given).finetune(**given)
    fill_options.show_summary(result.model.summary)
    say(f'That is what it would do with this catalogue. To use it, add --model "{given["out"] / "model"}" to `fill`.')
