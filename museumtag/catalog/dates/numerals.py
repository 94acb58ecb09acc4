"""Numbers in dates: dropping days and months, and turning other ways of counting years into plain digits."""

import re
from collections.abc import Callable

_ROMAN_DIGITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
ROMAN = ["x" * (number // 10) + _ROMAN_DIGITS[number % 10] for number in range(1, 22)]
_HAN_DIGITS = "〇一二三四五六七八九"
HAN = [tens + units for tens in ("", "十", "二十") for units in ("", *_HAN_DIGITS[1:])][1:22]

CENTURY_WORDS = (
    "fifth|sixth|seventh|eighth|ninth|tenth|eleventh|twelfth|thirteenth|fourteenth|fifteenth|sixteenth|"
    "seventeenth|eighteenth|nineteenth|twentieth|twenty-first"
)
_ITALIAN = "duecento|trecento|quattrocento|cinquecento|seicento|settecento|ottocento|novecento"
_FIRST_YEAR_OF_ERA = {"明治": 1868, "大正": 1912, "昭和": 1926, "平成": 1989, "令和": 2019, "民國": 1912, "民国": 1912}

MONTH_NAME = (
    "jan(?:uary|vier|uari?|eiro|v)?|gennaio|enero|feb(?:ruary|ruari?|braio|rero|r)?|fevr?(?:ier|ereiro)?|"
    "mar(?:ch|s|z|zo|co)?|maart|apr(?:ile?)?(?!\\.? ?j)|avril|abril|may|mai|mei|mayo|maggio|maio|"
    "jun(?:e|i|io|ho)?|juin|giugno|jul(?:y|i|io|ho)?|juillet|luglio|aug(?:ust|ustus)?|aout|agosto|"
    "sep(?:t|tember|tembre|tiembre)?|settembre|setembro|o[ck]t(?:ober|obre|ubre)?|ottobre|outubro|"
    "nov(?:ember|embre|iembre|embro)?|de[cz](?:ember|embre|embro)?|dicembre|diciembre|"
    "spring|summer|autumn|fall|winter|(?:mon|tues|wednes|thurs|fri|satur|sun)day"
)
_MONTH = r"(?:0?[1-9]|1[0-2])"
_DAY = r"(?:0?[1-9]|[12]\d|3[01])"
_DAYS = rf"(?<!\d){_DAY}(?:st|nd|rd|th|er|\.)?(?: ?- ?{_DAY}(?:st|nd|rd|th|\.)?)?(?!\d)"
_TIME = r"(?:[ t]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m|z|[+-]\d\d:?\d\d)?)?"
_STARTS, _ENDS = r"(?<![\d.])", r"(?!\.?\d)"


def _han_number(match: re.Match[str]) -> str:
    tens, ten, units = match[0].rpartition("十")
    digits = (tens or "一") + (units or "〇") if ten else units
    return "".join(str(_HAN_DIGITS.find(digit)) for digit in digits)


def _era_year(match: re.Match[str]) -> str:
    return f"{_FIRST_YEAR_OF_ERA[match[1]] - 1 + int(match[2].replace('元', '1'))}年"


def _unknown_digits(match: re.Match[str]) -> str:
    return f"{match[1]:0<4}-{match[1]:9<4}"


def _without_month(match: re.Match[str]) -> str:
    # In `11-Aug-06` the month stays, so that the 06 is not taken for a year of the first century.
    return " " if re.search(r"\d{3}", match.string) else " month "


_NAMED_DAY = rf"(?:(?:early|mid|late)[ -])?(?:{_DAYS}[ -]?(?:of |de )?)?\b(?:{MONTH_NAME})\b\.?(?: {_DAYS})?"
_DAY_OR_MONTH = re.compile(rf"\b(?:{MONTH_NAME})\b|\d[.:]\d|\d[-/]\d+[-/]\d|\b\d\d?[-/]\d{{4}}|[月월]")
_STEPS: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    # Numbers in words, and years of a reign.
    (rf"[{_HAN_DIGITS}十]+(?=[年世月日-])", _han_number),
    (rf"({'|'.join(_FIRST_YEAR_OF_ERA)})(\d\d?|元)年(?!代)", _era_year),
    (r"(\d\d)世[紀纪](\d0)年代", lambda match: f"{int(match[1]) - 1}{match[2]}年代"),
    (r"\b([2-9]0)er[ -]jahren? (?:des )?(\d\d)\. ?j[a-z]+\.?", lambda match: f"{int(match[2]) - 1}{match[1]}er"),
    (rf"\b(?:{CENTURY_WORDS})\b", lambda match: f"{CENTURY_WORDS.split('|').index(match[0]) + 5}th"),
    (rf"\b(?:{_ITALIAN})\b", lambda match: f"{_ITALIAN.split('|').index(match[0]) + 13} secolo"),
    (r"'([2-9])00\b", lambda match: f"{int(match[1]) + 11} secolo"),
    # 10,000 BC
    (r"(?<!\d)(\d{1,3})[,.](\d00)(?!\d)(?=.*(?:b\.? ?[cp]|a\.? ?c|chr|av|ago))", r"\1\2"),
    # 2006-08-11, 11/8/2006, 20060811, 2006.8, 08/2006, 11 Aug 2006, 8月11日
    (rf"{_STARTS}(\d{{4}})([-./:])(?:{_MONTH}|00)\2(?:{_DAY}|00)(?!\d){_TIME}{_ENDS}", r"\1"),
    (rf"{_STARTS}(?:{_DAY}([-./]) ?{_MONTH}\1|{_MONTH}([-./]){_DAY}\2) ?(\d{{4}})(?!\d){_TIME}{_ENDS}", r"\3"),
    (rf"^(\d{{4}})-{_MONTH}/(\d{{4}})-{_MONTH}$", r"\1/\2"),
    (r"^(1[5-9]\d\d|20\d\d)(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])$", r"\1"),
    (rf"{_STARTS}(\d{{4}})\.(?:{_MONTH}|0){_ENDS}", r"\1"),
    (rf"(?<![\d./-])(?:{_MONTH}[./]|0[1-9]-)(\d{{4}}){_ENDS}", r"\1"),
    (rf"{_NAMED_DAY},?(?:-(?=\d))?", _without_month),
    (r"\d\d? ?[月日월일]", ""),
    # 18XX, 185-?
    (r"\b(1\d|20)(?:xx|uu|--|\?\?|\.\.)(?![\w-])", _unknown_digits),
    (r"\b(1\d\d|20\d)[xu_-](?=[?\]]*$)", _unknown_digits),
]
_COMPILED = [(re.compile(pattern), replacement) for pattern, replacement in _STEPS]


def has_day_or_month(text: str) -> bool:
    return _DAY_OR_MONTH.search(text) is not None


def plain_years(text: str) -> str:
    """`2006.8.11`, `11 aug 2006` and `平成18年` all become 2006. Takes lower-case text without accents."""
    for pattern, replacement in _COMPILED:
        text = pattern.sub(replacement, text)
    return text
