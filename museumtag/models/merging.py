"""Running a vision transformer on fewer tokens, by merging those that repeat others, such as a plain backdrop.

A merged token is the mean of its patches, and is attended to as if they were all still there (ToMe: Bolya and others,
2023). The tokens that stay are those that the class token attends to (EViT: Liang and others, 2022) and that no other
can stand for. Every picture keeps the same number, so its result does not depend on its batch.
"""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from museumtag.models.tower import Block, attention_weights

_CROWDING_POWER = 4  # only close likenesses count towards how typical a token is


@dataclass(frozen=True)
class Tokens:
    values: Tensor  # [pictures, tokens, channels]; the class token comes first and is never merged
    sizes: Tensor  # [pictures, tokens]: how many patches each stands for

    @classmethod
    def unmerged(cls, values: Tensor) -> Tokens:
        return cls(values, torch.ones(values.shape[:2], device=values.device))

    def through(self, block: Block, keep: int | None = None) -> Tokens:
        """One block, with all but `keep` tokens merged between its attention and its costlier feed-forward part."""
        query, key, value = block.split_heads(self.values)
        weights = attention_weights(query, key, self.sizes.log().to(key.dtype)[:, None, None])
        tokens = Tokens(block.join_heads(self.values, weights @ value), self.sizes)
        if keep is not None:
            tokens = tokens.merged(keep, importance=weights[:, :, 0].float().mean(1))
        return Tokens(block.feed(tokens.values), tokens.sizes)

    def merged(self, keep: int, importance: Tensor | None = None) -> Tokens:
        """The class token and `keep` - 1 others. Without `importance`, a crowd keeps its most typical token."""
        if keep == 1:
            return Tokens(self.values[:, :1], self.sizes[:, :1])
        values = self.values.float()
        directions = F.normalize(values, dim=-1)
        likeness = directions @ directions.mT
        likeness[:, :, 0] = -1
        merit = likeness.clamp_min(0).pow(_CROWDING_POWER).sum(2) if importance is None else importance
        rank = merit.argsort(stable=True).argsort()  # without ties, or twins would both stay
        # What is lost by merging a token is its distance from the nearest one that outranks it.
        nearest = likeness.masked_fill(rank[:, None, :] <= rank[:, :, None], -1).amax(2)
        loss = (1 - nearest) * (self.sizes if importance is None else importance)
        loss[:, 0] = torch.inf
        kept = loss.topk(keep).indices
        groups = likeness.take_along_dim(kept[:, None], 2)[:, :, 1:].argmax(2) + 1
        groups.scatter_(1, kept, torch.arange(keep, device=kept.device).expand_as(kept))
        members = F.one_hot(groups, keep).mT * self.sizes[:, None]
        sizes = members.sum(2)
        return Tokens((members / sizes[..., None] @ values).to(self.values.dtype), sizes)
