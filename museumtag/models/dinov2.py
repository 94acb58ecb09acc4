"""DINOv2, a picture encoder that learned without words. It tells look-alikes better than a backbone does."""

import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from museumtag import progress
from museumtag.errors import MuseumtagError
from museumtag.files import fingerprint
from museumtag.images.picture import Picture
from museumtag.models.backbone import Fit
from museumtag.models.embedding import Embedded, embed_pictures
from museumtag.models.keys import code_key
from museumtag.models.machine import Machine
from museumtag.models.tower import Block
from museumtag.models.weights import locate

GRID = 12  # patches along each side: 168 pixels, which costs half as much as the usual 224
_MEAN, _STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class Dinov2:
    """Nothing is loaded until a picture is missing from the cache."""

    fit: Fit = "squash"

    def __init__(self, machine: Machine, grid: int = GRID) -> None:
        self.machine, self.grid, self.weights = machine, grid, locate("dinov2")
        self.revision = self.weights.revision
        try:
            self.config = json.loads((self.weights.folder / "config.json").read_bytes())
            self.width: int = 2 * self.config["hidden_size"]
            self.side: int = grid * self.config["patch_size"]
        except (OSError, ValueError, KeyError) as error:
            raise self._damaged() from error
        self.batch_size = 256 if machine.is_gpu else max(1, 600 // grid**2)
        self.key = fingerprint(
            "dinov2", self.revision, grid, machine.dtype, code_key("models/dinov2.py", "models/tower.py")
        )

    def embed(self, pictures: Sequence[Picture]) -> Embedded:
        """Cached. Each row is the class token and then the mean patch, neither of unit length."""
        return embed_pictures(self, pictures)

    def pixels(self, image: Image.Image, fit: Fit | None = None) -> np.ndarray:
        return np.asarray(image.resize((self.side, self.side), Image.Resampling.BICUBIC))

    @cached_property
    def tower(self) -> Dinov2Tower:
        with progress.stage("Loading the model"):
            try:
                tower = Dinov2Tower(load_file(self.weights.folder / "model.safetensors"), self.config, self.grid)
            except (OSError, KeyError, RuntimeError, SafetensorError) as error:
                raise self._damaged() from error
            return tower.to(self.machine.device, self.machine.dtype).eval().requires_grad_(False)

    def _damaged(self) -> MuseumtagError:
        return MuseumtagError(
            f"{self.weights.folder} is not a whole DINOv2 model. It needs config.json and model.safetensors; "
            "`museumtag weights remove dinov2` clears a damaged download."
        )


class Dinov2Tower(nn.Module):
    """The network of transformers' `Dinov2Model`, on our own blocks, which spares importing that library."""

    def __init__(self, state: Mapping[str, Tensor], config: Mapping[str, Any], grid: int) -> None:
        super().__init__()
        patch = state["embeddings.patch_embeddings.projection.weight"]
        self.patch_size = patch.shape[-1]
        # Folding the colour statistics into the first layer lets it take the pixels as they are.
        scaled = patch / (255 * torch.tensor(_STD)[:, None, None])
        offset = (scaled * 255 * torch.tensor(_MEAN)[:, None, None]).sum((1, 2, 3))
        middle = 128 * scaled.sum((1, 2, 3))
        self.stem = _linear(scaled.flatten(1), state["embeddings.patch_embeddings.projection.bias"] - offset + middle)
        positions = state["embeddings.position_embeddings"][0]
        trained = round((len(positions) - 1) ** 0.5)
        resized = F.interpolate(positions[1:].T.reshape(1, -1, trained, trained), grid, mode="bicubic")
        self.positions = nn.Parameter(resized[0].flatten(1).T.contiguous())
        self.first = nn.Parameter(state["embeddings.cls_token"] + positions[0])
        layers = (f"encoder.layer.{layer}." for layer in range(config["num_hidden_layers"]))
        self.blocks = nn.Sequential(*(_block(state, layer, config) for layer in layers))
        self.norm = _norm(state, "layernorm", config)

    def tokens(self, pixels: Tensor) -> Tensor:
        """uint8 [pictures, side, side, 3] to the class token and then the patches, row by row."""
        size = self.patch_size
        patches = pixels.to(self.first.device).unfold(1, size, size).unfold(2, size, size).flatten(3).flatten(1, 2)
        tokens = self.stem(patches.to(self.first.dtype) - 128) + self.positions
        return self.norm(self.blocks(torch.cat([self.first.expand(len(tokens), -1, -1), tokens], 1)))

    def forward(self, pixels: Tensor) -> Tensor:
        tokens = self.tokens(pixels).float()
        return torch.cat([tokens[:, 0], tokens[:, 1:].mean(1)], 1)


def _block(state: Mapping[str, Tensor], layer: str, config: Mapping[str, Any]) -> Block:
    def linear(*names: str, scale: str | None = None) -> nn.Linear:
        weight, bias = (torch.cat([state[f"{layer}{name}.{part}"] for name in names]) for part in ("weight", "bias"))
        factor = state[f"{layer}{scale}.lambda1"] if scale else torch.ones(len(bias))
        return _linear(weight * factor[:, None], bias * factor)

    attn = SimpleNamespace(
        num_heads=config["num_attention_heads"],
        qkv=linear(*(f"attention.attention.{name}" for name in ("query", "key", "value"))),
        proj=linear("attention.output.dense", scale="layer_scale1"),
    )
    mlp = SimpleNamespace(fc1=linear("mlp.fc1"), act=nn.GELU(), fc2=linear("mlp.fc2", scale="layer_scale2"))
    norm1, norm2 = (_norm(state, layer + name, config) for name in ("norm1", "norm2"))
    return Block(SimpleNamespace(norm1=norm1, attn=attn, norm2=norm2, mlp=mlp))


def _linear(weight: Tensor, bias: Tensor) -> nn.Linear:
    linear = nn.Linear(weight.shape[1], len(weight), device="meta")
    linear.load_state_dict({"weight": weight, "bias": bias}, assign=True)
    return linear


def _norm(state: Mapping[str, Tensor], name: str, config: Mapping[str, Any]) -> nn.LayerNorm:
    norm = nn.LayerNorm(config["hidden_size"], config["layer_norm_eps"])
    norm.load_state_dict({part: state[f"{name}.{part}"] for part in ("weight", "bias")})
    return norm
