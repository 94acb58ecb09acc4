"""What `tag` and `adapt` return, and the folder that each writes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

lazy import pandas

from museumtag import progress
from museumtag.api.result import Result, as_frame
from museumtag.api.tag_inputs import class_file
from museumtag.runs import Run
lazy from museumtag.adapt.listing import COLUMNS, FILE, TagLine, write_tags
lazy from museumtag.adapt.maps import draw_maps
lazy from museumtag.adapt.outputs import as_line, given_tags, write_tagged_copy
lazy from museumtag.adapt.stored import save_tagger
lazy from museumtag.adapt.subjects import tagger as subjects
lazy from museumtag.adapt.xmp import write_sidecars
lazy from museumtag.report.tag_page import write_tag_page

if TYPE_CHECKING:
    from museumtag.adapt.job import Adaptation
    from museumtag.adapt.subjects.tagger import Reviewed, SubjectTagger
    from museumtag.adapt.tagger import Tagger
    from museumtag.adapt.tagging import Tag
    from museumtag.api.opening import OpenCollection


@dataclass
class Tagging(Result):
    """A tag, or several, for each picture."""

    command = "tag"
    opened: OpenCollection
    tagger: Tagger | SubjectTagger
    tags: list[Tag]
    options: dict[str, Any]  # with the threshold and `multi` that were used
    reviewed: Reviewed = field(default_factory=dict)

    @property
    def lines(self) -> list[TagLine]:
        classes = self.tagger.classes
        return [as_line(tag, classes) for tag in self.tags]

    def to_frame(self) -> pandas.DataFrame:
        return as_frame(COLUMNS, (line.cells() for line in self.lines))

    def write(self, run: Run) -> None:
        write_tag_page(run, self.tagger, self.tags, self.options["threshold"])
        self._finish(run, {})

    def _finish(self, run: Run, quality: Mapping[str, Any]) -> None:
        tagger, lines, options = self.tagger, self.lines, dict(self.options)
        model, given = tagger.describe(), given_tags(lines, self.reviewed)
        with progress.stage("Writing the tags"):
            write_tags(run.output(FILE), lines)
            if options["xmp"]:
                by_picture = {tag.picture: given[tag.picture.name] for tag in self.tags}
                write_sidecars(run.output, by_picture, model["label"], options["xmp_names"])
            if collection := self.opened.collection:
                column, multi = options["column"], options["multi"]
                options["column"] = write_tagged_copy(run, collection, column, given, multi, model["label"])
        keywords = tagger.keywords if isinstance(tagger, subjects.SubjectTagger) else ()
        self.opened.finish_run(
            run,
            options,
            [class_file(options["classes"])],
            model=model,
            classes=tagger.labels,
            synonyms={term.label: term.synonyms for term in tagger.classes if term.synonyms},
            broader={keyword.term.label: keyword.broader for keyword in keywords if keyword.broader},
            quality={"pictures": len(lines), "tagged": sum(bool(line.tags) for line in lines), **quality},
        )


@dataclass(kw_only=True)
class Adapting(Tagging):
    """The same, with the adapted model, which `save` writes too."""

    command = "adapt"
    verdict: str  # which tagger was kept, and why
    sample_size: int
    adaptation: Adaptation | None = None  # None for subjects

    def write(self, run: Run) -> None:
        save_tagger(run.output("model"), self.tagger, self.sample_size)
        quality, maps = {"kept": self.tagger.kind, "verdict": self.verdict}, None
        if self.adaptation:
            quality, maps = quality | self.adaptation.record(), draw_maps(self.adaptation, self.options["seed"])
        write_tag_page(run, self.tagger, self.tags, self.options["threshold"], self.verdict, self.adaptation, maps)
        self._finish(run, quality)
