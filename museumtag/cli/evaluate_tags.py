"""`museumtag evaluate tags`"""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from museumtag.cli import options, tag_options
from museumtag.cli.tag_options import Given

if TYPE_CHECKING:
    from museumtag.adapt.scoring import Scores


@click.command("tags")
@click.argument("tags", metavar="[RUN_DIR]", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--labels", type=options.FILE, required=True, help="A table of file names and their true labels.")
@click.option("--label-column", metavar="NAME", help="The column that holds the labels.")
@tag_options.images
@options.model
@tag_options.classes()
@tag_options.template
@tag_options.threshold
@click.option("--json", "as_json", is_flag=True, help="Print the scores as JSON.")
@options.output
@options.backbone
@options.machine
def command(**given: Any) -> None:
    """Measure top-1, top-5 and per-class accuracy against your own labels.

    Give a finished `tag` or `adapt` run (or its tags.csv), or --images to tag now: with --model, with --classes,
    or else with the classes that occur in the labels.
    """
    from museumtag.runs import is_main_process

    tagging = [name for name in ("images", "model", "classes", "template", "backbone") if given[name]]
    if given["tags"] and tagging:
        raise click.UsageError(f"A finished run is scored as it is. Leave out --{tagging[0]}, or leave out the run.")
    if not given["tags"] and not given["images"]:
        raise click.UsageError("Give the folder of a `tag` or `adapt` run, or pictures to tag with --images.")
    tag_options.refuse_classes_with_model(given)
    with options.given_run(given["tags"] or given["images"], "evaluate tags", given) as run:
        from museumtag.report.tag_run import write_scores_run

        scores, inputs, model = _score_run(given) if given["tags"] else _tag_and_score(given)
        if not is_main_process():
            return
        write_scores_run(run, scores, given, [given["labels"], *inputs], model)
    if given["as_json"]:
        click.echo(json.dumps(asdict(scores), indent=2))
    _show(scores, run.folder)


def _score_run(given: Given) -> tuple["Scores", Sequence[Path], Any]:
    from museumtag.adapt.scoring import read_guesses, read_labels, score
    from museumtag.runs import read_run

    source: Path = given["tags"]
    record, listing = (read_run(source), source / "tags.csv") if source.is_dir() else ({}, source)
    if not listing.exists():
        raise click.ClickException(f"{source} has no tags.csv. Give the folder of a `tag` or `adapt` run.")
    guesses = read_guesses(listing)
    labels = read_labels(given["labels"], (guess.image for guess in guesses), given["label_column"])
    names = record.get("classes") or [label for guess in guesses for label in guess.labels]
    classes = {name: record.get("synonyms", {}).get(name, ()) for name in names}
    return score(guesses, labels, classes), [listing], record.get("model")


def _tag_and_score(given: Given) -> tuple["Scores", Sequence[Path], Any]:
    from museumtag.adapt.scoring import Guess, read_labels, score
    from museumtag.adapt.sources import pictures_in
    from museumtag.adapt.tagging import Policy, tag_pictures
    from museumtag.catalog.values import Term, value_key
    from museumtag.report.tag_run import describe

    pictures = pictures_in(given["images"])
    labels = read_labels(given["labels"], (picture.name for picture in pictures), given["label_column"])
    occurring = {value_key(label): Term(label) for some in reversed(labels.values()) for label in some}
    tagger = tag_options.given_tagger(given, [occurring[key] for key in sorted(occurring)])
    tags = tag_pictures(tagger, [each for each in pictures if each.name in labels], Policy(given["threshold"]))
    names = tagger.labels
    guesses = [Guess(tag.picture.name, tuple(names[each] for each, _ in tag.choices), bool(tag.given)) for tag in tags]
    scores = score(guesses, labels, {term.label: term.synonyms for term in tagger.classes})
    return scores, [given["classes"]] if given["classes"] else [], describe(tagger)


def _show(scores: "Scores", folder: Path) -> None:
    from museumtag.cli.console import say, show_table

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
