"""A tagger, zero-shot or adapted, and what it sees in pictures. Each picture is judged on its own."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor

from museumtag import __version__
from museumtag.adapt.calibration import calibrated
from museumtag.adapt.classes import TextEmbeddings, check_templates, embed_classes
from museumtag.adapt.student import Head, Student, frozen_student
from museumtag.catalog.vocabulary import Term
from museumtag.files import fingerprint
from museumtag.images.picture import Picture
from museumtag.models.backbone import Backbone
from museumtag.models.dinov2 import Dinov2
from museumtag.models.embedding import Encoder, embed_pictures

BACKBONE = "siglip2"
_SECOND_VIEW_WEIGHT = 0.5  # of each of DINOv2's two parts, beside the backbone's embedding
_ROWS_AT_ONCE = 4096


@dataclass(frozen=True)
class Embeddings:
    """Embeddings, one row a picture, with zeros where it is unreadable."""

    plain: Tensor  # the backbone's, which can be compared with words
    own: Tensor  # what the head reads: the student's, both views together, or else the same as `plain`

    @property
    def readable(self) -> Tensor:
        return self.plain.any(1)

    def __getitem__(self, rows: Tensor | slice) -> Embeddings:
        return Embeddings(self.plain[rows], self.own[rows])


@dataclass(frozen=True)
class Tagger:
    backbone: Backbone
    classes: tuple[Term, ...]
    templates: tuple[str, ...]
    wording: TextEmbeddings
    head: Head
    kind: str = "zero-shot"  # or "teacher" or "student"
    first_block: int = 0
    learned: Mapping[str, Tensor] = field(default_factory=dict)  # the student's prompts and LayerNorms
    second_view: Dinov2 | None = None  # which a teacher's head reads too
    reliability: Tensor | None = None  # by class; without it the head's probabilities stand

    @property
    def labels(self) -> list[str]:
        return [term.label for term in self.classes]

    @property
    def parameters(self) -> int:
        return sum(each.numel() for each in (*self.learned.values(), *self.head.parameters()))

    @cached_property
    def student(self) -> Student:
        return frozen_student(self.backbone, self.first_block, self.learned)

    def describe(self) -> dict[str, str]:
        return describe_model(self.backbone, self.kind, self.head.parameters())

    def look(self, pictures: Sequence[Picture]) -> Embeddings:
        if not self.learned:
            plain = torch.from_numpy(embed_pictures(self.backbone, pictures).vectors)
            if self.second_view is None:
                return Embeddings(plain, plain)
            second = torch.from_numpy(self.second_view.embed(pictures).vectors)
            both = torch.empty(len(plain), plain.shape[1] + second.shape[1])
            for rows in torch.arange(len(both)).split(_ROWS_AT_ONCE):  # all at once takes twice the memory
                both[rows] = join_views(plain[rows], second[rows])
            return Embeddings(plain, both)
        key = fingerprint(self.first_block, *(self.learned[name].numpy() for name in sorted(self.learned)))
        encoder = Encoder(self.encode_both, f"-student-{key}", (2 * self.backbone.width,))
        return Embeddings(
            *torch.from_numpy(embed_pictures(self.backbone, pictures, encoder=encoder).vectors).chunk(2, 1)
        )

    def logits(self, embeddings: Embeddings) -> Tensor:
        return self.head(embeddings.own).detach()

    def probabilities(self, embeddings: Embeddings) -> Tensor:
        logits = self.logits(embeddings)
        return logits.softmax(1) if self.reliability is None else calibrated(logits, self.reliability)

    def encode_both(self, pixels: Tensor) -> Tensor:
        """The backbone's and the student's embeddings, side by side. The blocks that they share run once."""
        tower = self.backbone.tower
        tokens = tower.through(tower.stem(pixels), 0, self.first_block)
        own = self.student(tokens if self.first_block else pixels)
        return torch.cat([tower.finish(tokens, self.first_block), own], 1)


def join_views(plain: Tensor, second: Tensor) -> Tensor:
    """The backbone's embeddings, DINOv2's class tokens and its mean patches, side by side and of unit length."""
    parts = (_SECOND_VIEW_WEIGHT * F.normalize(part, dim=1) for part in second.chunk(2, 1))
    return F.normalize(torch.cat([F.normalize(plain, dim=1), *parts], 1), dim=1)


def describe_model(backbone: Backbone, kind: str, weights: Iterable[Tensor]) -> dict[str, str]:
    """The model as `run.json` records it. Its `label` goes beside every value that it writes."""
    head = fingerprint(*(each.detach().numpy() for each in weights))
    adapted = "" if kind == "zero-shot" else f" {head[:8]}"
    label = f"museumtag {__version__} {kind}{adapted}, {Path(backbone.name).name} {backbone.revision[:8]}"
    return {**backbone.describe(), "kind": kind, "head": head, "label": label}


def zero_shot_tagger(backbone: Backbone, classes: Sequence[Term], templates: Sequence[str] = ()) -> Tagger:
    templates = check_templates(templates)
    wording = embed_classes(backbone, classes, templates)
    return Tagger(backbone, tuple(classes), templates, wording, Head(backbone.logit_scale * wording.classes))
