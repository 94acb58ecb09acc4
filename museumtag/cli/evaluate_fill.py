"""`museumtag evaluate fill`"""

from typing import Any

import click

from museumtag.cli import fill_options, options


@click.command("fill")
@fill_options.learning
@fill_options.precision
@click.option("--compare", is_flag=True, help="Also train and score the MUZE paper's seven systems.")
@click.option(
    "--epochs", type=click.IntRange(1), help="Passes for each of those systems.  [default: 100, fewer on a CPU]"
)
def command(**given: Any) -> None:
    """Hide a fifth of the known cells, fill them, and score the result."""
    from museumtag.cli.console import say, show_table
    from museumtag.runs import is_main_process

    with options.given_run(given["catalog"], "evaluate fill", given) as run:
        collection = options.given_collection(given["catalog"], given)

        from museumtag.fill.evaluate import evaluate_catalog
        from museumtag.report.fill_evaluation import tables, write_evaluation_run

        choices = fill_options.given_choices(given)
        settings = {name: given[name] for name in ("precision", "compare", "epochs", "backbone", "device", "seed")}
        evaluation = evaluate_catalog(collection, choices, work=run.work, **settings)
        if not is_main_process():
            return
        write_evaluation_run(run, collection, evaluation, given)
    for table in tables(evaluation):
        say(table.title)
        show_table(table.header, table.lines, table.text_columns)
    say(f"Report: {run.folder / 'report.html'}")
