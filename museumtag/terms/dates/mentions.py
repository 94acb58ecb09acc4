"""Finding the dates in running text, whatever they are dates of.

A year or a word for century is looked for first, as that is quick. The words around it that belong to the date are
then added on either side, and the cell parser says what years the whole stands for.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import regex

from museumtag.catalog.dates import Period, parse_period
from museumtag.catalog.dates.numerals import CENTURY_WORDS, MONTH_NAME
from museumtag.catalog.dates.style import QUALIFIERS
from museumtag.catalog.dates.tokens import Kind, tokenise, unaccented, wording_of
from museumtag.catalog.values.spelling import HEDGES


@dataclass(frozen=True, slots=True)
class Mention:
    start: int
    end: int
    period: Period
    qualifier: Kind | None = None  # about, perhaps, before or after
    is_bare: bool = False  # digits alone, which could as well count something


def _words(*kinds: Kind) -> str:
    return "(?:" + "|".join(unaccented(wording_of(kind)) for kind in kinds) + ")"


_STARTS, _ENDS = r"(?<![a-z\d])", r"(?![a-z])"
_ERA = (
    r"(?:b\.? ?c(?:\.? ?e)?|a\.? ?d|c\.?e|a\.?h|[vn]\. ?chr|(?:av|apr?)\.? j\.?-?c|[ad]\. ?c|(?:voor|na) chr\w*)"
    rf"{_ENDS}\.?"
)
_YEAR = r"(?:1\d{3}|20\d\d)"
_DECADE = rf"(?:['’]?s|er(?:[ -]jahren?)?|年代|年){_ENDS}"
_DASH = r" ?[-‐‑–—/~] ?"
_TO = rf"(?:{_DASH}|-? (?:to|or|bis|zum|oder|a|au|ou|tot|of|al|o) )"
_AND = " (?:and|und|et|en|y|e) "
_LINK = r"(?:(?:of|the|du|de|des|der|van|del|dell'|il|la) ){0,2}"
_THIRD = rf"(?:{_words(Kind.THIRD)}|meta)\.?"
_SHARE = rf"(?:(?:[1-4](?:\.|st|nd|rd|th|ere?|re|e|a|o)?|{_words(Kind.ORDINAL)}) ?"
_SHARE += rf"(?:{_words(Kind.FRACTION)}|meta|third|[qc]uarto|h\.?|v\.))"
_PART = rf"(?:(?:{_SHARE}|{_THIRD}(?:{_TO}{_THIRD})?)[ -]{_LINK})"
_NTH = rf"(?:[12]?\d(?:\.|st|nd|rd|th|eme|er|ste|de|e|°)?|[ivx]+(?:eme|er|e|°)?|{CENTURY_WORDS})"
_CENTURY = r"(?:centur(?:y|ies)|cent\b\.?|siecles?|jahrhunderts?|jhd?t?s?\b\.?|eeuw(?:se?)?|secol[oi]|世[紀纪])"
_ROMAN_CENTURY = rf"(?:siglos?|secol[oi]|secc?\.|ss?\.) ?[ivx]+\b(?:{_TO}[ivx]+\b)?"
_ABOUT = (
    r"(?:c|ca|circa|cirka|about|around|approx(?:imately)?|um|etwa(?: um)?|gegen|vers|environ|omstreeks|rond|hacia|"
    r"verso(?: il)?(?<!verso)|intorno al|alrededor de|±)"
)
_OPEN_ENDED = r"(?:before|after|pre|post|vor|nach|avant|apres|voor|na|antes de|despues de|prima del|dopo il|ante)"
_BETWEEN = "(?:between|zwischen|entre|tussen|tra il) "
_DAY = r"\d\d?(?:st|nd|rd|th|er|\.)?"
_SHORT_DECADE = r"[2-9]0er[ -]jahren?(?: (?:des )?\d\d\. ?j(?:ahrhunderts?|hd?t?s?\b\.?))?"

_ANCHOR = regex.compile(
    rf"(?<!\d)(?:(?P<day>\d\d?([./-])\d\d?\2{_YEAR}|{_YEAR}-[01]\d-[0-3]\d)(?![.-]?\d)"
    rf"|(?P<era>(?:\d\d?,000|\d{{1,5}}) ?{_ERA})"
    rf"|(?P<year>{_YEAR})(?!\d)(?:{_DECADE})?"
    rf"|(?P<decade>{_SHORT_DECADE})"
    rf"|(?P<short>[12]?\d(?:st|nd|rd|th) ?c|[12]\de s(?=\.)){_ENDS}(?!\. ?\d{{4}})\.?)"
    rf"|(?P<century>{_CENTURY})|\b(?:annees|jaren|anni|anos) ['’]?[2-9]0\b"
    rf"|\b(?:{_ROMAN_CENTURY}|c[12]\dth|a\.?d\.? ?\d{{1,3}}|(?:due|tre|quattro|cinque|sei|sette|otto|nove)cento)\b"
)
_MAY_HOLD_A_DATE = regex.compile(r"\d|cent|siecle|jahrh|eeuw|siglo|sec|s\. ?[ivx]|世")
# (?r) matches leftwards from the anchor.
_ITS_NUMBER = regex.compile(rf"(?r){_STARTS}(?:{_NTH}(?:{_TO}|{_AND}){_PART}?)?{_NTH}[ -]?")
_FIRST_OF_RANGE = regex.compile(rf"(?r){_STARTS}\d{{1,5}}{_TO}")
_LEADING = regex.compile(
    rf"(?r){_STARTS}(?:(?:{unaccented(HEDGES)}) )?"
    rf"(?:{_BETWEEN}|(?:{_ABOUT}|{_OPEN_ENDED})[.-]? ?)?{_PART}?(?:(?:annees|jaren|anni|decada de) )?"
    rf"(?:(?:{_DAY} (?:de )?)?(?:{MONTH_NAME})\.?(?: {_DAY})?,? (?:de )?)?"
)
_SHORT_END = regex.compile(rf"{_DASH}\d\d?(?!\d|\.\d)(?:{_DECADE})?(?![a-z]|\. ?[a-z]+ ?\.? ?\d)")
_TRAILING = regex.compile(
    rf"(?:{_TO}\d{{1,3}}\b(?<=a\.?d.{{3,12}}))?(?: ?{_ERA})?(?: or (?:earlier|later)| (?:circa|ca\.)(?! ?\d)|頃)?"
    r"(?: ?\(\?\)| \?)?"
)
_JOINS = regex.compile(rf"\.?{_TO}")
_JOINS_AFTER_BETWEEN = regex.compile(rf"{_AND}(?:il )?")
_STARTS_BETWEEN = regex.compile(_BETWEEN)
# 1997.44.1, A1821, 12/1850, #1100, £1850, 1850 x 1200
_CODE_BEFORE = regex.compile(r"(?r)(?:[a-z_]|\d[./,:-]|\b[a-z]{1,3}[/-]|[#№£$€] ?|\d ?[x×] ?)")
_CODE_AFTER = regex.compile(r"[a-z_%°]|[./,:-]\d|[./-][a-z]\b(?!\.)| ?[x×] ?\d| ?[£$€]")
_LONGEST_SHORT_RANGE = 60  # years: `1985/23` is a number, and not 1985 to 2023
_LONGEST_WITH_A_SLASH = 20
# In running text, a decade without its century is one of the twentieth.
_BARE_DECADE = regex.compile(r"(?<!\d)([2-9]0)er[ -]jahren?(?! (?:des )?\d)|(?:annees|jaren|anni|anos) ['’]?([2-9]0)\b")


def find_dates(text: str) -> list[Mention]:
    """The dates in a text that `lowered` has prepared, in order."""
    if not _MAY_HOLD_A_DATE.search(text):
        return []
    found: list[Mention] = []
    for start, end in _spans(text):
        is_range = bool(found) and _are_one_range(text, found[-1], start)
        if is_range and (whole := _mention(text, found[-1].start, end)):
            found[-1] = whole
        elif is_range and start - found[-1].end == 1:
            found.pop()  # `1984-1936` is a number or a slip
        elif mention := _mention(text, start, end):
            found.append(mention)
    return found


def _spans(text: str) -> Iterator[tuple[int, int]]:
    done = 0
    while anchor := _ANCHOR.search(text, done):
        start, end = anchor.span()
        previous, done = done, end
        if anchor["century"]:
            if not (number := _ITS_NUMBER.match(text, previous, start)):
                continue
            start = number.start()
        elif anchor["era"] or anchor["short"]:
            start = first.start() if (first := _FIRST_OF_RANGE.match(text, previous, start)) else start
        elif anchor["year"] and (short := _SHORT_END.match(text, end)):
            end = short.end()
        if leading := _LEADING.match(text, previous, start):
            start = leading.start()
        done = end = _TRAILING.match(text, end).end()
        if not anchor["year"] or not _is_code(text, start, end):
            yield start, end


def _is_code(text: str, start: int, end: int) -> bool:
    before, after = _CODE_BEFORE.match(text, 0, start), _CODE_AFTER.match(text, end)
    # The other end of `1780-1800` is no part of a code.
    if before and regex.search(rf"(?<![\d.]){_YEAR}s?[-/]$", text[max(start - 8, 0) : start]):
        before = None
    if after and regex.match(rf"[-/](?:{_YEAR}(?![./-]?\d)|c\.)", text[end : end + 8]):
        after = None
    return bool((before and text[start].isdigit()) or after)


def _are_one_range(text: str, first: Mention, start: int) -> bool:
    joins = _JOINS_AFTER_BETWEEN if _STARTS_BETWEEN.match(text, first.start) else _JOINS
    return bool(joins.fullmatch(text, first.end, start))


def _mention(text: str, start: int, end: int) -> Mention | None:
    read = _read(text[start:end])
    return Mention(start, end, *read) if read else None


@lru_cache(maxsize=1 << 16)
def _read(words: str) -> tuple[Period, Kind | None, bool] | None:
    period = parse_period(_BARE_DECADE.sub(r"19\1\2s", words))
    if period is None:
        return None
    if short := regex.fullmatch(r"\d{4}(.)\d\d?", words):
        longest = _LONGEST_WITH_A_SLASH if short[1] == "/" else _LONGEST_SHORT_RANGE
        if not 1 < period.years <= longest:
            return None
    return period, qualifier_of(words), not regex.search(r"[^\W\d]", words)


@lru_cache(maxsize=1 << 16)
def qualifier_of(date: str) -> Kind | None:
    """Whether a date says before, after, about or perhaps."""
    kinds = {token.kind for token in tokenise(date)}
    return next((kind for kind in QUALIFIERS if kind in kinds), None)
