import json
import shutil

import pytest

from museumtag.catalog.changes import read_changes
from museumtag.catalog.collection import open_collection


@pytest.fixture
def reviewed(museum):
    """The first suggestion accepted, the second corrected and the third rejected."""

    def review():
        museum.fill()
        page = museum.page()
        page.decide(0, "accepted")
        page.decide(1, "edited", " elm ")
        page.decide(2, "rejected")

    return review


@pytest.mark.parametrize("name", ["catalog.xlsx", "catalog.csv"])
def test_only_accepted_and_edited_values_go_in_with_their_provenance(museum, reviewed, name):
    museum.save(name)
    before = museum.catalog.read_bytes()
    reviewed()
    assert museum.apply() == ["oak", "elm", "", ""]
    changes = [change for change, _ in read_changes(museum.reviewed.catalog.path)]
    assert [(c.id, c.state, c.confidence, c.model) for c in changes] == [
        ("A.1", "accepted", 0.99, "tiny 1"),
        ("A.2", "edited", None, "tiny 1"),
    ]
    assert all(len(change.date) == 10 for change in changes)
    assert [list(line.values())[:5] for line in museum.listed("import/changes.csv")] == [
        ["A.1", "Material", "", "oak", "accepted"],
        ["A.2", "Material", "", "elm", "edited"],
    ]
    assert museum.listed("import/fields/Material.csv") == [
        {"Accession number": "A.1", "Material": "oak"},
        {"Accession number": "A.2", "Material": "elm"},
    ]
    assert museum.catalog.read_bytes() == before


@pytest.mark.parametrize("name", ["catalog.xlsx", "catalog.csv"])
def test_unreviewed_values_go_in_on_request_and_are_never_learned_from(museum, name):
    museum.save(name)
    museum.fill()
    page = museum.page()
    page.decide(0, "accepted")
    page.decide(2, "rejected")
    assert museum.apply("--include-unreviewed") == ["oak", "oak", "", ""]
    assert museum.reviewed.machine_filled == {(1, "Material")}
    filled = museum.run / name.replace(".", ".filled.")
    assert open_collection(filled).machine_filled == {(1, "Material"), (2, "Material")}


def test_a_second_apply_leaves_no_import_file_of_the_first(museum):
    museum.fill()
    museum.apply("--include-unreviewed")
    assert museum.apply() == ["", "", "", ""]
    assert not list(museum.applied.glob("import/fields/*"))
    assert "Nothing has been accepted yet" in museum.result.output


def test_a_resorted_and_edited_catalogue_is_matched_by_identifier(museum, reviewed):
    reviewed()
    museum.rows[1][2] = "walnut"
    museum.rows.reverse()
    museum.save()
    assert museum.apply() == ["oak", "walnut", "", ""]
    [conflict] = museum.listed("conflicts.csv")
    assert (conflict["id"], conflict["row"], conflict["new"], conflict["now"]) == ("A.2", "12", "elm", "walnut")
    assert [card["name"] for card in museum.page().cards()] == ["A.1", "A.2", "A.3", "A.4"]


def test_a_removed_row_and_a_repeated_identifier_are_conflicts(museum, reviewed):
    reviewed()
    museum.rows[3][0] = "A.2"
    del museum.rows[0]
    museum.save()
    assert museum.apply() == [None, "", "", ""]
    gone, repeated = (line["reason"] for line in museum.listed("conflicts.csv"))
    assert "has gone" in gone
    assert "Several rows" in repeated


def test_values_imported_already_are_neither_changes_nor_conflicts(museum, reviewed):
    reviewed()
    museum.rows[0][2] = "oak"
    museum.save("newer export.xlsx")
    assert museum.apply("--catalog", museum.catalog) == ["oak", "elm", "", ""]
    assert [line["id"] for line in museum.listed("import/changes.csv")] == ["A.2"]
    assert not museum.listed("conflicts.csv")


@pytest.mark.parametrize("dropped", [["Accession number"], ["Accession number", "Image"]])
def test_rows_without_identifiers_are_found_again_after_sorting(museum, reviewed, dropped):
    museum.drop(*dropped)
    reviewed()
    museum.rows.reverse()
    museum.save()
    assert museum.apply() == ["oak", "elm", "", ""]
    assert not list(museum.applied.glob("import/fields/*"))


def test_rows_that_share_an_identifier_keep_their_own_decisions(museum, reviewed):
    museum.rows[1][0] = "A.1"
    museum.save()
    reviewed()
    museum.rows.reverse()
    museum.save()
    assert museum.apply() == ["oak", "elm", "", ""]
    assert not list(museum.applied.glob("import/fields/*"))


def test_decisions_survive_a_rerun_and_a_rejection_holds_only_for_the_value_seen(museum, reviewed):
    reviewed()
    museum.rows.reverse()
    museum.save("renamed export.xlsx")
    museum.fill({1: ("brass", 0.99), 2: ("oak", 0.95), 3: ("olive wood", 0.95)})
    page = museum.page()
    assert [card["standing"] for card in page.cards()] == [["unreviewed", ""], ["edited", "elm"], ["accepted", "oak"]]
    page.decide(0, "rejected")
    museum.fill()
    assert museum.apply("--include-unreviewed") == ["oak", "elm", "", ""]


def test_another_catalogue_with_the_same_identifiers_inherits_no_decisions(museum, reviewed):
    reviewed()
    museum.type_in_excel({2: "accept"})
    for row, other in zip(museum.rows, [list(row) for row in reversed(museum.rows)]):
        row[1], row[5] = row[1].replace("Carving", "Print"), other[5]
    museum.save("prints.xlsx")
    museum.fill()
    assert set(museum.page().states()) == {"unreviewed"}
    assert museum.apply() == ["", "", "", ""]


def test_a_row_excluded_since_is_not_applied_or_named(museum):
    museum.fill()
    museum.page().decide(2, "accepted")
    museum.fill(exclude=[("Access", "sacred")])
    assert museum.apply() == ["", "", "", ""]
    assert not museum.listed("conflicts.csv")
    assert "A.3" not in json.dumps(museum.page().cards())


def test_files_that_moved_are_named_with_the_remedy(museum, reviewed, cli):
    reviewed()
    moved = museum.catalog.rename(museum.folder / "moved.xlsx")
    shutil.rmtree(museum.images)
    assert "--catalog" in cli("apply", museum.run, code=1).output
    assert museum.apply("--catalog", moved) == ["oak", "elm", "", ""]


def test_folders_that_cannot_be_applied_are_refused(museum, reviewed, cli):
    assert "run.json" in cli("apply", museum.images, code=1).output
    reviewed()
    museum.apply()
    assert "nothing to review" in cli("review", museum.applied, code=1).output
    assert "--out" in cli("apply", museum.run, "--out", museum.run, "--overwrite", code=1).output
    (museum.run / "suggestions.csv").write_text("row;id;column\n2;A.1;Material\n")
    assert "no longer as the run wrote it" in cli("apply", museum.run, code=1).output


def test_a_field_name_cannot_lead_out_of_the_import_folder(museum):
    museum.header[3] = "../Subject: main"
    museum.save()
    line = [2, "A.1", museum.header[3], "bird", 0.9, "tree", "value"]
    museum.publish("audit", "suspects.csv", "row,id,column,value,confidence,current,kind", [line])
    museum.page().decide(0, "accepted")
    museum.apply()
    assert [path.name for path in museum.applied.glob("import/fields/*")] == ["_Subject_ main.csv"]
