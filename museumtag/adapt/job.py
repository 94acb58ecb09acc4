"""`adapt`: from class names and unlabelled pictures to a tagger, by way of a teacher and a student."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal

from museumtag.adapt.calibration import class_reliability
from museumtag.adapt.guarded import adapt_with_guard
from museumtag.adapt.paper import adapt_as_in_paper
from museumtag.adapt.recipe import GPU_MINUTES, MOST_PICTURES, StudentRecipe, fitted_recipe, paper_recipe
from museumtag.adapt.selection import PictureSample, Selection, sample_rows
from museumtag.adapt.tagger import Embeddings, Tagger
from museumtag.adapt.tagging import THRESHOLD, Tag, decide_tags, require_readable
from museumtag.errors import MuseumtagError
from museumtag.images.picture import Picture
from museumtag.models.cache import content_keys

MOST_CLASSES = 5_000
_MINUTES_FOR_BLOCKS = 2.0  # on a CPU, when only --blocks asks for a student


@dataclass(frozen=True)
class Settings:
    recipe: Literal["default", "paper"] = "default"
    minutes: float | None = None  # for the default recipe's student
    blocks: int | None = None
    seed: int = 0
    threshold: float = THRESHOLD
    epochs: int | None = None  # for the paper's


@dataclass(frozen=True)
class Adaptation:
    tagger: Tagger
    tags: list[Tag]
    embeddings: Embeddings  # of the same pictures
    selection: Selection
    sample_size: int  # how many different pictures it learned from
    zero_shot: Tagger
    before: list[Tag]  # the zero-shot tagger's

    @property
    def changed(self) -> int:
        return sum(new.best != old.best for new, old in zip(self.tags, self.before))

    def record(self) -> dict[str, Any]:
        """How the tagger was chosen, for `run.json`."""
        selection, recipe = self.selection, self.selection.recipe
        evidence = {
            each.kind: {"agreement": each.agreement, "support": each.support, "fidelity": each.fidelity}
            for each in selection.diagnostics
        }
        student = recipe and {**asdict(recipe), "steps": recipe.steps, "parameters": selection.parameters}
        return {"evening": selection.evening, "evidence": evidence, "changed": self.changed, "student": student}


def adapt(zero_shot: Tagger, pictures: Sequence[Picture], settings: Settings, work: Path | None = None) -> Adaptation:
    """Adapt `zero_shot` to the pictures and tag them. Training resumes from a checkpoint in `work`."""
    if not 2 <= len(zero_shot.classes) <= MOST_CLASSES:
        raise MuseumtagError(
            f"Adapting takes between 2 and {MOST_CLASSES:,} classes, and the list has {len(zero_shot.classes):,}. "
            "Give one class a line, or use `museumtag tag`."
        )
    if settings.recipe == "paper":
        zero_shot.backbone.tower.require_blocks()
        sample = _draw_sample(zero_shot, pictures, len(pictures), settings.seed)
        recipe = paper_recipe(zero_shot.backbone, len(sample), settings.epochs, settings.seed)
        selection = adapt_as_in_paper(zero_shot, sample, recipe, work)
    else:
        sample = _draw_sample(zero_shot, pictures, MOST_PICTURES, settings.seed)
        insist = bool(settings.minutes or settings.blocks)
        selection = adapt_with_guard(zero_shot, sample, _student_recipe(zero_shot, len(sample), settings), insist, work)

    tagger = selection.tagger
    if tagger is not zero_shot:
        scores = zero_shot.logits(sample.embeddings[: len(selection.logits)])
        tagger = replace(tagger, reliability=class_reliability(selection.logits, scores))
    embeddings = tagger.look(pictures)
    tags = decide_tags(tagger, pictures, embeddings, settings.threshold)
    before = decide_tags(zero_shot, pictures, Embeddings(embeddings.plain, embeddings.plain), settings.threshold)
    return Adaptation(tagger, tags, embeddings, selection, len(sample), zero_shot, before)


def _draw_sample(tagger: Tagger, pictures: Sequence[Picture], most: int, seed: int) -> PictureSample:
    keys = content_keys(pictures)
    rows = sample_rows(keys, most, seed)
    embeddings = tagger.look([pictures[row] for row in rows])
    require_readable(embeddings.readable)
    rows = [row for row, readable in zip(rows, embeddings.readable.tolist()) if readable]
    return PictureSample([pictures[row] for row in rows], [keys[row] for row in rows], embeddings[embeddings.readable])


def _student_recipe(zero_shot: Tagger, pictures: int, settings: Settings) -> StudentRecipe | None:
    """On a CPU a student costs more time than it will ever save, so there it is trained only when asked for."""
    minutes = settings.minutes
    if minutes is None:
        minutes = GPU_MINUTES if zero_shot.backbone.machine.is_gpu else _MINUTES_FOR_BLOCKS if settings.blocks else 0
    return fitted_recipe(zero_shot.backbone, pictures, minutes, settings.blocks, settings.seed)
