import json
from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from museumtag.catalog.dates import DateStyle, Period, calendar_periods, date_style, parse_period, read_periods

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)

# fmt: off
SPELLINGS = {
    (1785, 1785): ["1785", " 1785 ", "c. 1785", "?c.1785", "c.?1785", "ca 1785", "1785 (circa)", "1785 (c.)", "1785?",
                   "[1785]", "[ca. 1785]", "n.d. [1785]", "um 1785", "vers 1785", "v. 1785", "h. 1785", "1785 ca.",
                   "1785~", "１７８５", "١٧٨٥", "1785年頃", "一七八五年", "1785 г.", "published 1785", "1785, Paris",
                   "1785, reprinted 1831 or later", "Paris, c. 1785", "1785 CE", "A.D. 1785", "1785.0",
                   "1785 cirka", "cca 1785", "c:a 1785", "noin 1785", "1785 körül", "περίπου 1785", "1785年前后",
                   "1785 cast after 1719 original", "cast 1785 after 1719 original", "1785 copy of a 1650 painting",
                   "1785 reprinted 1831", "1785 Nachguss nach Modell von 1719"],
    (2006, 2006): ["2006.8.11", "2006.8", "2006-08-11", "2006-08-11 00:00:00", "2006-08-11T09:30:00Z", "2006-01",
                   "11/08/2006", "8/22/2006", "11.08.2006", "11. 8. 2006", "08/2006", "20060811", "11 Aug 2006",
                   "11-Aug-2006", "August 11th, 2006", "11 août 2006", "11. März 2006", "11 de mayo de 2006",
                   "March-April 2006", "2-5 May 2006", "late summer 2006", "2006年8月11日", "平成18年", "2006년 8월"],
    (1830, 1840): ["c. 1830-40", "ca. 1830–40", "1830 to 1840 (?)", "1830/1840", "1830 or 1840", "1830,1840",
                   "between 1830 and 1840", "entre 1830 et 1840", "zwischen 1830 und 1840", "1830 a 1840",
                   "tra il 1830 e il 1840", "1830～1840年", "[1830..1840]", "1830-05-01/1840-02-03", "c.1830-c.1840",
                   "May 1830 - June 1840", "after 1830", "1830 or later", "before 1840", "1840 (before)", "vor 1840",
                   "1830年后", "1830年之後", "1840年前", "1830년 이후", "efter 1830", "före 1840", "1830-", "?-1840",
                   "../1840"],
    (1826, 1827): ["1826-7", "1826-7, reprinted 1892", "1826/27", "1826–1827,1242"],
    (1837, 1901): ["Victorian (1837-1901)", "1837-1901 Victorian", "1837-1901 (made), 1950 (altered)",
                   "1837-06/1901-01"],
    (1898, 1902): ["1898-02", "1898-1902"],
    (1920, 1929): ["1920s", "1920's", "1920’s", "the 1920s", "années 1920", "1920er Jahre", "jaren 1920", "anni 1920",
                   "década de 1920", "1920-talet", "1920-е", "1920年代", "20世纪20年代", "192X", "[192-?]"],
    (1937, 1939): ["Late 1930s", "1930s (late)"],
    (1920, 1939): ["1920s-30s", "1920s - 1930s"],
    (1800, 1899): ["19thC", "19thc", "19th c.", "19C", "C19", "C19th", "19th century", "19th-century", "19 century",
                   "Nineteenth century", "nineteenth-century", "1800s", "18--", "19th cent.", "XIXe siècle", "XIXe",
                   "19e s.", "XIXème siècle", "19. Jahrhundert", "19. Jh.", "19de eeuw", "19e eeuw", "siglo XIX",
                   "s. XIX", "XIX secolo", "sec. XIX", "Ottocento", "século XIX", "XIX век", "XIX w.", "1800-talet",
                   "19世紀", "十九世纪", "19세기", "19th century (Late Qing dynasty)", "Qing dynasty, 19th century",
                   "French 19th century", "江戸時代・19世紀", "조선 19세기", "'800",
                   "江戸時代 19世紀", "江戸時代19世紀", "清代 19世纪", "Edo period 19th century"],
    (1800, 1832): ["19thC(early)", "(early)19thC", "early 19th century", "19th century, early", "début du XIXe siècle",
                   "Anfang 19. Jh.", "frühes 19. Jahrhundert", "begin 19e eeuw", "principios del siglo XIX",
                   "a principios del s. XIX", "inizio del XIX secolo", "19世紀初頭", "first third of the 19th century"],
    (1833, 1866): ["mid-19th century", "19thC (Mid)", "milieu XIXe siècle", "Mitte des 19. Jahrhunderts",
                   "metà del XIX secolo", "mediados del siglo XIX"],
    (1850, 1899): ["second half of the 19th century", "2nd half 19th c.", "2e moitié du XIXe siècle", "2. H. 19. Jh.",
                   "19. Jh., 2. Hälfte", "tweede helft 19e eeuw", "segunda mitad del siglo XIX", "19世紀後半",
                   "seconda metà del XIX secolo", "sec. XIX, seconda metà", "19e siècle (2e moitié)"],
    (1800, 1824): ["1er quart 19e siècle", "1. Viertel 19. Jh.", "primo quarto del XIX secolo", "1st quarter 19thC"],
    (1875, 1899): ["last quarter of the 19th century", "4e quart du XIXe siècle", "último cuarto del siglo XIX"],
    (1433, 1499): ["mid-late 15thC", "Mid to Late 15th century (c. 1460)", "15th century, mid-late"],
    (1700, 1899): ["18th/19th century", "18thC-19thC", "18-19th", "siglos XVIII-XIX", "18./19. Jh.", "18thC,19thC",
                   "XVIIIe-XIXe siècles", "18th or 19th century", "18-19世紀", "江戸時代 18～19世紀"],
    (1767, 1832): ["18thC(late)-19thC(early)", "late 18th–early 19th century", "18thC late-19thC early",
                   "Late 1700s - early 1800s", "fin XVIIIe - début XIXe siècle", "Ende 18. / Anfang 19. Jh."],
    (1, 99): ["1stC", "1st century A.D.", "Ier siècle apr. J.-C.", "1. Jh. n. Chr.", "I secolo d.C.", "1st c. CE"],
    (-500, -401): ["5thC BC", "5th century B.C.E.", "Ve siècle av. J.-C.", "5. Jh. v. Chr.", "5e eeuw v.Chr.",
                   "siglo V a. C.", "V sec. a.C.", "紀元前5世紀", "V в. до н. э.", "Greek, 5th c. BC"],
    (-300, -1): ["3rdC BC-1stC BC", "3rd-1st century BC", "300-1 BC"],
    (-300, 99): ["3rdC BC-1stC", "3rdC BC-1stC AD"],
    (-900, -750): ["900-750 BC", "900BC - 750BC", "BC 900-750", "公元前900-750年", "-900/-750", "-900 - -750",
                   "900-750 a.C."],
    (-206, 220): ["206BC-220", "206 BC-AD 220", "Han dynasty (206 B.C.–A.D. 220)"],
    (-1550, -1295): ["Dynasty 18, ca. 1550–1295 B.C.", "New Kingdom, 18th Dynasty (1550-1295 BC)"],
    (-10000, -8000): ["10,000-8,000 BC", "10000BC-8000BC"],
    (-3000, -2001): ["3rd millennium BC", "3. Jt. v. Chr."],
    (-750, -750): ["-750", "750 bc", "750 B.C.", "2700 BP"],
    (1662, 1722): ["Qing dynasty (1644–1911), Kangxi period (1662–1722)", "Kangxi period, 1662-1722"],
    (1904, 1905): ["1322 AH", "A.H. 1322", "AH 1322/1904-5 AD", "1904–5,1322", "١٣٢٢ هـ", "1904-05"],
}
NOT_DATES = [
    "", " ", "0", "0000", "9999", "19344", "n.d.", "no date", "unknown", "medieval", "Restoration", "18th Dynasty",
    "Dynasty 18", "the 20s", "1900-1850", "0000-00-00", "1979.486.1", "2015.25.1", "1888,0601.716", "75.40", "Sep-18",
    "12 x 14 cm", "Gift of a friend, 1909", "Blake, William (1757-1827)", "Room 12", "vi", "mix", "May", "early",
    "turn of the 20th century", "5th half of the 19th century", "1st", "3rd", "8/22/16",
    "12/05/85", "11-Aug-06", "3/4", "7", "1850 " * 100,
]
STYLES = {
    "compact": (["19thC", "18thC(late)", "1930s", "675BC-400BC", "6thC BC", "2ndC-3rdC", "1793-1796"],
                {(2000, 2099): "21stC", (1167, 1199): "12thC(late)", (1850, 1859): "1850s", (-200, -101): "2ndC BC",
                 (-450, -426): "450BC-426BC", (1200, 1399): "13thC-14thC", (1825, 1849): "1825-1849",
                 (1900, 1932): "20thC(early)", (1900, 1909): "1900-1909", (-433, -401): "5thC(late) BC"}),
    "doubtful": (["1932 to 1964 (?)", "1927 (circa)", "2006.8.11"],
                 {(1800, 1899): "1800 to 1899", (1850, 1850): "1850", (-50, 20): "50 BC to 20 AD"}),
    "short ends": (["1830–40", "1909–27", "ca. 1750"], {(1825, 1849): "1825–49", (1790, 1810): "1790–1810"}),
    "ranges for centuries": (["1700-1799", "1800-1899", "17th century"], {(1500, 1599): "1500-1599"}),
    "French": (["XIXe siècle", "début XVIIIe siècle", "années 1920", "1re moitié du XVIIe siècle"],
               {(1, 99): "Ier siècle", (1300, 1332): "début XIVe siècle", (1950, 1959): "années 1950",
                (1800, 1849): "1re moitié du XIXe siècle", (1367, 1399): "fin XIVe siècle"}),
    "German": (["19. Jh.", "2. Hälfte 18. Jh.", "5. Jh. v. Chr.", "1830 bis 1840"],
               {(150, 199): "2. Hälfte 2. Jh.", (-100, -1): "1. Jh. v. Chr.", (1825, 1849): "1825 bis 1849",
                (-450, -426): "450 v. Chr. bis 426 v. Chr."}),
    "hundreds": (["1800s", "1850s"], {(1900, 1999): "1900-1999", (1920, 1929): "1920s"}),
    "Dutch": (["19de eeuw"], {(1900, 1999): "20ste eeuw"}),
    "Spanish": (["siglo XIX", "finales del siglo XVIII"], {(1467, 1499): "finales del siglo XV"}),
    "Japanese": (["19世紀", "18世紀後半", "1920年代"], {(1650, 1699): "17世紀後半", (1870, 1879): "1870年代"}),
    "Chinese": (["十九世纪"], {(1500, 1599): "十六世纪"}),
    "days": (["11 Aug 2006", "2006-08-11", "May 1830 - June 1840"], {(1850, 1850): "1850", (1850, 1859): "1850-1859"}),
    "empty": ([], {(1800, 1899): "1800-1899", (-500, -500): "500 BC"}),
}
# fmt: on


@pytest.mark.parametrize("years", SPELLINGS, ids=str)
def test_spellings_of_a_period(years):
    misread = {text: parse_period(text) for text in SPELLINGS[years] if parse_period(text) != Period(*years)}
    assert misread == {}


def test_what_is_not_a_date():
    assert {text: parse_period(text) for text in NOT_DATES if parse_period(text)} == {}


@pytest.mark.parametrize(
    ("cell", "others", "years"),
    [
        ("-1934", ["1851", "1902", "-1936"], (1924, 1934)),
        ("–1934?", ["19th century", "500 BC"], (1924, 1934)),
        ("-1934", ["-1950"], (1924, 1934)),
        ("-1934", ["-2500", "-664", "1900"], (-1934, -1934)),
        ("-1934", ["2000-1800 BC", "1850 BC", "1900"], (-1934, -1934)),
        ("-750", ["1850", "700"], (-750, -750)),
        ("1998-02", ["1985-07", "1999-11"], (1998, 1998)),
        ("2001/03", ["2005-06-30"], (2001, 2001)),
        ("1998-02", ["1830-40", "1914-18", "1985-07"], (1998, 2002)),
        ("1900s", ["1890s", "1910s", "1920s"], (1900, 1909)),
        ("1900s", ["1700s", "1800s", "1920s"], (1900, 1999)),
        ("Berlin, 1888", [], (1888, 1888)),
        ("1888 Frankfurt am Main", [], (1888, 1888)),
        ("Paris (France) 1888-90", [], (1888, 1890)),
        ("Meissen, 1740-1780", ["1802", "um 1900"], (1740, 1780)),
        ("Blake, William, 1757-1827", ["Palmer, Samuel, 1805-1881"], None),
        ("1900s-1920s", ["1890s", "1910s"], (1900, 1929)),
        ("60er Jahre des 20. Jh.", [], (1960, 1969)),
        ("1920er-Jahre", [], (1920, 1929)),
        ("18de-eeuws", [], (1700, 1799)),
        ("ab 1950", [], (1950, 1960)),
        ("Han - 1892", ["1802", "1900"], None),
        ("Catalogued 1939", ["1802", "1900"], None),
        ("Gift of a friend, 1909", ["1802", "1900"], None),
        ("1200 x 1400 mm", ["1802", "1900"], None),
        ("AB1850", ["1802", "1900"], None),
    ],
)
def test_a_date_takes_its_sense_from_its_column(cell, others, years):
    assert read_periods([cell, *others])[cell] == (years and Period(*years))


def test_there_is_no_year_zero():
    assert Period(0, 99) == Period(1, 99)
    assert Period(-10, 0) == Period(-10, -1)
    assert Period(-1, 1).years == 2


def test_calendar_periods_hold_the_whole_period():
    assert calendar_periods(Period(1831, 1835)) == [
        Period(1830, 1839),
        Period(1825, 1849),
        Period(1800, 1849),
        Period(1800, 1899),
    ]
    assert calendar_periods(Period(-480, -420)) == [Period(-500, -401)]
    assert calendar_periods(Period(1890, 1910)) == []


@pytest.mark.parametrize("name", STYLES)
def test_a_period_is_written_as_the_column_writes(name):
    cells, expected = STYLES[name]
    style = DateStyle(**json.loads(json.dumps(asdict(date_style(cells)))))
    assert {years: style.spell(Period(*years)) for years in expected} == expected


ALL_SPELLINGS = [text for texts in SPELLINGS.values() for text in texts]
years = st.integers(-12000, 2099) | st.integers(-120, 120) | st.integers(1000, 2099)
ranges = st.tuples(years, years).map(lambda ends: Period(*sorted(ends)))
aligned = years.flatmap(lambda year: st.sampled_from([Period(year, year), *calendar_periods(Period(year, year))]))


@seeded
@given(st.lists(st.sampled_from(ALL_SPELLINGS), max_size=12), st.lists(ranges | aligned, min_size=1, max_size=8))
def test_whatever_is_written_reads_back_the_same(cells, periods):
    style = date_style(cells)
    assert [parse_period(style.spell(period)) for period in periods] == periods


pieces = sorted({piece for text in ALL_SPELLINGS for piece in text.split()} | set("()[],-/?$"))


@seeded
@given(st.text(max_size=30) | st.lists(st.sampled_from(pieces), max_size=6).map(" ".join))
def test_any_text_gives_a_sound_period_or_none(text):
    period = read_periods([text, "1850"])[text]
    assert period is None or period.start <= period.end <= 2100
    assert parse_period(date_style([text]).spell(Period(1830, 1839))) == Period(1830, 1839)
