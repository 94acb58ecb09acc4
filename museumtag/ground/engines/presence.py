"""The backbone's look at a picture, and the check of whether a phrase is in it, which both engines share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image
from torch import Tensor

from museumtag.models.backbone import Backbone
from museumtag.models.patches import EVERYDAY_THINGS, SURROUNDINGS, embed_patches, encode_tokens, term_vectors

GRID = 28  # cells along each side of a picture
PRESENT = 0.48  # the presence from which a phrase is `found`
_TILE = GRID // 2
_TILE_CORNERS = list(product((0, _TILE // 2, _TILE), repeat=2))
_PEOPLE = ("person", "man", "woman", "child")
_PHOTOGRAPHERS_AIDS = ("scale bar", "ruler", "colour calibration chart", "number on a white card", "small round coin")
_BEST_CELLS = 4
# Chosen for SigLIP2. Evidence is in cosines, beyond those of everyday words.
_ENOUGH_EVIDENCE, _EVIDENCE_SCALE = 0.05, 0.012
_PERSON_LIKENESS, _SUBJECT_LIKENESS = 0.03, 0.055


@dataclass(frozen=True)
class Views:
    """A picture's embeddings, of unit length."""

    whole: Tensor  # [width]
    tiles: Tensor  # [tiles, width]
    cells: Tensor  # [GRID * GRID, width], row by row


@dataclass(frozen=True)
class Likeness:
    """How much more like each phrase than like everyday words the parts of a picture are."""

    whole: Tensor  # [phrases]
    tiles: Tensor  # [tiles, phrases]
    cells: Tensor  # [GRID * GRID, phrases]
    are_people: Tensor  # [phrases]
    meanings: Tensor  # [phrases, words]: each phrase's cosine with each word of the engine's vocabulary
    directions: Tensor  # [phrases, width]: what the likeness of any other embedding is measured along
    person: Tensor  # [width]: the same for a person
    aids: Tensor  # [GRID * GRID, kinds]: the cells' likeness to scale bars, colour charts and labels
    embeddings: Tensor  # [GRID * GRID, width]

    def presence(self) -> Tensor:
        """For each phrase, from 0 to 1. It counts as present above `PRESENT`."""
        evidence = self.whole + (self.tiles.amax(0) + self.cells.topk(_BEST_CELLS, dim=0).values.mean(0)) / 2
        return ((evidence - _ENOUGH_EVIDENCE) / _EVIDENCE_SCALE).sigmoid()

    def fills_picture(self, slack: float = 0) -> Tensor:
        """Which phrases the picture is of, such as a photographed jug: no tile is as like it as the whole is."""
        return (self.whole + slack > self.tiles.amax(0).clamp(min=_SUBJECT_LIKENESS)) & ~self.are_people

    def only(self, phrases: list[int]) -> Likeness:
        rows = {name: getattr(self, name)[phrases] for name in ("whole", "are_people", "meanings", "directions")}
        return replace(self, tiles=self.tiles[:, phrases], cells=self.cells[:, phrases], **rows)


class PresenceCheck:
    def __init__(self, backbone: Backbone, queries: Iterable[str], vocabulary: Sequence[str] = ()) -> None:
        self.backbone = backbone
        words = list(dict.fromkeys([*EVERYDAY_THINGS, *SURROUNDINGS, *_PHOTOGRAPHERS_AIDS, *vocabulary, *queries]))
        self._places = {word: place for place, word in enumerate(words)}
        self._texts = term_vectors(backbone, words).half()
        self._everyday = self._vectors([*EVERYDAY_THINGS, *SURROUNDINGS]).mean(0)
        self._person = self._vectors(_PEOPLE).mean(0)
        self._towards_people = self._person - self._vectors(EVERYDAY_THINGS).mean(0)
        self._aids = self._vectors(_PHOTOGRAPHERS_AIDS) - self._everyday
        self._vocabulary = F.normalize(self._vectors(vocabulary))

    def _vectors(self, words: Sequence[str]) -> Tensor:
        return self._texts[[self._places[word] for word in words]].float()

    @torch.no_grad()
    def look(self, images: Sequence[Image.Image]) -> list[Views]:
        """Nine overlapping tiles show small things at a size that the backbone knows; one large input is worse."""
        tower = self.backbone.tower
        pixels = torch.from_numpy(np.stack([view for image in images for view in self._pixels(image)]))
        encoded = [encode_tokens(tower, batch) for batch in pixels.split(self.backbone.batch_size)]
        views, tokens = (torch.cat(parts).unflatten(0, (len(images), -1)) for parts in zip(*encoded))
        cells = embed_patches(tower, torch.stack([_stitched(each[1:]) for each in tokens]))
        views, cells = (F.normalize(each.float(), dim=-1).cpu() for each in (views, cells))
        return [Views(own[0], own[1:], own_cells) for own, own_cells in zip(views, cells)]

    def likeness(self, views: Views, queries: Sequence[str]) -> Likeness:
        vectors = self._vectors(queries)
        directions = vectors - self._everyday
        return Likeness(
            whole=views.whole @ directions.T,
            tiles=views.tiles @ directions.T,
            cells=views.cells @ directions.T,
            are_people=vectors @ self._towards_people > _PERSON_LIKENESS,
            meanings=F.normalize(vectors) @ self._vocabulary.T,
            directions=directions,
            person=self._person - self._everyday,
            aids=views.cells @ self._aids.T,
            embeddings=views.cells.half(),
        )

    def _pixels(self, image: Image.Image) -> list[np.ndarray]:
        side = self.backbone.side
        large = self.backbone.pixels(image, "squash", 2 * side)
        tiles = [large[top * side // _TILE :, left * side // _TILE :][:side, :side] for top, left in _TILE_CORNERS]
        return [self.backbone.pixels(image, "squash"), *tiles]


def _stitched(tokens: Tensor) -> Tensor:
    """The tiles' tokens on one grid. Where tiles overlap, the one that has the cell nearer its middle counts more."""
    across = round(tokens.shape[1] ** 0.5)
    tiles = F.interpolate(tokens.float().mT.unflatten(2, (across, across)), _TILE, mode="bilinear")
    window = torch.hann_window(_TILE + 2, periodic=False, device=tokens.device)[1:-1] + 0.05
    window = window[:, None] * window
    total, weight = tiles.new_zeros(tiles.shape[1], GRID, GRID), tiles.new_zeros(GRID, GRID)
    for tile, (top, left) in zip(tiles, _TILE_CORNERS):
        total[:, top : top + _TILE, left : left + _TILE] += tile * window
        weight[top : top + _TILE, left : left + _TILE] += window
    return (total / weight).flatten(1).T.contiguous().to(tokens.dtype)
