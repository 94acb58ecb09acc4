"""`evaluate tags`."""

from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

lazy import pandas

from museumtag.api.result import PathLike, Result, as_frame, existing, running
from museumtag.api.tag_inputs import Classes, class_file, given_classes, given_pictures
from museumtag.errors import MuseumtagError
from museumtag.files import write_listing
from museumtag.runs import Run, read_run
lazy from museumtag.adapt.choice import choose_tagger, tag_with
lazy from museumtag.adapt.evaluation import read_labels, score
lazy from museumtag.adapt.listing import FILE, read_tags
lazy from museumtag.adapt.outputs import as_line
lazy from museumtag.api.opening import OpenCollection
lazy from museumtag.catalog.values import Term, value_key
lazy from museumtag.report.page import write_page

if TYPE_CHECKING:
    from museumtag.adapt.evaluation import TagAccuracy


@dataclass
class TagEvaluation(Result):
    command = "evaluate tags"
    accuracy: TagAccuracy
    model: dict[str, str] | None
    options: dict[str, Any]
    inputs: Sequence[Path | None]

    def to_frame(self) -> pandas.DataFrame:
        return as_frame(*self._listing())

    def write(self, run: Run) -> None:
        write_listing(run.output("classes.csv"), *self._listing())
        title = f"Tags against {self.options['labels'].name}"
        write_page(run.output("report.html"), "tag_scores.html", title, scores=self.accuracy)
        options = {**self.options, "out": run.folder}
        run.finish(options, filter(None, self.inputs), model=self.model, quality=asdict(self.accuracy))

    def _listing(self) -> tuple[list[str], list[tuple[Any, ...]]]:
        classes = self.accuracy.classes
        return [each.name for each in fields(classes[0])], list(map(astuple, classes))


def evaluate_tags(
    opened: OpenCollection,
    labels: PathLike,
    *,
    label_column: str | None = None,
    model: PathLike | None = None,
    classes: Classes | None = None,
    templates: Sequence[str] = (),
    threshold: float | None = None,
    backbone: str | None = None,
    device: str | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
) -> TagEvaluation:
    """Tag the pictures that the table `labels` lists, by default with the classes that occur in it, and score that."""
    model, labels = existing(model), Path(labels)
    existing(labels)
    with running("evaluate tags", out, overwrite, opened.notes) as job:
        pictures = given_pictures(opened)
        truths = read_labels(labels, (picture.name for picture in pictures), label_column)
        pictures = [picture for picture in pictures if picture.name in truths]
        occurring = {value_key(label): Term(label) for some in reversed(truths.values()) for label in some}
        terms = given_classes(classes) if classes or model else [occurring[key] for key in sorted(occurring)]

        tagger = choose_tagger(terms, model, templates, backbone, device)
        used = tagger.classes
        lines = [as_line(tag, used) for tag in tag_with(tagger, pictures, threshold)]
        accuracy = score(lines, truths, {term.label: term.synonyms for term in used})
        options: dict[str, Any] = {"labels": labels, "label_column": label_column, "images": opened.images}
        options |= {"model": model, "classes": class_file(classes), "template": templates, "threshold": threshold}
        options |= {"backbone": backbone, "device": device}
        return job.finish(TagEvaluation(accuracy, tagger.describe(), options, [labels, class_file(classes)]))


def evaluate_tag_run(
    run: PathLike,
    labels: PathLike,
    *,
    label_column: str | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
) -> TagEvaluation:
    """Score the folder of a finished `tag` or `adapt` run, or its `tags.csv`."""
    source, labels = Path(run), Path(labels)
    existing(labels)
    record, listing = (read_run(source), source / FILE) if source.is_dir() else ({}, source)
    if not listing.exists():
        raise MuseumtagError(f"{source} has no {FILE}. Give the folder of a `tag` or `adapt` run.")
    with running("evaluate tags", out, overwrite) as job:
        lines = read_tags(listing)
        truths = read_labels(labels, (line.image for line in lines), label_column)
        names = record.get("classes") or [label for line in lines for label in line.ranked]
        accuracy = score(lines, truths, {name: record.get("synonyms", {}).get(name, ()) for name in names})
        options = {"tags": source, "labels": labels, "label_column": label_column}
        return job.finish(TagEvaluation(accuracy, record.get("model"), options, [labels, listing]))
