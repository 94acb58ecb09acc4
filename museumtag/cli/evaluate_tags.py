"""`museumtag evaluate tags`"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from museumtag.cli import options, tag_options
lazy from museumtag.adapt.evaluation import TagAccuracy
lazy from museumtag.api.tag_accuracy import evaluate_tag_run
lazy from museumtag.cli.console import say, show_table
lazy from museumtag.runs import is_main_process


@click.command("tags")
@click.argument("tags", metavar="[RUN_DIR]", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--labels", type=options.FILE, required=True, help="A table of file names and their true labels.")
@click.option("--label-column", metavar="NAME", help="The column that holds the labels.")
@tag_options.images
@options.model
@tag_options.classes
@tag_options.templates
@tag_options.threshold
@click.option("--json", "as_json", is_flag=True, help="Print the scores as JSON.")
@options.output
@options.backbone
@options.machine
def command(tags: Path | None, as_json: bool, seed: int, **given: Any) -> None:
    """Measure top-1, top-5 and per-class accuracy against your own labels.

    Give a finished `tag` or `adapt` run (or its tags.csv), or --images to tag now: with --model, with --classes,
    or else with the classes that occur in the labels.
    """
    tagging = [name for name in ("images", "model", "classes", "templates", "backbone") if given[name]]
    if tags and tagging:
        option = tagging[0].replace("templates", "template")
        raise click.UsageError(f"A finished run is scored as it is. Leave out --{option}, or leave out the run.")
    if not tags and not given["images"]:
        raise click.UsageError("Give the folder of a `tag` or `adapt` run, or pictures to tag with --images.")
    folder = given["out"] = options.run_folder(given["out"], tags or given["images"], "evaluate tags")
    if tags:
        evaluation = evaluate_tag_run(
            tags, **{name: given[name] for name in ("labels", "label_column", "out", "overwrite")}
        )
    else:
        evaluation = options.open_given(None, given).evaluate_tags(**given)
    if as_json and is_main_process():
        click.echo(json.dumps(asdict(evaluation.accuracy), indent=2))
    _show(evaluation.accuracy, folder)


def _show(scores: TagAccuracy, folder: Path) -> None:
    weakest = sorted(scores.classes, key=lambda each: each.top1)[:15]
    lines = [(one.label, one.mistaken_for, one.pictures, f"{one.top1:.0%}", f"{one.top5:.0%}") for one in weakest]
    show_table(("Weakest classes", "Most often taken for", "Pictures", "Top-1", "Top-5"), lines, text_columns=2)
    say(
        f"On {scores.pictures:,} pictures: top-1 {scores.top1:.1%}, top-5 {scores.top5:.1%}, "
        f"mean over classes {scores.class_mean:.1%}."
    )
    if scores.precision is not None:
        say(f"{scores.tagged:.1%} were tagged, {scores.precision:.1%} of them rightly.")
    say(f"Every class: {folder / 'classes.csv'}\nReport:      {folder / 'report.html'}")
