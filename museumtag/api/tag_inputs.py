"""What the tagging jobs start from: their pictures, their classes and what people have reviewed."""

import os
from collections.abc import Sequence
from pathlib import Path

from museumtag import progress
from museumtag.api.result import PathLike, existing
from museumtag.errors import MuseumtagError
from museumtag.runs import read_run
lazy from museumtag.adapt.choice import open_backbone
lazy from museumtag.adapt.classes import read_classes
lazy from museumtag.adapt.sources import pictures_in, pictures_of
lazy from museumtag.adapt.subjects.keywords import built_in_keywords, own_keywords
lazy from museumtag.adapt.subjects.tagger import Reviewed, SubjectTagger
lazy from museumtag.api.opening import OpenCollection
lazy from museumtag.catalog.vocabulary import Denied, Term, read_denied
lazy from museumtag.images.picture import Picture
lazy from museumtag.review.taking import take_tag_decisions
lazy from museumtag.terms.thesaurus import load_thesaurus

Classes = PathLike | Sequence[str]  # a term list, or the labels themselves


def given_pictures(opened: OpenCollection) -> list[Picture]:
    if opened.collection is None and opened.images:
        return pictures_in(opened.images)
    return pictures_of(opened.require_catalog())


def class_file(classes: Classes | None) -> Path | None:
    return existing(classes) if isinstance(classes, str | os.PathLike) else None


def given_classes(classes: Classes | None) -> list[Term]:
    if classes is None:
        return []
    if path := class_file(classes):
        return read_classes(path)
    labels = dict.fromkeys(str(label).strip() for label in classes)  # type: ignore[union-attr]
    if terms := [Term(label) for label in labels if label]:
        return terms
    raise MuseumtagError("The list of classes is empty. Leave it out to get the built-in subjects.")


def subject_tagger(
    opened: OpenCollection, classes: Sequence[Term], column: str, backbone: str | None, device: str | None
) -> SubjectTagger:
    """Of the user's classes, or else of the built-in subjects."""
    settings = opened.settings
    thesaurus = load_thesaurus(settings.terms)
    if classes:
        keywords = own_keywords(classes, thesaurus)
    else:
        denied = read_denied(settings.deny) if settings.deny else Denied()
        keywords = built_in_keywords(thesaurus, denied, opened.collection, column)
    if not any(keyword.names for keyword in keywords):
        raise MuseumtagError("The terms have no subject with a name under `pictured`. Give a list with --classes.")
    return SubjectTagger(open_backbone(backbone, device), tuple(keywords), built_in=not classes)


def reviewed_tags(opened: OpenCollection, named: Path | None, own: Path | None) -> Reviewed:
    """What people decided in the run folder that was `named`, and in an earlier run in this run's `own` folder."""
    if named and read_run(named).get("command") not in ("tag", "adapt"):
        raise MuseumtagError(f"{named} holds no tags. Give --reviewed the folder of a `tag` or `adapt` run.")
    reviewed: dict[str, dict[str, bool]] = {}
    for folder in dict.fromkeys(folder.resolve() for folder in (named, own) if folder):
        for image, terms in take_tag_decisions(folder, opened.collection, opened.images).items():
            reviewed[image] = reviewed.get(image, {}) | terms
    if named and not reviewed:
        progress.note(f"None of these pictures has been reviewed in {named}.")
    return reviewed
