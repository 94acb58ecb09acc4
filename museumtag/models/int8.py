"""8-bit matrix products for frozen layers on a CPU, through the oneDNN kernels that ship in torch."""

import torch
from torch import Tensor, nn


class Int8Linear(nn.Module):
    """Weights are scaled per output and inputs per token, so a picture's result does not depend on its batch."""

    def __init__(self, linear: nn.Linear, dtype: torch.dtype) -> None:
        super().__init__()
        weight = linear.weight.detach().float()
        self.scales = weight.abs().amax(1).clamp_min(1e-8) / 127
        self.zeros = torch.zeros(len(weight), dtype=torch.long)
        self.packed = torch.ops.onednn.qlinear_prepack((weight / self.scales[:, None]).round().to(torch.int8), None)
        self.bias = (torch.zeros(len(weight)) if linear.bias is None else linear.bias.detach()).to(dtype)

    def forward(self, tokens: Tensor) -> Tensor:
        step = tokens.abs().amax(-1, keepdim=True).clamp_min_(1e-6) / 126
        # Inputs must be unsigned: with signed ones oneDNN picks a kernel thousands of times slower.
        levels = (tokens / step).round_().add_(128).to(torch.uint8)
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, 128, self.packed, self.scales, self.zeros, None, 1.0, 0, tokens.dtype, "none", [], ""
        )
        return torch.addcmul(self.bias, product, step, out=product)
