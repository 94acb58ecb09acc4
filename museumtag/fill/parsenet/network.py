"""parseNet: a transformer over a picture and a record's attribute-value pairs, with the wanted cells masked."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from museumtag.models.tower import attention

_POSITIONS = 77


@dataclass(frozen=True)
class Shape:
    width: int = 128
    layers: int = 2
    heads: int = 4
    widening: int = 2
    # The paper gives an attribute and its value a token each, tied by position. Their sum is half the work.
    paired: bool = False


PAPER_SHAPE = Shape(width=512, layers=2, heads=8, widening=4, paired=True)


class ParseNet(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.positions = nn.Parameter(0.01 * torch.randn(_POSITIONS, shape.width)) if shape.paired else None
        self.layers = nn.Sequential(*(_Layer(shape) for _ in range(shape.layers)))
        self.norm = nn.LayerNorm(shape.width)
        self.project = nn.Linear(shape.width, shape.width, bias=False)
        nn.init.normal_(self.project.weight, std=shape.width**-0.5)

    def forward(self, picture: Tensor, attributes: Tensor, values: Tensor) -> Tensor:
        """From [record, width], [cell, width] and [record, cell, width] to what each cell should hold."""
        if self.positions is None:
            tokens = torch.cat([picture[:, None], attributes + values], dim=1)
            return self.project(self.norm(self.layers(tokens)[:, 1:]))
        pairs = torch.stack([attributes.expand_as(values), values], dim=2).flatten(1, 2)
        tokens = torch.cat([picture[:, None], pairs], dim=1)
        return self.project(self.norm(self.layers(tokens + self.positions[: tokens.shape[1]])[:, 2::2]))


class _Layer(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        width, self.heads = shape.width, shape.heads
        self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.qkv, self.mix = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.widen, self.narrow = nn.Linear(width, shape.widening * width), nn.Linear(shape.widening * width, width)
        outputs = (2 * shape.layers * width) ** -0.5
        spreads = {self.qkv: width**-0.5, self.mix: outputs, self.widen: (2 * width) ** -0.5, self.narrow: outputs}
        for linear, spread in spreads.items():
            nn.init.normal_(linear.weight, std=spread)
            nn.init.zeros_(linear.bias)

    def forward(self, tokens: Tensor) -> Tensor:
        query, key, value = self.qkv(self.norm1(tokens)).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        tokens = tokens + self.mix(attention(query, key, value).transpose(1, 2).flatten(2))
        return tokens + self.narrow(F.gelu(self.widen(self.norm2(tokens))))
