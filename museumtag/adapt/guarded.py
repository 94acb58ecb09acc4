"""The default recipe: a teacher that sees through the backbone and DINOv2, and a student of the backbone alone."""

from dataclasses import dataclass, replace
from pathlib import Path

import torch.nn.functional as F
from torch import Tensor

from museumtag.adapt import guard
from museumtag.adapt.distil import train_student
from museumtag.adapt.neighbours import NeighbourGraph, look_alike_spaces
from museumtag.adapt.recipe import StudentRecipe
from museumtag.adapt.selection import PictureSample, Selection
from museumtag.adapt.student import Head
from museumtag.adapt.tagger import Tagger
from museumtag.adapt.teacher import fit_head, pseudo_label
from museumtag.models.dinov2 import Dinov2

_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.15, 500


@dataclass(frozen=True)
class _Taught:
    """A teacher that the guard has kept, with what it was made from."""

    selection: Selection
    sample: PictureSample  # as the teacher sees it
    beliefs: Tensor
    graph: NeighbourGraph


def adapt_with_guard(
    zero_shot: Tagger, sample: PictureSample, recipe: StudentRecipe | None, insist: bool, work: Path | None
) -> Selection:
    """With `insist`, the student of `recipe` is trained even where it is unlikely to be kept."""
    scores = zero_shot.logits(sample.embeddings)
    if reason := guard.too_few(scores):
        return Selection(zero_shot, scores, f"The zero-shot tagger was kept: {reason}.")
    teacher = replace(zero_shot, kind="teacher", second_view=Dinov2(zero_shot.backbone.machine))
    sample = replace(sample, embeddings=teacher.look(sample.pictures))
    both = sample.embeddings.own
    near, classmates = look_alike_spaces(both, zero_shot.backbone.width)
    graph = NeighbourGraph(near, len(zero_shot.classes))
    labels = pseudo_label(scores, graph, classmates)
    teacher = replace(teacher, head=_two_view_head(zero_shot, both, labels.beliefs))
    logits = teacher.logits(sample.embeddings)
    diagnostics = tuple(
        guard.diagnose(tagger.kind, each, scores, graph) for tagger, each in ((zero_shot, scores), (teacher, logits))
    )
    if reason := guard.against_teacher(diagnostics[1], diagnostics[0]):
        return Selection(zero_shot, scores, f"The zero-shot tagger was kept: {reason}.", diagnostics)
    verdict = "The improved teacher was kept: no student was trained."
    selection = Selection(teacher, logits, verdict, diagnostics, labels.evening)
    if recipe is None:
        return selection
    return _try_student(zero_shot, _Taught(selection, sample, labels.beliefs, graph), recipe, insist, work)


def _try_student(
    zero_shot: Tagger, taught: _Taught, recipe: StudentRecipe, insist: bool, work: Path | None
) -> Selection:
    """The student's job is to tag new pictures as the teacher would, so both are tried on pictures held out."""
    selection, sample, beliefs = taught.selection, taught.sample, taught.beliefs
    held = min(_MOST_HELD_OUT, round(_HELD_OUT_SHARE * len(sample)))
    plain, both = F.normalize(sample.embeddings.plain, dim=1), sample.embeddings.own

    def fidelity(logits: Tensor) -> float:
        return float((logits[:held].argmax(1) == beliefs[:held].argmax(1)).float().mean())

    wanted = fidelity(_two_view_head(zero_shot, both[held:], beliefs[held:])(both[:held]))
    start = replace(zero_shot, head=fit_head(plain[held:], zero_shot.head, beliefs[held:]))
    if not insist and not guard.is_within_reach(fidelity(start.head(plain[:held])), wanted):
        return replace(selection, verdict="The improved teacher was kept: a student was unlikely to match it.")

    recipe = replace(recipe, pictures=min(recipe.pictures, len(sample) - held))
    rows = slice(held, held + recipe.pictures)
    student = train_student(start, sample[rows], beliefs[rows], beliefs.mean(0), recipe, work)
    # It trained on altered views, perhaps of only some pictures. Its head is fitted again to them all, as they are.
    own = F.normalize(student.look(sample.pictures).own, dim=1)
    student = replace(student, head=fit_head(own[held:], student.head, beliefs[held:]))
    logits = student.head(own).detach()
    first, teacher = selection.diagnostics
    teacher = replace(teacher, fidelity=wanted)
    learned = guard.diagnose(student.kind, logits, zero_shot.head(plain).detach(), taught.graph)
    learned = replace(learned, fidelity=fidelity(logits))
    selection = replace(selection, diagnostics=(first, teacher, learned), recipe=recipe, parameters=student.parameters)
    if reason := guard.against_student(learned, teacher):
        return replace(selection, verdict=f"The improved teacher was kept: {reason}.")
    verdict = "The student was kept: it tags as the teacher does, with one model in place of two."
    return replace(selection, tagger=student, logits=logits, verdict=verdict)


def _two_view_head(zero_shot: Tagger, both: Tensor, beliefs: Tensor) -> Head:
    """It starts as the zero-shot head, which reads only the backbone's part of each embedding."""
    width = zero_shot.backbone.width
    weight = F.pad(zero_shot.head.weight, (0, both.shape[1] - width)) / both[0, :width].norm()
    return fit_head(both, Head(weight), beliefs)
