"""`museumtag audit`"""

from collections import Counter
from typing import Any

import click

from museumtag.cli import fill_options, options


@click.command("audit")
@fill_options.learning
def command(**given: Any) -> None:
    """List the likely mistakes among a catalogue's known cells.

    Writes suspects.csv, report.html and run.json, and changes nothing.
    """
    from museumtag.cli.console import say, show_table
    from museumtag.runs import is_main_process

    with options.given_run(given["catalog"], "audit", given) as run:
        collection = options.given_collection(given["catalog"], given)

        from museumtag.fill.audit import audit_catalog
        from museumtag.report.fill_run import write_audit_run
        from museumtag.report.listings import SUSPICIONS

        choices = fill_options.given_choices(given)
        audit = audit_catalog(collection, choices, given["backbone"], given["device"], given["seed"], run.work)
        if not is_main_process():
            return
        write_audit_run(run, collection, audit, given)
    counts = Counter[str](suspect.kind for suspect in audit.suspects)
    show_table(("To look at", "Lines"), [(words, counts[kind]) for kind, words in SUSPICIONS.items()])
    say(f"Report: {run.folder / 'report.html'}")
