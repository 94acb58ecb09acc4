"""Answers to a run's questions, in questions.csv and on the page."""

import csv
import shutil

import pytest
from openpyxl import Workbook

from museumtag import progress
from museumtag.errors import MuseumtagError
from museumtag.review.typed.answers import row_number

ANSWERS = {2: "oak", 3: " Olive Wood", 4: "WRONG", 5: "None"}  # by row
TAKEN = {
    1: ("accepted", "oak", "oak", True),
    2: ("edited", "oak", "olive wood", True),
    3: ("rejected", "brass", "", True),
    4: ("none", "oak", "", True),
}


@pytest.fixture
def asked(museum):
    museum.fill(asked=[1, 2, 3, 4])
    return museum


@pytest.mark.parametrize("dropped", [[], ["Accession number"], ["Accession number", "Image"]])
def test_answers_are_decisions_and_outlast_their_file(museum, dropped):
    museum.drop(*dropped)
    museum.fill(asked=[1, 2, 3, 4])
    museum.answer(ANSWERS)
    assert museum.page().states() == ["accepted", "edited", "rejected", "none"]
    assert museum.apply("--include-unreviewed") == ["oak", "olive wood", "", ""]
    museum.rows.reverse()
    museum.save()
    assert museum.fill(take=True) == TAKEN
    shutil.rmtree(museum.run / "kept")
    assert museum.taken() == TAKEN
    assert museum.apply("--include-unreviewed") == ["oak", "olive wood", "", ""]


@pytest.mark.parametrize("name", ["questions.csv", "questions (answered).xlsx"])
def test_the_file_as_a_spreadsheet_saves_it(asked, name):
    asked.answer(ANSWERS)
    header, *lines = csv.reader((asked.run / "questions.csv").read_text("utf-8").splitlines())
    for line in lines:
        line[:2] = f"{line[0]}.0", "01-Jan"
    table = [["Answered on Monday"], [], [name.title() for name in header], *reversed(lines), [""] * len(header)]
    if name.endswith(".csv"):
        with (asked.run / name).open("w", newline="", encoding="utf-16") as file:
            csv.writer(file, delimiter=";").writerows(table)
    else:
        asked.answer({})
        workbook = Workbook()
        for line in table:
            workbook.active.append(line)
        workbook.save(asked.run / name)
    assert asked.taken() == TAKEN


@pytest.mark.parametrize(
    ("answer", "state"),
    [
        ("Yes", "accepted"),
        ("no", "rejected"),
        ("n/a", "none"),
        ("?", "skipped"),
        ("don't know", "skipped"),
        ("x", None),
    ],
)
def test_words_that_are_no_values_are_not_written_as_values(asked, answer, state):
    asked.answer({2: answer, 3: "elm"})
    assert asked.taken().get(1, [None])[0] == state
    assert asked.apply()[0] == ("oak" if state == "accepted" else "")


def test_a_blank_is_a_skip_only_in_a_round_that_she_answered(asked):
    assert asked.fill(asked=[1, 2], take=True) == {}
    asked.answer({2: "elm"})
    assert asked.fill(take=True) == {1: ("edited", "oak", "elm", True), 2: ("skipped", "oak", "", True)}
    assert asked.apply("--include-unreviewed") == ["elm", "oak", "brass", ""]
    asked.page().decide(1, "accepted")
    assert asked.taken()[2] == ("accepted", "oak", "oak", False)  # a cell that she chose is no random check


def test_answers_on_the_page_mean_the_same(asked):
    page = asked.page()
    for item, *choice in [(0, "accepted"), (1, "edited", "Olive wood"), (2, "rejected"), (3, "none")]:
        page.decide(item, *choice)
    assert asked.taken() == TAKEN


def test_an_answer_keeps_the_suggestion_that_it_judged(asked):
    asked.answer({2: "elm"})
    asked.fill({1: ("elm", 0.99)}, take=True)
    page = asked.page()
    page.decide(0, "accepted")
    assert asked.taken()[1] == ("edited", "oak", "elm", True)
    asked.type_in_excel(cells={2: "oak"})
    assert asked.taken()[1] == ("accepted", "oak", "oak", True)


def test_an_answer_that_contradicts_the_page_is_not_used(asked):
    asked.page().decide(0, "accepted")
    asked.answer({2: "elm"})
    assert 1 not in asked.fill(take=True)
    assert asked.page().states()[0] == "disputed"


def test_answers_follow_a_new_export_but_not_another_catalogue(asked):
    asked.drop("Image")
    asked.fill(asked=[1])
    asked.answer({2: "elm"})
    own = [list(row) for row in asked.rows]
    for row in asked.rows:
        row[1] = row[1].replace("Carving", "Print")
    asked.save("prints.xlsx")
    assert asked.fill(take=True) == {}
    asked.rows = own
    asked.save("catalog.xlsx")
    assert asked.fill(take=True)[1][2] == "elm"


def test_a_value_typed_over_the_suggestion_is_pointed_out(asked):
    path = asked.run / "questions.csv"
    path.write_bytes(path.read_bytes().replace(b"brass", b"elm"))
    asked.apply()
    [conflict] = asked.listed("conflicts.csv")
    assert "“elm” under suggestion" in conflict["reason"]


def test_a_file_without_its_headings_is_named(asked):
    (asked.run / "questions.csv").write_text("2,A.1,Material,oak,,elm\n")
    with pytest.raises(MuseumtagError, match="lost its row, column or answer heading"):
        asked.taken()


@pytest.mark.parametrize("text", ["1234", "1,234", "1.234", "1 234", "1234.0", "1234,00", "1,234.00", "1.234E+03"])
def test_row_numbers_as_spreadsheets_write_them(text):
    assert row_number(text) == 1234


def test_an_answer_is_found_by_its_identifier_or_else_named(asked):
    asked.answer({2: "elm", 3: "ash"})
    path = asked.run / "questions.csv"
    path.write_bytes(path.read_bytes().replace(b"2,A.1", b"#REF!,A.1").replace(b"3,A.2", b",B.9"))
    with progress.listening(listener := progress.Listener()):
        assert {number: taken[2] for number, taken in asked.taken().items() if taken[2]} == {1: "elm"}
    assert "(B.9, Material, “ash”)" in listener.notes[0]
