"""`museumtag adapt`"""

from typing import Any

import click

from museumtag.cli import options, tag_options


@click.command("adapt")
@tag_options.images
@tag_options.classes(required=True)
@tag_options.template
@click.option(
    "--recipe",
    type=click.Choice(["default", "paper"], case_sensitive=False),
    default="default",
    show_default=True,
    help="paper: InfoMSD's own settings, which assume classes of equal size and want a GPU.",
)
@click.option(
    "--minutes",
    type=click.FloatRange(0, 10_000),
    help="About how long the student trains; 0 for no student.  [default: 0.5 on a CPU, 5 on a GPU]",
)
@click.option(
    "--blocks",
    type=click.IntRange(1),
    metavar="N",
    help="Train the last N blocks.  [default: as many as --minutes allows]",
)
@tag_options.writing
def command(**given: Any) -> None:
    """Adapt a model to your pictures, without labels, and tag them.

    Writes model/, tags.csv, report.html and run.json. If it is interrupted, run it again to go on.
    """
    from museumtag.cli.console import say
    from museumtag.runs import is_main_process

    paper = given["recipe"] == "paper"
    if paper and (given["minutes"] is not None or given["blocks"]):
        raise click.UsageError(
            "The paper's recipe trains every block for ten epochs. Leave out --minutes and --blocks."
        )
    with options.given_run(tag_options.given_source(given), "adapt", given) as run:
        pictures, collection = tag_options.given_pictures(given)

        from museumtag.adapt.job import Settings, adapt
        from museumtag.adapt.tagging import Policy
        from museumtag.report.tag_run import write_adapt_run

        policy = Policy(given["threshold"], given["multi"])
        settings = Settings(given["recipe"], given["minutes"], given["blocks"], given["seed"], policy)
        zero_shot = tag_options.given_tagger(given, backbone="clip" if paper else None)
        adaptation = adapt(zero_shot, pictures, settings, run.work)
        if not is_main_process():
            return
        write_adapt_run(run, adaptation, collection, given)
    say(adaptation.lesson.verdict)
    tag_options.show_tags(adaptation.lesson.tagger, adaptation.tags, run.folder)
    say(f"Model:  {run.folder / 'model'}")
