"""The report of a `tag` or `adapt` run: a gallery for each class, the doubtful pictures, and what adapting changed."""

from collections.abc import Sequence
from typing import Any

from museumtag.adapt.job import Adaptation
from museumtag.adapt.maps import Maps
from museumtag.adapt.subjects.tagger import SubjectTagger
from museumtag.adapt.tagger import Tagger
from museumtag.adapt.tagging import Tag
from museumtag.report.page import write_page
from museumtag.report.thumbnails import write_thumbnails
from museumtag.runs import Run


def write_tag_page(
    run: Run,
    tagger: Tagger | SubjectTagger,
    tags: Sequence[Tag],
    threshold: float,
    verdict: str = "",
    adaptation: Adaptation | None = None,
    maps: Maps | None = None,
) -> None:
    addresses = write_thumbnails(run.folder, (tag.picture for tag in tags if tag.choices))
    before = adaptation.before if adaptation else tags
    data: dict[str, Any] = {
        "labels": tagger.labels,
        "multi": isinstance(tagger, SubjectTagger),
        "tags": [
            (
                tag.picture.name,
                addresses.get(tag.picture),
                tag.choices[: max(1, len(tag.given)) + 2],
                tag.given,
                tag.reason,
                old.best,
            )
            for tag, old in zip(tags, before)
        ],
    }
    if maps:
        places = (each.astype(float).round(3).tolist() for each in (maps.before, maps.after))
        data["points"] = list(zip(maps.pictures, *places, (bool(before[each].given) for each in maps.pictures)))
    tagged = [tag for tag in tags if tag.given]
    used = {each for tag in tagged for each in tag.given}
    write_page(
        run.output("report.html"),
        "tag.html",
        "Pictures by class",
        data=data,
        facts=_facts(tagger, threshold, adaptation),
        folder=run.folder.resolve().name,
        tagged=len(tagged),
        unsure=len(tags) - len(tagged),
        used=len(used),
        unused=[label for place, label in enumerate(tagger.labels) if place not in used],
        verdict=verdict,
        adaptation=adaptation,
    )


def _facts(tagger: Tagger | SubjectTagger, threshold: float, adaptation: Adaptation | None) -> dict[str, str]:
    model = tagger.describe()
    facts = {
        "Model": f"{model['label']}, on {model['device']}",
        "Tagged": f"At a confidence of {threshold:.0%} or more. That is an estimate, not measured on your pictures.",
    }
    if isinstance(tagger, Tagger):
        facts["Templates"] = " | ".join(tagger.templates)
    if adaptation:
        facts["Learned from"] = f"{adaptation.sample_size:,} different pictures"
        if recipe := adaptation.selection.recipe:
            facts["Student"] = (
                f"{adaptation.selection.parameters:,} parameters from block {recipe.first_block + 1} on, "
                f"{recipe.steps:,} steps on {recipe.pictures:,} pictures"
            )
    return facts
