"""`--recipe paper`: InfoMSD's fixed teacher, made from text, and its student. It assumes classes of equal size."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from museumtag import progress
from museumtag.adapt import guard
from museumtag.adapt.classes import class_sentences, with_synonyms
from museumtag.adapt.distil import train_student
from museumtag.adapt.neighbours import NeighbourGraph, whitened
from museumtag.adapt.recipe import MOST_PICTURES, StudentRecipe
from museumtag.adapt.selection import PictureSample, Selection
from museumtag.adapt.student import Head
from museumtag.adapt.tagger import Tagger
from museumtag.adapt.teacher import pseudo_label
from museumtag.models.training import Batch, Schedule, train

_TEXT_STEPS, _TEXT_NOISE, _TEXT_SMOOTHING, _TEXT_RATE = 500, 0.1, 0.1, 5e-4
_TEMPLATES_A_NAME = 28  # as many sentences as LaFTer has for a class
_VARIATIONS = (
    "{}.", "{}, seen from close by.", "{}, seen from far away.", "this is {}.", "{}, in colour.",
    "{}, in black and white.", "{}, a little blurred.", "{}, in sharp detail.", "{}, brightly lit.",
    "{}, in poor light.", "{}, cropped.", "{}, at a low resolution.", "{}, from an archive.", "a typical example: {}.",
)  # fmt: skip
_BALANCING_ROUNDS = 50


def adapt_as_in_paper(zero_shot: Tagger, sample: PictureSample, recipe: StudentRecipe, work: Path | None) -> Selection:
    """Hard labels from a fixed teacher, equal shares, and a student that is always kept."""
    classes, plain = len(zero_shot.classes), sample.embeddings.plain
    # The paper's heads read embeddings at their own length.
    named = Head(zero_shot.head.weight / plain.norm(dim=1).mean(), unit=False)
    checked = sample[:MOST_PICTURES]
    scores = zero_shot.logits(checked.embeddings)
    graph, origin, head = None, "the zero-shot tagger", named
    if not guard.too_few(scores):
        points = whitened(F.normalize(checked.embeddings.plain, dim=1))
        graph = NeighbourGraph(points, classes)
        # The best labels to be had without people only choose the teacher. The student never sees them.
        reference = pseudo_label(scores, graph, points).beliefs.argmax(1)
        from_text = train_on_text(zero_shot, recipe.schedule.seed)
        origin, head = _best_teacher(named, from_text, checked.embeddings.plain, reference)
    teacher = replace(zero_shot, head=head, kind="teacher")
    targets = F.one_hot(teacher.logits(sample.embeddings).argmax(1), classes).float()
    student = train_student(teacher, sample, targets, torch.full((classes,), 1 / classes), recipe, work)

    logits = [teacher.logits(checked.embeddings), student.logits(student.look(checked.pictures))]
    verdict = f"The paper's recipe always keeps its student. Its teacher was {origin}."
    selection = Selection(student, logits[1], verdict, evening=1, recipe=recipe, parameters=student.parameters)
    if graph is None:
        return selection
    kinds = zero_shot.kind, teacher.kind, student.kind
    diagnostics = tuple(guard.diagnose(kind, each, scores, graph) for kind, each in zip(kinds, (scores, *logits)))
    if diagnostics[-1].agreement < diagnostics[0].agreement:
        progress.note("This model may be worse than zero-shot tagging: look-alikes agree less. Try the default recipe.")
    return replace(selection, diagnostics=diagnostics)


def train_on_text(tagger: Tagger, seed: int) -> Head:
    """LaFTer's text-only stage. Noise stands in for the gap between a sentence's embedding and a picture's."""
    machine = tagger.backbone.machine
    embedded = class_sentences(tagger.backbone, with_synonyms(tagger.classes), varied(tagger.templates))
    sentences, owners = (each.to(machine.device) for each in embedded)
    linear = nn.Linear(sentences.shape[1], len(tagger.classes), bias=False)
    nn.init.zeros_(linear.weight)  # no sentence would undo a random start in the directions that only pictures have

    def loss(batch: Batch) -> Tensor:
        noise = torch.special.ndtri(batch.random(sentences.shape[1]).clamp_min(1e-7)).to(machine.device)
        logits = linear(sentences[batch.examples] + _TEXT_NOISE * noise)
        return F.cross_entropy(logits, owners[batch.examples], label_smoothing=_TEXT_SMOOTHING)

    schedule = Schedule(_TEXT_STEPS, len(sentences), _TEXT_RATE, shape="constant", seed=seed)
    train(linear, loss, len(sentences), schedule, machine, "Learning from the class names")
    return Head(linear.weight.cpu(), unit=False)


def varied(templates: Sequence[str]) -> list[str]:
    """The templates, and variations on them."""
    every = [variation.replace("{}", template.rstrip(".")) for variation in _VARIATIONS for template in templates]
    return every[: max(_TEMPLATES_A_NAME, len(templates))]


def _best_teacher(named: Head, from_text: Head, embeddings: Tensor, reference: Tensor) -> tuple[str, Head]:
    """The head that agrees most with the `reference` labels. A text-only head is often worse than the zero-shot one."""
    heads = {
        "the zero-shot tagger": named,
        "the zero-shot tagger, with its classes evened out": _balanced(named, embeddings),
        "the text-only classifier": from_text,
        "the text-only classifier, with its classes evened out": _balanced(from_text, embeddings),
    }
    return max(heads.items(), key=lambda each: int((each[1](embeddings).argmax(1) == reference).sum()))


def _balanced(head: Head, embeddings: Tensor) -> Head:
    """With the biases that give every class an equal share of the pictures (Sinkhorn's iteration)."""
    logits, bias = head(embeddings).detach(), torch.zeros(len(head.weight))
    for _ in range(_BALANCING_ROUNDS):
        shares = (logits + bias).softmax(1).mean(0).clamp_min(1e-9)
        bias -= (shares * len(bias)).log()
    return Head(head.weight, bias, unit=False)
