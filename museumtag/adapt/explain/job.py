"""`explain`: maps of what in a picture speaks for a label."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from PIL import Image

from museumtag import progress
from museumtag.adapt.classes import EVERYDAY_WORDS, sentence
from museumtag.adapt.explain.gradcam import grad_cam
from museumtag.adapt.explain.modalities import Contribution, mm_shap
from museumtag.adapt.explain.regions import lime, shap, superpixels
from museumtag.adapt.explain.score import LabelScore
from museumtag.adapt.tagger import Embeddings, Tagger
from museumtag.adapt.tagging import NO_CLASS, Tag, decide_tags
from museumtag.catalog.table import suggest
from museumtag.catalog.values import value_key
from museumtag.errors import MuseumtagError
from museumtag.images.decode import decode
from museumtag.images.picture import Picture

CPU_SAMPLES, GPU_SAMPLES = 256, 2048
_FOILS = 3
_SHOWN_SIDE = 900


@dataclass(frozen=True)
class Explanation:
    label: str
    tag: Tag  # what the tagger makes of the picture, whichever label is explained
    image: Image.Image  # the part of the picture that the model sees, in its true proportions
    heats: dict[str, np.ndarray]  # by method: a square that covers `image`; above zero speaks for the label
    contributions: list[Contribution]  # MM-SHAP's: the label's caption, then the foils'


def explain_label(
    tagger: Tagger,
    picture: Picture,
    label: str | None = None,
    methods: Sequence[str] = ("gradcam",),
    foils: Sequence[str] = (),
    samples: int | None = None,
    seed: int = 0,
) -> Explanation:
    """Explain `label`, which must be one of the tagger's classes, or else the class that the tagger chooses."""
    backbone = tagger.backbone
    image = decode(picture, at_least=_SHOWN_SIDE).image
    seen = tagger.look([picture])
    (tag,) = decide_tags(tagger, [picture], seen)
    place = _find(tagger, label) if label else tag.choices[0][0]
    name = tagger.labels[place]
    if tag.reason == NO_CLASS:
        progress.note(f"The model does not see {name!r} in this picture, so the maps show only what comes nearest.")
    elif place != tag.best:
        progress.note(f"The model's own choice is {tagger.labels[tag.choices[0][0]]!r}, not {name!r}.")

    second = torch.from_numpy(tagger.second_view.embed([picture]).vectors) if tagger.second_view else None
    target = LabelScore(tagger, place, backbone.pixels(decode(picture, at_least=backbone.side).image), second)
    samples = samples or (GPU_SAMPLES if backbone.machine.is_gpu else CPU_SAMPLES)
    heats, contributions = {}, []
    if "gradcam" in methods:
        heats["gradcam"] = grad_cam(target)
    if fitted := [method for method in (lime, shap) if method.__name__ in methods]:
        regions = superpixels(target.pixels, seed)
        heats |= {method.__name__: method(target, regions, samples, seed)[regions] for method in fitted}
    if "mmshap" in methods:
        captions = [sentence(tagger.templates[0], each) for each in (name, *(foils or _foils(target, tag, seen)))]
        contributions = mm_shap(target, captions, samples, seed)
        heats["mmshap"] = contributions[0].patches
    return Explanation(name, tag, _as_seen(image, tagger), heats, contributions)


def _find(tagger: Tagger, label: str) -> int:
    places = {value_key(name): place for place, term in enumerate(tagger.classes) for name in term.synonyms}
    places |= {value_key(name): place for place, name in enumerate(tagger.labels)}
    if value_key(label) not in places:
        raise MuseumtagError(f"{label!r} is not one of the classes. {suggest(label, tagger.labels)}")
    return places[value_key(label)]


def _foils(target: LabelScore, tag: Tag, seen: Embeddings) -> list[str]:
    """The classes that came next or, where there are none, the everyday words that fit the picture best."""
    tagger = target.tagger
    rivals = [tagger.labels[place] for place, _ in tag.choices if place != target.label]
    if rivals:
        return rivals[:_FOILS]
    words = (EVERYDAY_WORDS[place] for place in (tagger.wording.everyday @ seen.plain[0]).argsort(descending=True))
    return [word for word in words if word not in value_key(tagger.labels[0]).split()][:_FOILS]


def _as_seen(image: Image.Image, tagger: Tagger) -> Image.Image:
    """Cropped or padded as the backbone has it, but never stretched."""
    if tagger.backbone.fit != "squash":
        return Image.fromarray(tagger.backbone.pixels(image, side=_SHOWN_SIDE))
    scale = _SHOWN_SIDE / max(image.size)
    return image.resize((max(1, round(scale * image.width)), max(1, round(scale * image.height))))
