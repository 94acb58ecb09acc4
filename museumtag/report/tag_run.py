"""The files of a `tag`, `adapt` or `evaluate tags` run."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple, fields
from pathlib import Path
from typing import Any

from museumtag import __version__, progress
from museumtag.adapt.job import Adaptation
from museumtag.adapt.maps import draw_maps
from museumtag.adapt.scoring import ClassScore, Scores
from museumtag.adapt.stored import save_tagger
from museumtag.adapt.tagger import Tagger
from museumtag.adapt.tagging import Tag
from museumtag.catalog.collection import Collection
from museumtag.files import write_listing
from museumtag.report.page import write_page
from museumtag.report.tag_exports import write_sidecars, write_tagged_copy
from museumtag.report.tag_page import write_tag_page
from museumtag.runs import Run

Options = Mapping[str, Any]
_COLUMNS = ["image", "label", "confidence", "status", "alternatives", "reason", "tags", "uri"]


def write_tag_run(
    run: Run, tagger: Tagger, tags: Sequence[Tag], collection: Collection | None, options: Options
) -> None:
    write_tag_page(run, tagger, tags, _facts(tagger, options))
    _finish(run, tagger, tags, collection, options, {})


def write_adapt_run(run: Run, adaptation: Adaptation, collection: Collection | None, options: Options) -> None:
    lesson, tags = adaptation.lesson, adaptation.tags
    save_tagger(run.output("model"), lesson.tagger, adaptation.studied)
    facts = {**_facts(lesson.tagger, options), "Learned from": f"{adaptation.studied:,} different pictures"}
    if lesson.recipe:
        facts["Student"] = (
            f"{lesson.trained:,} parameters from block {lesson.recipe.first_block + 1} on, "
            f"{lesson.recipe.steps:,} steps on {lesson.recipe.pictures:,} pictures"
        )
    write_tag_page(run, lesson.tagger, tags, facts, adaptation, draw_maps(adaptation, options["seed"]))
    quality = {
        "kept": lesson.tagger.kind,
        "verdict": lesson.verdict,
        "evening": lesson.evening,
        "evidence": {each.kind: {"agreement": each.agreement, "support": each.support} for each in lesson.evidence},
        "changed": sum(new.best != old.best for new, old in zip(tags, adaptation.before)),
        "student": lesson.recipe
        and {**asdict(lesson.recipe), "steps": lesson.recipe.steps, "parameters": lesson.trained},
    }
    _finish(run, lesson.tagger, tags, collection, options, quality)


def write_scores_run(run: Run, scores: Scores, options: Options, inputs: Sequence[Path], model: Any) -> None:
    write_listing(run.output("classes.csv"), [each.name for each in fields(ClassScore)], map(astuple, scores.classes))
    title = f"Tags against {options['labels'].name}"
    write_page(run.output("report.html"), "tag_scores.html", title, scores=scores)
    run.finish(options, inputs, model=model, quality=asdict(scores))


def describe(tagger: Tagger) -> dict[str, str]:
    """The model as `run.json` records it. Its `label` goes beside every value that it writes."""
    model = tagger.describe()
    adapted = "" if tagger.kind == "zero-shot" else f" {model['head'][:8]}"
    backbone = f"{Path(model['name']).name} {model['revision'][:8]}"
    return {**model, "label": f"museumtag {__version__} {tagger.kind}{adapted}, {backbone}"}


def _facts(tagger: Tagger, options: Options) -> dict[str, str]:
    return {
        "Model": f"{describe(tagger)['label']}, on {tagger.backbone.machine.device}",
        "Tagged": f"At a confidence of {options['threshold']:.0%} or more. No labels were there to check this against.",
        "Templates": " | ".join(tagger.templates),
    }


def _finish(
    run: Run, tagger: Tagger, tags: Sequence[Tag], collection: Collection | None, options: Options, quality: Options
) -> None:
    model, labels = describe(tagger), tagger.labels

    def line(tag: Tag) -> tuple[object, ...]:
        label, uri = ("", "") if tag.best is None else (labels[tag.best], tagger.classes[tag.best].uri)
        others = json.dumps([(labels[each], sure) for each, sure in tag.choices[1:]], ensure_ascii=False)
        given = "; ".join(labels[each] for each in tag.given)
        # A file name that is not valid Unicode must not cost the whole listing.
        name = tag.picture.name.encode(errors="replace").decode()
        return name, label, tag.confidence, tag.status, others, tag.reason, given, uri

    with progress.stage("Writing the tags"):
        write_listing(run.output("tags.csv"), _COLUMNS, map(line, tags))
        if options["xmp"]:
            write_sidecars(run, labels, tags, model["label"])
        if collection:
            column = write_tagged_copy(
                run, collection, options["column"], labels, tags, options["multi"], model["label"]
            )
            options = {**options, "column": column, "id_column": collection.id_column}
    inputs = filter(None, (options[name] for name in ("classes", "catalog", "media")))
    quality = {"pictures": len(tags), "tagged": sum(bool(tag.given) for tag in tags), **quality}
    synonyms = {term.label: term.synonyms for term in tagger.classes if term.synonyms}
    run.finish(options, inputs, model=model, classes=labels, synonyms=synonyms, quality=quality)
