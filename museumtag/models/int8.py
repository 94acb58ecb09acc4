"""8-bit matrix products for frozen layers on a CPU, through the oneDNN kernels that ship in torch."""

from functools import cache

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from museumtag import progress

_ROUNDER = 2**23  # added to a float32, it leaves the nearest whole number in the lowest bits
_MOST_ERROR = 0.05  # rounding accounts for about 0.01
_SAME_SIZED_INTEGER = {torch.bfloat16: torch.int16, torch.float32: torch.int32}


class Int8Linear(nn.Module):
    """Weights are scaled per output and inputs per token, so a picture's result does not depend on its batch."""

    def __init__(self, linear: nn.Linear, dtype: torch.dtype, floor: float | None = None) -> None:
        """`floor` is a small negative number that inputs never go below, as after an activation."""
        super().__init__()
        weight = linear.weight.detach().float()
        self.scales = _largest_pair(weight).clamp_min(1e-8) / 127
        self.zeros = torch.zeros(len(weight), dtype=torch.long)
        self.packed = torch.ops.onednn.qlinear_prepack((weight / self.scales[:, None]).round().to(torch.int8), None)
        self.bias = linear.bias.detach().to(dtype)
        self.floor = floor

    def forward(self, tokens: Tensor) -> Tensor:
        if self.floor is None:
            zero, step = 128, _peaks(tokens.abs()).clamp_min_(1e-6) / 126
        else:  # nearly all 256 levels can go to the positive side
            zero, step = 16, (_peaks(tokens) / 236).clamp_min_(-self.floor / 15)
        scaled = tokens.to(torch.float32, copy=True).mul_(1 / step.float())
        # Inputs must be unsigned: with signed ones oneDNN picks a kernel thousands of times slower.
        levels = scaled.add_(_ROUNDER + zero).view(torch.int32).to(torch.uint8)
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, zero, self.packed, self.scales, self.zeros, None, 1.0, 0, tokens.dtype, "none", [], ""
        )
        return torch.addcmul(self.bias, product, step, out=product)


@cache
def works(dtype: torch.dtype) -> bool:
    """The kernels are private to torch, so another release may lack them or read their arguments otherwise."""
    generator, linear = torch.Generator().manual_seed(0), nn.Linear(1, 1, device="meta")
    linear.weight, linear.bias = (nn.Parameter(torch.randn(shape, generator=generator)) for shape in ((64, 64), (64,)))
    tokens = torch.randn(2, 8, 64, generator=generator)
    try:
        with torch.no_grad():
            exact = F.linear(tokens, linear.weight, linear.bias)
            if (Int8Linear(linear, dtype)(tokens.to(dtype)) - exact).norm() < _MOST_ERROR * exact.norm():
                return True
    except AttributeError, RuntimeError, TypeError:
        pass
    progress.note(f"The 8-bit picture encoder does not work with torch {torch.__version__}, so a slower one is used.")
    return False


def _largest_pair(weight: Tensor) -> Tensor:
    """For each output, the largest weight or sum of two neighbours.

    Without VNNI, a processor adds neighbouring products in 16 bits. Scaled by this, they cannot overflow.
    """
    pairs = F.pad(weight, (0, weight.shape[1] % 2)).unflatten(1, (-1, 2)).sum(2)
    return torch.maximum(weight.abs().amax(1), pairs.abs().amax(1))


def _peaks(tokens: Tensor) -> Tensor:
    """Each token's largest number, if that is positive. Such floats sort as their bits do, which is far quicker."""
    return tokens.view(_SAME_SIZED_INTEGER[tokens.dtype]).amax(-1, keepdim=True).view(tokens.dtype)


def quick_activation(widen: nn.Linear, activation: nn.Module, narrow: nn.Linear) -> tuple[nn.Module, float]:
    """The same activation through a faster kernel, and the least that it gives. May rescale the layers round it."""
    if type(activation).__name__ != "QuickGELU":
        # GELU's tanh form, six times slower on a CPU, differs from it by much less than one 8-bit level.
        return nn.GELU(), -0.18
    widen.weight.data, widen.bias.data = widen.weight * 1.702, widen.bias * 1.702
    narrow.weight.data = narrow.weight / 1.702
    return nn.SiLU(inplace=True), -0.28


def even_out(norm: nn.LayerNorm, linear: nn.Linear, sample: Tensor) -> None:
    """Move scale from a norm's few huge channels into the next layer's weights (SmoothQuant), changing no result.

    Left alone, those channels would use up the 256 levels. They are the same for any picture, so noise finds them.
    """
    peaks = norm(sample).abs().amax((0, 1)).clamp_min(1e-2)
    shift = (peaks / linear.weight.abs().amax(0).clamp_min(1e-4)).sqrt()
    norm.weight.data, norm.bias.data = norm.weight / shift, norm.bias / shift
    linear.weight.data = linear.weight * shift
