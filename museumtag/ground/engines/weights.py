"""The `regions` engine's weights. `benchmarks/ground_weights.py` fits those that are not marked as set by eye."""

from dataclasses import dataclass, field

import torch
from torch import Tensor

# What each feature adds to a box's merit. The subject's column and the last three rows are set by eye.
MERIT = {
    #                   person,  thing, subject
    "size":            ( -0.45,  -0.72,  -0.5),
    "aspect":          (  0.43,  -0.16,   0.0),
    "self_contained":  ( -2.40,  -4.87,   0.0),
    "core_contained":  (  4.69,   8.05,   3.0),
    "contrast":        ( -0.14,  -2.20,   0.0),
    "salience":        (  4.03,   2.46,   0.0),
    "like_person":     (  0.35,   0.81,   0.0),
    "in_person":       ( -2.20,   0.35,   0.0),
    "detr_person":     (  3.17,  -0.93,  -1.0),
    "detr_object":     (  0.35,  -0.03,   6.0),
    "detr_named":      (  2.05,   4.02,   1.0),
    "detr_votes":      (  0.34,   0.07,   0.0),
    "heat_held":       (  0.00,   0.05,   3.0),
    "heat_around":     ( -5.02,  -1.91,  -0.9),
    "heat_span":       (  1.34,   4.40,   3.0),
    "heat_depth":      ( -2.80,  -0.32,   0.0),
    "mask_around":     (  4.69,   1.70,   0.0),
    "mask_cut_off":    ( -2.33,  -2.35,  -5.0),
    "grain_in_core":   ( -0.52,  -3.04,   0.0),
    "grain_peak":      (  1.19,   0.68,   0.0),
    "grain_overlap":   (  4.89,   6.15,   0.0),
    "rival_phrase":    ( -1.24,  -0.06,   0.0),
    "aids_held":       (  0.00,  -3.00,  -5.0),
    "unusual_size":    ( -0.50,  -0.50,  -0.5),
    "unusual_aspect":  ( -0.50,  -0.50,  -0.5),
}  # fmt: skip
# What each piece of evidence adds to the log odds that a box is right.
CONFIDENCE = {
    "always": -0.02,
    "votes": 0.50,
    "tightness": 1.20,
    "mask_cut_off": -1.34,
    "presence": 1.60,
    "is_person": -0.99,
    "person_votes": 0.54,
    "person_likeness": 1.52,
}


@dataclass(frozen=True)
class Weights:
    merit: Tensor = field(default_factory=lambda: torch.tensor(list(MERIT.values())).T)  # [kinds, features]
    confidence: Tensor = field(default_factory=lambda: torch.tensor(list(CONFIDENCE.values())).float())
