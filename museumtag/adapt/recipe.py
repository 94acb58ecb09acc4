"""What the student trains and for how long. It follows from the options and the kind of machine, never the clock."""

import math
from dataclasses import dataclass, replace

import torch

from museumtag.adapt.loss import InformationLoss
from museumtag.adapt.student import token_shape
from museumtag.models.backbone import Backbone
from museumtag.models.machine import Machine
from museumtag.models.training import Schedule

MOST_PICTURES = 20_000  # to learn from; the rest of a larger collection is only tagged
GPU_MINUTES = 5.0
_MOST_TOKEN_BYTES = 1.1e9
_PROMPTS, _BATCH, _MOST_EPOCHS = 4, 128, 10
_KEPT_TOKENS = 0.5
_DEPTHS, _FEWEST_EPOCHS = (4, 2, 1), 4  # short of the whole tower, the deepest that gets this many epochs is trained
_RATE_FOR_WHOLE_TOWER, _RATE_FOR_LAST_BLOCKS = 3e-4, 1e-3
_HEAD_SCALE = 0.3  # of the backbone's logit scale
_PAPER_PROMPTS, _PAPER_BATCH, _PAPER_EPOCHS, _PAPER_FEWEST_STEPS = 50, 50, 10, 200
_PAPER_STEPS_A_PROMPT = 3
# A Mac shares its memory with everything else, and a CPU swaps; only CUDA can be left to say when it has run out.
_MOST_ACTIVATION_BYTES = 2.5e9
_ACTIVATIONS = 12  # numbers that a block keeps for the backward pass, for each number of each token
# The operations that a processor could have done in the time that it takes to augment one picture.
_AUGMENTING = 1e9


@dataclass(frozen=True)
class StudentRecipe:
    pictures: int  # how many the student learns from
    first_block: int  # 0: the whole tower, on augmented pictures. Later: the last blocks, on cached tokens
    prompts: int
    schedule: Schedule
    loss: InformationLoss
    kept_tokens: float = 1.0  # of cached tokens, the share in each view
    head_scale: float = 1.0  # how many times faster the head learns
    steps_a_prompt: int = 0  # the prompts come in one by one at this pace; 0 for all at once

    def prompts_at(self, step: int) -> int:
        return min(self.prompts, 1 + step // self.steps_a_prompt) if self.steps_a_prompt else self.prompts

    def without_end(self) -> StudentRecipe:
        """What a checkpoint depends on. At a constant rate, a longer training goes on from a shorter one's."""
        return replace(self, schedule=replace(self.schedule, epochs=0)) if self.schedule.shape == "constant" else self

    @property
    def steps(self) -> int:
        return self.schedule.epochs * math.ceil(self.pictures / self.schedule.batch_size)


def paper_recipe(backbone: Backbone, pictures: int, epochs: int | None, seed: int) -> StudentRecipe:
    """The paper leaves the weights of the loss's terms open. With weights of one the student only copies its teacher.

    Fifty untrained prompts at once put the student at chance, and a small collection's ten epochs are too few steps to
    recover. So the prompts come in one by one, and the epochs are raised where need be.
    """
    epochs = epochs or max(_PAPER_EPOCHS, math.ceil(_PAPER_FEWEST_STEPS / math.ceil(pictures / _PAPER_BATCH)))
    at_once = _most_at_once(backbone, len(backbone.tower.blocks), _PAPER_PROMPTS)
    schedule = Schedule(epochs, _PAPER_BATCH, 5e-4, 1e-4, shape="constant", seed=seed, most_at_once=at_once)
    loss = InformationLoss(entropy=3, diversity=5, smoothing=0.1)
    return StudentRecipe(pictures, 0, _PAPER_PROMPTS, schedule, loss, steps_a_prompt=_PAPER_STEPS_A_PROMPT)


def fitted_recipe(
    backbone: Backbone, pictures: int, minutes: float, blocks: int | None, seed: int
) -> StudentRecipe | None:
    """The deepest student that `minutes` pay a few epochs for, or None where there is to be none."""
    machine = backbone.machine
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

    def examples(trained: int) -> int:
        return pictures if trained == depth else cached

    depths = [min(blocks, depth)] if blocks else [depth, *(trained for trained in _DEPTHS if trained < depth)]
    trained = next((each for each in depths if affordable_views(each) >= _FEWEST_EPOCHS * examples(each)), depths[-1])
    count = min(examples(trained), max(_BATCH, int(affordable_views(trained))))
    epochs = min(_MOST_EPOCHS, max(1, int(affordable_views(trained) / count)))
    rate = _RATE_FOR_WHOLE_TOWER if trained == depth else _RATE_FOR_LAST_BLOCKS
    at_once = _most_at_once(backbone, trained, _PROMPTS)
    schedule = Schedule(epochs, _BATCH, rate, weight_decay=0, warmup_steps=3, seed=seed, most_at_once=at_once)
    loss = InformationLoss(entropy=0.5, diversity=1)
    return StudentRecipe(
        count, depth - trained, _PROMPTS, schedule, loss, _KEPT_TOKENS, _HEAD_SCALE * backbone.logit_scale
    )


def _most_at_once(backbone: Backbone, blocks: int, prompts: int) -> int | None:
    """How many examples' activations may be held at a time."""
    machine = backbone.machine
    if machine.device.type == "cuda":
        return None
    tokens, width = token_shape(backbone.tower, backbone.side)
    return max(
        1, int(_MOST_ACTIVATION_BYTES / (blocks * (tokens + prompts) * width * _ACTIVATIONS * machine.dtype.itemsize))
    )


def _operations_a_second(machine: Machine) -> float:
    """Nominal speeds of a mid-range GPU and of two processor cores. More devices finish the same steps sooner."""
    if machine.is_gpu:
        return 2e13 if machine.device.type == "cuda" else 2e12
    return 1.5e11 if machine.dtype == torch.float32 else 5e11
