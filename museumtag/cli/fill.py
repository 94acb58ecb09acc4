"""`museumtag fill`"""

from pathlib import Path
from typing import Any

import click

from museumtag.cli import fill_options, options


@click.command("fill")
@fill_options.learning
@fill_options.precision
@options.model
@click.option("--deny", type=options.FILE, help="A list of terms never to write.")
@click.option("--replace-unknown", is_flag=True, help="Also fill cells that say unknown, n.d. or the like.")
def command(**given: Any) -> None:
    """Fill a catalogue's blank cells from its pictures and known cells.

    Writes a filled copy, suggestions.csv, report.html and run.json. The catalogue itself is never changed.
    """
    from museumtag.catalog.decisions import read_decisions
    from museumtag.catalog.vocabulary import Denied, read_denied
    from museumtag.cli.console import say
    from museumtag.runs import is_main_process

    catalog: Path = given["catalog"]
    with options.given_run(catalog, "fill", given) as run:
        collection = options.given_collection(catalog, given)

        from museumtag.fill.job import Policy, fill_catalog
        from museumtag.report.fill_run import write_fill_run

        denied = read_denied(given["deny"]) if given["deny"] else Denied()
        decisions = read_decisions(run.folder)
        rejected = {(each.id, each.column, each.seen) for each in decisions if each.id and each.state == "rejected"}
        policy = Policy(given["precision"], denied, given["replace_unknown"], rejected)
        choices = fill_options.given_choices(given)
        filling = fill_catalog(
            collection, choices, policy, given["backbone"], given["model"], given["device"], given["seed"], run.work
        )
        if not is_main_process():
            return
        copy = write_fill_run(run, collection, filling, given)
    fill_options.show_summary(filling.summary)
    say(f"Backbone: {filling.model['name']} on {filling.model['device']}. Precision is measured on hidden known cells.")
    say(f"Filled copy: {copy}\nReport:      {run.folder / 'report.html'}")
