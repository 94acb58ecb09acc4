"""A tagger, zero-shot or adapted, and what it sees in pictures. Each picture is judged on its own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import torch
from torch import Tensor

from museumtag import progress
from museumtag.adapt.classes import Wording, check_templates, word_classes
from museumtag.adapt.student import Head, Student, frozen_student
from museumtag.catalog.vocabulary import Term
from museumtag.files import fingerprint
from museumtag.images.picture import Picture
from museumtag.models.backbone import Backbone
from museumtag.models.embedding import Encoder, embed_pictures

BACKBONE = "siglip2"


@dataclass(frozen=True)
class Seen:
    """Embeddings, one row a picture, with zeros where it is unreadable."""

    plain: Tensor  # the backbone's, which can be compared with words
    own: Tensor  # what the head reads: the student's, or else the same as `plain`

    @property
    def readable(self) -> Tensor:
        return self.plain.any(1)

    def __getitem__(self, rows: Tensor | slice) -> "Seen":
        return Seen(self.plain[rows], self.own[rows])


@dataclass(frozen=True)
class Tagger:
    backbone: Backbone
    classes: tuple[Term, ...]
    templates: tuple[str, ...]
    wording: Wording
    head: Head
    kind: str = "zero-shot"  # or "teacher" or "student"
    first_block: int = 0
    learned: Mapping[str, Tensor] = field(default_factory=dict)  # the student's prompts and LayerNorms

    @property
    def labels(self) -> list[str]:
        return [term.label for term in self.classes]

    @cached_property
    def student(self) -> Student:
        return frozen_student(self.backbone, self.first_block, self.learned)

    def describe(self) -> dict[str, str]:
        weights = fingerprint(*(each.detach().numpy() for each in self.head.parameters()))
        return {**self.backbone.describe(), "kind": self.kind, "head": weights}

    def look(self, pictures: Sequence[Picture]) -> Seen:
        if not self.learned:
            plain = torch.from_numpy(embed_pictures(self.backbone, pictures).vectors)
            return Seen(plain, plain)
        key = fingerprint(self.first_block, *(self.learned[name].numpy() for name in sorted(self.learned)))
        encoder = Encoder(self.encode_both, f"-student-{key}", (2 * self.backbone.width,))
        return Seen(*torch.from_numpy(embed_pictures(self.backbone, pictures, encoder=encoder).vectors).chunk(2, 1))

    def read_tokens(self, tokens: Tensor, rows: Tensor) -> Tensor:
        """The student's embeddings from these rows of cached tokens, rounded as the cache would round them."""
        machine, mine = self.backbone.machine, []
        rows = rows[machine.share(len(rows))]
        with progress.stage("Checking the student", len(rows)) as advance:
            for some in rows.split(self.backbone.batch_size):
                mine.append(self.student(tokens[some]).half().cpu())
                advance(len(some))
        return torch.cat(machine.collect(mine)).float()

    def logits(self, seen: Seen) -> Tensor:
        return self.head(seen.own).detach()

    def encode_both(self, pixels: Tensor) -> Tensor:
        """The backbone's and the student's embeddings, side by side. The blocks that they share run once."""
        tower = self.backbone.tower
        tokens = tower.through(tower.stem(pixels), 0, self.first_block)
        own = self.student(tokens if self.first_block else pixels)
        return torch.cat([tower.finish(tokens, self.first_block), own], 1)


def zero_shot_tagger(backbone: Backbone, classes: Sequence[Term], templates: Sequence[str] = ()) -> Tagger:
    templates = check_templates(templates)
    wording = word_classes(backbone, classes, templates)
    return Tagger(backbone, tuple(classes), templates, wording, Head(backbone.logit_scale * wording.classes))
