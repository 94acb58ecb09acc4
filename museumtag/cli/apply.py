"""museumtag apply"""

from pathlib import Path
from typing import Any

import click

from museumtag.cli import options, review
lazy from museumtag.api.applying import apply, reviewed_run
lazy from museumtag.cli.console import say, show_table
lazy from museumtag.review.summary import tally, waiting_answers

_MOST_NAMED = 5


@click.command("apply")
@review.run
@click.option("--include-unreviewed", is_flag=True, help="Add the confident suggestions that nobody has looked at.")
@click.option("--note", metavar="FIELD", help="Also import into this field a note that names each machine-made value.")
@options.output
def command(run_dir: Path, **given: Any) -> None:
    """Write out what was accepted or edited in review.

    Reads the decisions made with `museumtag review` and those typed into the filled workbook or questions.csv. Writes
    the reviewed catalogue, files to import and a summary to print into RUN_DIR/applied. A cell that has changed since
    the run is reported, never overwritten.
    """
    result = apply(run_dir, **given)
    applied = result.applied
    show_table(("", "Values"), tally(applied).items())
    for conflict in applied.conflicts[:_MOST_NAMED]:
        say(conflict.sentence())
    for name, purpose in result.files.items():
        say(f"{Path(result.folder or '', name)}: {purpose}")
    if waiting := waiting_answers(applied):
        say(waiting)
    if not applied.chosen and applied.session.counts()["unreviewed"]:
        reviewing = reviewed_run(run_dir, given["catalog"], given["images"], given["exclude"]).command("review")
        including = ", or add --include-unreviewed" * any(item.confident for item in applied.session.items)
        say(f"Nothing has been accepted yet. Run `{reviewing}`{including}.")
