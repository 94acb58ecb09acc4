"""A column as a list of values, each with its house spelling, and the values that each cell holds."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from statistics import fmean

from museumtag.catalog.values.lists import CLEAR, DOUBTFUL, LONGEST_COMPARED, find_joiner, find_separator, split
from museumtag.catalog.values.placeholders import is_placeholder
from museumtag.catalog.values.spelling import is_hedged, value_key

_ENOUGH_PAIRS = 8  # that so many are in alphabetical order is no chance


@dataclass(frozen=True)
class Term:
    """An entry of a term list."""

    label: str
    synonyms: tuple[str, ...] = ()
    uri: str = ""
    description: str = ""


@dataclass(frozen=True)
class Values:
    separator: str | None
    joiner: str  # the separator with the column's usual spaces; "" when cells hold one value
    spellings: list[str]  # by value id; terms that no cell uses come last
    cells: list[tuple[int, ...]]  # value ids by record; () for a blank or a placeholder
    allowed: list[bool]  # by value id
    uris: dict[int, str]
    # In a column written like a sentence (`Brass, iron`), a value's spelling after the first place.
    later_spellings: dict[int, str] = field(default_factory=dict)

    def ordered(self, ids: Iterable[int]) -> list[int]:
        """The values in the column's usual order: each before those that it mostly precedes in known cells."""
        ids = list(ids)
        before, place, is_alphabetical = self._order
        if is_alphabetical:
            return sorted(ids, key=lambda value: self.spellings[value].casefold())

        def rank(value: int) -> tuple[int, float]:
            losses = sum(before[other, value] > before[value, other] for other in ids)
            return losses - sum(before[other, value] < before[value, other] for other in ids), place.get(value, 0.5)

        return sorted(ids, key=rank)

    @cached_property
    def _order(self) -> tuple[Counter[tuple[int, int]], dict[int, float], bool]:
        """How often one value precedes another, each one's mean place from 0 to 1, and whether lists go from A to Z."""
        lists = Counter(cell for cell in self.cells if len(cell) > 1)
        before: Counter[tuple[int, int]] = Counter()
        places = defaultdict(list)
        for cell, count in lists.items():
            for pair in combinations(cell[:LONGEST_COMPARED], 2):
                before[pair] += count
            for position, value in enumerate(cell):
                places[value].append(position / (len(cell) - 1))
        rising = sum(self.spellings[first].casefold() <= self.spellings[last].casefold() for first, last in before)
        is_alphabetical = len(before) >= _ENOUGH_PAIRS and rising >= 0.95 * len(before)
        return before, {value: fmean(seen) for value, seen in places.items()}, is_alphabetical

    def join(self, ids: Iterable[int]) -> str:
        """A cell holding these values in this order, written as the column writes them."""
        parts = [
            self.later_spellings.get(value, self.spellings[value]) if place else self.spellings[value]
            for place, value in enumerate(ids)
        ]
        text = (self.joiner or "; ").join(parts)
        return text[:1].title() + text[1:] if self.later_spellings else text


def read_values(cells: Sequence[str], separator: str | None = None, vocabulary: Sequence[Term] = ()) -> Values:
    """Read a column. The separator is detected unless it is given; "" says that there is none."""
    known = _known(cells)
    terms = _terms_by_key(vocabulary)
    # A term such as `Chair, Rocking` is one value whatever it contains.
    divisible = {cell: count for cell, count in known.items() if value_key(cell) not in terms} if terms else known
    if separator is None:
        separator = find_separator(divisible)
        lists = _split_cells(divisible, separator, cautious=separator in DOUBTFUL)
        lists |= _split_at_other_marks(divisible, lists) if separator else {}
        joiner = find_joiner(divisible, separator) if separator else ""
    else:
        mark = separator.strip(" ") or separator
        lists = _split_cells(divisible, mark, cautious=False)
        joiner = separator if mark != separator or not mark else find_joiner(divisible, mark)
        separator = mark

    ids: dict[str | Term, int] = {}
    id_of_part: dict[str, int] = {}
    used: defaultdict[int, dict[str, int]] = defaultdict(dict)
    ids_of_cell: dict[str, tuple[int, ...]] = {}
    for cell, count in known.items():
        held = []
        for part in lists.get(cell, (cell.strip(),)):
            if part not in id_of_part:
                key = value_key(part)
                id_of_part[part] = ids.setdefault(terms.get(key, key), len(ids))
            value = id_of_part[part]
            used[value][part] = used[value].get(part, 0) + count
            held.append(value)
        ids_of_cell[cell] = tuple(dict.fromkeys(held))
    for term in terms.values():
        ids.setdefault(term, len(ids))

    return Values(
        separator=separator or None,
        joiner=joiner,
        spellings=[
            entry.label if isinstance(entry, Term) else _house_spelling(used[value]) for entry, value in ids.items()
        ],
        cells=[ids_of_cell.get(cell, ()) for cell in cells],
        allowed=[isinstance(entry, Term) or not vocabulary for entry in ids],
        uris={value: entry.uri for entry, value in ids.items() if isinstance(entry, Term) and entry.uri},
        later_spellings={} if vocabulary else _later_spellings(lists, known, id_of_part),
    )


def separator_of(cells: Sequence[str]) -> str | None:
    """The separator that `read_values` would detect."""
    return find_separator(_known(cells))


def _known(cells: Sequence[str]) -> dict[str, int]:
    counts = Counter(cells)
    # In a column of flags or counts, 0 is an answer.
    answers = {"0"} if "1" in counts else set()
    return {cell: count for cell, count in counts.items() if cell in answers or not is_placeholder(cell)}


def _terms_by_key(vocabulary: Sequence[Term]) -> dict[str, Term]:
    """A label outranks another term's synonym, and a synonym that two terms share names neither."""
    labelled: dict[str, Term] = {}
    claims = defaultdict(set)
    for term in vocabulary:
        if term.label == "0" or not is_placeholder(term.label):
            first = labelled.setdefault(value_key(term.label), term)
            # Thesauri tell homographs apart as `oak (wood)`; catalogues just say `oak`.
            for synonym in (*term.synonyms, term.label.partition(" (")[0]):
                claims[value_key(synonym)].add(first)
    return labelled | {key: terms.pop() for key, terms in claims.items() if len(terms) == 1 and key not in labelled}


def _split_cells(cells: Iterable[str], separator: str | None, cautious: bool) -> dict[str, list[str]]:
    """The values of each cell that holds the separator."""
    if not separator:
        return {}
    lists = {cell: split(cell, separator) for cell in cells if separator in cell}
    keys = {part: value_key(part) for part in set().union(*lists.values()) if not is_placeholder(part)}
    lists = {cell: [part for part in parts if part in keys] for cell, parts in lists.items()}
    if not cautious:
        return lists
    # Even among comma lists, `Blake, William` stays whole: neither half is found anywhere else.
    seen = Counter(key for parts in {tuple(map(keys.get, parts)) for parts in lists.values()} for key in parts)
    seen.update(value_key(cell) for cell in cells if cell not in lists)
    is_spaced = 2 * sum(f"{separator} " in cell for cell in lists) > len(lists)
    return {
        cell: parts
        for cell, parts in lists.items()
        if len(parts) > 2 or (separator == "," and not is_spaced) or any(seen[keys[part]] > 1 for part in parts)
    }


def _split_at_other_marks(cells: Iterable[str], lists: Mapping[str, list[str]]) -> dict[str, list[str]]:
    """Lists typed with another clear separator than the column's own, where every part is a value of the column."""
    whole = [cell for cell in cells if cell not in lists]
    others = {cell: split(cell, mark) for mark in CLEAR for cell in whole if mark in cell}
    if not 0 < len(others) <= len(lists):
        return {}
    keys = set(map(value_key, set(whole).union(*lists.values())))
    return {cell: parts for cell, parts in others.items() if all(value_key(part) in keys for part in parts)}


def _house_spelling(counts: Mapping[str, int]) -> str:
    """The commonest spelling that expresses no doubt. Of equals, the one with the least stray punctuation."""
    if len(counts) == 1:
        return next(iter(counts))
    return max(counts, key=lambda spelling: (not is_hedged(spelling), counts[spelling], -len(spelling)))


def _later_spellings(lists: dict[str, list[str]], counts: Mapping[str, int], ids: Mapping[str, int]) -> dict[int, str]:
    several = {cell: parts for cell, parts in lists.items() if len(parts) > 1}
    like_sentences = sum(
        counts[cell] for cell, parts in several.items() if parts[0][0].isupper() and parts[1].islower()
    )
    if 3 * like_sentences <= 2 * sum(counts[cell] for cell in several):
        return {}
    later: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for cell, parts in several.items():
        for part in parts[1:]:
            later[ids[part]][part] += counts[cell]
    spellings = {value: _house_spelling(used) for value, used in later.items()}
    return {value: spelling for value, spelling in spellings.items() if not is_hedged(spelling)}
