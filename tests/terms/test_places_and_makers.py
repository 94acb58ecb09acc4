import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from museumtag.catalog.roles import Role
from museumtag.catalog.values import Term
from museumtag.terms.makers import MakerReader
from museumtag.terms.places import PlaceReader
from museumtag.terms.readers import reader_for
from museumtag.terms.statements import Wanted
from museumtag.terms.thesaurus import load_thesaurus

LANGUAGES = {"Herstellungsland": "de", "Pays": "fr"}


def reader(kind, name, known, text, source="Description", vocabulary=()):
    cells = {name: ["", *known], source: [text, *[""] * len(known)]}
    roles = {name: Role.DESCRIPTIVE, source: Role.DESCRIPTIVE if source == "City" else Role.TEXT}
    language = [LANGUAGES[name]] if name in LANGUAGES else []
    return kind(Wanted(name, cells, roles, vocabulary), *language)


def best(*arguments, **options):
    return next((each.value for each in reader(*arguments, **options).read(0)), None)


@pytest.mark.parametrize(
    ("name", "known", "text", "value"),
    [
        ("Place made", [], "Plate made in Delft about 1700", "Delft"),
        ("Place made", [], "Spoon, hallmarked Birmingham 1901", "Birmingham"),
        ("Place made", [], "Chinese vase with a blue glaze", "China"),
        ("Place made", ["Rouen, France"], "Plate, Rouen, c.1750", "Rouen, France"),
        ("Place made", ["Cologne"], "Krug, hergestellt in Köln", "Cologne"),
        ("Place made", ["Cliviger"], "Teapot made at Cliviger", "Cliviger"),
        ("Country", [], "Plate made in Delft about 1700", "Netherlands"),
        ("Country", ["Holland"], "Plate made in Delft about 1700", "Holland"),
        ("Country", ["England", "France"], "Knife made in Sheffield", "England"),
        ("Origin", ["Peru", "France"], "Cup made in Vienna", "Austria"),
        ("Herstellungsland", [], "Teller, Porzellan, Meißen, um 1765", "Deutschland"),
        ("Herstellungsland", ["Frankreich"], "Japanische Lackdose", "Japan"),
        ("Herstellungsort", [], "Die Kamera wurde 1932 in Dresden hergestellt.", "Dresden"),
        ("Pays", [], "Assiette fabriquée à Florence", "Italie"),
        ("City", [], "Chinese vase", None),
        ("Country", [], "View of Venice, 1850", None),
        ("Country", [], "Bowl bought in Japan", None),
        ("Country", [], "Topf, in Halle gefunden", None),
        ("Country", [], "Drawing in Indian ink", None),
        ("Country", [], "Cabinet in the Chinese style", None),
        ("Country", [], "Cup, bone china, with a high polish", None),
        ("Country", [], "Portrait of a Dutch merchant", None),
    ],
)
def test_a_place_is_written_at_the_columns_level(name, known, text, value):
    assert best(PlaceReader, name, known, text) == value


def test_a_title_tells_what_is_shown_and_a_town_tells_its_country():
    assert best(PlaceReader, "Country", [], "Sunset, Italy", "Title") is None
    assert best(PlaceReader, "Country", [], "Kimberley (Western Australia)", "City") == "Australia"


def test_a_vocabulary_limits_places_and_makers():
    assert best(PlaceReader, "Country", [], "Chinese vase", vocabulary=[Term("Japan")]) is None
    assert best(MakerReader, "Artist", [], "Harbour by Tom Bell", vocabulary=[Term("Holm, Anna")]) is None


def test_places_agree_and_contradict_by_what_lies_in_what():
    places = reader(PlaceReader, "Place made", [], "Bowl made in Japan")
    assert places.agrees("France", "Rouen")
    assert not places.agrees("Rouen", "France")
    assert places.contradiction(0, "China") == "Description says that it was made in “Japan”"
    assert places.contradiction(0, "Kyoto, Japan") == places.contradiction(0, "Arita") == ""


ARTISTS = [
    "artist: Holm, Anna Frieda (1840-1917)",
    "artist: Bell, Tom (attrib.)",
    "artist: Bell, Jane",
    "artist: Unknown",
]


@pytest.mark.parametrize(
    ("name", "known", "text", "value"),
    [
        ("Artist", ARTISTS, "Harbour by A. F. Holm", ARTISTS[0]),
        ("Artist", ARTISTS, "Gemälde von Anna Holm", ARTISTS[0]),
        ("Artist", ARTISTS, "Harbour by Tom Bell", "artist: Bell, Tom"),
        ("Artist", ARTISTS, "Harbour by Jan van Dam Jnr", "artist: van Dam, Jan Jnr"),
        ("Artist", ARTISTS, "Etching by Paul Roy after Anna Holm", "artist: Roy, Paul"),
        ("Artist", ARTISTS, "Harbour by Bell", None),
        ("Artist", ARTISTS, "Jug given by Anna Holm", None),
        ("Artist", ARTISTS, "After a painting by Anna Holm", None),
        ("Artist", ARTISTS, "Portrait of Jane Bell", None),
        ("Artist", ARTISTS, "Bildnis von Anna Holm", None),
        ("Artist", ARTISTS, "Cottage by Windermere", None),
        ("Artist", ARTISTS, "Harbour by unknown artist", None),
        ("Künstler", [], "Die Büste wurde von Karl Roth geschaffen.", "Karl Roth"),
        ("Künstler", [], "Ansicht von Bad Tölz", None),
        ("Manufacturer", ["Wedgwood"], "Wedgwood urn and lid", "Wedgwood"),
        ("Manufacturer", ["Wedgwood"], "Jug made by Jones & Sons", "Jones & Sons"),
        ("Manufacturer", ["Wedgwood"], "Jug painted by Anna Holm", None),
        ("Culture", ["Chinese"], "Scroll by Li Wen", None),
    ],
)
def test_a_maker_is_spelled_as_the_column_spells_them(name, known, text, value):
    assert best(MakerReader, name, known, text) == value


def test_makers_agree_and_contradict_by_person():
    makers = reader(MakerReader, "Artist", ARTISTS, "Harbour by Anna Holm")
    assert makers.agrees(ARTISTS[0], "printer: Roy, Paul | Anna Holm")
    assert not makers.agrees(ARTISTS[1], ARTISTS[2])
    assert makers.contradiction(0, ARTISTS[2]) == "Description says that it is by “Anna Holm”"
    assert makers.contradiction(0, ARTISTS[0]) == makers.contradiction(0, "printer: Roy, Paul") == ""


def test_each_empty_column_of_a_german_catalogue_gets_its_reader():
    text = "Teller aus Porzellan mit Blumen, bemalt von Karl Roth, hergestellt in Meißen um 1765"
    expected = {"Künstler": "Karl Roth", "Herstellungsland": "Deutschland", "Datierung": "um 1765", "Fundort": None}
    cells = {"Beschreibung": [text], "Material": ["Porzellan"]} | {name: [""] for name in expected}
    roles = dict.fromkeys(cells, Role.DESCRIPTIVE)
    roles |= {"Beschreibung": Role.TEXT, "Künstler": Role.ATTRIBUTION, "Datierung": Role.DATE}
    readers = {name: reader_for(Wanted(name, cells, roles), load_thesaurus()) for name in expected}
    assert {name: each and each.read(0)[0].value for name, each in readers.items()} == expected


WORDS = "made in by von Firma Anna Holm A. & St. Delft China Chinese de-la , ( ) . - 1850 İ &amp; É ' Sir"


@settings(derandomize=True, deadline=None, database=None, max_examples=100)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=10), st.text(max_size=4))
def test_any_text_gives_places_and_makers_that_it_quotes(words, noise):
    text = noise + " ".join(words)
    for kind, known in ((PlaceReader, []), (MakerReader, ARTISTS)):
        assert all(each.value and each.quote in text for each in reader(kind, "Made", known, text).read(0))
