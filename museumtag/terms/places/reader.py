"""The place of making for each record, in the column's own spelling and level of detail."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from museumtag.catalog.headers import Facet, facet_of, header_words
from museumtag.catalog.roles import Role
from museumtag.catalog.values import read_values, value_key
from museumtag.terms.languages import LANGUAGES, plain
from museumtag.terms.places.gazetteer import Place, countries, country_names, find_place
from museumtag.terms.places.mentions import LABELLED, MADE, PlaceMention, find_places
from museumtag.terms.reading import is_title, object_texts, one_for_each_value
from museumtag.terms.statements import Statement, Wanted

# The kinds of statement.
STATED_PLACE = "stated place"  # `made in Delft`, `Meissen, c.1765`, `Chinese vase`
MENTIONED_PLACE = "mentioned place"  # `spoon from Edinburgh`
FROM_COLUMN = "other place column"

_COLUMN_STRENGTH = 0.8
_MOSTLY = 0.8
_COUNTRY_HEADERS = {"country", "countries", "land", "pays", "pais", "paese"}
_TOWN_HEADERS = {"city", "town", "stadt", "ville", "stad", "ciudad", "citta"}
_OTHER_LEVELS = {"state", "county", "region", "subregion", "province", "continent", "bundesland", "locale", "river"}
_KIND_OF_LAND = re.compile(r"^(?!bundes)\w+sland$")  # Herstellungsland
_PARTS = re.compile(r"[,;|/()>:]")


class PlaceReader:
    """Follows `Reader`. Countries are named in `language`, unless the column names them in another."""

    def __init__(self, wanted: Wanted, language: str = "en") -> None:
        self._wanted = wanted
        values = read_values(wanted.cells[wanted.name], wanted.separator or "", wanted.vocabulary)
        self._house = {plain(name): name for name, is_allowed in zip(values.spellings, values.allowed) if is_allowed}
        self._texts = object_texts(wanted)
        self._columns = [
            name
            for name in wanted.cells
            if name != wanted.name and wanted.roles.get(name) is Role.DESCRIPTIVE and facet_of(name) is Facet.PLACE
        ]
        words = [
            "land" if word.endswith("sland") and word != "bundesland" else word for word in header_words(wanted.name)
        ]
        named = [key in countries() for key in self._house]
        self._only_countries = bool(_COUNTRY_HEADERS.intersection(words)) or sum(named) > _MOSTLY * len(named)
        self._no_countries = not self._only_countries and bool(_TOWN_HEADERS.intersection(words))
        self._only_house = bool(wanted.vocabulary or _OTHER_LEVELS.intersection(words))
        self._language = _language(self._house, language)
        self._place = lru_cache(maxsize=None)(self._place_of)
        self._spellings: dict[str, str] | None = None

    def read(self, record: int) -> Sequence[Statement]:
        return one_for_each_value(
            Statement(value, kind, found.strength, name, found.quote)
            for name, kind, found in self._mentions(record)
            if (value := self._value(found))
        )

    def agrees(self, value: str, cell: str) -> bool:
        if value_key(value) in map(value_key, [cell, *_PARTS.split(cell)]):
            return True
        ours, theirs = self._place(value), self._place(cell)
        return bool(ours and theirs and (ours.name == theirs.name or ours.name in theirs.within))

    def contradiction(self, record: int, value: str) -> str:
        found = [(name, each) for name, kind, each in self._mentions(record) if kind != FROM_COLUMN]
        made = next(((name, each) for name, each in found if each.strength == MADE), None)
        # Towns share their names, so only a country can rule another out.
        if not made or not made[1].place.is_country:
            return ""
        lands = {
            countries()[key].within[-1] for part in _PARTS.split(value) if (key := plain(part.strip())) in countries()
        }
        if lands and lands.isdisjoint(each.place.within[-1] for _, each in found):
            return f"{made[0]} says that it was made in “{made[1].quote}”"
        return ""

    def _mentions(self, record: int) -> Iterator[tuple[str, str, PlaceMention]]:
        for name in self._texts:
            for found in find_places(self._wanted.cells[name][record], self._look_up, is_title(name)):
                yield name, STATED_PLACE if found.strength >= LABELLED else MENTIONED_PLACE, found
        for name in self._columns:
            if (cell := self._wanted.cells[name][record]) and (place := self._place(cell)):
                yield name, FROM_COLUMN, PlaceMention(place, _COLUMN_STRENGTH, cell)

    def _look_up(self, name: str, is_clear: bool) -> Place | None:
        key = plain(name)
        if key in self._house:
            return self._place(self._house[key]) or Place(self._house[key], ("",))
        return find_place(name) if is_clear else countries().get(key)

    def _place_of(self, cell: str) -> Place | None:
        """The narrowest place in a cell such as `Rouen, France`, if it lies in the same country as the widest."""
        parts = [part.strip() for part in _PARTS.split(cell) if part.strip()]
        land = next(filter(None, (countries().get(plain(part)) for part in parts)), None)
        towns = [town for part in parts if plain(part) not in countries() and (town := find_place(part))]
        widest = land or next(reversed(towns), None)
        return widest and next((town for town in towns if town.within[-1] == widest.within[-1]), land)

    def _value(self, found: PlaceMention) -> str:
        place = found.place
        if house := self._house.get(plain(found.quote)):
            return house
        wanted = place.within if self._only_countries or place.is_country else (place.name,)
        if house := next(filter(None, map(self._house_spellings().get, wanted)), None):
            return house
        if self._only_house or (place.is_country and self._no_countries):
            return ""
        if self._only_countries or found.is_adjective:
            return country_names(self._language).get(place.within[-1], "")
        return "" if _PARTS.search(found.quote) else found.quote

    def _house_spellings(self) -> dict[str, str]:
        """By the gazetteer's name. Values come commonest first, and the first of each place is kept."""
        if self._spellings is None:
            places = ((self._place(spelling), spelling) for spelling in reversed(self._house.values()))
            self._spellings = {place.name: spelling for place, spelling in places if place}
        return self._spellings


def _language(house: dict[str, str], usual: str) -> str:
    """The language in which most of the column's countries are named."""
    uses = {language: len(house.keys() & map(plain, country_names(language).values())) for language in LANGUAGES}
    return max(LANGUAGES, key=lambda language: (uses[language], language == usual))
