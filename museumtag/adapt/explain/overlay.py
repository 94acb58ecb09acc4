"""A heat map drawn over its picture."""

import numpy as np
from PIL import Image, ImageEnhance

_FOR, _AGAINST = (230, 60, 10), (20, 100, 220)
_OPACITY = 0.7  # at the strongest place


def overlay(image: Image.Image, heat: np.ndarray, smooth: bool) -> Image.Image:
    """Red for the label and blue against it, on a grey copy so that no colour of the picture passes for heat."""
    resample = Image.Resampling.BILINEAR if smooth else Image.Resampling.NEAREST
    scaled = (heat / max(float(np.abs(heat).max()), 1e-12)).astype(np.float32)
    strength = np.asarray(Image.fromarray(scaled).resize(image.size, resample))[..., None]
    grey = np.asarray(ImageEnhance.Color(image).enhance(0), np.float32)
    opacity = _OPACITY * np.abs(strength)
    return Image.fromarray((grey * (1 - opacity) + np.where(strength > 0, _FOR, _AGAINST) * opacity).astype(np.uint8))
