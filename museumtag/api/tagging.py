"""`tag` and `adapt`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from museumtag import progress
from museumtag.api.result import PathLike, existing, running
from museumtag.api.tag_inputs import Classes, class_file, given_classes, given_pictures, reviewed_tags, subject_tagger
from museumtag.api.tag_results import Adapting, Tagging
from museumtag.errors import MuseumtagError
from museumtag.runs import Run
lazy from museumtag.adapt import job as method
lazy from museumtag.adapt.choice import choose_tagger, for_several, open_backbone
lazy from museumtag.adapt.subjects.job import Subjects, tag_subjects
lazy from museumtag.adapt.subjects.keywords import mentioned_keywords
lazy from museumtag.adapt.subjects.tagger import SubjectTagger
lazy from museumtag.adapt.tagger import Tagger, zero_shot_tagger
lazy from museumtag.adapt.tagging import THRESHOLD, tag_pictures
lazy from museumtag.api.opening import OpenCollection
lazy from museumtag.images.picture import Picture
lazy from museumtag.review.taking import COPIES
lazy from museumtag.terms.thesaurus import load_thesaurus

if TYPE_CHECKING:
    from museumtag.adapt.xmp import Naming

_PAPER_BACKBONE = "clip"


def tag(
    opened: OpenCollection,
    classes: Classes | None = None,
    *,
    model: PathLike | None = None,
    multi: bool = False,
    threshold: float | None = None,
    templates: Sequence[str] = (),
    reviewed: PathLike | None = None,
    column: str = "Tags",
    xmp: bool = False,
    xmp_names: Naming = "full",
    backbone: str | None = None,
    device: str | None = None,
    seed: int = 0,
    out: PathLike | None = None,
    overwrite: bool = False,
) -> Tagging:
    """Give each picture one of the `classes` or, with `multi`, every one that it shows.

        museumtag.open(images="prints").tag(["landscape", "portrait"]).to_frame()

    With neither `classes` nor a `model` from `adapt`, it gives the built-in subjects.
    """
    options = _Options(classes, templates, multi, threshold, reviewed, column, xmp, xmp_names, backbone, device, seed)
    with running("tag", out, overwrite, opened.notes, _takes_in(overwrite)) as job:
        pictures, terms, model = given_pictures(opened), given_classes(classes), existing(model)

        tagger: Tagger | SubjectTagger
        if not model and (multi or not terms):
            tagger = subject_tagger(opened, terms, column, backbone, device)
        else:
            tagger = choose_tagger(terms, model, templates, backbone, device)
        if multi or isinstance(tagger, SubjectTagger):
            tagger = for_several(tagger, opened.settings.terms)
            subjects = _subjects(opened, tagger, pictures, options, job.run, adapting=False)
            used = options.record(model=model, multi=True, threshold=subjects.threshold)
            return job.finish(Tagging(opened, subjects.tagger, subjects.tags, used, subjects.reviewed))
        threshold = options.for_one(THRESHOLD)
        tags = tag_pictures(tagger, pictures, threshold)
        return job.finish(Tagging(opened, tagger, tags, options.record(model=model, threshold=threshold)))


def adapt(
    opened: OpenCollection,
    classes: Classes | None = None,
    *,
    multi: bool = False,
    threshold: float | None = None,
    templates: Sequence[str] = (),
    reviewed: PathLike | None = None,
    recipe: Literal["default", "paper"] = "default",
    minutes: float | None = None,
    blocks: int | None = None,
    epochs: int | None = None,
    column: str = "Tags",
    xmp: bool = False,
    xmp_names: Naming = "full",
    backbone: str | None = None,
    device: str | None = None,
    seed: int = 0,
    out: PathLike | None = None,
    overwrite: bool = False,
) -> Adapting:
    """Like `tag`, but it first learns from the pictures themselves, and its result holds a model for later ones."""
    options = _Options(classes, templates, multi, threshold, reviewed, column, xmp, xmp_names, backbone, device, seed)
    training, is_paper = {"recipe": recipe, "minutes": minutes, "blocks": blocks, "epochs": epochs}, recipe == "paper"
    if recipe not in ("default", "paper"):
        raise MuseumtagError(f"The recipe is default or paper, not {recipe!r}.")
    if is_paper and (minutes is not None or blocks):
        raise MuseumtagError(
            "The paper's recipe trains every block. Leave out --minutes and --blocks, or use --epochs."
        )
    if epochs and not is_paper:
        raise MuseumtagError("--epochs is for --recipe paper. The default recipe takes --minutes.")
    with running("adapt", out, overwrite, opened.notes, _takes_in(overwrite)) as job:
        pictures, terms = given_pictures(opened), given_classes(classes)

        if multi or not terms:
            if is_paper or minutes or blocks:
                progress.note("A student chooses one class a picture, so with --multi none is trained.")
            start = subject_tagger(opened, terms, column, backbone, device)
            subjects = _subjects(opened, start, pictures, options, job.run, adapting=True)
            used = options.record(**training, multi=True, threshold=subjects.threshold)
            made = opened, subjects.tagger, subjects.tags, used, subjects.reviewed
            return job.finish(Adapting(*made, verdict=subjects.verdict, sample_size=subjects.sample_size))
        threshold = options.for_one(THRESHOLD)
        backbone = backbone or (_PAPER_BACKBONE if is_paper else None)
        zero_shot = zero_shot_tagger(open_backbone(backbone, device), terms, templates)
        settings = method.Settings(recipe, minutes, blocks, seed, threshold, epochs)
        adaptation = method.adapt(zero_shot, pictures, settings, job.work)
        adapted = opened, adaptation.tagger, adaptation.tags, options.record(**training, threshold=threshold)
        verdict, size = adaptation.selection.verdict, adaptation.sample_size
        return job.finish(Adapting(*adapted, verdict=verdict, sample_size=size, adaptation=adaptation))


@dataclass(frozen=True)
class _Options:
    """What `tag` and `adapt` share, under the names that `run.json` has."""

    classes: Classes | None
    template: Sequence[str]
    multi: bool
    threshold: float | None
    reviewed: PathLike | None
    column: str
    xmp: bool
    xmp_names: Naming
    backbone: str | None
    device: str | None
    seed: int

    def __post_init__(self) -> None:
        if not self.column.strip():
            raise MuseumtagError("--column needs a name.")
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise MuseumtagError(f"The threshold is a probability from 0 to 1, not {self.threshold}.")
        if self.xmp_names not in ("full", "adobe"):
            raise MuseumtagError(f"Sidecars are named full or adobe, not {self.xmp_names!r}.")

    def for_one(self, usual: float) -> float:
        """The threshold, where a picture gets one class."""
        if self.reviewed:
            raise MuseumtagError("Only subject keywords learn from a review. Add --multi, or leave out --reviewed.")
        return usual if self.threshold is None else self.threshold

    def record(self, **settled: Any) -> dict[str, Any]:
        classes = class_file(self.classes) or (self.classes and [str(label) for label in self.classes])  # type: ignore[union-attr]
        return {**vars(self), "classes": classes, "reviewed": existing(self.reviewed), **settled}


def _subjects(
    opened: OpenCollection,
    tagger: SubjectTagger,
    pictures: Sequence[Picture],
    options: _Options,
    run: Run | None,
    adapting: bool,
) -> Subjects:
    if options.template:
        progress.note("--multi matches each keyword with parts of the picture, so --template is not used.")
    reviewed = reviewed_tags(opened, existing(options.reviewed), run.folder if run else None)
    mentioned = {}
    if opened.collection:
        mentioned = mentioned_keywords(opened.collection, tagger.keywords, load_thesaurus(opened.settings.terms))
    return tag_subjects(tagger, pictures, options.threshold, mentioned, reviewed, adapting, options.seed)


def _takes_in(overwrite: bool) -> Sequence[str]:
    return COPIES if overwrite else ()
