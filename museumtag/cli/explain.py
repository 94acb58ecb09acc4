"""`museumtag explain`"""

from pathlib import Path
from typing import Any

import click

from museumtag.cli import options, tag_options

_METHODS = ("gradcam", "lime", "shap", "mmshap")


@click.command("explain")
@click.argument("image", type=options.FILE)
@click.option("--label", metavar="TEXT", help="The label to explain.  [default: the one that the model chooses]")
@options.model
@tag_options.classes()
@tag_options.template
@click.option(
    "--method",
    type=click.Choice([*_METHODS, "all"], case_sensitive=False),
    multiple=True,
    default=_METHODS[:1],
    show_default=True,
    help="Repeatable.",
)
@click.option("--foil", metavar="TEXT", multiple=True, help="For mmshap: a wrong label to compare with. Repeatable.")
@click.option(
    "--samples",
    type=click.IntRange(64, 100_000),
    metavar="N",
    help="Altered copies to try for lime, shap and mmshap.  [default: 256 on a CPU, 2048 on a GPU]",
)
@options.output
@options.backbone
@options.machine
def command(**given: Any) -> None:
    """Draw what in a picture speaks for a label.

    Writes a map for each method, report.html and run.json.
    """
    from museumtag.cli.console import say, show_table
    from museumtag.runs import is_main_process

    image: Path = given["image"]
    label = (given["label"] or "").strip()
    methods = _METHODS if "all" in given["method"] else given["method"]
    if not (label or given["model"] or given["classes"]):
        raise click.UsageError("Say what to explain with --label, or let --model or --classes choose the label.")
    if given["foil"] and ("mmshap" not in methods or not all(map(str.strip, given["foil"]))):
        raise click.UsageError("--foil takes a wrong label, and needs --method mmshap.")
    tag_options.refuse_classes_with_model(given)
    with options.given_run(image, "explain", given) as run:
        from museumtag.adapt.explain.job import explain
        from museumtag.catalog.values import Term
        from museumtag.images.picture import Picture
        from museumtag.report.explain_run import write_explain_run

        tagger, picture = tag_options.given_tagger(given, [Term(label)]), Picture(image, image.name)
        explanation = explain(tagger, picture, label, methods, given["foil"], given["samples"], given["seed"])
        if not is_main_process():
            return
        maps = write_explain_run(run, tagger, explanation, given)
    if explanation.contributions:
        lines = [
            (each.caption, f"{each.logit:.1f}", f"{each.text_share:.0%}", f"{1 - each.text_share:.0%}")
            for each in explanation.contributions
        ]
        show_table(("Caption", "Match", "Text's share", "Picture's share"), lines)
    say(f"Maps of {explanation.label!r}: {', '.join(map(str, maps))}\nReport: {run.folder / 'report.html'}")
