"""From pictures to their subject keywords, by way of whatever there is to learn from."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch

from museumtag import progress
from museumtag.adapt.guard import FEWEST_PICTURES
from museumtag.adapt.recipe import MOST_PICTURES
from museumtag.adapt.selection import sample_rows
from museumtag.adapt.subjects.learning import learn_from_pictures, learn_from_review
from museumtag.adapt.subjects.tagger import Mentioned, Reviewed, SubjectTagger, decide_subjects
from museumtag.adapt.tagging import Tag
from museumtag.errors import MuseumtagError
from museumtag.images.picture import Picture
from museumtag.models.cache import content_keys
from museumtag.models.subjects import THRESHOLD

MOST_PAIRS = 250_000_000  # of a picture and a keyword; each takes eight bytes


@dataclass(frozen=True)
class Subjects:
    tagger: SubjectTagger
    tags: list[Tag]
    sample_size: int  # how many different pictures it learned from without labels
    threshold: float
    reviewed: Reviewed

    @property
    def verdict(self) -> str:
        if self.sample_size:
            return f"Each keyword was adjusted to {self.sample_size:,} pictures."
        return f"Nothing was learned without labels: that takes at least {FEWEST_PICTURES} different pictures."


def tag_subjects(
    tagger: SubjectTagger,
    pictures: Sequence[Picture],
    threshold: float | None,
    mentioned: Mentioned,
    reviewed: Reviewed,
    adapting: bool = False,
    seed: int = 0,
) -> Subjects:
    """Unless `adapting`, no picture's keywords depend on another picture that nobody has reviewed."""
    if len(pictures) * len(tagger.keywords) > MOST_PAIRS:
        raise MuseumtagError(
            f"With {len(tagger.keywords):,} keywords, --multi takes {MOST_PAIRS // len(tagger.keywords):,} pictures at "
            f"a time, and there are {len(pictures):,}. Shorten the list, or tag the pictures folder by folder."
        )
    threshold = THRESHOLD if threshold is None else threshold
    evidence, sample_size = tagger.look(pictures, mentioned), 0
    if adapting:
        rows = torch.tensor(sample_rows(content_keys(pictures), MOST_PICTURES, seed))
        if len(rows := rows[evidence.readable[rows]]) >= FEWEST_PICTURES:
            tagger, sample_size = learn_from_pictures(tagger, evidence, rows), len(rows)
    if count := sum(picture.name in reviewed for picture in pictures):
        tagger = learn_from_review(tagger, pictures, evidence, reviewed)
        progress.note(f"Reviewed pictures that it learned from: {count:,}.")
    tags = decide_subjects(tagger, pictures, evidence, threshold, reviewed)
    return Subjects(tagger, tags, sample_size, threshold, reviewed)
