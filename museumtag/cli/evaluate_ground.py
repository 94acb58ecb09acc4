"""`museumtag evaluate ground`"""

import json
from dataclasses import asdict
from pathlib import Path

import click

from museumtag.cli import ground_options, options
lazy from museumtag.api.grounding import evaluate_ground
lazy from museumtag.cli.console import say


@click.command("ground")
@click.argument("boxes", metavar="RUN_DIR|FILE", type=ground_options.FILE_OR_FOLDER)
@click.option(
    "--answers",
    type=ground_options.FILE_OR_FOLDER,
    required=True,
    help="The true boxes: a COCO file, a CSV like boxes.csv, or a reviewed run folder.",
)
@click.option("--closed-set", is_flag=True, help="Score the whole set at once, as for a run with --classes.")
@click.option("--found-only", is_flag=True, help="Leave out the unsure boxes.")
@click.option("--json", "as_json", is_flag=True, help="Print the scores as JSON.")
@options.quiet
def command(boxes: Path, answers: Path, closed_set: bool, found_only: bool, as_json: bool) -> None:
    """Score the boxes of a `ground` run against true ones: mAP, mAP@0.5, R@1 and R@10."""
    evaluation = evaluate_ground(boxes, answers, closed_set=closed_set, found_only=found_only)
    if as_json:
        click.echo(json.dumps(asdict(evaluation), indent=2))
        return
    ground_options.show_scores(evaluation.scores())
    say(f"Scored {'over' if closed_set else 'picture by picture, on'} {evaluation.pictures:,} pictures.")
