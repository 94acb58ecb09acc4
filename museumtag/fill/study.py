"""What the owner chooses to have studied."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from museumtag.catalog.table import Catalog
from museumtag.catalog.values import Term


@dataclass(frozen=True)
class Choices:
    """The owner's word on the columns. Names may differ from the catalogue's in case and spacing."""

    columns: Sequence[str] = ()  # by default, the descriptive ones
    group_column: str | None = None
    vocabularies: Mapping[str, Sequence[Term]] = field(default_factory=dict)
    separators: Mapping[str, str] = field(default_factory=dict)

    def exact(self, catalog: Catalog) -> "Choices":
        """The same with the catalogue's own names. A name that it lacks is an error."""
        return Choices(
            list(dict.fromkeys(catalog.column(name).name for name in self.columns)),
            self.group_column and catalog.column(self.group_column).name,
            {catalog.column(name).name: terms for name, terms in self.vocabularies.items()},
            {catalog.column(name).name: mark for name, mark in self.separators.items()},
        )

    def terms(self, catalog: Catalog, name: str) -> Sequence[Term]:
        """A column's vocabulary, or else its drop-down list."""
        return self.vocabularies.get(name) or [Term(choice) for choice in catalog.column(name).choices]
