"""The backbone's look at a picture, and the check of whether a phrase is in it, which both engines share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image
from torch import Tensor

from museumtag.errors import MuseumtagError
from museumtag.ground.phrases.grammar import WORDS
from museumtag.models.backbone import Backbone
from museumtag.models.embedding import embed_texts, unit

GRID = 28  # cells along each side of a picture
_TILE = GRID // 2
_TILE_CORNERS = list(product((0, _TILE // 2, _TILE), repeat=2))
_TEMPLATES = ("a picture of {}.", "a detail of an artwork showing {}.")
_PEOPLE = ("person", "man", "woman", "child")
# Chosen for SigLIP2. Evidence is in cosines, beyond those of everyday words.
_ENOUGH_EVIDENCE, _EVIDENCE_SCALE = 0.05, 0.012
_PERSON_LIKENESS, _SUBJECT_LIKENESS = 0.03, 0.055


@dataclass(frozen=True)
class Likeness:
    """How much more like each phrase than like everyday words the parts of a picture are."""

    whole: Tensor  # [phrases]
    tiles: Tensor  # [tiles, phrases]
    cells: Tensor  # [GRID * GRID, phrases], row by row

    def presence(self) -> Tensor:
        """For each phrase, from 0 to 1. It counts as present above one half."""
        evidence = self.whole + (self.tiles.amax(0) + self.cells.topk(4, dim=0).values.mean(0)) / 2
        return ((evidence - _ENOUGH_EVIDENCE) / _EVIDENCE_SCALE).sigmoid()

    def subject(self, are_people: Sequence[bool]) -> int | None:
        """The thing that the picture is of, such as a photographed jug: no part is as like it as the whole is."""
        fills = (self.whole > self.tiles.amax(0).clamp(min=_SUBJECT_LIKENESS)) & ~torch.tensor(are_people)
        return int((self.whole * fills).argmax()) if fills.any() else None

    def only(self, phrases: list[int]) -> "Likeness":
        return Likeness(self.whole[phrases], self.tiles[:, phrases], self.cells[:, phrases])


class PresenceCheck:
    def __init__(self, backbone: Backbone, queries: Iterable[str]) -> None:
        self.backbone = backbone
        everyday = sorted(WORDS["everyday"] | WORDS["surroundings"])
        self._places = {query: place for place, query in enumerate(dict.fromkeys([*everyday, *_PEOPLE, *queries]))}
        texts = embed_texts(backbone, [each.format(query) for query in self._places for each in _TEMPLATES])
        self._texts = torch.from_numpy(unit(texts)).unflatten(0, (-1, len(_TEMPLATES))).mean(1).half()
        self._everyday = self._vectors(everyday).mean(0)
        self._towards_people = self._vectors(_PEOPLE).mean(0) - self._vectors(sorted(WORDS["everyday"])).mean(0)

    def _vectors(self, queries: Sequence[str]) -> Tensor:
        return self._texts[[self._places[query] for query in queries]].float()

    def are_people(self, queries: Sequence[str]) -> list[bool]:
        return (self._vectors(queries) @ self._towards_people > _PERSON_LIKENESS).tolist()

    @torch.inference_mode()
    def likeness(self, image: Image.Image, queries: Sequence[str]) -> Likeness:
        """Nine overlapping tiles show small things at a size that the backbone knows; one large input is worse."""
        side = self.backbone.side
        large = self.backbone.pixels(image, "squash", 2 * side)
        tiles = [large[top * side // _TILE :, left * side // _TILE :][:side, :side] for top, left in _TILE_CORNERS]
        views, cells = self._encode(torch.from_numpy(np.stack([self.backbone.pixels(image, "squash"), *tiles])))
        phrases = (self._vectors(queries) - self._everyday).to(views.device)
        views, cells = ((F.normalize(each.float(), dim=-1) @ phrases.T).cpu() for each in (views, cells))
        return Likeness(views[0], views[1:], cells)

    def _encode(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """An embedding of each view, and of each cell as if the pooling had attended to it alone (MaskCLIP)."""
        tower = self.backbone.tower
        tower.require_blocks()
        if tower.pools_first_token:
            tokens = tower.through(tower.stem(pixels), stop=-1)
            last = tower.blocks[-1]
            values = _stitched(last.qkv(last.norm1(tokens[1:, 1:])).chunk(3, -1)[2])  # type: ignore[operator]
            cells = tower.visual.ln_post(last.mix(values)) @ tower.visual.proj  # type: ignore[operator]
            return tower.finish(tokens, start=len(tower.blocks) - 1), cells
        trunk = getattr(tower.visual, "trunk", None)
        if trunk is None or (pool := trunk.attn_pool) is None:
            raise MuseumtagError(f"ground cannot see the parts of a picture with {self.backbone.name}. Use siglip2.")
        tokens = trunk.norm(tower.through(tower.stem(pixels)))
        cells = pool.proj(pool.kv(_stitched(tokens[1:])).chunk(2, -1)[1])
        cells = cells + pool.mlp(pool.norm(cells))
        return tower.visual.head(trunk.forward_head(tokens)), tower.visual.head(cells)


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
