"""The `regions` engine's weights. `benchmarks/ground_regions.py` fits them, here on 120 Byzantine icons."""

from dataclasses import dataclass, field

import torch
from torch import Tensor

# These rows, and the subject's column, are not fitted: icons are not photographed objects, and were not taught.
SET_BY_EYE = ("aids_held", "unusual_size", "unusual_aspect", "learned_fit")
# What each feature adds to a box's merit.
MERIT = {
    #                   person,  thing, subject
    "size":            ( -0.46,  -0.73,  -0.5),
    "aspect":          (  0.43,  -0.16,   0.0),
    "self_contained":  ( -2.40,  -4.89,   0.0),
    "core_contained":  (  4.70,   8.07,   3.0),
    "contrast":        ( -0.13,  -2.17,   0.0),
    "salience":        (  4.04,   2.48,   0.0),
    "like_person":     (  0.35,   0.79,   0.0),
    "in_person":       ( -2.21,   0.35,   0.0),
    "detr_person":     (  3.17,  -0.91,  -1.0),
    "detr_object":     (  0.35,  -0.03,   6.0),
    "detr_named":      (  2.04,   3.98,   1.0),
    "detr_votes":      (  0.34,   0.06,   0.0),
    "heat_held":       (  0.01,   0.06,   3.0),
    "heat_around":     ( -5.02,  -1.91,  -0.9),
    "heat_span":       (  1.34,   4.37,   3.0),
    "heat_depth":      ( -2.79,  -0.32,   0.0),
    "mask_around":     (  4.68,   1.71,   0.0),
    "mask_cut_off":    ( -2.32,  -2.34,  -5.0),
    "grain_in_core":   ( -0.53,  -3.03,   0.0),
    "grain_peak":      (  1.19,   0.69,   0.0),
    "grain_overlap":   (  4.88,   6.09,   0.0),
    "rival_phrase":    ( -1.24,  -0.06,   0.0),
    "aids_held":       (  0.00,  -3.00,  -5.0),
    "unusual_size":    ( -0.50,  -0.50,  -0.5),
    "unusual_aspect":  ( -0.50,  -0.50,  -0.5),
    "learned_fit":     (  6.00,   6.00,   6.0),
}  # fmt: skip
# What each piece of evidence adds to the log odds that a box is right.
CONFIDENCE = {
    "always": 0.03,
    "votes": 0.52,
    "tightness": 0.99,
    "mask_cut_off": -1.27,
    "presence": 1.54,
    "is_person": -0.94,
    "person_votes": 0.55,
    "person_likeness": 1.53,
}


@dataclass(frozen=True)
class Weights:
    merit: Tensor = field(default_factory=lambda: torch.tensor(list(MERIT.values())).T)  # [kinds, features]
    confidence: Tensor = field(default_factory=lambda: torch.tensor(list(CONFIDENCE.values())).float())
