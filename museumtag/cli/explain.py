"""`museumtag explain`"""

from pathlib import Path
from typing import Any

import click

from museumtag.api.explaining import METHODS
from museumtag.cli import options, tag_options
lazy from museumtag.api import opening
lazy from museumtag.cli.console import say, show_table


@click.command("explain")
@click.argument("image", type=options.FILE)
@click.option("--label", metavar="TEXT", help="The label to explain.  [default: the one that the model chooses]")
@options.model
@tag_options.classes
@tag_options.templates
@click.option(
    "--method",
    "methods",
    type=click.Choice([*METHODS, "all"], case_sensitive=False),
    multiple=True,
    default=METHODS[:1],
    show_default=True,
    help="Repeatable.",
)
@click.option(
    "--foil", "foils", metavar="TEXT", multiple=True, help="For mmshap: a wrong label to compare with. Repeatable."
)
@click.option(
    "--samples",
    type=click.IntRange(64, 100_000),
    metavar="N",
    help="Altered copies to try for lime, shap and mmshap.  [default: 256 on a CPU, 2048 on a GPU]",
)
@options.output
@options.backbone
@options.machine
def command(image: Path, **given: Any) -> None:
    """Draw what in a picture speaks for a label.

    Writes a map for each method, report.html and run.json.
    """
    folder = given["out"] = options.run_folder(given["out"], image, "explain")
    explanation = opening.open(images=image).explain(**given).explanation
    if explanation.contributions:
        lines = [
            (each.caption, f"{each.logit:.1f}", f"{each.text_share:.0%}", f"{1 - each.text_share:.0%}")
            for each in explanation.contributions
        ]
        show_table(("Caption", "Match", "Text's share", "Picture's share"), lines)
    maps = ", ".join(str(folder / "maps" / f"{method}.png") for method in explanation.heats)
    say(f"Maps of {explanation.label!r}: {maps}\nReport: {folder / 'report.html'}")
