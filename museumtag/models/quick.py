"""A backbone that looks at a picture in half the time, for jobs that compare a collection's pictures with each other.

Merging tokens halves the work and loses some detail. The middle block's patches have it, and cost nothing more, so
their mean is put after the embedding. Texts have zeros there, and compare with pictures as before.
"""

from collections.abc import Sequence
from functools import cached_property
from importlib.metadata import version

import torch
import torch.nn.functional as F
from torch import Tensor

from museumtag.files import fingerprint
from museumtag.models.backbone import Backbone
from museumtag.models.keys import code_key
from museumtag.models.machine import Machine
from museumtag.models.merging import Tokens
from museumtag.models.tower import PictureTower

DETAIL_WIDTH = 256
_KEPT_AT_FIRST = 0.72  # the share of the tokens that enter the first block
_KEPT_FROM_DEPTH = {0.2: 0.56, 0.45: 0.4, 0.6: 0.24}  # the same further on, by the share of the blocks passed
_DETAIL_DEPTH = 0.45


class _MergingTower(PictureTower):
    def forward(self, pixels: Tensor) -> Tensor:
        if not self.blocks:
            return F.pad(super().forward(pixels), (0, DETAIL_WIDTH))
        tokens = Tokens.unmerged(self.stem(pixels))
        count, depth = tokens.sizes.shape[1], len(self.blocks)
        keep = {int(passed * depth): max(2, round(share * count)) for passed, share in _KEPT_FROM_DEPTH.items()}
        keep[depth - 1] = 1  # only the class token is read afterwards
        tokens = tokens.merged(max(2, round(_KEPT_AT_FIRST * count)))
        patches = tokens.values[:, 1:]
        for number, block in enumerate(self.blocks):
            tokens = tokens.through(block, keep.get(number))  # type: ignore[arg-type]
            if number <= _DETAIL_DEPTH * depth and number < depth - 1:
                patches = tokens.values[:, 1:]
        # Each token counts once whatever its size, so that the backdrop counts for little.
        detail = F.layer_norm(patches.float(), patches.shape[-1:]).mean(1)
        parts = self.head(tokens.values).float(), F.adaptive_avg_pool1d(detail, DETAIL_WIDTH)
        return torch.cat([F.normalize(part, dim=-1) for part in parts], dim=1)


class QuickBackbone(Backbone):
    """Its embeddings are wider than a `Backbone`'s and cannot be mixed with them. It is not for tuning."""

    tower_class = _MergingTower

    def __init__(self, name: str, machine: Machine) -> None:
        super().__init__(name, machine)
        self.width += DETAIL_WIDTH
        self.logit_scale *= 2**0.5  # half of a unit vector's squared length is detail, which texts lack

    @cached_property
    def key(self) -> str:
        # With a release of open_clip whose encoder cannot be opened up, the embeddings are of another kind.
        return fingerprint(super().key, code_key("models/quick.py", "models/merging.py"), version("open_clip_torch"))

    @property
    def batch_size(self) -> int:
        return 2 * super().batch_size

    def encode_texts(self, texts: Sequence[str]) -> Tensor:
        return F.pad(super().encode_texts(texts), (0, DETAIL_WIDTH))


def quickest_backbone(name: str, machine: Machine) -> Backbone:
    """A `QuickBackbone` for CLIP's own vision transformer on a CPU. Other models have no class token to go by."""
    plain = Backbone(name, machine)
    vision = plain.config["vision_cfg"]
    is_clips = isinstance(vision.get("layers"), int) and "timm_model_name" not in vision
    has_class_token = is_clips and vision.get("pool_type", "tok") == "tok"
    return QuickBackbone(name, machine) if has_class_token and not machine.is_gpu else plain
