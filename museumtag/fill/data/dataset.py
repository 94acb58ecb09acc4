"""Everything that is read from a collection before any learning: records, targets, lots and embeddings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from museumtag import progress
from museumtag.catalog.collection import Collection
from museumtag.errors import MuseumtagError
from museumtag.files import fingerprint
from museumtag.fill.data.lots import Lots, find_lots
from museumtag.fill.data.profiles import Profiles, make_profiles
from museumtag.fill.data.reading import read_record_words
from museumtag.fill.data.records import Records, read_records
from museumtag.fill.data.targets import Target, read_target
from museumtag.fill.study import Cells, Choices, chosen_columns
from museumtag.images.picture import Picture
from museumtag.models.backbone import Backbone, Fit
from museumtag.models.dinov2 import Dinov2
from museumtag.models.embedding import Embedded, Encoder, embed_pictures, embed_texts, unit
from museumtag.models.machine import Machine
from museumtag.models.quick import quickest_backbone
from museumtag.models.subjects import score_subjects

# Padding shows the whole of a spear or a scroll, where a centre crop would show its middle.
FIT: Fit = "longest"
Meanings = dict[str, np.ndarray]  # for each target, [value, width]: its own values' centred text embeddings


@dataclass(frozen=True)
class Dataset:
    records: Records
    targets: list[Target]
    lots: Lots
    meanings: Meanings
    backbone: Backbone | None  # None for a catalogue without pictures
    files: Sequence[tuple[Picture, ...]]  # of the catalogue's records

    @property
    def learnable(self) -> list[Target]:
        return [target for target in self.targets if target.is_learnable]

    @cached_property
    def profiles(self) -> Profiles:
        return make_profiles(self.records)

    @cached_property
    def key(self) -> str:
        """Changes with anything that training depends on."""
        records = self.records
        tokens = [part for each in records.tokens.values() for part in (each.indices, each.indptr)]
        values = [target.values for target in self.targets]
        return fingerprint(records.ids, records.roles, *tokens, records.pictures, values, self.lots.of)

    def require_backbone(self) -> Backbone:
        if not self.backbone:
            raise MuseumtagError("This needs the pictures. Give their folder with --images.")
        return self.backbone

    def describe(self, machine: Machine) -> dict[str, str]:
        return (
            self.backbone.describe() if self.backbone else {"name": "", "revision": "", "device": str(machine.device)}
        )


def read_dataset(
    collection: Collection, cells: Cells, choices: Choices, backbone: str | None, machine: Machine, quick: bool = True
) -> Dataset:
    """Read the columns in `cells`. A `quick` backbone takes short cuts that rule out tuning it."""
    choices = choices.exact(collection.catalog)
    targets = read_targets(collection, cells, choices, chosen_columns(collection, cells, choices))
    # With nothing to learn from, the pass that looks for subjects serves for everything.
    subjects = [names for each in targets if each.pictured for _, names in each.pictured.subjects]
    subjects = [] if any(each.is_learnable for each in targets) else subjects
    load = quickest_backbone if quick and not subjects else Backbone
    encoder = load(backbone or usual_backbone(machine), machine) if has_pictures(collection) else None
    records = read_records(collection, cells, record_vectors(collection, encoder, subjects=subjects))
    group = collection.catalog.column(choices.group_column).cells if choices.group_column else None
    lots = find_lots(records, [target.name for target in targets], group)
    return Dataset(records, targets, lots, embed_values(targets, encoder), encoder, collection.pictures)


def usual_backbone(machine: Machine) -> str:
    """The better one on a GPU, and the faster on a CPU."""
    return "siglip2" if machine.is_gpu else "clip"


def read_targets(collection: Collection, cells: Cells, choices: Choices, names: Sequence[str]) -> list[Target]:
    targets = []
    with progress.stage("Reading what the records say"):
        for name in names:
            wanted = choices.wanted(collection, cells, name)
            target = read_target(name, cells[name], wanted.roles[name], wanted.vocabulary, wanted.separator)
            targets.append(read_record_words(target, wanted, choices.thesaurus(), list(cells)))
    return targets


def has_pictures(collection: Collection) -> bool:
    """A folder of pictures of which none matches is a mistake; no folder at all is not."""
    if not collection.reading.images and not any(collection.pictures):
        return False
    collection.require_pictures()
    return True


def record_vectors(
    collection: Collection,
    backbone: Backbone | None,
    encoder: Encoder | None = None,
    subjects: Sequence[Sequence[str]] = (),
) -> np.ndarray:
    """One unit vector a record, from all its pictures; zeros where it has none that can be read."""
    if not backbone:
        return np.zeros((len(collection.ids), 1), np.float32)
    pictures = [picture for each in collection.pictures for picture in each]
    if subjects:
        scores = score_subjects(backbone, pictures, subjects, rivals=True)
        embedded = Embedded(scores.whole, scores.readable, [])
    else:
        embedded = embed_pictures(backbone, pictures, FIT, encoder)
    if not embedded.readable.any():
        raise MuseumtagError("None of the pictures could be read. Check that they open, and are JPEG, PNG or TIFF.")
    return _by_record(collection, embedded.vectors)


def second_view(collection: Collection, dinov2: Dinov2) -> np.ndarray:
    """The same from DINOv2, with its class token and its mean patch counting alike."""
    vectors = dinov2.embed([picture for each in collection.pictures for picture in each]).vectors
    return _by_record(collection, unit(vectors.reshape(len(vectors), 2, -1)).reshape(vectors.shape))


def _by_record(collection: Collection, by_picture: np.ndarray) -> np.ndarray:
    counts = np.array([len(each) for each in collection.pictures])
    vectors = np.zeros((len(counts), *by_picture.shape[1:]), np.float32)
    vectors[counts > 0] = np.add.reduceat(
        unit(by_picture.astype(np.float32, copy=False)), (np.cumsum(counts) - counts)[counts > 0]
    )
    return unit(vectors)


def embed_values(targets: list[Target], backbone: Backbone | None) -> Meanings:
    width = backbone.width if backbone else 1
    meanings: Mapping[str, np.ndarray] = {each.name: np.zeros((each.own_values, width), np.float32) for each in targets}
    # A text encoder makes nothing of numbers.
    worded = [target for target in targets if target.own_values and not target.is_date]
    if backbone and worded:
        vectors = unit(embed_texts(backbone, [text for each in worded for text in each.own_spellings]))
        for target in worded:
            own, vectors = np.split(vectors, [target.own_values])
            meanings[target.name][:] = unit(own - own.mean(0))
    return dict(meanings)
