"""The report of a `tag` or `adapt` run: a gallery for each class, the doubtful pictures, and what adapting changed."""

from collections.abc import Mapping, Sequence
from typing import Any

from museumtag.adapt.job import Adaptation
from museumtag.adapt.maps import Maps
from museumtag.adapt.tagger import Tagger
from museumtag.adapt.tagging import Tag
from museumtag.report.page import write_page
from museumtag.report.thumbnails import write_thumbnails
from museumtag.runs import Run


def write_tag_page(
    run: Run,
    tagger: Tagger,
    tags: Sequence[Tag],
    facts: Mapping[str, str],
    adaptation: Adaptation | None = None,
    maps: Maps | None = None,
) -> None:
    addresses = write_thumbnails(run.folder, (tag.picture for tag in tags if tag.choices))
    before = adaptation.before if adaptation else tags
    data: dict[str, Any] = {
        "labels": tagger.labels,
        "tags": [
            (tag.picture.name, addresses.get(tag.picture), tag.choices[:3], tag.given, tag.reason, old.best)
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
        facts=facts,
        folder=run.folder.resolve().name,
        tagged=len(tagged),
        unsure=len(tags) - len(tagged),
        used=len(used),
        unused=[label for place, label in enumerate(tagger.labels) if place not in used],
        changed=sum(tag.best != old.best for tag, old in zip(tags, before)),
        lesson=adaptation.lesson if adaptation else None,
    )
