"""`museumtag finetune ground`"""

from pathlib import Path
from typing import Any

import click

from museumtag.cli import ground_options, options
lazy from museumtag.cli.console import say

_COUNT = click.IntRange(min=1)


@click.command("ground", context_settings={"show_default": True})
@options.collection
@ground_options.text_columns
@click.option(
    "--boxes", type=ground_options.FILE_OR_FOLDER, help="Your own boxes: a COCO file, or a reviewed run folder."
)
@click.option(
    "--engine",
    type=ground_options.ENGINES,
    help="With --boxes, the engine to train; without, the one that makes the boxes.",
)
@click.option("--classes", type=options.FILE, help="Train for this fixed list of things instead of phrases.")
@ground_options.models
@click.option("--epochs", type=_COUNT, default=10, help="Passes over the pictures, at most.")
@click.option("--patience", type=_COUNT, default=3, help="Stop after this many epochs without a gain.")
@click.option("--batch-size", type=_COUNT, default=8, help="Pictures a step.")
@click.option("--learning-rate", type=click.FloatRange(0, 1, min_open=True), default=1e-5, help="At the start.")
@click.option("--drop-every", type=_COUNT, default=4, metavar="EPOCHS", help="How often the rate falls tenfold.")
@click.option(
    "--context/--no-context", default=None, help="Let phrases see the description.  [default: unless --classes]"
)
@click.option("--plain-bert", is_flag=True, help="Do not adapt BERT to the descriptions.")
@click.option("--train-backbones", is_flag=True, help="Also train Swin and BERT, as a model with random weights needs.")
@options.machine
@options.output
def command(catalog: Path, out: Path | None, **given: Any) -> None:
    """Train an engine on your collection, for `museumtag ground --model`.

    With --boxes, the engine that `ground` would use learns from them; regions takes minutes on a CPU. Without,
    GroundingDINO learns from an engine's refined boxes (CIGAr), which needs a GPU. The options from --epochs to
    --train-backbones are for GroundingDINO.
    """
    folder = options.run_folder(out, catalog, "finetune ground")
    trained = options.open_given(catalog, given).finetune_ground(out=folder, **given)
    ground_options.show_scores(trained.scores())
    say(f"{trained.basis}\nModel:  {folder / 'model'}\nReport: {folder / 'report.html'}")
