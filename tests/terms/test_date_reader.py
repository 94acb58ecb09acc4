from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from museumtag.catalog.dates import Period, parse_period
from museumtag.catalog.roles import Role
from museumtag.catalog.values import Term
from museumtag.terms.dates import DateReader, PeriodReader, names_periods
from museumtag.terms.statements import Wanted

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)
LINES = Path(__file__).with_name("date_texts.tsv").read_text("utf-8").splitlines()
TEXTS = [line.split("\t") for line in LINES if not line.startswith("#")]
ROLES = {"Description": Role.TEXT, "Date": Role.DATE, "Artist": Role.ATTRIBUTION, "Number": Role.IDENTIFIER}


def wanted(name="Date", vocabulary=(), **columns):
    """A catalogue whose shorter columns are filled up with blanks. `_` in a name is a space."""
    rows = max(map(len, columns.values()))
    cells = {
        key.replace("_", " "): [*cells, *[""] * (rows - len(cells))] for key, cells in {name: [], **columns}.items()
    }
    roles = {key: ROLES.get(key, Role.PRIVATE) for key in cells} | {name: ROLES.get(name, Role.DESCRIPTIVE)}
    return Wanted(name, cells, roles, vocabulary)


def statements(text, known=()):
    return DateReader(wanted(Description=[text], Date=["", *known])).read(0)


@pytest.mark.parametrize("label", ["stated", "likely", "none"])
def test_the_making_date_is_told_from_other_dates(label):
    wrong = []
    for years, text in (line[1:] for line in TEXTS if line[0] == label):
        found = statements(text)
        if label == "none":
            is_right = all(each.kind in ("doubtful date", "named period") for each in found)
        else:
            first, _, last = years[1:].partition("-")
            period = Period(int(years[0] + first), int(last or years[0] + first))
            is_right = found and parse_period(found[0].value) == period
            is_right = is_right and (label == "likely" or found[0].kind == "stated date")
        wrong += [] if is_right else [(text, found)]
    assert wrong == []


@pytest.mark.parametrize(
    ("text", "known", "value"),
    [
        ("Wine glass, c.1720", ["1850 (circa)", "1900 to 1910"], "1720 (circa)"),
        ("Wine glass, about 1720-30", ["1850 (circa)", "1900 to 1910"], "1720 to 1730 (circa)"),
        ("Wine glass, c.1720", ["1850", "1900"], "c.1720"),
        ("Wine glass, c.1720", [str(year) for year in range(1800, 1830)], "1720"),
        ("Wine glass, probably 1720", ["1850 (?)", "1900"], "1720 (?)"),
        ("Chest, early 17th century", ["19thC(late)", "1850"], "17thC(early)"),
        ("Pokal, ca. 1720", ["um 1900", "1850"], "um 1720"),
        ("Krug aus der zweiten Hälfte des 19. Jahrhunderts", ["2. Hälfte 18. Jh.", "1850"], "2. Hälfte 19. Jh."),
        ("Das Radio stammt aus den 50er Jahren.", ["1920er Jahre", "1850"], "1950er Jahre"),
        ("Spielzeug, vor 1914", ["vor 1900", "1850"], "vor 1914"),
        ("Beer glass (Early Victorian)", ["1900 to 1910"], "1837 to 1858"),
        ("Um 1820 gegossenes Relief", [], "um 1820"),
        ("Krug, 2. Hälfte 19. Jh.", [], "2. Hälfte 19. Jh."),
        ("Krug aus der zweiten Hälfte des 19. Jahrhunderts", [], "1850-1899"),
        ("Krug, wohl 18. Jh.", [], "wohl 18. Jh."),
    ],
)
def test_a_date_is_written_as_stated_in_the_columns_style(text, known, value):
    first = statements(text, known)[0]
    assert (first.value, first.column) == (value, "Description")
    assert first.quote in text


def test_two_stated_dates_that_differ_are_both_doubted():
    assert [(each.value, each.kind) for each in statements("Jug, 1780. Bowl, 1850.")] == [
        ("1780", "doubtful date"),
        ("1850", "doubtful date"),
    ]


def test_the_records_own_date_and_private_cells_are_not_read():
    assert DateReader(wanted(Description=["Jug"], Date=["1780"], Notes=["made in 1780"])).read(0) == []


@pytest.mark.parametrize(
    ("name", "known", "text", "value"),
    [
        ("Period", ["19th century", "20th century"], "Jug, c.1850", "19th century"),
        ("Period", ["19th century", "20th century"], "Jug, 1650", "17th century"),
        ("Period", ["19th century"], "Jug, 1880-1920", None),
        ("Period", [], "Jug, 1650", "17th century"),
        ("Jahrhundert", [], "Krug, um 1650", "17. Jahrhundert"),
        ("Period", ["Victorian", "Georgian"], "Jug, 1880", "Victorian"),
        ("Period", ["Victorian", "Georgian"], "Jug, 1650", None),
        ("Period", ["Victorian", "Georgian"], "Jug in Georgian style", None),
        ("Epoche", ["Barock", "Biedermeier"], "Sofa, um 1830", "Biedermeier"),
        ("Period", ["Ming Dynasty", "Qing Dynasty"], "Bowl of the Kangxi period", "Qing Dynasty"),
    ],
)
def test_a_period_follows_from_a_date_in_the_columns_terms(name, known, text, value):
    column = wanted(name, Description=[text], **{name: ["", *known]})
    assert names_periods(column)
    for reader in (PeriodReader(column), DateReader(column)):
        assert [each.value for each in reader.read(0)][:1] == ([value] if value else [])


def test_the_years_of_a_house_period_are_learned_from_its_dated_rows():
    dates = ["1705", *map(str, range(1700, 1720, 2)), *map(str, range(1800, 1820, 2))]
    reader = PeriodReader(wanted("Period", Date=dates, Period=["", *["First Works"] * 10, *["New Works"] * 10]))
    assert [(each.value, each.column, each.quote) for each in reader.read(0)] == [("First Works", "Date", "1705")]


def test_a_vocabulary_limits_the_periods():
    reader = DateReader(wanted(Description=["Jug, 1850", "Jug, 1650"], vocabulary=[Term("19th century")]))
    assert [[each.value for each in reader.read(record)] for record in (0, 1)] == [["19th century"], []]


@pytest.mark.parametrize(
    ("value", "cell", "agrees"),
    [
        ("c.1720", "1725", True),
        ("1720", "1725", False),
        ("1720", "18th century", True),
        ("1720s", "1725", True),
        ("18th century", "1725", False),
        ("1720", "no date", False),
    ],
)
def test_a_date_agrees_unless_it_differs_or_is_much_vaguer(value, cell, agrees):
    assert DateReader(wanted(Date=[cell])).agrees(value, cell) is agrees


@pytest.mark.parametrize(
    ("row", "value", "reason"),
    [
        ({"Acquisition_date": "12.3.1927"}, "1950", "it is later than the acquisition"),
        ({"Acquisition_date": "12.3.1927"}, "20th century", ""),
        ({"Acquisition_date": "12.3.1927"}, "c.1930", ""),
        ({"Artist": "Holm, Anna (1840-1917)"}, "1950", "it is after the maker's death"),
        ({"Artist": "Holm, Anna (1840-1917)"}, "1820", "it is too early for the maker's life dates"),
        ({"Artist": "Holm, Anna (1840-1917)"}, "1880", ""),
        ({"Artist": "Holm, Anna (1840-1917); Bell, Tom"}, "1950", ""),
        ({"Artist": "after Holm, Anna (1840-1917)"}, "1950", ""),
        ({"Artist": "Holm, Anna (active 1880-1890)"}, "1900", ""),
        ({"Artist": "Holm, Anna (1840-1917)", "Description": "Bronze, posthumous cast"}, "1950", ""),
        ({"Lebensdaten": "1840-1917"}, "1950", "it is after the maker's death"),
        ({"artistbirthyear": "1840", "artistdeathyear": "1917"}, "1820", "it is too early for the maker's life dates"),
        ({"Erwerbungsjahr": "1927"}, "um 1950", "it is later than the acquisition"),
        ({"Description": "Harbour by Anna Holm (1840-1917)"}, "1950", "it is after the maker's death"),
        ({"Description": "Jug given by Anna Holm (1840-1917)"}, "1750", ""),
        ({"Description": "Wine glass, c.1720"}, "20th century", "Description says “c.1720”"),
        ({"Description": "Wine glass, c.1720"}, "1735", ""),
        ({"Description": "Wine glass, bought in 1920"}, "1720", ""),
    ],
)
def test_what_the_row_rules_out(row, value, reason):
    assert DateReader(wanted(**{name: [cell] for name, cell in row.items()})).contradiction(0, value) == reason


def test_a_date_that_the_row_rules_out_is_not_offered():
    assert DateReader(wanted(Description=["Watch, London 1935"], Acquisition_date=["1910"])).read(0) == []


def test_a_number_limits_the_date_only_where_the_catalogue_shows_it_to_be_a_year():
    dates = [str(1900 + 2 * row) for row in range(40)]
    by_year = DateReader(wanted(Date=dates, Number=[f"{int(year) + 1}.4" for year in dates]))
    by_count = DateReader(wanted(Date=dates, Number=[f"{1980 - 2 * row}.4" for row in range(40)]))
    assert by_year.contradiction(0, "2000") == "it is later than the year in the object's number"
    assert by_count.contradiction(0, "2000") == ""


PIECES = sorted({word for *_, text in TEXTS for word in text.split()} | set("()\"'-/.,;?\nİß") | {"&quot;", "ﬁ"})


@seeded
@given(st.lists(st.sampled_from(PIECES), max_size=12), st.sampled_from([" ", ""]), st.text(max_size=5))
def test_any_text_gives_dates_that_it_quotes(pieces, space, noise):
    text = noise + space.join(pieces)
    found = statements(text)
    assert all(each.quote and each.quote in text and parse_period(each.value) for each in found)
    assert [each.strength for each in found] == sorted((each.strength for each in found), reverse=True)


@seeded
@given(
    st.integers(1400, 1999),
    st.sampled_from(["Jug, {}", "Jug, c.{}", "Krug, um {}", "Der Krug wurde {} hergestellt.", "Pichet, vers {}"]),
    st.sampled_from(["", "Inv.-Nr. {0}/12. ", "Acquired in {0}. ", "Anna Holm ({0}-{1}). ", "{0} erworben. "]),
    st.integers(1700, 1930),
)
def test_other_years_in_a_text_leave_its_stated_date_alone(year, stated, other, other_year):
    found = statements(other.format(other_year, other_year + 63) + stated.format(year))
    assert [(parse_period(each.value), each.kind) for each in found] == [(Period(year, year), "stated date")]
