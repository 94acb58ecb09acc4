"""What the student trains and for how long. It follows from the options and the kind of machine, never the clock."""

import math
from dataclasses import dataclass

import torch

from museumtag.adapt.loss import InformationLoss
from museumtag.adapt.student import token_shape
from museumtag.models.backbone import Backbone
from museumtag.models.machine import Machine
from museumtag.models.training import Schedule

MOST_PICTURES = 20_000  # to learn from; the rest of a larger collection is only tagged
CPU_MINUTES, GPU_MINUTES = 0.5, 5.0
_MOST_TOKEN_BYTES = 1.1e9
_PROMPTS, _BATCH, _MOST_EPOCHS = 4, 128, 10
_KEPT_TOKENS = 0.5
# The operations that a processor could have done in the time that it takes to augment one picture.
_AUGMENTING = 1e9


@dataclass(frozen=True)
class Recipe:
    pictures: int  # how many the student learns from
    first_block: int  # 0: the whole tower, on augmented pictures. Later: the last blocks, on cached tokens
    prompts: int
    schedule: Schedule
    loss: InformationLoss
    kept_tokens: float = 1.0  # of cached tokens, the share in each view
    head_scale: float = 1.0  # how many times faster the head learns

    @property
    def steps(self) -> int:
        return self.schedule.epochs * math.ceil(self.pictures / self.schedule.batch_size)


def paper_recipe(pictures: int, seed: int) -> Recipe:
    """The paper leaves the weights of the loss's terms open. Here they are all one."""
    schedule = Schedule(10, 50, 5e-4, weight_decay=1e-4, shape="constant", seed=seed)
    return Recipe(pictures, 0, 50, schedule, InformationLoss(entropy=1, diversity=1, smoothing=0.1))


def fitted_recipe(
    backbone: Backbone, pictures: int, minutes: float | None, blocks: int | None, seed: int
) -> Recipe | None:
    """The deepest student that `minutes` pay a few epochs for, or None where there is to be none."""
    machine = backbone.machine
    if minutes is None:
        minutes = GPU_MINUTES if machine.is_gpu else CPU_MINUTES
    if not minutes or not (depth := len(backbone.tower.blocks)):
        return None
    budget = 60 * minutes * _operations_a_second(machine)
    tokens, width = token_shape(backbone.tower, backbone.side)
    cached = min(pictures, int(_MOST_TOKEN_BYTES / (2 * tokens * width)))

    def affordable_views(trained: int) -> float:
        length = _PROMPTS + tokens * (1 if trained == depth else _KEPT_TOKENS)
        # Forwards and backwards cost the same, since the large weights need no gradient.
        view = 2 * trained * length * (24 * width**2 + 4 * length * width)
        return budget / (view + _AUGMENTING * (trained == depth and not machine.is_gpu))

    def pupils(trained: int) -> int:
        return pictures if trained == depth else cached

    depths = [min(blocks, depth)] if blocks else [depth, *(trained for trained in (4, 2, 1) if trained < depth)]
    trained = next((each for each in depths if affordable_views(each) >= 4 * pupils(each)), depths[-1])
    count = min(pupils(trained), max(_BATCH, int(affordable_views(trained))))
    epochs = min(_MOST_EPOCHS, max(1, int(affordable_views(trained) / count)))
    whole = trained == depth
    schedule = Schedule(epochs, _BATCH, 3e-4 if whole else 1e-3, weight_decay=0, warmup_steps=3, seed=seed)
    loss = InformationLoss(entropy=0.5, diversity=1)
    return Recipe(count, depth - trained, _PROMPTS, schedule, loss, _KEPT_TOKENS, head_scale=0.3 * backbone.logit_scale)


def _operations_a_second(machine: Machine) -> float:
    """Nominal speeds of a mid-range GPU and of two processor cores. More devices finish the same steps sooner."""
    if machine.is_gpu:
        return 2e13 if machine.device.type == "cuda" else 2e12
    return 1.5e11 if machine.dtype == torch.float32 else 5e11
