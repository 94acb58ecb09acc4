"""Reading a whole date cell: which of its clauses and bracketed notes date the object."""

from functools import lru_cache
from itertools import dropwhile, groupby, takewhile

from museumtag.catalog.dates.period import Period
from museumtag.catalog.dates.ranges import from_hijri, read_range
from museumtag.catalog.dates.tokens import Kind, Token, tokenise

_LONGEST = 200  # characters; anything longer is prose
_NUMBERS = {Kind.NUMBER, Kind.ORDINAL}
_WORDS = {Kind.OTHER, Kind.UNRELATED}
# With one of these, a number is a date whatever words come before it.
_SURELY_A_DATE = {Kind.UNIT, Kind.BC, Kind.AD, Kind.HIJRI, Kind.ABOUT}
_NEW_CLAUSE = (Token(Kind.EVENT), Token(Kind.AFTER))  # once a year has been given
_MOST_OTHER_WORDS = 8  # beside a date, as in `Berlin, 1888`. With more, the cell is a sentence.
_FIRST_PLAIN_YEAR = 1000  # among other words, a smaller number is more often a number than a year


@lru_cache(maxsize=1 << 16)
def parse_period(text: str) -> Period | None:
    """The years that a date cell stands for, or None if it is not a date."""
    if len(text) > _LONGEST:
        return None
    main, notes = _lift_notes(tokenise(text))
    if period := _read_clauses(main, introduced=True):
        return period
    # `Edo period (1615-1868)` and `[1850]` are dates; `Leaver, Noel (1889-1951)` is not.
    kinds = _kinds(main)
    introduced = Kind.AGE in kinds or not kinds & {*_WORDS, *_NUMBERS}
    # Of several named periods, the last is the narrowest: a dynasty, then a reign.
    return next(filter(None, (_read_clauses(note, introduced) for note in reversed(notes))), None)


def period_among_words(text: str) -> Period | None:
    """The first date in a cell that also names a place or the like: `Berlin, 1888`, `1888 Berlin`."""
    tokens = tokenise(text) if len(text) <= _LONGEST else []
    words = [token for token in tokens if token.kind is Kind.OTHER]
    if Kind.UNRELATED in _kinds(tokens) or not 0 < len(words) <= _MOST_OTHER_WORDS:
        return None
    for is_gap, run in groupby(tokens, lambda token: token.kind in (Kind.OTHER, Kind.COMMA, Kind.OPEN, Kind.CLOSE)):
        clause = list(run)
        if not is_gap and _has_year(clause):
            # In `Han - 1892` the word is the other end of a range.
            return None if Kind.TO in (clause[0].kind, clause[-1].kind) else read_range(clause)
    return None


def _has_year(tokens: list[Token]) -> bool:
    return any(token.kind is Kind.NUMBER and token.value >= _FIRST_PLAIN_YEAR for token in tokens)


def _kinds(tokens: list[Token]) -> set[Kind]:
    return {token.kind for token in tokens}


def _only_qualifies(tokens: list[Token]) -> bool:
    """Whether these words, such as `early` or `2nd half`, belong to the date beside them."""
    kinds = _kinds(tokens)
    if Kind.FRACTION in kinds:
        return not kinds & {Kind.UNIT, *_WORDS}
    return not kinds & {*_WORDS, Kind.AGE, Kind.EVENT, *_NUMBERS}


def _lift_notes(tokens: list[Token]) -> tuple[list[Token], list[list[Token]]]:
    main: list[Token] = []
    notes: list[list[Token]] = []
    depth = 0
    for token in tokens:
        if token.kind is Kind.OPEN:
            if not depth:
                notes.append([])
            depth += 1
        elif token.kind is Kind.CLOSE:
            if depth == 1 and (_only_qualifies(notes[-1]) or notes[-1] == [Token(Kind.EVENT)]):
                main += notes.pop()
            depth = max(depth - 1, 0)
        else:
            (notes[-1] if depth else main).append(token)
    return main, notes


def _clauses(tokens: list[Token]) -> list[list[Token]]:
    pieces: list[list[Token]] = [[]]
    for token in tokens:
        if token.kind is Kind.COMMA:
            pieces.append([])
        elif token in _NEW_CLAUSE and _has_year(pieces[-1]) and pieces[-1][-1].kind is not Kind.TO:
            pieces.append([token])  # `1978 cast after 1919 original`
        else:
            pieces[-1].append(token)
    clauses = pieces[:1]
    for piece in pieces[1:]:
        if _only_qualifies(piece) or _only_qualifies(clauses[-1]):
            clauses[-1] += piece
        else:
            clauses.append(piece)
    return clauses


def _after_culture(clause: list[Token]) -> list[Token]:
    """The date in `Roman 2nd century`, but not in `turn of the 20th century` or `Room 12`."""
    rest = list(dropwhile(lambda token: token.kind is Kind.OTHER, clause))
    return rest if _kinds(rest) & _SURELY_A_DATE and rest[0].kind is not Kind.FILLER else clause


def _beside_named_age(clause: list[Token]) -> list[Token]:
    """The date before or after `Edo period` or `Dynasty 18`, whose own number is no year."""
    before = list(takewhile(lambda token: token.kind not in (*_WORDS, Kind.AGE), clause))
    if any(token.value >= 100 for token in before):  # a year, or the word for century
        return before
    last = max(place for place, token in enumerate(clause) if token.kind is Kind.AGE)
    rest = clause[last + 1 :]
    while rest and (rest[0].kind is Kind.TO or (rest[0].kind in _NUMBERS and rest[0].value < 34)):
        # The 17 of `江戸時代 17世紀` counts centuries. The 18 of `Dynasty 18 14th century BC` does not.
        if rest[0].kind in _NUMBERS and Kind.UNIT in _kinds(rest) and rest[1].kind not in _NUMBERS:
            break
        rest = rest[1:]
    return rest


def _read_clauses(tokens: list[Token], introduced: bool) -> Period | None:
    """The first date, widened by any alternatives to it. Later events (`reprinted 1892`) do not count."""
    periods: list[Period] = []
    named_age = False
    for clause in _clauses(tokens):
        if Kind.AGE in _kinds(clause):
            clause, named_age = _beside_named_age(clause), True
        elif not periods:
            clause = _after_culture(clause)
        kinds = _kinds(clause)
        if periods and kinds & {Kind.EVENT, *_WORDS}:
            break
        if period := read_range(clause):
            if periods or introduced or named_age or kinds & _SURELY_A_DATE:
                periods.append(period)
        elif kinds & _WORDS:
            introduced = False
        elif kinds & _NUMBERS:
            return None  # numbering, such as 1888,0601.716
    # `1904-5,1322` gives the same year twice, the second time in the Islamic calendar.
    periods = [one for one in periods if not any(_is_hijri_for(one, other) for other in periods)]
    return Period(min(one.start for one in periods), max(one.end for one in periods)) if periods else None


def _is_hijri_for(hijri: Period, common: Period) -> bool:
    return hijri.start > 0 and hijri.years <= 2 and abs(from_hijri(hijri).start - common.start) <= 1
