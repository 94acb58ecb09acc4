import subprocess
import sys
import unicodedata
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from museumtag.catalog.values import Term, is_placeholder, read_values, value_key, words

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=100)

METALS = ["brass", "iron", "steel", "bell metal"]


def lists_of(names, joiner):
    return [*names, *(joiner.join(pair) for pair in permutations(names, 2))]


def held(values):
    return [[values.spellings[value] for value in cell] for cell in values.cells]


# fmt: off
PLACEHOLDERS = [
    "", " ", "?", "??", "-", "—", "()", "(0)", "0", "9999", "unknown", "UNKNOWN ", "Unknown?", "n.d.", "N. D.", "n/a",
    "#N/A", "no date", "undated", "[title not known]", "Dimensions unavailable", "artist: Unknown", "Unknown maker",
    "place of origin unknown", "not recorded", "TBC", "uncertain", "inconnu", "Indéterminé", "s.d.", "unbekannt",
    "o. J.", "k.A.", "onbekend", "desconocido", "sin fecha", "ignoto", "okänd", "Неизвестно", "ΆΓΝΩΣΤΟΣ", "不明",
    "作者不詳", "미상", "غير معروف",
]
FINDINGS = ["Untitled", "Anonymous", "none", "Unknown woman", "Tomb of the Unknown Soldier", "ND", "SD", "Nan", "oak?",
            "10", "X", "Sans titre", "明", "dates"]
VARIANTS = [
    ["Oak", "oak ", "oak?", "?oak", "Oak (?)", "probably oak", "Oak, possibly", "oak (probably)", "[oak]", "OAK."],
    ["oak", "ＯＡＫ"],
    ["chêne", unicodedata.normalize("NFD", "Chêne"), "probablement chêne", "CHÊNE ?"],
    ["Eiche", "wohl Eiche", "Eiche (vermutlich)", "Ei\u00adche"],
    ["roble", "¿roble?"], ["Дуб", "вероятно, дуб", "ДУБ"], ["ΠΗΛΌΣ", "πηλός"], ["İznik", "iznik", "Iznik"],
    ["青銅", "青銅？", "青銅（推定）"], ["ｶﾞﾗｽ", "ガラス"], ["خشب", "خشب؟", "خشـــب"],
    ["arrow-head", "arrow head", "Arrow\u00a0 Head"], ["ink &amp; wash", "ink & wash"], ["potter's", "potter’s"],
    ["Blake, William", "Blake,William"],
]
DIFFERENT = [
    ("pâte", "pâté"), ("Maße", "Masse"), ("año", "ano"), ("ガラス", "カラス"), ("мой", "мои"), ("कल", "काल"),
    ("Rubens", "after Rubens"), ("Rubens", "attributed to Rubens"), ("after Rubens", "school of Rubens"),
    ("-750", "750"), ("75.4", "75.40"), ("perhaps", "maybe"), ("Wohlau", "au"), ("(a) and (b)", "a) and (b"),
]
SINGLE = {
    "names": [f"{last}, {first}" for last in ("Blake", "Smith", "Jones") for first in ("William", "Mary", "Ann")],
    "places": ["Paris, France", "Lyon, France", "Rome, Italy", "Pisa, Italy", "Paris", "Rome", "France", "Italy"],
    "qualifiers": ["Bronze", "Wood", "Bronze, cast", "Bronze, gilt", "Wood, gilt", "Wood, carved", "Bronze, carved"],
    "phrases": ["black and white", "Oil on canvas", "black", "white", "oil", "canvas"],
    "entities": ["6&quot; tile", "ink &amp; wash", "&#8220;bacon&#8221; chair", "tile", "ink"],
    "brackets": ["wood (oak; ash)", "wood [oak|ash]", "wood (oak (English); ash)", "oak", "ash"],
    "slashes": ["tool/implement", "religious/ritual equipment", "tool", "N/A", "1/2 crown"],
    "a stray semicolon": ["oil on canvas"] * 80 + ["oil on panel; reframed"],
    "closing marks": ["oak;", "ash;", "elm\n"],
}
# fmt: on
SHOWN = [(), ("trees",), ("hills", "boats"), ("trees", "boats")]


def test_placeholders():
    assert [text for text in PLACEHOLDERS if not is_placeholder(text)] == []
    assert [text for text in FINDINGS if is_placeholder(text)] == []


@pytest.mark.parametrize("variants", VARIANTS, ids=lambda variants: variants[0])
def test_variants_share_a_key(variants):
    assert {value_key(text) for text in variants} == {value_key(variants[0])}


def test_different_words_keep_different_keys():
    assert [pair for pair in DIFFERENT if value_key(pair[0]) == value_key(pair[1])] == []


def test_the_house_spelling_is_the_commonest_without_doubt():
    values = read_values(["oak?"] * 5 + ["oak", "Oak ", "Oak", "", "unknown", "possibly yew"])
    assert values.spellings == ["Oak", "possibly yew"]
    assert values.cells == [(0,)] * 8 + [(), (), (1,)]
    assert (values.separator, values.joiner, values.allowed) == (None, "", [True, True])


def test_zero_is_an_answer_among_flags_but_not_among_years():
    assert held(read_values(["0", "1"])) == [["0"], ["1"]]
    assert held(read_values(["0", "1950"])) == [[], ["1950"]]


@pytest.mark.parametrize("joiner", ["|", " | ", "||", ";", "; ", "\n", "\r\n", ", ", "/", " / ", " // ", "、", "؛ "])
def test_lists_are_split_and_joined_in_their_own_style(joiner):
    cells = lists_of(METALS, joiner)
    values = read_values(cells)
    assert values.spellings == METALS
    assert values.joiner == joiner
    assert [values.join(cell) for cell in values.cells] == cells


@pytest.mark.parametrize("name", SINGLE)
def test_single_values_are_never_split(name):
    values = read_values(SINGLE[name])
    assert values.separator is None
    assert max(map(len, values.cells)) == 1


@pytest.mark.parametrize("joiner", [",", ", "])
def test_keywords_with_fixed_places_are_a_list_and_keep_their_order(joiner):
    lists = [(ground, tool, *shown) for ground in ("paper", "card") for tool in ("ink", "chalk") for shown in SHOWN]
    values = read_values([*map(joiner.join, lists), joiner.join(["vellum", "gold", "saints"])])
    assert (values.separator, len(values.spellings)) == (",", 10)
    ids = [values.spellings.index(word) for word in ("boats", "hills", "ink", "card")]
    assert values.join(values.ordered(ids)) == joiner.join(["card", "ink", "hills", "boats"])


def test_alphabetical_lists_stay_alphabetical():
    values = read_values(["ash; elm; oak", "beech; elm; yew", "ash; fir", "fir; oak", "cedar"])
    assert values.join(values.ordered(range(len(values.spellings)))) == "ash; beech; cedar; elm; fir; oak; yew"


def test_one_name_of_three_parts_does_not_make_names_a_list():
    assert read_values(["Ash, Jo", "Ash, Al", "Elm, Jo", "Oak, Bo", "Yew, Sir Ed, Bt"] * 9).separator is None


def test_places_and_names_of_three_parts_are_not_keywords():
    towns = [f"{town}, Lancashire" for town in ("Burnley", "Bury", "Colne")] + ["Leeds, Yorkshire", "York, Yorkshire"]
    places = [f"{town}, England" for town in towns] + ["Burnley, England", "Leeds, England", "Paris, France"]
    names = [f"{last}, {first}, 1800-1870" for last in ("Smith", "Jones", "Hill") for first in ("Ann", "Tom", "Jo")]
    assert read_values(places).separator is read_values(names).separator is None


def test_more_ways_to_say_that_nobody_knows():
    said = "NO DISPONIBLE|NO APLICA|none specified|n.d.a.|No date available|not provided|nicht zutreffend|NO_DATA|"
    said += "Unknown/not recorded|non disponibile|não se aplica|-- not set --|(blank)|s/d"
    assert [text for text in said.split("|") if not is_placeholder(text)] == []
    assert not any(map(is_placeholder, ["none", "missing handle", "no handle", "Not for sale", "blank book"]))


def test_names_stay_whole_in_any_list():
    assert held(read_values(["Blake, William | Smith, Ann", "Smith, Ann"]))[0] == ["Blake, William", "Smith, Ann"]
    assert held(read_values(["Blake, William", *lists_of(METALS, ", ")]))[0] == ["Blake, William"]


def test_untidy_lists():
    cells = ["iron, probably, brass", "iron, brass, and steel", "iron, unknown, Iron,", *lists_of(METALS, ", ")]
    assert held(read_values(cells))[:3] == [["iron", "brass"], ["iron", "brass", "steel"], ["iron"]]
    assert held(read_values(["oak; ash", "oak|ash", "wood (a; b); ash", "ash; elm", "elm; oak"]))[:3] == [
        ["oak", "ash"],
        ["oak", "ash"],
        ["wood (a; b)", "ash"],
    ]


def test_padding_is_not_part_of_the_joiner():
    assert read_values(["oak       |ash       ", "beech     |elm       "]).joiner == "|"


def test_a_list_written_like_a_sentence_is_joined_like_one():
    values = read_values([cell.capitalize() for cell in lists_of(METALS, ", ")])
    assert values.join([1, 0, 3]) == "Iron, brass, bell metal"
    assert values.join([2]) == "Steel"


def test_a_given_separator_is_obeyed():
    assert held(read_values(["Blake, William"], separator=",")) == [["Blake", "William"]]
    assert held(read_values(["oak; ash"], separator="")) == [["oak; ash"]]
    assert read_values(["oak", "ash"], separator=" + ").join([1, 0]) == "ash + oak"


def test_a_vocabulary_names_the_values():
    terms = [Term("yew"), Term("oak (wood)", ("oak", "Eiche"), "urn:oak"), Term("unknown")]
    values = read_values(["Oak?", "eiche; plastic", "unknown"], vocabulary=terms)
    assert values.spellings == ["oak (wood)", "plastic", "yew"]
    assert values.cells == [(0,), (0, 1), ()]
    assert values.allowed == [True, False, True]
    assert values.uris == {0: "urn:oak"}


def test_a_label_outranks_a_synonym_and_a_shared_synonym_names_nothing():
    terms = [Term("cup", ("mug", "vessel")), Term("mug"), Term("jar", ("vessel",))]
    values = read_values(["Mug", "vessel"], vocabulary=terms)
    assert held(values) == [["mug"], ["vessel"]]
    assert values.allowed[:2] == [True, False]


def test_a_qualified_term_answers_to_its_bare_name_unless_another_does():
    terms = [Term("oak (wood)"), Term("plates (dishes)"), Term("plates (prints)")]
    assert held(read_values(["Oak", "plates"], vocabulary=terms)) == [["oak (wood)"], ["plates"]]


def test_a_term_is_one_value_whatever_it_contains():
    values = read_values(["chair, rocking", "table, stool"], separator=",", vocabulary=[Term("Chair, Rocking")])
    assert held(values) == [["Chair, Rocking"], ["table", "stool"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A jug with <em>two</em> &quot;Fish&quot;, 1850.", ["jug", "two", "fish", "1850"]),
        ("Vase de l'époque en or", ["vase", "époque", "or"]),
        ("青花瓷瓶 Ming 壺", ["青花", "花瓷", "瓷瓶", "ming", "壺"]),
        ("मिट्टी का बर्तन", ["मिट्टी", "का", "बर्तन"]),
        ("Ваза из стекла", ["ваза", "стекла"]),
    ],
)
def test_words(text, expected):
    assert words(text) == expected


awkward = st.lists(st.sampled_from([*"|;,/\n()[]?. &", "oak", "Ash", "probably", "n/a", "amp", "é", "木"]), max_size=7)


@seeded
@given(st.lists(st.text(max_size=12) | awkward.map("".join), max_size=12))
def test_every_spelling_is_one_that_the_column_uses(cells):
    values = read_values(cells)
    assert len(values.cells) == len(cells)
    assert {value for cell in values.cells for value in cell} == set(range(len(values.spellings)))
    assert len({value_key(spelling) for spelling in values.spellings}) == len(values.spellings)
    for spelling in values.spellings:
        assert spelling == spelling.strip() != ""
        assert any(spelling in cell for cell in cells)


names = st.sampled_from(["oak", "Blake, William", "wood (a; b)", "ink &amp; wash", "青銅", "1/2 crown"])


@seeded
@given(st.lists(st.lists(names, min_size=2, max_size=4, unique=True), min_size=1), st.sampled_from(["|", "; ", "\n"]))
def test_joined_lists_read_back_the_same(lists, joiner):
    assert held(read_values([joiner.join(names) for names in lists])) == lists


def test_importing_stays_light():
    code = "import sys, museumtag.catalog.dates; sys.exit(bool({'numpy', 'pandas', 'torch'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
