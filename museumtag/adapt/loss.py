"""InfoMSD's loss: follow the teacher, be decided about each picture, and keep the classes' shares."""

from dataclasses import dataclass

import torch.nn.functional as F
from torch import Tensor

_TINY = 1e-8


@dataclass(frozen=True)
class InformationLoss:
    """The weights of the terms beside the cross-entropy, whose own weight is one."""

    entropy: float
    diversity: float
    smoothing: float = 0.0

    def __call__(self, logits: Tensor, targets: Tensor, shares: Tensor) -> Tensor:
        """`targets` are the teacher's probabilities. With equal `shares`, diversity is the paper's plus a constant."""
        logs = logits.log_softmax(1)
        entropy = -(logs.exp() * logs).sum(1).mean()
        mean = logs.exp().mean(0)
        divergence = (mean * ((mean + _TINY).log() - (shares + _TINY).log())).sum()
        following = F.cross_entropy(logits, targets, label_smoothing=self.smoothing)
        return following + self.entropy * entropy + self.diversity * divergence
