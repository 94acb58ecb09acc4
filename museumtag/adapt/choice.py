"""Which tagger a job starts from: a saved model, the user's classes, or the built-in subjects."""

from collections.abc import Sequence
from pathlib import Path

from museumtag import progress
from museumtag.adapt.classes import check_templates
from museumtag.adapt.stored import load_tagger
from museumtag.adapt.subjects.job import tag_subjects
from museumtag.adapt.subjects.keywords import own_keywords
from museumtag.adapt.subjects.tagger import SubjectTagger
from museumtag.adapt.tagger import BACKBONE, Tagger, zero_shot_tagger
from museumtag.adapt.tagging import THRESHOLD, Tag, tag_pictures
from museumtag.catalog.vocabulary import Term
from museumtag.errors import MuseumtagError
from museumtag.images.picture import Picture
from museumtag.models.backbone import Backbone
from museumtag.models.machine import choose_machine
from museumtag.terms.thesaurus import load_thesaurus


def choose_tagger(
    classes: Sequence[Term], model: Path | None, templates: Sequence[str], backbone: str | None, device: str | None
) -> Tagger | SubjectTagger:
    """The saved model, or else a zero-shot tagger that gives a picture one of the classes."""
    if model and (classes or templates):
        raise MuseumtagError("A model brings its own classes and wording. Leave out --classes and --template.")
    if model:
        return load_tagger(model, choose_machine(device), backbone)
    templates = check_templates(templates)
    return zero_shot_tagger(open_backbone(backbone, device), classes, templates)


def open_backbone(name: str | None, device: str | None) -> Backbone:
    return Backbone(name or BACKBONE, choose_machine(device))


def tag_with(tagger: Tagger | SubjectTagger, pictures: Sequence[Picture], threshold: float | None) -> list[Tag]:
    """From the pictures alone, by default at the threshold that suits the kind of tagger."""
    if isinstance(tagger, Tagger):
        return tag_pictures(tagger, pictures, THRESHOLD if threshold is None else threshold)
    return tag_subjects(tagger, pictures, threshold, {}, {}).tags


def for_several(tagger: Tagger | SubjectTagger, terms: Path | None) -> SubjectTagger:
    if isinstance(tagger, SubjectTagger):
        return tagger
    progress.note("This model learned to choose one class, so --multi uses only its classes. Run `adapt --multi`.")
    return SubjectTagger(tagger.backbone, tuple(own_keywords(tagger.classes, load_thesaurus(terms))))


def for_one(tagger: Tagger | SubjectTagger) -> Tagger:
    if isinstance(tagger, Tagger):
        return tagger
    progress.note("This model gives several keywords a picture, so only its classes are used here.")
    return zero_shot_tagger(tagger.backbone, tagger.classes)
