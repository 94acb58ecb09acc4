"""Everything that is read from a collection before any learning: records, targets, lots and embeddings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from museumtag.catalog.collection import Collection
from museumtag.catalog.roles import Role
from museumtag.errors import MuseumtagError
from museumtag.files import fingerprint
from museumtag.fill.data.lots import Lots, find_lots
from museumtag.fill.data.records import Records, read_records
from museumtag.fill.data.targets import FEWEST_KNOWN, Target, default_columns, read_target, workable
from museumtag.fill.study import Choices
from museumtag.models.backbone import Backbone, Fit
from museumtag.models.embedding import Encoder, embed_pictures, embed_texts, unit
from museumtag.models.machine import Machine

# Padding shows the whole of a spear or a scroll, where a centre crop would show its middle.
FIT: Fit = "longest"
Meanings = dict[str, np.ndarray]  # for each target, [value, width]: its values' centred text embeddings
Cells = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Dataset:
    records: Records
    targets: list[Target]
    lots: Lots
    meanings: Meanings
    backbone: Backbone

    @property
    def learnable(self) -> list[Target]:
        return [target for target in self.targets if target.is_learnable]

    @cached_property
    def key(self) -> str:
        """Changes with anything that predictions depend on."""
        records = self.records
        tokens = [part for each in records.tokens.values() for part in (each.indices, each.indptr)]
        return fingerprint(records.ids, records.roles, *tokens, records.pictures, self.targets, self.lots.of)


def choose_targets(collection: Collection, cells: Cells, choices: Choices) -> list[Target]:
    """Needs no model, so that a mistake in the options is reported at once."""
    catalog = collection.catalog
    choices = choices.exact(catalog)
    names = list(dict.fromkeys(choices.columns or [*default_columns(collection, cells), *choices.vocabularies]))
    if not names:
        raise MuseumtagError(
            f"No column of {catalog.path.name} is descriptive and has {FEWEST_KNOWN} or more known cells. "
            "`museumtag inspect` shows each column's role; name the columns that you want with --column."
        )
    targets = [
        read_target(
            name,
            cells[name],
            collection.roles[name].role,
            choices.terms(catalog, name),
            choices.separators.get(name),
        )
        for name in names
    ]
    return workable(targets, {name for name in names if choices.terms(catalog, name)})


def read_dataset(
    collection: Collection, cells: Cells, choices: Choices, backbone: str | None, machine: Machine
) -> Dataset:
    """Read the columns in `cells`. The backbone is by default the better one on a GPU, and the faster on a CPU."""
    targets = choose_targets(collection, cells, choices)
    collection.require_pictures()
    encoder = Backbone(backbone or ("siglip2" if machine.is_gpu else "clip"), machine)
    records = read_records(collection, cells, record_vectors(collection, encoder))
    group = collection.catalog.column(choices.group_column).cells if choices.group_column else None
    lots = find_lots(records, [target.name for target in targets], group)
    return Dataset(records, targets, lots, embed_values(targets, records.roles, encoder), encoder)


def record_vectors(collection: Collection, backbone: Backbone, encoder: Encoder | None = None) -> np.ndarray:
    """One unit vector a record, from all its pictures; zeros where it has none that can be read."""
    pictures = [picture for each in collection.pictures for picture in each]
    embedded = embed_pictures(backbone, pictures, FIT, encoder)
    if not embedded.readable.any():
        raise MuseumtagError("None of the pictures could be read. Check that they open, and are JPEG, PNG or TIFF.")
    counts = np.array([len(each) for each in collection.pictures])
    vectors = np.zeros((len(counts), *embedded.vectors.shape[1:]), np.float32)
    vectors[counts > 0] = np.add.reduceat(
        unit(embedded.vectors.astype(np.float32, copy=False)), (np.cumsum(counts) - counts)[counts > 0]
    )
    return unit(vectors)


def embed_values(targets: list[Target], roles: Mapping[str, Role], backbone: Backbone) -> Meanings:
    # A text encoder makes nothing of numbers.
    worded = [target for target in targets if roles[target.name] is not Role.DATE]
    vectors = unit(embed_texts(backbone, [text for target in worded for text in target.values.spellings]))
    meanings = {each.name: np.zeros((len(each.values.spellings), backbone.width), np.float32) for each in targets}
    for target in worded:
        own, vectors = np.split(vectors, [len(target.values.spellings)])
        meanings[target.name] = unit(own - own.mean(0))
    return meanings
