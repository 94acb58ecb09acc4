"""A pretrained open_clip model. Nothing is loaded until it is needed, and then only the tower in use."""

import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal

import numpy as np
import torch
from PIL import Image, ImageOps
from safetensors import SafetensorError, safe_open
from torch import Tensor
lazy import open_clip
lazy from accelerate import init_empty_weights
lazy from open_clip.model import CustomTextCLIP, convert_to_custom_text_state_dict
lazy from safetensors.torch import load_file

from museumtag import progress
from museumtag.errors import MuseumtagError
from museumtag.files import fingerprint
from museumtag.models.keys import code_key
from museumtag.models.machine import Machine
from museumtag.models.tower import PictureTower
from museumtag.models.weights import locate

Fit = Literal["shortest", "squash", "longest"]  # open_clip's words for centre-crop, stretch and pad
_WEIGHTS_FILE = "open_clip_model.safetensors"


class Backbone:
    tower_class = PictureTower

    def __init__(self, name: str, machine: Machine) -> None:
        self.machine = machine
        self.weights = locate(name)
        self.name, self.revision = self.weights.name, self.weights.revision
        try:
            config = json.loads((self.weights.folder / "open_clip_config.json").read_bytes())
            self.config, self.preprocessing = config["model_cfg"], config["preprocess_cfg"]
            with safe_open(self.weights.folder / _WEIGHTS_FILE, "pt") as file:
                self.logit_scale = float(file.get_tensor("logit_scale").exp())
                self.logit_bias = float(file.get_tensor("logit_bias")) if "logit_bias" in set(file.keys()) else 0.0
        except (OSError, ValueError, KeyError, SafetensorError) as error:
            raise self._damaged(error) from error
        self.width: int = self.config["embed_dim"]
        self.side = int(np.max(self.config["vision_cfg"].get("image_size", 224)))
        self.fit: Fit = self.preprocessing.get("resize_mode", "shortest")

    @property
    def key(self) -> str:
        """Differs whenever embeddings would: by weights, preprocessing, number format or code."""
        code = code_key("models/backbone.py", "models/tower.py", "models/int8.py")
        return fingerprint(
            self.revision, self.config, self.preprocessing, self.machine.dtype, self.machine.has_int8, code
        )

    @property
    def batch_size(self) -> int:
        """For inference. On a CPU about 400 tokens are the fastest, as they stay in the processor's cache."""
        patch = self.config["vision_cfg"].get("patch_size", 16)
        return 256 if self.machine.is_gpu else max(1, 400 // (self.side // patch) ** 2)

    def describe(self) -> dict[str, str]:
        return {"name": self.name, "revision": self.revision, "device": str(self.machine.device)}

    def pixels(self, image: Image.Image, fit: Fit | None = None, side: int | None = None) -> np.ndarray:
        """An RGB picture as the square of uint8 pixels that a tower takes."""
        square = (side or self.side,) * 2
        resample = Image.Resampling[self.preprocessing.get("interpolation", "bicubic").upper()]
        match fit or self.fit:
            case "shortest":
                image = ImageOps.fit(image, square, resample)
            case "longest":
                # The colour of the corners continues the photographer's backdrop.
                corners = [image.getpixel((x, y)) for x in (0, image.width - 1) for y in (0, image.height - 1)]
                backdrop = tuple(int(level) for level in np.median(np.array(corners), axis=0))
                size = [max(1, round(square[0] * length / max(image.size))) for length in image.size]
                image = ImageOps.pad(image.resize((size[0], size[1]), resample), square, resample, backdrop)
            case _:
                image = image.resize(square, resample)
        return np.asarray(image)

    def new_tower(self) -> PictureTower:
        """A float32 picture tower of the caller's own, on the device, with every parameter frozen."""
        visual = self._load("visual")
        tower = self.tower_class(visual, self.preprocessing["mean"], self.preprocessing["std"], self.side)
        return tower.to(self.machine.device).eval().requires_grad_(False)

    @cached_property
    def tower(self) -> PictureTower:
        """The shared picture tower, in the fastest form that this machine has. For inference only."""
        return self.new_tower().freeze(self.machine.dtype, self.machine.has_int8, self.side)

    @torch.inference_mode()
    def encode_texts(self, texts: Sequence[str]) -> Tensor:
        tokens = self.tokenizer(list(texts))
        if getattr(self._text, "attn_mask", None) is not None and getattr(self._text, "pool_type", "") == "argmax":
            # In a causal tower nothing after the end mark can matter, so the padding is cut off.
            tokens = tokens[:, : int(tokens.argmax(1).max()) + 1]
        return self._text(tokens.to(self.machine.device)).float()

    @cached_property
    def tokenizer(self) -> Any:
        return open_clip.get_tokenizer(f"local-dir:{self.weights.folder}")

    @cached_property
    def _text(self) -> Any:
        text = self._load("text").eval().requires_grad_(False)
        # The word table can be most of a gigabyte. Left as it is, only the rows in use are read from disk.
        words, text.token_embedding = text.token_embedding, None
        text.to(self.machine.dtype).token_embedding = words
        return text.to(self.machine.device)

    def _load(self, part: str) -> Any:
        with progress.stage("Loading the model"):
            if self.config["text_cfg"].get("hf_model_name") or "multimodal_cfg" in self.config:
                raise MuseumtagError(f"{self.name} is a kind of model that museumtag cannot use. Try siglip2.")
            config = {name: value for name, value in self.config.items() if name != "custom_text"}
            with init_empty_weights(include_buffers=False), torch.random.fork_rng(devices=[]):
                tower = getattr(CustomTextCLIP(**config), part)
            try:
                state = convert_to_custom_text_state_dict(load_file(self.weights.folder / _WEIGHTS_FILE))
                own = {name.removeprefix(f"{part}."): state[name] for name in state if name.startswith(f"{part}.")}
                tower.load_state_dict(own, assign=True)
            except (RuntimeError, SafetensorError) as error:
                raise self._damaged(error) from error
            return tower.float()

    def _damaged(self, error: Exception) -> MuseumtagError:
        return MuseumtagError(
            f"{self.weights.folder} is not a whole open_clip model ({str(error).splitlines()[0]}). It needs "
            f"open_clip_config.json and {_WEIGHTS_FILE}; `museumtag weights remove` clears a damaged download."
        )
