"""`adapt`: from class names and unlabelled pictures to a tagger, by way of a teacher and a student."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor

from museumtag import progress
from museumtag.adapt import guard
from museumtag.adapt.calibration import tempered
from museumtag.adapt.distil import train_on_text, train_student
from museumtag.adapt.guard import Evidence
from museumtag.adapt.neighbours import Neighbours
from museumtag.adapt.recipe import MOST_PICTURES, Recipe, fitted_recipe, paper_recipe
from museumtag.adapt.tagger import Seen, Tagger
from museumtag.adapt.tagging import Policy, Tag, judge, require_readable
from museumtag.adapt.teacher import fit_head, teach
from museumtag.adapt.views import cached_tokens, picture_views, token_views
from museumtag.errors import MuseumtagError
from museumtag.files import fingerprint
from museumtag.images.picture import Picture
from museumtag.models.cache import content_keys

MOST_CLASSES = 5_000


@dataclass(frozen=True)
class Settings:
    recipe: str = "default"  # or "paper"
    minutes: float | None = None
    blocks: int | None = None
    seed: int = 0
    policy: Policy = Policy()  # noqa: RUF009


@dataclass(frozen=True)
class Lesson:
    """What was learned, and why that tagger was kept."""

    tagger: Tagger
    verdict: str
    evidence: tuple[Evidence, ...] = ()
    evening: float = 0.0
    recipe: Recipe | None = None  # None if no student was trained
    trained: int = 0  # parameters


@dataclass(frozen=True)
class Adaptation:
    lesson: Lesson
    zero_shot: Tagger
    studied: int  # how many different pictures it learned from
    seen: Seen
    tags: list[Tag]
    before: list[Tag]  # the zero-shot tagger's


@dataclass(frozen=True)
class _Study:
    """The different, readable pictures to learn from, in a random order. The student gets the first of them."""

    pictures: list[Picture]
    keys: list[str]
    plain: Tensor
    tokens: Tensor | None  # as they enter the student's first block
    rows: Tensor  # for each of the student's pictures, its row of `tokens`


def adapt(zero_shot: Tagger, pictures: Sequence[Picture], settings: Settings, work: Path | None = None) -> Adaptation:
    """Adapt `zero_shot` to the pictures and tag them. Training resumes from a checkpoint in `work`."""
    if not 2 <= len(zero_shot.classes) <= MOST_CLASSES:
        raise MuseumtagError(
            f"Adapting takes between 2 and {MOST_CLASSES:,} classes, and the list has {len(zero_shot.classes):,}. "
            "Give one class a line, or use `museumtag tag`."
        )
    keys = content_keys(pictures)
    by_key = dict(zip(keys, pictures))
    # Ordered by content, so that copies, file names and folders make no difference.
    order = sorted(by_key, key=lambda key: fingerprint(settings.seed, key))
    if settings.recipe == "paper":
        zero_shot.backbone.tower.require_blocks()
        recipe: Recipe | None = paper_recipe(len(order), settings.seed)
    else:
        order = order[:MOST_PICTURES]
        minutes = settings.minutes if len(order) >= guard.FEWEST_PICTURES else 0
        recipe = fitted_recipe(zero_shot.backbone, len(order), minutes, settings.blocks, settings.seed)
    study = _study(zero_shot, [by_key[key] for key in order], order, recipe)
    if recipe:
        recipe = replace(recipe, pictures=len(study.rows))
    if recipe and settings.recipe == "paper":
        lesson, own = _as_in_the_paper(zero_shot, study, recipe, work)
    else:
        lesson, own = _guarded(zero_shot, study, recipe, work)
        head = tempered(lesson.tagger.head, own, zero_shot.head(study.plain[: len(own)]))
        lesson = replace(lesson, tagger=replace(lesson.tagger, head=head))

    # Only the pictures that this tagger has not met yet go through it.
    met, tried = study.keys[: len(own)], set(order) - set(study.keys[len(own) :])
    others = [key for key in by_key if key not in tried]
    more = lesson.tagger.look([by_key[key] for key in others])
    places = {key: place for place, key in enumerate([*met, *others])}
    blank = torch.zeros(1, own.shape[1])
    seen = Seen(torch.cat([study.plain[: len(own)], more.plain, blank]), torch.cat([own, more.own, blank]))
    seen = seen[torch.tensor([places.get(key, -1) for key in keys])]
    tags = judge(lesson.tagger, pictures, seen, settings.policy)
    before = judge(zero_shot, pictures, Seen(seen.plain, seen.plain), settings.policy)
    return Adaptation(lesson, zero_shot, len(study.keys), seen, tags, before)


def _study(tagger: Tagger, pictures: list[Picture], keys: list[str], recipe: Recipe | None) -> _Study:
    pupils = recipe.pictures if recipe else 0
    if recipe and recipe.first_block:
        tokens, plain = cached_tokens(tagger.backbone, pictures[:pupils], recipe.first_block)
        plain = torch.cat([plain, tagger.look(pictures[pupils:]).plain])
    else:
        tokens, plain = None, tagger.look(pictures).plain
    seen = Seen(plain, plain)
    require_readable(seen)
    rows = seen.readable.nonzero()[:, 0]
    kept = rows.tolist()
    return _Study(
        [pictures[row] for row in kept], [keys[row] for row in kept], plain[rows], tokens, rows[rows < pupils]
    )


def _guarded(zero_shot: Tagger, study: _Study, recipe: Recipe | None, work: Path | None) -> tuple[Lesson, Tensor]:
    """The default recipe. Returns too what the kept tagger's head reads, for the first pictures of the study."""
    scores, unit = zero_shot.head(study.plain).detach(), F.normalize(study.plain, dim=1)
    if reason := guard.too_few(scores):
        return Lesson(zero_shot, f"The zero-shot tagger was kept: {reason}."), study.plain
    neighbours = Neighbours(unit, len(zero_shot.classes))
    teaching = teach(scores, neighbours)
    teacher = replace(zero_shot, head=fit_head(unit, zero_shot.head, teaching.beliefs), kind="teacher")
    start, taught = (guard.weigh(each.kind, each.head(unit), scores, neighbours) for each in (zero_shot, teacher))
    if reason := guard.against_teacher(taught, start):
        return Lesson(zero_shot, f"The zero-shot tagger was kept: {reason}.", (start, taught)), study.plain
    lesson = Lesson(
        teacher, "The improved teacher was kept: no student was trained.", (start, taught), teaching.evening
    )
    if recipe is None or recipe.pictures < guard.FEWEST_PICTURES:
        return lesson, study.plain

    count = recipe.pictures
    student, own = _distil(teacher, study, teaching.beliefs[:count], teaching.beliefs.mean(0), recipe, work)
    if count < len(unit):
        neighbours = Neighbours(unit[:count], len(zero_shot.classes))
    start, taught, learned = evidence = _compare([zero_shot, teacher], student, study.plain[:count], own, neighbours)
    lesson = replace(lesson, evidence=evidence, recipe=recipe, trained=_parameters(student))
    if reason := guard.against_student(learned, taught):
        return replace(lesson, verdict=f"The improved teacher was kept: {reason}."), study.plain
    return replace(lesson, tagger=student, verdict="The student was kept: look-alikes agree most under it."), own


def _as_in_the_paper(zero_shot: Tagger, study: _Study, recipe: Recipe, work: Path | None) -> tuple[Lesson, Tensor]:
    """A fixed teacher from text alone, hard labels, equal shares and no guard."""
    teacher = replace(zero_shot, head=train_on_text(zero_shot, recipe.schedule.seed), kind="teacher")
    classes = len(zero_shot.classes)
    targets = F.one_hot(teacher.head(study.plain).argmax(1), classes).float()
    student, own = _distil(teacher, study, targets, torch.full((classes,), 1 / classes), recipe, work)
    lesson = Lesson(student, "The paper's recipe always keeps its student.", (), 1, recipe, _parameters(student))
    if len(own) < guard.FEWEST_PICTURES:
        return lesson, own
    plain = study.plain[:MOST_PICTURES]
    neighbours = Neighbours(F.normalize(plain, dim=1), classes)
    evidence = _compare([zero_shot, teacher], student, plain, own[:MOST_PICTURES], neighbours)
    if reason := guard.against_student(evidence[-1], evidence[0]):
        progress.note(
            f"This model may be worse than zero-shot tagging: {reason}. The default recipe guards against that."
        )
    return replace(lesson, evidence=evidence), own


def _distil(
    teacher: Tagger, study: _Study, targets: Tensor, shares: Tensor, recipe: Recipe, work: Path | None
) -> tuple[Tagger, Tensor]:
    """Train a student, and return it with its embeddings of the pictures that it learned from."""
    backbone, pictures, keys = teacher.backbone, study.pictures[: recipe.pictures], study.keys[: recipe.pictures]
    if study.tokens is None:
        student = train_student(teacher, picture_views(backbone, pictures), keys, targets, shares, recipe, work)
        return student, student.look(pictures).own
    views = token_views(study.tokens, study.rows, recipe.kept_tokens)
    student = train_student(teacher, views, keys, targets, shares, recipe, work)
    return student, student.read_tokens(study.tokens, study.rows)


def _compare(
    earlier: list[Tagger], student: Tagger, plain: Tensor, own: Tensor, neighbours: Neighbours
) -> tuple[Evidence, ...]:
    """The evidence for each of the `earlier` taggers, the zero-shot one first, and then for the student."""
    logits = {each.kind: each.head(plain).detach() for each in earlier} | {student.kind: student.head(own).detach()}
    return tuple(guard.weigh(kind, each, logits[earlier[0].kind], neighbours) for kind, each in logits.items())


def _parameters(student: Tagger) -> int:
    return sum(math.prod(each.shape) for each in (*student.learned.values(), *student.head.parameters()))
