"""The two trainings: a classifier from text alone, and the student from its teacher."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from museumtag.adapt.classes import class_sentences
from museumtag.adapt.recipe import Recipe
from museumtag.adapt.student import Head, Student
from museumtag.adapt.tagger import Tagger
from museumtag.adapt.views import Views
from museumtag.files import fingerprint
from museumtag.models.training import Batch, Schedule, train

_TEXT_STEPS, _TEXT_NOISE = 500, 0.1


def train_on_text(tagger: Tagger, seed: int) -> Head:
    """LaFTer's text-only stage. Noise stands in for the gap between a sentence's embedding and a picture's."""
    machine = tagger.backbone.machine
    embedded = class_sentences(tagger.backbone, tagger.classes, tagger.templates)
    sentences, owners = (each.to(machine.device) for each in embedded)
    torch.manual_seed(seed)
    linear = nn.Linear(sentences.shape[1], len(tagger.classes), bias=False)

    def loss(batch: Batch) -> Tensor:
        noise = torch.special.ndtri(batch.random(sentences.shape[1]).clamp_min(1e-7)).to(machine.device)
        logits = linear(sentences[batch.examples] + _TEXT_NOISE * noise)
        return F.cross_entropy(logits, owners[batch.examples], label_smoothing=0.1)

    schedule = Schedule(_TEXT_STEPS, len(sentences), 5e-4, weight_decay=0.01, shape="constant", seed=seed)
    train(linear, loss, len(sentences), schedule, machine, "Learning from the class names")
    return Head(linear.weight.cpu(), unit=False)


def train_student(
    teacher: Tagger,
    views: Views,
    keys: Sequence[str],
    targets: Tensor,
    shares: Tensor,
    recipe: Recipe,
    work: Path | None,
) -> Tagger:
    """Train on `views` of the pictures with these content keys, for which the teacher says `targets`."""
    machine, scale = teacher.backbone.machine, recipe.head_scale
    torch.manual_seed(recipe.schedule.seed)
    student = Student(teacher.backbone, recipe.first_block, recipe.prompts)
    # Adam moves every weight at one pace, so the head's large weights are trained at a smaller size.
    head = teacher.head.scaled(1 / scale)
    name = fingerprint(keys, targets.numpy(), teacher.describe(), recipe)
    targets, shares = targets.to(machine.device), shares.to(machine.device)
    train(
        nn.ModuleDict({"student": student, "head": head}),
        lambda batch: scale * head(student(views(batch))),
        len(keys),
        recipe.schedule,
        machine,
        "Training the student",
        joint_loss=lambda logits, examples: recipe.loss(logits, targets[examples], shares),
        checkpoint=work / f"student-{name}.safetensors" if work else None,
    )
    head = head.cpu().scaled(scale)
    return replace(teacher, head=head, kind="student", first_block=recipe.first_block, learned=student.learned())
