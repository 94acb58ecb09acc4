"""InfoMSD's student: the picture tower with a few learned prompt tokens, its LayerNorms and a linear head."""

import math
from collections.abc import Mapping

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from museumtag.models.backbone import Backbone
from museumtag.models.tower import PictureTower

# Where each kind of tower keeps the norm that comes before its first block.
_STEM_NORMS = ("visual.ln_pre", "visual.trunk.norm_pre")
_PROMPT_SIZE = 0.0625


class Head(nn.Linear):
    """Embeddings to a logit for each class. The paper's reads them as they are; ours, at unit length."""

    def __init__(self, weight: Tensor, bias: Tensor | None = None, unit: bool = True) -> None:
        super().__init__(weight.shape[1], len(weight), bias is not None, device="meta")
        self.weight = nn.Parameter(weight.detach().float().clone())
        if bias is not None:
            self.bias = nn.Parameter(bias.detach().float().clone())
        self.unit = unit

    def scaled(self, factor: float) -> Head:
        return Head(**{name: factor * each for name, each in self.state_dict().items()}, unit=self.unit)

    def forward(self, embeddings: Tensor) -> Tensor:
        embeddings = embeddings.to(self.weight)
        # Classes differ in the third digit of a cosine, which half precision does not have.
        with torch.autocast(embeddings.device.type, enabled=False):
            return super().forward(F.normalize(embeddings, dim=-1) if self.unit else embeddings)


class Student(nn.Module):
    """The blocks from `first_block` on, where the prompts enter. Earlier blocks are left to the shared tower."""

    def __init__(self, backbone: Backbone, first_block: int, prompts: int) -> None:
        super().__init__()
        self.first_block = first_block
        self.tower: PictureTower = backbone.new_tower()
        self.tower.require_blocks()
        count, width = token_shape(self.tower, backbone.side)
        self.leading = count - math.isqrt(count) ** 2
        drawn = torch.empty(prompts, width).uniform_(-_PROMPT_SIZE, _PROMPT_SIZE)
        self.prompts = nn.Parameter(drawn.to(backbone.machine.device))
        passed = (*_STEM_NORMS, *(f"blocks.{block}." for block in range(first_block))) if first_block else ()
        for name, layer in self.tower.named_modules():
            if isinstance(layer, nn.LayerNorm) and not name.startswith(passed):
                layer.requires_grad_(True)

    def forward(self, inputs: Tensor, prompts_in_use: int | None = None) -> Tensor:
        """Embeddings from pixels or, if the student starts at a later block, from the tokens that enter it."""
        tokens = inputs if self.first_block else self.tower.stem(inputs)
        tokens = tokens.to(self.prompts)
        prompts = self.prompts[:prompts_in_use].expand(len(tokens), -1, -1)
        # The prompts go between the class token, if there is one, and the patches.
        tokens = torch.cat([tokens[:, : self.leading], prompts, tokens[:, self.leading :]], 1)
        return self.tower.finish(tokens, self.first_block)

    def learned(self) -> dict[str, Tensor]:
        return {name: each.detach().cpu().clone() for name, each in self.named_parameters() if each.requires_grad}


def token_shape(tower: PictureTower, side: int) -> torch.Size:
    """How many tokens a picture makes, and their width."""
    return tower.stem(torch.zeros(1, side, side, 3, dtype=torch.uint8)).shape[1:]


def frozen_student(backbone: Backbone, first_block: int, learned: Mapping[str, Tensor]) -> Student:
    """A trained student in the fastest form that this machine has. For inference only."""
    student = Student(backbone, first_block, len(learned["prompts"]))
    student.load_state_dict(learned, strict=False)
    student.requires_grad_(False).tower.freeze(backbone.machine.dtype, backbone.machine.has_int8, backbone.side)
    student.prompts.data = student.prompts.data.to(backbone.machine.dtype)
    return student.eval()
