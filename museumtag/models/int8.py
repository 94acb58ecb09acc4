"""8-bit matrix products for frozen layers on a CPU, through the oneDNN kernels that ship in torch."""

import torch
from torch import Tensor, nn

_LEAST_AFTER_GELU = 0.18


class Int8Linear(nn.Module):
    """Weights are scaled per output and inputs per token, so a picture's result does not depend on its batch."""

    def __init__(self, linear: nn.Linear, dtype: torch.dtype, after_gelu: bool = False) -> None:
        super().__init__()
        weight = linear.weight.detach().float()
        self.scales = weight.abs().amax(1).clamp_min(1e-8) / 127
        self.zeros = torch.zeros(len(weight), dtype=torch.long)
        self.packed = torch.ops.onednn.qlinear_prepack((weight / self.scales[:, None]).round().to(torch.int8), None)
        self.bias = linear.bias.detach().to(dtype)
        self.after_gelu = after_gelu

    def forward(self, tokens: Tensor) -> Tensor:
        if self.after_gelu:
            # These are hardly ever negative, so nearly all 256 levels go to the positive side.
            zero, step = 16, (tokens.amax(-1, keepdim=True) / 236).clamp_min_(_LEAST_AFTER_GELU / 15)
        else:
            zero, step = 128, tokens.abs().amax(-1, keepdim=True).clamp_min_(1e-6) / 126
        # Inputs must be unsigned: with signed ones oneDNN picks a kernel thousands of times slower.
        levels = (tokens / step).round_().add_(zero).to(torch.uint8)
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, zero, self.packed, self.scales, self.zeros, None, 1.0, 0, tokens.dtype, "none", [], ""
        )
        return torch.addcmul(self.bias, product, step, out=product)


def even_out(norm: nn.LayerNorm, linear: nn.Linear, sample: Tensor) -> None:
    """Move scale from a norm's few huge channels into the next layer's weights (SmoothQuant), changing no result.

    Left alone, those channels would use up the 256 levels. They are the same for any picture, so noise finds them.
    """
    peaks = norm(sample).abs().amax((0, 1)).clamp_min(1e-2)
    shift = (peaks / linear.weight.abs().amax(0).clamp_min(1e-4)).sqrt()
    norm.weight.data, norm.bias.data = norm.weight / shift, norm.bias / shift
    linear.weight.data = linear.weight * shift
