"""Pictures as the input of the models that were trained on ImageNet's colour statistics."""

import numpy as np
import torch
from PIL import Image
from torch import Tensor

_MEAN, _STD = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])


def imagenet_pixels(image: Image.Image, size: tuple[int, int]) -> Tensor:
    """[1, 3, height, width]."""
    levels = torch.from_numpy(np.array(image.resize(size, Image.Resampling.BILINEAR)))
    return ((levels / 255 - _MEAN) / _STD).permute(2, 0, 1)[None]
