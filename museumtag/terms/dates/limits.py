"""The years outside which an object cannot have been made: after it was acquired, or outside its maker's life."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

from museumtag.catalog.dates import Period, read_periods
from museumtag.catalog.headers import header_words, topics
from museumtag.catalog.roles import Role
from museumtag.terms.cues import cues_in, lowered
from museumtag.terms.statements import Wanted

_GRACE = 2  # years, for a work finished or paid for around the turn of a year
_CHILDHOOD = 5
_AROUND_ACTIVITY = 30  # years that a life may reach beyond the dates known for its work
_ENOUGH = 20  # dated rows to judge a rule by
_MOST_BROKEN = 0.1  # share of known dates. A column that rules out more is not what its header suggests.
_MOST_BROKEN_BY_NUMBERS = 0.02
_BY_CHANCE = 3  # times as many dates must break the rule when paired with other rows' numbers

_YEAR_IN_NUMBER = re.compile(r"^\D*(1[6-9]\d\d|20\d\d)(?=[.,/:_ -]+\w)")
_YEAR = r"(?<![\d/])(1\d{3}|20\d\d)(?![\d/s])"
_BIRTH_TO_DEATH = re.compile(rf"{_YEAR}[^\d()|;]{{0,25}}?(?:[-–—]| to | bis )[^\d()|;]{{0,25}}{_YEAR}")
_BORN = re.compile(rf"(?:\b(?:born|b\.|geb\.|geboren|nee?|nat[oa])|\*)[^\d()]{{0,20}}{_YEAR}|{_YEAR} ?[-–] ?(?:\)|$)")
_DIED = re.compile(rf"(?:\b(?:died|d\.|gest\.|gestorben|mort[eoa]?)|†|\? ?[-–])[^\d()]{{0,20}}{_YEAR}")
_UNSURE = re.compile(r"\b(?:activ\w*|acti\w?f|fl|flourished|tatig|werkzaam|attivo|exh\w*|c|ca|um)\b")
_MAY_OUTLIVE = re.compile(
    r"designe[dr]|entw[ue]rf|ontwerp|posthum|postum|re(?:print|strike|issu|produ)|\b(?:cast|printed|published|edition|copy|coins?|medals?)\b|"
    r"guss|druck|abzug|kopie|fonte|tirage|munze|medaille"
)
_MAKER_IN_TEXT = re.compile(r"\bby [^\d(),;]{3,40}(\(\d{4} ?[-–] ?\d{4}\))")
_BIRTH_HEADER = re.compile(r"birth|born|begin|geb[ou]|naissance|nacimiento|nascita")
_DEATH_HEADER = re.compile(r"death|died|\bend|todes|sterb|gestorben|deces|sterf|overl|muerte|morte")
_NOT_A_MAKER = re.compile("donor|owner|collector|cultu|kultu|nationalit|school|schule|ruler|url|uri|ulan|wikidata|id$")

_Life = tuple[int | None, int | None]


class Limits:
    """`dates` are the known ones by record. They show which rules this catalogue follows."""

    def __init__(self, wanted: Wanted, dates: Sequence[Period | None]) -> None:
        self._wanted = wanted
        self._dates = dates
        about = {name: topics(name).keys() for name in wanted.cells if name != wanted.name}
        makers = [name for name in about if about[name] & {"attribution", "life"} and "identity" not in about[name]]
        headers = {name: " ".join(header_words(name)) for name in makers}
        self._makers = [name for name in makers if not _NOT_A_MAKER.search(headers[name])]
        births = {name for name in self._makers if _BIRTH_HEADER.search(headers[name])}
        deaths = {name for name in self._makers if _DEATH_HEADER.search(headers[name])}
        self._births, self._deaths = sorted(births - deaths), sorted(deaths - births)  # `Born/died` is neither

    def broken_by(self, record: int, period: Period) -> str:
        """Which limit the period lies wholly beyond, as a clause; or else ""."""
        # The acquisition's own year is private, so it is not given.
        if any(_is_after(period, years[record]) for years in self._acquisitions):
            return "it is later than the acquisition"
        if any(_is_after(period, years[record]) for years in self._numbers):
            return "it is later than the year in the object's number"
        return self._outside_life(record, period) if self._lives_hold else ""

    @cached_property
    def _acquisitions(self) -> list[list[int | None]]:
        columns = []
        for name, cells in self._wanted.cells.items():
            if name != self._wanted.name and {"acquisition", "date"} <= topics(name).keys():
                periods = read_periods(cells)
                ends = {cell: period.end for cell, period in periods.items() if period and period.end >= 1500}
                years = [ends.get(cell) for cell in cells]
                if self._holds(lambda record, period, years=years: _is_after(period, years[record])):  # type: ignore[misc]
                    columns.append(years)
        return columns

    @cached_property
    def _numbers(self) -> list[list[int | None]]:
        columns = []
        for name, cells in self._wanted.cells.items():
            if self._wanted.roles.get(name) is Role.IDENTIFIER:
                years = [int(found[1]) if (found := _YEAR_IN_NUMBER.match(cell)) else None for cell in cells]
                if self._are_years([(period, year) for period, year in zip(self._dates, years) if period and year]):
                    columns.append(years)
        return columns

    @staticmethod
    def _are_years(pairs: Sequence[tuple[Period, int]]) -> bool:
        """Whether known dates keep to their own numbers far better than to those of other rows."""
        if len(pairs) < _ENOUGH:
            return False
        broken = sum(_is_after(period, year) for period, year in pairs)
        periods, years = zip(*pairs)
        # Each number in turn against every date would be quadratic; a few shifts give the same share.
        shifts = [len(pairs) * step // 5 for step in range(1, 5)]
        by_chance = sum(sum(map(_is_after, periods, years[shift:] + years[:shift])) for shift in shifts) / len(shifts)
        return broken <= _MOST_BROKEN_BY_NUMBERS * len(pairs) + 1 and by_chance >= _BY_CHANCE * max(broken, 1)

    @cached_property
    def _lives_hold(self) -> bool:
        return self._holds(lambda record, period: bool(self._outside_life(record, period)))

    def _holds(self, is_broken: Callable[[int, Period], bool]) -> bool:
        broken = [is_broken(record, period) for record, period in enumerate(self._dates) if period]
        return len(broken) < _ENOUGH or sum(broken) <= _MOST_BROKEN * len(broken)

    def _outside_life(self, record: int, period: Period) -> str:
        cells, roles = self._wanted.cells, self._wanted.roles
        said = [cells[name][record] for name in self._makers if name not in self._births + self._deaths]
        lives = [life for cell in said for life in _lives(cell)]
        births = [_one_year(cells[name][record]) for name in self._births]
        deaths = [_one_year(cells[name][record]) for name in self._deaths]
        if any(births + deaths):
            lives.append((next(iter(births), None), next(iter(deaths), None)))
        prose = [column[record] for name, column in cells.items() if roles.get(name) is Role.TEXT]
        if not lives and not any(said):
            lives = [life for cell in prose for years in _made_by(cell) for life in _lives(years)]
        if not lives:
            return ""
        if all(born and period.end < born + _CHILDHOOD for born, _ in lives):
            return "it is too early for the maker's life dates"
        if not all(died and period.start > died + _GRACE for _, died in lives):
            return ""
        # A firm, a printer or a follower may carry on after the death.
        names = [cells[name][record] for name in self._makers if roles.get(name) is Role.ATTRIBUTION]
        people = {person.strip() for cell in names for person in re.split("[|;]", cell)} - {""}
        texts = [column[record] for name, column in cells.items() if roles.get(name) in (Role.TEXT, Role.DESCRIPTIVE)]
        follows = any(cue.sense in ("follows", "original") for cell in said + texts for cue in cues_in(lowered(cell)))
        if len(people) > len(lives) or follows or _MAY_OUTLIVE.search(lowered(" ".join(said + texts))):
            return ""
        return "it is after the maker's death"


def _is_after(period: Period, year: int | None) -> bool:
    return year is not None and period.start > year + _GRACE


def _made_by(cell: str) -> list[str]:
    """The bracketed years in `by Anna Holm (1840-1917)`, unless she only gave or owned it."""
    makers = _MAKER_IN_TEXT.finditer(cell) if "by " in cell else ()
    leads = ((cues_in(lowered(cell[max(found.start() - 20, 0) : found.start() + 2])), found[1]) for found in makers)
    return [years for cues, years in leads if all(cue.sense != "history" for cue in cues)]


def _one_year(cell: str) -> int | None:
    years = re.findall(_YEAR, cell)
    return int(years[0]) if len(years) == 1 else None


@lru_cache(maxsize=1 << 16)
def _lives(cell: str) -> tuple[_Life, ...]:
    """Birth and death of each person in a cell who has either."""
    lives: list[_Life] = []
    for person in re.split("[|;]", lowered(cell)):
        margin = _AROUND_ACTIVITY if _UNSURE.search(person) else 0
        if both := _BIRTH_TO_DEATH.search(person):
            lives.append((int(both[1]) - margin, int(both[2]) + margin))
        elif any(ends := [_BORN.search(person), _DIED.search(person)]):
            born, died = (int(end[end.lastindex or 1]) if end else None for end in ends)
            lives.append((born and born - margin, died and died + margin))
    return tuple(lives)
