"""What a picture shows: each term judged by itself, from its best patches and from the whole picture.

A term is a direction away from everyday words. At unit length, one scale serves all terms, so a term whose wording is
far from ordinary needs a higher cosine than a bland one. A logistic regression (Platt, 1999) turns the two cosines
into a probability. It was fitted on paintings and prints in which one term in twelve was true, so it is too sure of
terms that are much rarer than that, and it vouches for nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from museumtag.files import fingerprint
from museumtag.images.picture import Picture
from museumtag.models.backbone import Backbone, Fit
from museumtag.models.embedding import Encoder, embed_pictures
from museumtag.models.keys import code_key
from museumtag.models.patches import best_patches, embed_with_patches, likeness, term_directions

THRESHOLD = 0.4  # F1 peaks at half its own value (Lipton, Elkan and Naryanaswamy, 2014), which is about 0.8
_SHARE_OF_PATCHES, _FEWEST_PATCHES = 0.03, 3  # that speak for a term
_RIVALRY = 1.25  # what a term loses on a patch, for each unit by which the best term beats it there


@dataclass(frozen=True)
class _Coefficients:
    patches: float
    whole: float
    bias: float


# `python benchmarks/subjects.py --fit` gives these. Other backbones borrow those of the one that was trained alike.
_SIGLIP, _CLIP = _Coefficients(32.4, 2.8, -8.23), _Coefficients(18.4, 14.8, -5.17)


@dataclass(frozen=True)
class SubjectScores:
    log_odds: np.ndarray  # [pictures, terms]; minus infinity for an unreadable picture
    whole: np.ndarray  # the backbone's embeddings from the same pass, not of unit length
    readable: np.ndarray

    @property
    def probabilities(self) -> np.ndarray:
        return torch.from_numpy(self.log_odds).sigmoid().numpy()


def score_subjects(
    backbone: Backbone,
    pictures: Sequence[Picture],
    terms: Sequence[Sequence[str]],
    fit: Fit | None = None,
    rivals: bool = False,
) -> SubjectScores:
    """Each of `terms` is a list of English names, of which the best counts. Cached for this list of terms.

    `rivals` is for a long list with many near misses, where every woman would also be a nun and a nurse: a patch then
    counts less for a term the more it prefers another.
    """
    directions, owners = subject_directions(backbone, terms)
    directions, owners = directions.to(backbone.machine.device), owners.to(backbone.machine.device)
    weights = _SIGLIP if backbone.logit_bias else _CLIP

    def encode(pixels: Tensor) -> Tensor:
        embeddings = embed_with_patches(backbone.tower, pixels).float()
        patches, whole = subject_cosines(embeddings, directions, owners, rivals)
        return torch.cat([embeddings[:, 0], weights.patches * patches + weights.whole * whole + weights.bias], 1)

    key = fingerprint([list(names) for names in terms], rivals, code_key("models/subjects.py", "models/patches.py"))
    # A subject may stand at the very edge, so the picture is not cropped.
    embedded = embed_pictures(
        backbone, pictures, fit or "squash", Encoder(encode, f"-subjects-{key}", (backbone.width + len(terms),))
    )
    whole, log_odds = np.split(embedded.vectors, [backbone.width], 1)
    log_odds[~embedded.readable] = -np.inf
    return SubjectScores(log_odds, whole, embedded.readable)


def subject_directions(backbone: Backbone, terms: Sequence[Sequence[str]]) -> tuple[Tensor, Tensor]:
    """A unit direction for each name, and the number of the term that it belongs to."""
    owners = torch.tensor([place for place, names in enumerate(terms) for _ in names])
    return F.normalize(term_directions(backbone, [name for names in terms for name in names]), dim=1), owners


def subject_cosines(
    embeddings: Tensor, directions: Tensor, owners: Tensor, rivals: bool = False
) -> tuple[Tensor, Tensor]:
    """[pictures, terms] for the best patches and for the whole picture, from the result of `embed_with_patches`."""
    cosines = likeness(embeddings, directions)
    count = max(_FEWEST_PATCHES, round(_SHARE_OF_PATCHES * cosines.shape[1]))
    by_patch = cosines[:, 1:]
    if rivals:
        by_patch = by_patch - _RIVALRY * (by_patch.amax(2, keepdim=True) - by_patch)
    by_name = torch.stack([best_patches(by_patch, count), cosines[:, 0]])
    by_term = by_name.new_full((*by_name.shape[:2], int(owners.max()) + 1), -1)
    patches, whole = by_term.scatter_reduce(2, owners.expand_as(by_name), by_name, "amax")
    return patches, whole
