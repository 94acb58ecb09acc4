"""t-SNE maps of what a tagger says about each picture, before and after adapting."""

from dataclasses import dataclass

import numpy as np
import torch
from sklearn.manifold import TSNE
from torch import Tensor

from museumtag import progress
from museumtag.adapt.job import Adaptation

_MOST_POINTS, _FEWEST_POINTS = 1000, 10
_TEMPERATURE, _PERPLEXITY, _ITERATIONS = 3.0, 30, 400


@dataclass(frozen=True)
class Maps:
    pictures: list[int]  # positions among the adaptation's tags
    before: np.ndarray  # [pictures, 2], from 0 to 1
    after: np.ndarray


def draw_maps(adaptation: Adaptation, seed: int) -> Maps | None:
    """Maps of a random sample, or None if there are too few pictures for one."""
    readable = adaptation.embeddings.readable.nonzero()[:, 0]
    if len(readable) < _FEWEST_POINTS:
        return None
    rows = readable[torch.randperm(len(readable), generator=torch.Generator().manual_seed(seed))[:_MOST_POINTS]]
    seen, zero_shot, tagger = adaptation.embeddings[rows], adaptation.zero_shot, adaptation.tagger
    with progress.stage("Drawing the maps"):
        before = _lay_out(zero_shot.head(seen.plain).detach(), seed)
        after = before if tagger.kind == zero_shot.kind else _lay_out(tagger.logits(seen), seed)
    return Maps(rows.tolist(), before, after)


def _lay_out(logits: Tensor, seed: int) -> np.ndarray:
    # Roots of probabilities lie at Hellinger distances. Softened, or all sure pictures of a class would be one point.
    points = (logits / _TEMPERATURE).softmax(1).sqrt().numpy()
    perplexity = min(_PERPLEXITY, (len(points) - 1) / 3)
    places = TSNE(perplexity=perplexity, max_iter=_ITERATIONS, init="random", random_state=seed).fit_transform(points)
    return (places - places.min(0)) / np.maximum(np.ptp(places, axis=0), 1e-9)
