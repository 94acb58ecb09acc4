import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from museumtag.catalog.values import value_key
from museumtag.catalog.vocabulary import Denied, Term, read_denied, read_vocabulary
from museumtag.errors import MuseumtagError

OAK, ASH = "http://example.org/terms/1", "http://example.org/terms/2"
TERMS = [Term("oak", ("chêne", "Eiche"), OAK), Term("ash", (), ASH), Term("yew")]
TABLES = {
    "headed": f"label,synonyms,uri\noak,chêne|Eiche,{OAK}\nash,,{ASH}\nyew,,\n",
    "no headings": f"oak,chêne; Eiche,{OAK}\nash,,{ASH}\nyew\n",
    "one synonym a cell": f"{OAK},oak,chêne,Eiche\n{ASH},ash\n,yew\n",
    "numbered": f'1,oak,"chêne, Eiche",{OAK}\n2,ash,,{ASH}\n3,yew,,\n',
    "semicolons": f"Term;Alternative terms;URL\r\noak;chêne|Eiche;{OAK}\r\nash;;{ASH}\r\nyew;;\r\n",
    "title and gaps": f"Our woods,,\n\nTerm,Use for,Link\noak ,chêne|Eiche,{OAK}\n,,\nash,,{ASH}\nyew,,\n",
    "a title that could be a heading": f"Values,,\nterm,uri,synonyms\noak,{OAK},chêne|Eiche\nash,{ASH},\nyew,,\n",
    "titles of two cells": "Name,Our woods,\nPrinted by:,Registry,\nBegriff,Synonyme,URI\n"
    f"oak,chêne|Eiche,{OAK}\nash,,{ASH}\nyew,,\n",
    "pasted": f"```csv\nlabel,synonyms,uri\n---,---,---\noak,chêne|Eiche,{OAK}\nash,,{ASH}\nyew,,\n```\n",
    "angle brackets": f"<{OAK}>\toak\tchêne|Eiche\n<{ASH}>\tash\n\tyew\n",
    "unknown label heading": f"Holzart,Synonyme,URI\noak,chêne|Eiche,{OAK}\nash,,{ASH}\nyew,,\n",
    "a line a synonym": f"subject,prefLabel,altLabel\n<{OAK}>,oak@en,chêne@fr\n<{OAK}>,oak@en,Eiche@de\n"
    f"<{ASH}>,ash@en,\n,yew@en,\n",
    "other columns": "Identifier,Category,Preferred Term EN,Non-preferred Term EN,Sub-class,URI\n"
    f"1,Woods,oak,chêne|Eiche,Hard,{OAK}\n2,Woods,ash,,Pale,{ASH}\n3,Woods,yew,,,\n",
}


@pytest.fixture
def saved(tmp_path):
    def save(text, name="terms.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.mark.parametrize("name", TABLES)
def test_tables_as_people_keep_them(saved, name):
    assert read_vocabulary(saved(TABLES[name], "terms.csv")) == TERMS


@pytest.mark.parametrize("name", ["terms.tsv", "terms.txt", "TERMS.CSV"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_tab_separated_in_any_encoding(saved, name, encoding):
    assert read_vocabulary(saved(TABLES["headed"].replace(",", "\t"), name, encoding)) == TERMS


@pytest.mark.parametrize("table", ["headed", "no headings", "title and gaps"])
def test_workbooks(tmp_path, table):
    workbook = Workbook()
    for line in csv.reader(TABLES[table].splitlines()):
        workbook.active.append(line)
    workbook.save(tmp_path / "terms.xlsx")
    assert read_vocabulary(tmp_path / "terms.xlsx") == TERMS


def test_a_plain_list_keeps_every_line_whole(saved):
    terms = read_vocabulary(saved('# seating\r\nChair, Rocking\r\n\r\n"Windsor" chair \r\n#2 stool\r\n- material\r\n'))
    assert [term.label for term in terms] == ["Chair, Rocking", '"Windsor" chair', "#2 stool", "material"]


@pytest.mark.parametrize("name", ["terms.txt", "terms.csv"])
def test_a_lone_heading_is_not_a_term_but_a_first_term_is(saved, name):
    assert read_vocabulary(saved("Material\noak\n", name)) == read_vocabulary(saved("oak\n", name)) == [Term("oak")]
    assert read_vocabulary(saved("chain link\noak\n", name)) == [Term("chain link"), Term("oak")]
    assert read_vocabulary(saved("Our woods\n\nTerm\noak\n", name)) == [Term("oak")]
    assert read_vocabulary(saved("jug\nlabel\n", name)) == [Term("jug"), Term("label")]
    assert read_vocabulary(saved("jug\tewer\nlabel\ttag\n", name)) == [Term("jug", ("ewer",)), Term("label", ("tag",))]
    assert read_vocabulary(saved("bottle label\noak\n", name)) == [Term("bottle label"), Term("oak")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("classes.csv", "class,description\njug,a pot with a spout\ntile,\n"),
        ("classes.csv", "jug,a pot with a spout\ntile\n"),
        ("classes.txt", "jug\ta pot with a spout\ntile\n"),
        ("classes.txt", "jug: a pot with a spout\ntile\n"),
    ],
)
def test_descriptions_are_not_synonyms(saved, name, text):
    assert read_vocabulary(saved(text, name)) == [Term("jug", description="a pot with a spout"), Term("tile")]


def test_a_colon_can_be_part_of_a_term(saved):
    labels = ["maker: Old Anvil Hills Tile Works", "maker: Sunfall", "print: etching"]
    assert read_vocabulary(saved("\n".join(labels))) == [Term(label) for label in labels]


def test_a_one_column_csv_keeps_its_commas(saved):
    for text in ("Term\nChair, Rocking\nStool\n", 'Term\n"Chair, Rocking"\nStool\n', "Chair, Rocking\nStool\n"):
        assert read_vocabulary(saved(text, "terms.csv")) == [Term("Chair, Rocking"), Term("Stool")]
    assert read_vocabulary(saved("label, synonyms\noak, Eiche\n", "terms.csv")) == [Term("oak", ("Eiche",))]


def test_a_deny_list_on_one_line(saved):
    assert "tusk" in read_denied(saved("ivory, tusk, horn\n"))


def test_an_inverted_label_is_one_synonym(saved):
    terms = read_vocabulary(saved('label,synonyms\nrocking chairs,"chair, rocking"\n', "terms.csv"))
    assert terms == [Term("rocking chairs", ("chair, rocking",))]


def test_a_label_with_two_uris_keeps_neither(saved):
    assert read_vocabulary(saved(f"plates,{OAK}\nplates,{ASH}\n", "terms.csv")) == [Term("plates")]


@pytest.mark.parametrize("text", ["", "\n \n", "label,synonyms,uri\n", f"{OAK}\n{ASH}\n"])
def test_a_list_without_terms_is_refused(saved, text):
    with pytest.raises(MuseumtagError, match=r"terms\.csv"):
        read_vocabulary(saved(text, "terms.csv"))


def test_a_missing_list_is_named(tmp_path):
    with pytest.raises(MuseumtagError, match=r"absent\.txt"):
        read_vocabulary(tmp_path / "absent.txt")


def test_a_thesaurus_dump_is_refused_with_the_remedy(saved):
    with pytest.raises(MuseumtagError, match="CSV"):
        read_vocabulary(saved('{"label": "oak"}', "terms.json"))


def test_denied_terms_match_as_whole_words(saved):
    denied = read_denied(saved("label,synonyms\nivory,elephant tusk\n象牙,\nслоновая кость,\n", "deny.csv"))
    caught = ["Ivory?", "carved ivory box", "oak|IVORY", "ivory-handled", "Elephant-tusk", "象牙彫", "Слоновая  кость"]
    assert [text for text in caught if text not in denied] == []
    assert [text for text in ["ivorywood", "elephant", "tusk of elephant", "象", "кость", ""] if text in denied] == []
    assert "ivory" not in Denied()


labels = st.text(st.sampled_from('qzéя木 ,"'), min_size=1, max_size=8).map(str.strip).filter(lambda text: "q" in text)


@settings(derandomize=True, deadline=None, database=None, max_examples=40)
@given(st.lists(labels, min_size=1, max_size=6, unique_by=value_key))
def test_written_labels_read_back_and_are_denied(tmp_path_factory, labels):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([["label", "uri"], *([label, OAK] for label in labels)])
    assert read_vocabulary(path) == [Term(label, (), OAK) for label in labels]
    denied = read_denied(path)
    assert all(label in denied for label in labels)
