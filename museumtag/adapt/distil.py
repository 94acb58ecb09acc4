"""Training the student on its teacher's labels."""

from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor, nn

from museumtag.adapt.recipe import StudentRecipe
from museumtag.adapt.selection import PictureSample
from museumtag.adapt.student import Student
from museumtag.adapt.tagger import Tagger
from museumtag.adapt.views import cached_tokens, picture_views, token_views
from museumtag.files import fingerprint
from museumtag.models.embedding import encode_pictures
from museumtag.models.training import Batch, train

_PICTURES_FOR_PROMPTS = 16


def train_student(
    start: Tagger, sample: PictureSample, targets: Tensor, shares: Tensor, recipe: StudentRecipe, work: Path | None
) -> Tagger:
    """Train a student that begins with the head of `start`, which reads the backbone alone, to say `targets`."""
    backbone, scale = start.backbone, recipe.head_scale
    machine = backbone.machine
    if recipe.first_block:
        views = token_views(cached_tokens(backbone, sample.pictures, recipe.first_block), recipe.kept_tokens)
    else:
        views = picture_views(backbone, sample.pictures, recipe.schedule)
    torch.manual_seed(recipe.schedule.seed)
    student = Student(backbone, recipe.first_block, recipe.prompts)
    student.prompts.data += _mean_patch(start, sample[:_PICTURES_FOR_PROMPTS], recipe.first_block)
    for layer in student.tower.blocks.modules():
        if isinstance(layer, nn.Linear):  # frozen, so autocast would convert its weights again at every step
            layer.to(machine.dtype)
    # Adam moves every weight at one pace, so the head's large weights are trained at a smaller size.
    head = start.head.scaled(1 / scale)
    name = fingerprint(sample.keys, targets.numpy(), start.describe(), recipe.without_end())
    targets, shares = targets.to(machine.device), shares.to(machine.device)

    def forward(batch: Batch) -> Tensor:
        return scale * head(student(views(batch), recipe.prompts_at(batch.step)))

    standing = train(
        nn.ModuleDict({"student": student, "head": head}),
        forward,
        len(sample),
        recipe.schedule,
        machine,
        "Training the student",
        joint_loss=lambda logits, examples: recipe.loss(logits, targets[examples], shares),
        checkpoint=work / f"student-{name}.safetensors" if work else None,
    )
    learned = student.learned()
    learned["prompts"] = learned["prompts"][: recipe.prompts_at(standing.step - 1)]
    return replace(
        start, head=head.cpu().scaled(scale), kind="student", first_block=recipe.first_block, learned=learned
    )


def _mean_patch(tagger: Tagger, sample: PictureSample, block: int) -> Tensor:
    """A prompt that starts as an ordinary patch disturbs the tower far less than a random one."""
    tower = tagger.backbone.tower

    def encode(pixels: Tensor) -> Tensor:
        return tower.through(tower.stem(pixels), 0, block)[:, 1:].float().mean(1)

    encoded = encode_pictures(tagger.backbone, sample.pictures, encode, "Preparing the student")
    return torch.cat([means for _, means in encoded]).mean(0)
