"""What the owner chooses to have studied, and which columns that makes. Imports no torch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from museumtag import progress
from museumtag.catalog.collection import Collection
from museumtag.catalog.roles import Role
from museumtag.catalog.table import Catalog
from museumtag.catalog.values import Term, is_placeholder
from museumtag.errors import MuseumtagError
from museumtag.terms.statements import Wanted
from museumtag.terms.thesaurus import Thesaurus, load_thesaurus

FEWEST_KNOWN = 10  # cells to learn from
CATALOGUED = (Role.DESCRIPTIVE, Role.DATE, Role.ATTRIBUTION, Role.UNRECOGNISED)
Cells = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Choices:
    """The owner's word on the columns. Names may differ from the catalogue's in case and spacing."""

    columns: Sequence[str] = ()  # by default, the descriptive ones
    group_column: str | None = None
    vocabularies: Mapping[str, Sequence[Term]] = field(default_factory=dict)
    separators: Mapping[str, str] = field(default_factory=dict)
    always_applies: Sequence[str] = ()  # beside the columns of materials, types and dates
    terms_file: Path | None = None  # in place of the built-in terms

    def exact(self, catalog: Catalog) -> Choices:
        """The same with the catalogue's own names. A name that it lacks is an error."""
        return replace(
            self,
            columns=list(dict.fromkeys(catalog.column(name).name for name in self.columns)),
            group_column=self.group_column and catalog.column(self.group_column).name,
            vocabularies={catalog.column(name).name: terms for name, terms in self.vocabularies.items()},
            separators={catalog.column(name).name: mark for name, mark in self.separators.items()},
            always_applies=[catalog.column(name).name for name in self.always_applies],
        )

    def named(self, catalog: Catalog) -> list[str]:
        """The columns that the owner wants written, whatever their role."""
        return [catalog.column(name).name for name in (*self.columns, *self.vocabularies)]

    def terms(self, catalog: Catalog, name: str) -> Sequence[Term]:
        """A column's vocabulary, or else its drop-down list."""
        return self.vocabularies.get(name) or [Term(choice) for choice in catalog.column(name).choices]

    def thesaurus(self) -> Thesaurus:
        return load_thesaurus(self.terms_file)

    def wanted(self, collection: Collection, cells: Cells, name: str) -> Wanted:
        roles = {each: collection.roles[each].role for each in cells}
        return Wanted(name, cells, roles, self.terms(collection.catalog, name), self.separators.get(name))


def trusted_cells(collection: Collection) -> dict[str, list[str]]:
    """Every column's cells, less our own fills that nobody has reviewed."""
    cells = {column.name: list(column.cells) for column in collection.catalog.columns}
    for record, name in collection.machine_filled:
        cells[name][record] = ""
    if collection.machine_filled:
        progress.note(f"{len(collection.machine_filled):,} cells are unreviewed fills, and are not learned from.")
    return cells


def chosen_columns(collection: Collection, cells: Cells, choices: Choices) -> list[str]:
    """The named columns; or else those that describe the object, if they have known cells or a known meaning."""
    if choices.columns:
        return list(choices.columns)
    chosen, thin = list[str](), list[str]()
    for name in cells:
        found = collection.roles[name]
        if name in choices.vocabularies:
            chosen.append(name)
        elif found.role in CATALOGUED:
            has_terms = found.facet or collection.catalog.column(name).choices
            (chosen if has_terms or _has_enough_known(cells[name]) else thin).append(name)
    if thin:
        progress.note(f"Left alone, with fewer than {FEWEST_KNOWN} known cells to learn from: {', '.join(thin)}.")
    if not chosen:
        raise MuseumtagError(
            f"No column of {collection.catalog.path.name} is known to describe the objects. "
            "`museumtag inspect` shows each column's role; name the columns that you want with --column."
        )
    return chosen


def _has_enough_known(cells: Sequence[str]) -> bool:
    known = {cell for cell in set(cells) if not is_placeholder(cell)}
    return sum(cell in known for cell in cells) >= FEWEST_KNOWN
