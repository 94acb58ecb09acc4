"""What a recipe starts from and what it ends with."""

from collections.abc import Sequence
from dataclasses import dataclass

from torch import Tensor

from museumtag.adapt.guard import Diagnostics
from museumtag.adapt.recipe import StudentRecipe
from museumtag.adapt.tagger import Embeddings, Tagger
from museumtag.files import fingerprint
from museumtag.images.picture import Picture


@dataclass(frozen=True)
class PictureSample:
    """Different, readable pictures to learn from, in a random order."""

    pictures: list[Picture]
    keys: list[str]  # of their contents
    embeddings: Embeddings

    def __len__(self) -> int:
        return len(self.pictures)

    def __getitem__(self, rows: slice) -> PictureSample:
        return PictureSample(self.pictures[rows], self.keys[rows], self.embeddings[rows])


@dataclass(frozen=True)
class Selection:
    """The tagger that was kept, and why."""

    tagger: Tagger
    logits: Tensor  # its own, for the first pictures of the sample
    verdict: str
    diagnostics: tuple[Diagnostics, ...] = ()
    evening: float = 0.0
    recipe: StudentRecipe | None = None  # None if no student was trained
    parameters: int = 0  # that the student trained


def sample_rows(keys: Sequence[str], most: int, seed: int) -> list[int]:
    """One position for each different content, shuffled by it, so that copies, names and folders make no difference."""
    rows = {key: row for row, key in enumerate(keys)}
    return [rows[key] for key in sorted(rows, key=lambda key: fingerprint(seed, key))[:most]]
