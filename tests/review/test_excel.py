"""Reviewing in the filled workbook instead of on the page."""

import shutil

import pytest
from openpyxl import load_workbook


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

    action = page.decide(0, "accepted")["action"]
    assert museum.apply() == ["oak", "oak", "elm", ""]
    page.post("undo", {"action": action})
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
