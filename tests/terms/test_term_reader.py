"""Materials, types, techniques and subjects read from a record's words."""

import random

import pytest

from museumtag.catalog.headers import Facet
from museumtag.catalog.roles import Role
from museumtag.catalog.values import Term
from museumtag.terms.house import HouseTerms, column_facet
from museumtag.terms.languages import LANGUAGES, small_words
from museumtag.terms.mentions import finder_for
from museumtag.terms.readers import reader_for
from museumtag.terms.statements import Wanted
from museumtag.terms.thesaurus import Concept, Thesaurus, load_thesaurus

THESAURUS = load_thesaurus()
ROLES = {"Title": Role.TEXT, "Description": Role.TEXT, "Donor": Role.PRIVATE, "Maker": Role.ATTRIBUTION}
SURE = ("stated term", "implied term", "depicted term")
FILLER = {
    "en": "one of the two which are on show",
    "de": "eine von den beiden aus der Schenkung",
    "fr": "une des deux qui sont dans les réserves",
    "nl": "een van de twee uit het legaat",
    "es": "una de las dos para los fondos y el museo",
    "it": "uno dei due della donazione per il museo",
}


def wanted(column, row, known=(), language="en", **options):
    """A catalogue whose first record is `row`, followed by the known cells."""
    row = {"Description": row} if isinstance(row, str) else row
    others = [*known, "", ""]
    cells = {name: [cell, *[""] * len(others)] for name, cell in row.items()}
    cells["Description"] = [row.get("Description", ""), *[FILLER[language]] * len(others)]
    cells[column] = [row.get(column, ""), *others]
    return Wanted(column, cells, {name: ROLES.get(name, Role.DESCRIPTIVE) for name in cells}, **options)


def reader(*arguments, **options):
    return reader_for(wanted(*arguments, **options), THESAURUS)


def best(*arguments, **options):
    return next(((each.value, each.kind) for each in reader(*arguments, **options).read(0)), None)


def sure(*arguments, **options):
    return [each.value for each in reader(*arguments, **options).read(0) if each.kind in SURE]


@pytest.mark.parametrize(
    ("text", "material"),
    [
        ("ivory figure on a wooden stand", "ivory"),
        ("Figure of a monk, carved ivory", "ivory"),
        ("Figure of boxwood", "boxwood"),
        ("Knife with ivory handle. Steel.", "steel"),
        ("Stone head of a king, marble", "marble"),
        ("Pearl-ware mug", "pearlware"),
        ("wine glass, funnel bowl", "glass"),
        ("Two etchings after Rembrandt", "paper"),
        ("silver teapot with ebony knob", "silver"),
        ("Bronze bell marked &quot;Silver Jubilee&quot;", "bronze"),
        ("Oak box, 10&quot; wide", "oak"),
        ("vase with an ivory-coloured glaze", None),
        ("vase in blue, red and gold", None),
        ("slate grey jug", None),
        ("painting of a silver jug", None),
        ("frame, no glass", None),
        ("imitation tortoiseshell comb", None),
        ("glass cutter", None),
        ("Plaque given by Enoch Wood", None),
        ("Teapot, China", None),
        ("Mug, 'The Iron Duke'", None),
        ("Bowl, similar to a jade cup", None),
        ("Staff used to lead processions", None),
        ("Box of oak and brass", None),
    ],
)
def test_only_what_is_said_of_the_object_itself_is_sure(text, material):
    assert sure("Material", text) == ([material] if material else [])


@pytest.mark.parametrize(
    ("language", "text", "material", "kind"),
    [
        ("de", "Silberbecher mit Holzgriff", "Silber", "Becher"),
        ("de", "Zwei Krüge aus Steinzeug", "Steinzeug", "Krug"),
        ("de", "Abendmahlskelch, Zinn", "Zinn", "Kelch"),
        ("de", "Elfenbeinfarbene Vase aus Holzhausen", None, "Vase"),
        ("de", "Gläserne Flasche ohne Korken", "Glas", "Flasche"),
        ("nl", "Twee zilveren lepels met houten greep", "zilver", "lepel"),
        ("nl", "Tabaksdoos van messing", "messing", "doos"),
        ("fr", "Théière en argent à anse de bois", "argent", "théière"),
        ("fr", "Paire de vases en porcelaine", "porcelaine", "vase"),
        ("es", "Dos cucharas de plata con mango de marfil", "plata", "cuchara"),
        ("it", "Due piatti in maiolica con cornice di legno", "maiolica", "piatto"),
    ],
)
def test_other_languages_inflections_and_compounds(language, text, material, kind):
    assert sure("Material", text, language=language) == ([material] if material else [])
    assert sure("Object type", text, language=language) == [kind]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("teapot stand", "stand"),
        ("glass vase with lid", "vase"),
        ("Portrait bust of a man holding a book", "bust"),
        ("J. Smith, 'The Old Chair'. Etching.", "etching"),
        ("Market Cross and Old Chair by J. Smith", None),
        ("sword swallower's licence", None),
    ],
)
def test_the_type_is_the_head_of_the_first_phrase(text, kind):
    assert sure("Object type", text) == ([kind] if kind else [])


def test_a_pictures_title_is_its_subject_and_nothing_else():
    row = {"Object type": "watercolour", "Title": "Silver Jug and Horses", "Description": "Silver Jug and Horses"}
    assert [each.value for each in reader("Material", row).read(0)] == ["watercolour", "paper"]
    assert sure("Subject", row) == ["horse"]


def test_the_name_of_a_work_gives_no_material():
    assert sure("Material", {"Title": "Silent Leather"}) == sure("Material", {"Title": "The Oak Chair"}) == []


def test_what_is_only_usual_is_a_weaker_kind():
    assert best("Material", "teapot") == ("ceramic", "usual term")
    assert [each.value for each in reader("Material", "pewter teapot").read(0)] == ["pewter"]


def test_the_name_of_a_department_is_its_own_kind_and_contradicts_nothing():
    row = {"Department": "Ceramics gallery", "Description": "jug"}
    assert best("Material", row) == ("ceramic", "term of its group")
    assert not reader("Material", row).contradiction(0, "glass")


def test_a_statement_quotes_its_cell_exactly():
    [statement] = reader("Material", {"Title": "Two WOODEN pails"}).read(0)
    assert (statement.value, statement.column, statement.quote) == ("wood", "Title", "WOODEN")


def test_private_cells_makers_places_marks_and_the_cell_itself_are_not_read():
    row = {"Donor": "silver", "Maker": "Stone", "Place made": "China", "Material": "oak", "Marks": "in pencil"}
    assert list(reader("Material", row).read(0)) == []


@pytest.mark.parametrize(
    ("column", "known", "text", "value"),
    [
        ("Material", ["Pottery"] * 5 + ["Oak"], "creamware jug", "Pottery"),
        ("Material", ["Wood"] * 3 + ["Oak", "Elm"] * 3, "mahogany chair", "Mahogany"),
        ("Material", ["OAK", "BRASS"], "ivory comb", "IVORY"),
        ("Material", ["Eiche", "Messing", "Glas"], "ivory comb", "Elfenbein"),
        ("Material", ["Aburra wood"], "stool of aburra wood", "Aburra wood"),
        ("Material", ["Oil on canvas", "Bronze"], "Portrait, oil on canvas", "Oil on canvas"),
        ("Medium", ["Etching", "Lithograph", "Bronze"], "etching", "Etching"),
        ("Material", [], "aluminum pan, gray color", "aluminum"),
        ("Object type", ["jugs", "bowls", "chairs"], "carved box", "boxes"),
        ("Object type", ["jug", "bowl", "chair"] * 10, "etching", "print"),
        ("Object type", ["bible box"], "two oak bible boxes", "bible box"),
        ("Technique", ["Carved", "Woven"], "with embroidery", "Embroidered"),
        ("Culture", ["Hopi", "Zuni"], "a Hopi bowl", "Hopi"),
    ],
)
def test_the_columns_own_way_wins(column, known, text, value):
    assert best(column, text, known)[0] == value


def test_a_vocabulary_limits_and_spells_what_is_written():
    vocabulary = [Term("ceramic (material)"), Term("Ivory"), Term("tumbago", ("guanin",))]
    assert sure("Material", "creamware jug", vocabulary=vocabulary) == ["ceramic (material)"]
    assert sure("Material", "guanin pendant", vocabulary=vocabulary) == ["tumbago"]
    assert best("Material", "oak chair", ["oak"], vocabulary=vocabulary) is None


def test_a_list_column_gets_a_statement_for_each_value():
    listed = reader("Material", "Box of oak and brass with a glass lid", ["oak; iron", "brass; wood", "oak"])
    assert [(each.value, each.kind) for each in listed.read(0)] == [
        ("oak", "first of several terms"),
        ("brass", "further term"),
        ("glass", "term in passing"),
    ]
    assert listed.agrees("iron", "oak; iron") and not listed.agrees("oak; glass", "oak; iron")


def test_agreement_allows_for_detail_but_not_for_a_sibling():
    materials = reader("Material", "")
    assert materials.agrees("wood", "Oak") and materials.agrees("marble", "White marble")
    assert materials.agrees("paper", "watercolour") and not materials.agrees("elm", "Oak")


@pytest.mark.parametrize(
    ("column", "text", "value", "quote"),
    [
        ("Material", "ivory figure", "ceramic", "“ivory”"),
        ("Material", "wine glass", "ceramic", "“wine glass”"),
        ("Material", "silver spoon", "brass", "“silver”"),
        ("Material", "frame without glass", "glass", "there is no “glass”"),
        ("Object type", "oak chair", "teapot", "“chair”"),
        ("Material", "ivory figure on a wooden stand", "oak", ""),
        ("Material", "stoneware jug", "earthenware", ""),
        ("Material", "teapot", "silver", ""),
        ("Material", "leather armchair", "beech", ""),
        ("Material", "bronze bell", "paint", ""),
        ("Object type", "shallow dish", "plate", ""),
        ("Object type", "small jug", "ornament", ""),
    ],
)
def test_contradictions(column, text, value, quote):
    assert reader(column, text).contradiction(0, value) == (quote and f"Description says {quote}")


def test_a_value_that_the_museum_uses_in_its_own_sense_is_not_contradicted():
    cells = {"Object type": ["glass"] * 8 + ["chair"], "Description": ["lamp"] * 9}
    types = reader_for(Wanted("Object type", cells, {"Description": Role.TEXT}), THESAURUS)
    assert not types.contradiction(0, "glass") and types.contradiction(8, "chair")


def test_a_columns_facet_comes_from_its_header_or_its_cells():
    assert column_facet(wanted("Werkstoff", ""), THESAURUS) is Facet.MATERIAL
    assert column_facet(wanted("Field 7", "", ["jugs", "bowl", "chair"]), THESAURUS) is Facet.OBJECT_TYPE
    assert column_facet(wanted("Field 7", "", ["north", "south"]), THESAURUS) is None


def test_a_column_never_gets_a_word_of_another_language():
    house = HouseTerms(wanted("Material", "", ["Eiche", "Messing"], "de"), THESAURUS)
    assert house.write(THESAURUS.get(Facet.MATERIAL, "kingwood")) == "Holz"
    assert house.is_new("Holz") and not house.is_new("eiche")
    swedish = HouseTerms(wanted("Material", "", ["trä", "järn", "koppar", "glas", "porslin"]), THESAURUS)
    assert swedish.write(THESAURUS.get(Facet.MATERIAL, "ivory")) is None


def test_a_museums_own_few_terms_are_enough():
    few = Thesaurus([Concept(Facet.MATERIAL, "wattle", {"en": ("wattle",)})])
    assert [each.value for each in reader_for(wanted("Material", "wattle and oak"), few).read(0)] == ["wattle"]


@pytest.mark.parametrize("language", LANGUAGES)
def test_any_jumble_of_words_is_read_without_fault(language):
    chance = random.Random(0)
    small = [word for words in small_words(language).values() for word in words]
    groups = [small, [word for word, _ in THESAURUS.phrases(language)], [*".,;:()'\"“-&", "12", "Xyz", "", "İß", "陶"]]
    finder = finder_for(THESAURUS, language)
    for _ in range(1500):
        text = " ".join(chance.choice(chance.choice(groups)) for _ in range(chance.randrange(8)))
        for mention in finder.find(text):
            assert 0 <= mention.start < mention.end <= len(text) and mention.concepts
