"""The built-in terms, and the command that shows them and hands them over for editing."""

import csv
from collections import Counter

import pytest
from click.testing import CliRunner

from museumtag.catalog.headers import Facet
from museumtag.cli import main
from museumtag.terms.languages import LANGUAGES, plain_words
from museumtag.terms.thesaurus import FACETS, load_thesaurus

BUILT_IN = load_thesaurus()


def terms(*arguments):
    return CliRunner().invoke(main, ["terms", *map(str, arguments)], env={"COLUMNS": "200"})


def described(thesaurus):
    return [(c.facet, c.label, c.words, c.broader, c.implies, c.usually, c.pictured) for c in thesaurus.concepts]


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    path = tmp_path_factory.mktemp("terms") / "terms.csv"
    assert terms("--out", path).exit_code == 0
    with path.open(encoding="utf-8-sig", newline="") as file:
        return path, list(csv.reader(file))


def saved(folder, rows, **dialect):
    with (folder / "ours.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return folder / "ours.csv"


def test_every_facet_is_well_stocked_in_all_six_languages():
    assert len(BUILT_IN.concepts) > 2000
    for facet in FACETS:
        assert sum(len(concept.words) == len(LANGUAGES) for concept in BUILT_IN.of(facet)) > 80
        assert len(BUILT_IN.pictured(facet)) > 25
    assert {len(concept.words) for concept in BUILT_IN.concepts} == {1, len(LANGUAGES)}


def test_each_english_word_names_one_concept_of_a_facet():
    words = Counter((c.facet, plain_words(word)) for c in BUILT_IN.concepts for word in c.words["en"])
    assert [word for word, count in words.items() if count > 1] == []
    for concept in BUILT_IN.concepts:
        assert all(BUILT_IN.lookup(word, concept.facet, "en") is concept for word in concept.words["en"]), concept


def test_each_translated_label_is_found_and_is_tidy():
    for concept in BUILT_IN.concepts:
        for language, words in concept.words.items():
            assert concept in BUILT_IN.index(language).named(words[0])
            assert all(word == " ".join(word.split()) and not set(word) & set("=~@/:") for word in words), concept


def test_nothing_follows_in_a_concepts_own_line():
    for concept in BUILT_IN.concepts:
        following = BUILT_IN.implied(concept) + BUILT_IN.implied(concept, usually=True)
        assert not any(BUILT_IN.in_line(concept, other) for other in following), concept


def test_the_nearest_term_decides_what_follows():
    def materials(label, usually=False):
        concept = BUILT_IN.get(Facet.OBJECT_TYPE, label)
        return [each.label for each in BUILT_IN.implied(concept, Facet.MATERIAL, usually=usually)]

    assert materials("etching") == ["paper"]
    assert materials("teapot") == [] and materials("teapot", usually=True) == ["ceramic"]
    assert materials("banknote") == ["paper"] and materials("banknote", usually=True) == []


def test_the_summary_says_who_wrote_the_terms():
    output = terms().output
    assert "language model" in output and f"{len(BUILT_IN.of(Facet.MATERIAL))}" in output


def test_search_takes_any_language_and_inflection():
    assert "etching" in terms("Radierungen").output
    assert "creamware" in terms("earthenware", "--facet", "material").output
    assert "No term" in terms("qwertyuiop").output


def test_the_table_comes_back_as_it_went(exported):
    assert described(load_thesaurus(exported[0])) == described(BUILT_IN)


def test_an_edited_table_is_never_overwritten(exported):
    result = terms("--out", exported[0])
    assert result.exit_code == 1 and "there already" in result.output


def test_a_table_may_be_edited_and_saved_another_way(exported, tmp_path):
    header, *rows = exported[1]
    added = ["Object Types", "pancheon | panshon", "Bowl", "Material: earthenware"]
    path = saved(tmp_path, [["Our terms"], [], [name.upper() for name in header], *rows, [], added], delimiter=";")
    output = terms("panshons", "--terms", path).output
    assert "pancheon" in output and "bowl, vessel" in output and "earthenware" in output


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["material", "oak", "wood"]], "refers to the material 'wood', which has no row"),
        ([["material", "oak", "elm"], ["material", "elm", "oak"]], "among its own broader terms"),
        ([["material", "oak"], ["material", "Oak"]], "has two rows"),
        ([["place", "Delft"]], "names the facet 'place'"),
        ([["object type", "jug", "", "ceramic"]], "Write it like material: ceramic"),
        ([], "has no terms"),
    ],
)
def test_a_faulty_table_is_refused_with_the_cause(tmp_path, rows, message):
    result = terms("--terms", saved(tmp_path, [["facet", "en", "broader", "implies"], *rows]))
    assert result.exit_code == 1 and message in result.output
