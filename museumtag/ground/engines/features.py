"""A phrase's possible boxes in a picture, and the named features by which they are ranked."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum

import torch
import torch.nn.functional as F
from torch import Tensor
from torchvision.ops import box_iou

from museumtag.ground.boxes import Phrase
from museumtag.ground.engines.presence import GRID, Likeness
from museumtag.ground.engines.proposals import Scene, cover, hot_patches, usual_boxes
from museumtag.ground.phrases.lexicon import WORDS

_COSINE_SCALE = 30  # brings differences of cosines near 1
_MEANING_SHARPNESS = 50
_PATCHES_A_LEVEL = 4
_RING, _LEAST_RING, _CORE = 0.15, 0.02, 0.2  # margins round and within a box, as shares of its sides
_AID_LIKENESS = 0.06  # from which a cell may be a scale bar, a colour chart or a label
_LARGEST_AIDS = 0.3  # of the picture. Any larger, and the ruler or the coin is what was photographed.
_LEAST_AIDS = 12  # cells: a stray one or two should not count as a whole label
_WORKINGS = ("inside", "ring", "core", "pooled", "overlaps")  # kept beside the features of a box, to make others from
_SUBJECT_SLACK = 0.02  # in cosines
_OWN_OBJECT = 0.5  # how much of the object's heat is taken from that of its part
_MIDDLES = (torch.arange(GRID).repeat_interleave(GRID) + 0.5) / GRID  # how far down each cell is


class Kind(IntEnum):
    """Each has its own weights. The heat of a person's name gathers on the face, and that of a jug on its rim."""

    PERSON = 0
    THING = 1
    SUBJECT = 2  # what the picture is of, such as a photographed jug


@dataclass(frozen=True)
class Learned:
    """What reviewed boxes have taught about the phrases that end in one noun."""

    probe: Tensor  # added to a cell's likeness, as weights on its `cell_inputs`
    outline: Tensor  # how well a box fits the thing, as weights on its `outlines`
    shape: Tensor  # [2]: the mean of its boxes' `shapes`


@dataclass(frozen=True)
class Choices:
    """The boxes that one phrase could get."""

    kind: Kind
    is_part: bool
    corners: Tensor  # [boxes, 4]
    features: dict[str, Tensor]  # each [boxes]
    presence: float


def cell_inputs(scene: Scene, likeness: Likeness) -> Tensor:
    """[cells, inputs], less their mean over the picture: a probe should learn the thing and not its setting."""
    inputs = torch.cat([likeness.embeddings, scene.textures], 1).float()
    return inputs - inputs.mean(0)


def outlines(scene: Scene, corners: Tensor) -> Tensor:
    """[boxes, zones * width]: what DINOv2 sees in each box's middle, round it, and along its top and its bottom."""
    textures = scene.textures.float()
    _, ring, core = _zones(corners)
    left, top, right, bottom = corners.unbind(1)
    band = _CORE * (bottom - top)
    edges = [cover(torch.stack([left, edge, right, edge + band], 1)) for edge in (top, bottom - band)]
    return torch.cat([F.normalize(zone, p=1) @ (textures - textures.mean(0)) for zone in (core, ring, *edges)], 1)


def _zones(corners: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Each [boxes, cells]: the box, the ring round it, and its core."""
    outwards = torch.tensor([-1, -1, 1, 1])
    sides, inside = (corners[:, 2:] - corners[:, :2]).repeat(1, 2), cover(corners)
    ring = cover(corners + outwards * (_RING * sides + _LEAST_RING)) - inside
    return inside, ring, cover(corners - outwards * _CORE * sides)


def shapes(corners: Tensor) -> Tensor:
    """[boxes, 2]: the logarithms of the area, and of the height over the width."""
    width, height = (corners[:, 2:] - corners[:, :2]).clamp(min=1e-3).log().unbind(1)
    return torch.stack([width + height, height - width], 1)


def find_choices(
    scene: Scene, likeness: Likeness, phrases: Sequence[Phrase], learned: Mapping[str, Learned]
) -> Iterator[Choices]:
    affinity, cells = scene.affinity(), likeness.cells.clone()
    parts = torch.tensor([phrase.noun in WORDS["parts"] for phrase in phrases])
    subject = _subject(likeness, parts)
    is_aid = _aids(affinity @ likeness.aids, affinity @ cells)
    inputs = cell_inputs(scene, likeness) if learned else None
    for place, phrase in enumerate(phrases):
        if inputs is not None and phrase.noun in learned:
            cells[:, place] += inputs @ learned[phrase.noun].probe
        elif subject is not None and parts[place] and place != subject:
            # The floor keeps the backdrop from gaining on the part.
            whole = likeness.cells[:, subject]
            cells[:, place] -= _OWN_OBJECT * whole.clamp(min=(whole.max() + whole.min()) / 2)
    # Averaging over kindred cells clears the speckle and spreads a phrase's heat over its whole object.
    smooth = affinity @ cells
    picture = _Picture(scene, likeness, affinity, is_aid)
    presence = likeness.presence().tolist()
    for place, phrase in enumerate(phrases):
        kind = Kind.PERSON if likeness.are_people[place] else Kind.SUBJECT if place == subject else Kind.THING
        heat, grain = (_heat(each[:, place], is_aid) for each in (smooth, cells))
        taught = learned.get(phrase.noun)
        usual = usual_boxes(heat, taught.shape) if taught else torch.zeros(0, 4)
        corners, features = picture.measure(place, heat, grain, phrase.count or 1, usual)
        gap = (shapes(corners) - taught.shape).abs() if taught else torch.zeros(len(corners), 2)
        fit = outlines(scene, corners) @ taught.outline if taught else torch.zeros(len(corners))
        features |= {"unusual_size": gap[:, 0], "unusual_aspect": gap[:, 1], "learned_fit": fit}
        yield Choices(kind, bool(parts[place]) and place != subject, corners, features, presence[place])


def _subject(likeness: Likeness, are_parts: Tensor) -> int | None:
    """A text names its object first. A part is the subject only if it comes first, as in "ivory parasol handle"."""
    fills = likeness.fills_picture()
    fills[1:] &= ~are_parts[1:]
    if are_parts[1:].any():  # the text itself suggests an object
        fills[0] = likeness.fills_picture(_SUBJECT_SLACK)[0]
    return int(fills.nonzero()[0]) if fills.any() else None


def _aids(aids: Tensor, phrases: Tensor) -> Tensor:
    """The cells of the photographer's scale bars, colour charts and labels."""
    is_aid = aids.amax(1) > phrases.amax(1).clamp(min=_AID_LIKENESS)
    return is_aid & (is_aid.float().mean() < _LARGEST_AIDS)


def _heat(likeness: Tensor, is_aid: Tensor) -> Tensor:
    """From 0 at the median cell to 1 at the best."""
    above = (likeness - likeness.median()).clamp(min=0) * ~is_aid
    return above / (above.max() + 1e-9)


class _Picture:
    def __init__(self, scene: Scene, likeness: Likeness, affinity: Tensor, is_aid: Tensor) -> None:
        self.scene, self.likeness, self.affinity, self.is_aid = scene, likeness, affinity, is_aid
        self.textures, self.embeddings = scene.textures.float(), likeness.embeddings.float()
        self.people = (cover(scene.objects) * scene.is_person[:, None]).amax(0)
        self.of_objects = self._whatever_the_phrase(scene.objects)

    def measure(
        self, place: int, heat: Tensor, grain: Tensor, count: int, usual: Tensor
    ) -> tuple[Tensor, dict[str, Tensor]]:
        """`heat` is the phrase's smoothed map, and `grain` the same before smoothing. `usual` are further boxes."""
        # What DINOv2 sees in the warmest cells, wherever it recurs. Its edges are the object's own.
        typical = heat**4 @ self.textures / (heat.pow(4).sum() + 1e-9) - self.textures.mean(0)
        mask = _heat(self.textures @ typical, self.is_aid)
        maps = (heat, _PATCHES_A_LEVEL), (mask, _PATCHES_A_LEVEL), ((heat + grain) / 2, _PATCHES_A_LEVEL // 2)
        patches = torch.cat([*(hot_patches(*each) for each in maps), usual])
        corners = torch.cat([self.scene.objects, patches])
        of_patches = self._whatever_the_phrase(patches)
        features = {name: torch.cat([each, of_patches[name]]) for name, each in self.of_objects.items()}
        inside, ring, core, pooled, overlaps = (features.pop(name) for name in _WORKINGS)
        area, warmth = inside.sum(1) + 1e-3, inside * heat
        spans = (warmth.view(-1, GRID, GRID), inside.view(-1, GRID, GRID))
        spanned = [spans[0].amax(axis).sum(1) / (spans[1].amax(axis).sum(1) + 1e-3) for axis in (1, 2)]
        hottest = inside * (heat**3 + 1e-6)
        depth = (hottest @ _MIDDLES / hottest.sum(1) - corners[:, 1]) / (corners[:, 3] - corners[:, 1])
        named = self.scene.chances @ (_MEANING_SHARPNESS * self.likeness.meanings[place]).softmax(0)
        return corners, features | {
            "heat_held": ((count * hottest.sum(1) / (heat.pow(3).sum() + 1e-3)).clamp(max=1) + 0.02).log(),
            "heat_around": ring @ heat / (ring.sum(1) + 1),
            "heat_span": (spanned[0] + spanned[1]) / 2,
            "heat_depth": depth.clamp(0, 1),
            "mask_around": ring @ mask / (ring.sum(1) + 1),
            "mask_cut_off": ring @ mask**2 / ((inside + ring) @ mask**2 + 1e-3),
            "grain_in_core": core @ grain / (core.sum(1) + 1e-3),
            "grain_peak": (inside.round() * grain).amax(1),
            "grain_overlap": inside @ grain**2 / (area + (1 - inside) @ grain**2),
            "rival_phrase": pooled.amax(1) - pooled[:, place],
            "detr_named": (overlaps * named).amax(1),
        }

    def _whatever_the_phrase(self, corners: Tensor) -> dict[str, Tensor]:
        scene, (inside, ring, core) = self.scene, _zones(corners)
        area, (size, aspect) = inside.sum(1) + 1e-3, shapes(corners).unbind(1)
        kindred = inside @ self.affinity.T  # how much of each cell's stuff lies in the box
        pooled = _COSINE_SCALE * F.normalize(inside @ self.embeddings)
        overlaps = box_iou(corners, scene.objects)
        contrast = 1 - F.cosine_similarity(inside @ self.textures, ring @ self.textures)
        return {
            **dict(zip(_WORKINGS, (inside, ring, core, pooled @ self.likeness.directions.T, overlaps))),
            "size": size,
            "aspect": aspect,
            "self_contained": (inside * kindred).sum(1) / area,
            "core_contained": (core * kindred).sum(1) / (core.sum(1) + 1e-3),
            "contrast": contrast * (ring.sum(1) > 1),
            "salience": inside @ scene.salience / area,
            "like_person": pooled @ self.likeness.person,
            "in_person": inside @ self.people / area,
            "detr_person": (overlaps * scene.is_person).amax(1),
            "detr_object": (overlaps**2 * scene.chances.sum(1)).amax(1),
            "detr_votes": (overlaps.pow(4).sum(1) + 0.3).log(),
            "aids_held": inside @ self.is_aid.float() / self.is_aid.sum().clamp(min=_LEAST_AIDS),
        }
