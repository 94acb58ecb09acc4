"""Reviewing in the filled workbook instead of on the page."""

import shutil

import pytest
from openpyxl import load_workbook

from museumtag.catalog.changes import SHEET


@pytest.fixture(autouse=True)
def filled(museum):
    museum.fill()


def test_the_decision_column_means_the_same_as_the_page(museum):
    museum.type_in_excel({2: " Accept", 4: "REJECTED"})
    assert museum.page().states() == ["accepted", "unreviewed", "rejected", "unreviewed"]
    assert museum.apply() == ["oak", "", "", ""]
    assert museum.apply("--include-unreviewed") == ["oak", "oak", "", ""]


@pytest.mark.parametrize("has_ids", [True, False])
@pytest.mark.parametrize("sort", [True, False])
def test_typing_over_a_cell_edits_it_and_clearing_it_rejects_it(museum, has_ids, sort):
    if not has_ids:
        museum.drop("Accession number")
        museum.fill()
    museum.type_in_excel({2: "accept"}, {3: "elm", 4: None}, reverse=sort)
    assert museum.page().states() == ["accepted", "edited", "rejected", "unreviewed"]
    assert museum.apply("--include-unreviewed") == ["oak", "elm", "", ""]


def test_typing_over_the_value_in_the_list_edits_it_too(museum):
    museum.type_in_excel({2: "elm"}, field="value")
    assert museum.apply() == ["elm", "", "", ""]


def test_a_row_deleted_from_the_workbook_is_not_mistaken_for_an_edit(museum):
    workbook = load_workbook(museum.run / "catalog.filled.xlsx")
    workbook.worksheets[0].delete_rows(3)
    workbook.save(museum.run / "catalog.filled.xlsx")
    assert set(museum.page().states()) == {"unreviewed"}


def test_decisions_in_a_workbook_that_a_rerun_put_aside_still_count(museum):
    museum.type_in_excel({2: "accept", 4: "reject"}, {3: "elm"})
    museum.rows.reverse()
    museum.save()
    museum.fill()
    assert list(museum.run.glob("kept/*/catalog.filled.xlsx"))
    assert museum.apply("--include-unreviewed") == ["oak", "elm", "", ""]


def test_a_copy_saved_under_a_longer_name_counts(museum):
    shutil.copy(museum.run / "catalog.filled.xlsx", museum.run / "catalog.filled checked.xlsx")
    (museum.run / "~$catalog.filled.xlsx").write_bytes(b"Excel's lock")
    museum.type_in_excel({2: "accept"}, name="catalog.filled checked.xlsx")
    assert museum.apply() == ["oak", "", "", ""]


def test_page_and_workbook_disagreeing_is_reported_until_a_person_settles_it(museum):
    page = museum.page()
    page.decide(0, "accepted")
    page.decide(1, "accepted")
    page.decide(2, "edited", "elm")
    museum.type_in_excel({2: "reject", 3: "accept", 4: "reject"})
    assert page.states() == ["disputed", "accepted", "edited", "unreviewed"]
    assert museum.apply("--include-unreviewed") == ["", "oak", "elm", ""]
    [conflict] = museum.listed("conflicts.csv")
    assert "review page accepts “oak”; catalog.filled.xlsx rejects “oak”" in conflict["reason"]

    action = page.decide(0, "accepted")["batch"]
    assert museum.apply() == ["oak", "oak", "elm", ""]
    page.post("undo", {"batch": action})
    assert page.states()[0] == "disputed"


def test_a_decision_that_makes_no_sense_is_reported_and_not_guessed(museum):
    museum.type_in_excel({2: "ask the curator", 3: "accept"}, {3: None})
    assert museum.apply("--include-unreviewed") == ["", "", "brass", ""]
    assert [line["id"] for line in museum.listed("conflicts.csv")] == ["A.1", "A.2"]


def test_a_csv_copy_takes_decisions_in_its_list_of_changes(museum):
    museum.save("table.csv")
    museum.fill()
    listing, copy = museum.run / "table.filled.changes.csv", museum.run / "table.filled.csv"
    listing.write_bytes(listing.read_bytes().replace(b"0.99,,", b"0.99,accept,"))
    copy.write_bytes(copy.read_bytes().replace(b"kind 3,brass", b"kind 3,05-Jan"))
    assert museum.apply() == ["oak", "", "", ""]
    assert [line["id"] for line in museum.listed("conflicts.csv")] == ["A.3"]
    museum.fill()
    assert museum.apply() == ["oak", "", "", ""]


def test_a_word_typed_over_a_csv_cell_is_an_edit(museum):
    museum.save("table.csv")
    museum.fill()
    copy = museum.run / "table.filled.csv"
    copy.write_bytes(copy.read_bytes().replace(b"kind 3,brass", b"kind 3,elm").replace(b"kind 4,", b"kind 4,ash"))
    assert museum.apply() == ["", "", "elm", "ash"]


def correct_an_identifier(workbook):
    workbook.worksheets[0]["A3"] = "A.2a"
    workbook.worksheets[0]["A5"] = "A.4a"


def rename_headings(workbook):
    workbook.worksheets[0]["A1"], workbook.worksheets[0]["C1"] = "Number", "Stuff"


def rename_the_sheet(workbook):
    workbook.worksheets[0].title = "Objects"
    workbook.create_sheet("Notes", 0).append(["Ask about", "the oak"])


def rename_the_list(workbook):
    workbook[SHEET].title = "Done"


@pytest.mark.parametrize(
    "mishap",
    [
        lambda workbook: None,
        correct_an_identifier,
        rename_headings,
        rename_the_sheet,
        rename_the_list,
        lambda workbook: workbook[SHEET].delete_rows(3, 2),
        lambda workbook: workbook.remove(workbook[SHEET]),
    ],
)
@pytest.mark.parametrize("name", ["catalog.filled.xlsx", "Final (2).xlsx"])
def test_what_she_typed_is_applied_whatever_else_she_did(museum, mishap, name):
    workbook = load_workbook(museum.run / "catalog.filled.xlsx")
    sheet = workbook.worksheets[0]
    sheet["C3"], sheet["C4"], sheet["C5"] = "elm", None, "ash"  # row 5 is a blank that the run left
    mishap(workbook)
    workbook.save(museum.run / name)
    assert museum.apply("--include-unreviewed") == ["oak", "elm", "", "ash"]
    left_out = [line["new"] for line in museum.listed("conflicts.csv")]
    assert left_out == (["A.2a", "A.4a"] if mishap is correct_an_identifier else [])


def test_changes_that_cannot_be_applied_are_named(museum):
    workbook = load_workbook(museum.run / "catalog.filled.xlsx")
    sheet = workbook.worksheets[0]
    sheet["C8"], sheet["G1"], sheet["G2"] = "teak", "Shelf", "top"
    sheet.append(["B.1", "A new one", "oak"])
    workbook.save(museum.run / "catalog.filled.xlsx")
    museum.apply()
    row, column, cell = museum.listed("conflicts.csv")
    assert row["reason"].endswith("not read: 1.")
    assert column["field"] == "Shelf"
    assert (cell["id"], cell["field"], cell["new"]) == ("A.7", "Material", "teak")
    assert "left out" in (museum.applied / "report.html").read_text("utf-8")


def test_a_newer_export_in_the_run_folder_is_no_review(museum):
    museum.rows[3][2] = "teak"
    museum.save("run/export.xlsx")
    assert set(museum.page().states()) == {"unreviewed"}


@pytest.mark.parametrize("dropped", [[], ["Accession number"]])
def test_a_rerun_is_told_what_was_decided_in_the_workbook_and_on_the_page(museum, dropped):
    museum.drop(*dropped)
    museum.fill()
    museum.type_in_excel({2: "reject"}, {3: "elm"})
    museum.page().decide(2, "rejected")
    museum.rows.reverse()
    museum.save("newer.xlsx")
    decided = {
        1: ("rejected", "oak", "", False),
        2: ("edited", "oak", "elm", False),
        3: ("rejected", "brass", "", False),
    }
    assert museum.fill(take=True) == decided
    shutil.rmtree(museum.run / "kept")
    assert museum.taken() == decided


def test_after_a_rerun_the_new_workbook_overrules_and_an_old_one_says_nothing_new(museum):
    museum.page().decide(0, "accepted")
    old = shutil.copy(museum.run / "catalog.filled.xlsx", museum.run / "mine.xlsx")
    museum.fill({1: ("oak", 0.99), 2: ("oak", 0.5), 3: ("brass", 0.95), 4: ("oak", 0.99)}, take=True)
    museum.type_in_excel(cells={2: "elm"})
    museum.type_in_excel({4: "accept"}, name=old.name)
    assert museum.page().states() == ["edited", "unreviewed", "accepted", "unreviewed"]


@pytest.mark.parametrize("sorted_alone", [False, True])
def test_a_column_that_a_sort_parted_from_its_rows_is_refused(museum, cli, sorted_alone):
    terms = ["jug"] * 4 + ["bowl"] * 4 + ["tile"] * 4 if sorted_alone else ["jug"] * 10 + ["bowl"] * 2
    museum.tag({f"p{number}.png": {term: 0.9} for number, term in enumerate(terms, 1)})
    workbook = load_workbook(museum.run / "catalog.tagged.xlsx")
    sheet = workbook.worksheets[0]
    for column in [7] if sorted_alone else range(1, 7):
        for row, value in enumerate([sheet.cell(row, column).value for row in range(13, 1, -1)], 2):
            sheet.cell(row, column).value = value
    workbook.save(museum.run / "catalog.tagged.xlsx")
    assert "'Tags' no longer lines up with its rows" in cli("apply", museum.run, code=1).output
    assert set(museum.page().states()) == {"unreviewed"}


def test_two_values_that_she_swapped_are_edits(museum):
    museum.type_in_excel(cells={2: "brass", 4: "oak"})
    assert museum.apply() == ["brass", "", "oak", ""]


def test_an_earlier_runs_copy_saved_over_the_new_one_decides_nothing(museum):
    earlier = (museum.run / "catalog.filled.xlsx").read_bytes()
    museum.fill({1: ("elm", 0.97), 2: ("oak", 0.5), 3: ("brass", 0.96), 4: ("oak", 0.99)}, take=True)
    (museum.run / "catalog.filled.xlsx").write_bytes(earlier)
    museum.type_in_excel({4: "accept"})
    assert museum.page().states() == ["unreviewed", "unreviewed", "accepted", "unreviewed"]


def test_a_spoilt_listing_does_not_stop_the_rerun_that_mends_it(museum):
    museum.type_in_excel({2: "reject"})
    (museum.run / "suggestions.csv").write_text("row;id;column\n2;A.1;Material\n")
    assert museum.taken() == {1: ("rejected", "oak", "", False)}


def test_stray_files_in_the_run_folder_stop_nothing(museum):
    (museum.run / "broken.xlsx").write_bytes(b"PK\x03\x04 cut short")
    (museum.run / "notes.txt").write_text("Ask about the oak.")
    museum.type_in_excel({2: "accept"})
    assert museum.apply() == ["oak", "", "", ""]
    [conflict] = museum.listed("conflicts.csv")
    assert conflict["reason"].startswith("broken.xlsx cannot be read")
