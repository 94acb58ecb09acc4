"""open_clip's picture encoders opened up into stem, blocks and head.

CLIP's own transformer and timm's (SigLIP) name their parts differently. Here both look alike, so that
prompts, cached activations, dense features and 8-bit layers are each written once.
"""

from contextlib import suppress
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from museumtag.errors import MuseumtagError
from museumtag.models.int8 import Int8Linear, even_out, quick_activation

_SAME = 0.9999  # a cosine


def attention_weights(query: Tensor, key: Tensor, bias: Tensor | None = None) -> Tensor:
    scores = query * query.shape[-1] ** -0.5 @ key.mT
    return (scores if bias is None else scores + bias).softmax(-1)


def attention(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    if query.is_cpu:  # where two plain products are up to twice as fast as the fused kernel
        return attention_weights(query, key) @ value
    return F.scaled_dot_product_attention(query, key, value)


class Block(nn.Module):
    """A pre-norm transformer block made of the pretrained block's own layers."""

    qkv: Any  # like the other linear layers, it may be replaced by an 8-bit one

    def __init__(self, block: Any) -> None:
        super().__init__()
        attn, mlp = block.attn, block.mlp
        self.heads: int = attn.num_heads
        if hasattr(block, "ln_1"):
            qkv = nn.Linear(1, 1)
            qkv.weight, qkv.bias = attn.in_proj_weight, attn.in_proj_bias
            layers = block.ln_1, qkv, attn.out_proj, block.ln_2, mlp.c_fc, mlp.gelu, mlp.c_proj
        else:
            layers = block.norm1, attn.qkv, attn.proj, block.norm2, mlp.fc1, mlp.act, mlp.fc2
        self.norm1, self.qkv, self.mix, self.norm2, self.widen, self.activation, self.narrow = layers

    def forward(self, tokens: Tensor, first_only: bool = False) -> Tensor:
        return self.feed(self._attend(tokens, first_only))

    def quantise(self, sample: Tensor, dtype: torch.dtype) -> Tensor:
        """Change to 8-bit layers. Takes and returns some tokens, which show the size of each channel."""
        even_out(self.norm1, self.qkv, sample)
        self.qkv, self.mix = Int8Linear(self.qkv, dtype), Int8Linear(self.mix, dtype)
        sample = self._attend(sample)
        even_out(self.norm2, self.widen, sample)
        self.activation, floor = quick_activation(self.widen, self.activation, self.narrow)
        self.widen, self.narrow = Int8Linear(self.widen, dtype), Int8Linear(self.narrow, dtype, floor)
        return self.feed(sample)

    def split_heads(self, tokens: Tensor) -> Tensor:
        """Queries, keys and values: [3, pictures, heads, tokens, channels]."""
        return self.qkv(self.norm1(tokens)).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)

    def join_heads(self, tokens: Tensor, attended: Tensor) -> Tensor:
        return tokens + self.mix(attended.transpose(1, 2).flatten(2))

    def feed(self, tokens: Tensor) -> Tensor:
        return tokens + self.narrow(self.activation(self.widen(self.norm2(tokens))))

    def _attend(self, tokens: Tensor, first_only: bool = False) -> Tensor:
        query, key, value = self.split_heads(tokens)
        if first_only:
            tokens, query = tokens[:, :1], query[:, :, :1]
        return self.join_heads(tokens, attention(query, key, value))


class _Patches(nn.Module):
    """A convolution whose windows do not overlap is one matrix product, which takes a CPU half the time."""

    def __init__(self, convolution: nn.Conv2d) -> None:
        super().__init__()
        self.weight, self.bias, self.side = convolution.weight, convolution.bias, convolution.stride[0]

    def forward(self, inputs: Tensor) -> Tensor:
        patches = inputs.unfold(2, self.side, self.side).unfold(3, self.side, self.side).permute(0, 2, 3, 1, 4, 5)
        return F.linear(patches.flatten(3), self.weight.flatten(1), self.bias).permute(0, 3, 1, 2)


class PictureTower(nn.Module):
    """Takes uint8 pixels [pictures, side, side, 3] to embeddings that are not yet of unit length."""

    mean: Tensor
    std: Tensor

    def __init__(self, visual: Any, mean: list[float], std: list[float], side: int) -> None:
        super().__init__()
        self.register_buffer("mean", 255 * torch.tensor(mean)[:, None, None], persistent=False)
        self.register_buffer("std", 255 * torch.tensor(std)[:, None, None], persistent=False)
        self.visual = visual.eval()
        self.trunk_is_timm = hasattr(visual, "trunk")
        self.pools_first_token = not self.trunk_is_timm and getattr(visual, "pool_type", "") == "tok"
        self.blocks = nn.ModuleList()
        self._open_up(side)

    def _open_up(self, side: int) -> None:
        """Take the blocks out of the encoder, if they then compute the same. Otherwise it runs whole, in floats.

        This leans on names that open_clip and timm keep private, and that another release may change.
        """
        visual = self.visual
        owner, name = (
            (visual.trunk, "blocks") if self.trunk_is_timm else (getattr(visual, "transformer", None), "resblocks")
        )
        theirs = getattr(owner, name, [])
        if not len(theirs):
            return
        pixels = _noise(side)[:1]
        with torch.no_grad(), suppress(AttributeError, TypeError, ValueError, RuntimeError):
            if _is_plain(visual, theirs[0]):
                setattr(owner, name, nn.Sequential(theirs[0]))  # the blocks are alike, so trying one will do
                self.blocks.append(Block(theirs[0]))
                if F.cosine_similarity(self.finish(self.stem(pixels)), visual(self.normalise(pixels))).item() > _SAME:
                    self.blocks.extend(map(Block, theirs[1:]))
                    setattr(owner, name, nn.Sequential())
                    _speed_up_patches(
                        *((visual.trunk.patch_embed, "proj") if self.trunk_is_timm else (visual, "conv1"))
                    )
                    return
        self.blocks = nn.ModuleList()
        setattr(owner, name, theirs)

    def require_blocks(self) -> None:
        if not self.blocks:
            raise MuseumtagError(
                "This needs a plain vision transformer as its backbone: use clip or siglip2. If it is one of those, "
                "this release of open_clip_torch or timm is too new for museumtag; upgrade museumtag."
            )

    def normalise(self, pixels: Tensor) -> Tensor:
        """uint8 [pictures, height, width, 3], on any device, to the model's input [pictures, 3, height, width]."""
        # On MPS a copy that does not block may read memory that has been freed since.
        pixels = pixels.to(self.mean.device, non_blocking=self.mean.is_cuda).permute(0, 3, 1, 2).contiguous()
        return pixels.float().sub_(self.mean).div_(self.std).to(next(self.visual.parameters()).dtype)

    def stem(self, pixels: Tensor) -> Tensor:
        """Tokens with their positions, ready for the first block. A class token, if any, comes first."""
        inputs = self.normalise(pixels)
        if not self.trunk_is_timm:
            return self.visual._embeds(inputs)
        trunk = self.visual.trunk
        return trunk.norm_pre(trunk._pos_embed(trunk.patch_embed(inputs)))

    def through(self, tokens: Tensor, start: int = 0, stop: int | None = None) -> Tensor:
        for block in list(self.blocks)[start:stop]:
            tokens = block(tokens)
        return tokens

    def finish(self, tokens: Tensor, start: int = 0) -> Tensor:
        """Embeddings from the tokens that enter block `start`."""
        # Only the class token is read afterwards, which spares most of the last block.
        return self.head(self.blocks[-1](self.through(tokens, start, -1), first_only=self.pools_first_token))

    def head(self, tokens: Tensor) -> Tensor:
        """Embeddings from the tokens that leave the last block."""
        if self.trunk_is_timm:
            return self.visual.head(self.visual.trunk.forward_head(self.visual.trunk.norm(tokens)))
        return self.visual._pool(tokens)[0] @ self.visual.proj

    def forward(self, pixels: Tensor) -> Tensor:
        return self.finish(self.stem(pixels)) if self.blocks else self.visual(self.normalise(pixels))

    def freeze(self, dtype: torch.dtype, int8: bool, side: int) -> PictureTower:
        """Convert in place for the fastest inference. No gradient passes through the result."""
        if int8 and self.blocks:
            sample = self.stem(_noise(side))
            for block in self.blocks:
                sample = block.quantise(sample, dtype)  # type: ignore[operator]
        self.visual.to(dtype)
        self.blocks.to(dtype)
        return self


def _noise(side: int) -> Tensor:
    """Two pictures of nothing, one coarse and one fine."""
    generator = torch.Generator().manual_seed(0)
    noises = [255 * torch.rand(1, 3, grain, grain, generator=generator) for grain in (3, 24)]
    return torch.cat([F.interpolate(noise, side, mode="bilinear") for noise in noises]).permute(0, 2, 3, 1).byte()


def _speed_up_patches(owner: nn.Module, name: str) -> None:
    layer = getattr(owner, name, None)
    if isinstance(layer, nn.Conv2d) and layer.kernel_size == layer.stride and not any(layer.padding):
        setattr(owner, name, _Patches(layer))


def _is_plain(visual: Any, block: Any) -> bool:
    """Whether `Block` computes what `block` does. Other encoders still embed, as a whole."""
    if type(block).__name__ not in ("ResidualAttentionBlock", "Block") or getattr(visual, "attn_pool", None):
        return False
    if "GELU" not in type(getattr(block.mlp, "gelu", None) or getattr(block.mlp, "act", None)).__name__:
        return False
    # Two norms and four linear layers, each with a bias: no layer scale, gate or query norm.
    return len(list(block.parameters())) == 12
