"""The columns in which terms are looked for, and the language of each."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from museumtag.catalog.headers import Facet, facet_of, header_words, topics
from museumtag.catalog.roles import Role
from museumtag.terms.languages import AMERICAN, LANGUAGES, small_words
from museumtag.terms.statements import Wanted
from museumtag.terms.thesaurus import FACETS, Thesaurus

_READ = (Role.TEXT, Role.DESCRIPTIVE, Role.UNRECOGNISED)  # never a private column, nor a maker called Stone
_ENOUGH_VALUES = 200
_ENOUGH_ROWS = 500
_ENOUGH_TEXT = 300  # characters of a cell
_MOSTLY = 0.6  # of a column's cells must be terms of one facet, if its header does not say


class Source(NamedTuple):
    name: str
    cells: Sequence[str]
    language: str
    facet: Facet | None
    is_title: bool
    is_text: bool


def sources(wanted: Wanted, thesaurus: Thesaurus) -> list[Source]:
    """Columns of terms first, then titles, then other text.

    Places are left out, as China is no porcelain, and so are inscriptions: a print signed in pencil is no drawing.
    """
    names = [name for name in wanted.cells if name != wanted.name and wanted.roles.get(name) in _READ]
    names = [name for name in names if not _holds_inscriptions(name)]
    usual = catalogue_language(wanted, thesaurus)
    found = []
    for name in names:
        cells, is_text = wanted.cells[name], wanted.roles[name] == Role.TEXT
        facet = facet_of(name) or (None if is_text else facet_of_cells(cells, thesaurus))
        if facet is None or facet in FACETS:
            is_title = facet is None and "title" in topics(name)
            found.append(Source(name, cells, thesaurus.language_of(cells, usual), facet, is_title, is_text))
    return sorted(found, key=lambda source: (source.facet is None, not source.is_title, not source.is_text))


def catalogue_language(wanted: Wanted, thesaurus: Thesaurus) -> str:
    """The language of the longest texts, or failing those of the headers."""
    columns = [cells for name, cells in wanted.cells.items() if wanted.roles.get(name) in _READ]
    longest = max(columns, key=lambda cells: sum(map(len, cells)), default=())
    return thesaurus.language_of(longest, thesaurus.language_of(wanted.cells))


def is_american(wanted: Wanted) -> bool:
    """Whether the catalogue says `color` more often than `colour`."""
    columns = [cells for name, cells in wanted.cells.items() if wanted.roles.get(name) in _READ]
    text = " ".join(
        cell[:_ENOUGH_TEXT] for cells in columns for cell in cells[:: 1 + len(cells) // _ENOUGH_ROWS]
    ).lower()
    pairs = [(british, other) for british, other in AMERICAN.items() if other not in british]
    return sum(text.count(other) - text.count(british) for british, other in pairs) > 0


def facet_of_cells(cells: Sequence[str], thesaurus: Thesaurus) -> Facet | None:
    """The facet that most cells are terms of, judged by the first value of each."""
    common = Counter(filter(None, cells)).most_common(_ENOUGH_VALUES)
    language = thesaurus.language_of(cell for cell, _ in common)
    votes: Counter[Facet] = Counter()
    for cell, count in common:
        first = cell.replace("|", ",").replace(";", ",").partition(",")[0]
        votes.update(dict.fromkeys((concept.facet for concept in thesaurus.index(language).named(first)), count))
    facet = max(FACETS, key=votes.__getitem__)
    return facet if votes[facet] > _MOSTLY * sum(count for _, count in common) else None


def _holds_inscriptions(header: str) -> bool:
    starts = tuple(start for language in LANGUAGES for start in small_words(language)["inscription_header"])
    return "description" not in topics(header) and any(word.startswith(starts) for word in header_words(header))
