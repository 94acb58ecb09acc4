"""`museumtag finetune fill`"""

from typing import Any

import click

from museumtag.cli import fill_options, options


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
    from museumtag.runs import is_main_process

    with options.given_run(given["catalog"], "finetune fill", given) as run:
        collection = options.given_collection(given["catalog"], given)

        from museumtag.fill.finetune import finetune_catalog
        from museumtag.report.fill_run import write_finetune_run

        choices = fill_options.given_choices(given)
        settings = {name: given[name] for name in ("precision", "epochs", "backbone", "device", "seed")}
        model = finetune_catalog(collection, choices, work=run.work, **settings)
        if not is_main_process():
            return
        write_finetune_run(run, collection, model, given)
    fill_options.show_summary(model.summary)
    say(f'That is what it would do with this catalogue. To use it, add --model "{run.folder / "model"}" to `fill`.')
