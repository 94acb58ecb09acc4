"""museumtag apply"""

from pathlib import Path
from typing import Any

import click

from museumtag.cli import options, review


@click.command("apply")
@review.run
@click.option("--include-unreviewed", is_flag=True, help="Add the confident suggestions that nobody has looked at.")
@options.output
def command(**given: Any) -> None:
    """Write out what was accepted or edited in review.

    Reads the decisions made with `museumtag review` and those typed into the filled workbook. Writes the reviewed
    catalogue and files to import into RUN_DIR/applied. A cell that has changed since the run is reported, never
    overwritten.
    """
    from museumtag import progress
    from museumtag.cli.console import say, show_table
    from museumtag.errors import MuseumtagError
    from museumtag.review.apply import apply_review
    from museumtag.review.desk import Desk
    from museumtag.review.exports import FOLDER, count_states, write_applied
    from museumtag.review.finished import FinishedRun
    from museumtag.runs import open_run

    run_dir: Path = given["run_dir"]
    folder: Path = given["out"] or run_dir / FOLDER
    if folder.resolve() == run_dir.resolve():
        raise MuseumtagError(f"--out must not be the run folder itself. Leave it out to write to {run_dir / FOLDER}.")
    with progress.stage("Reading the decisions"):
        run = FinishedRun(run_dir, given["catalog"], given["images"])
        desk = Desk(run)
        applied = apply_review(desk, given["include_unreviewed"])
    counts = count_states(run, applied)
    with open_run(folder, "apply", given["overwrite"]) as out:
        with progress.stage("Writing"):
            files = write_applied(out, run, applied)
        outcome = {**counts, "conflicts": len(applied.conflicts), "already_there": len(applied.present)}
        out.finish(given, [run.catalog.path] if run.collection else [], model=run.facts.get("model"), quality=outcome)

    left_out = desk.counts["unreviewed"] - counts["unreviewed"]
    lines = {
        "Accepted": counts["accepted"],
        "Edited": counts["edited"],
        "Unreviewed, included": counts["unreviewed"],
        "In the catalogue already": len(applied.present),
        "Rejected": desk.counts["rejected"],
        "Unreviewed, left out": left_out,
        "Conflicts, left out": len(applied.conflicts),
    }
    show_table(("", "Values"), [(label, count) for label, count in lines.items() if count or label == "Accepted"])
    for conflict in applied.conflicts[:5]:
        say(f"Conflict: {conflict.id or 'a row without identifier'}, {conflict.column}. {conflict.reason}")
    for name, purpose in files.items():
        say(f"{folder / name}: {purpose}")
    if left_out and not applied.chosen:
        say(f'Nothing has been accepted yet. Run `museumtag review "{run_dir}"`, or add --include-unreviewed.')
