import json
import re
import shlex
import shutil

import pytest
from openpyxl import load_workbook

from museumtag.api.applying import apply
from museumtag.catalog.changes import read_changes
from museumtag.catalog.collection import open_collection
from museumtag.fill.listings import SuspectLine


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
    assert [card["name"] for card in museum.page().tiles()] == ["A.1", "A.2", "A.3", "A.4"]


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
    assert [card["standing"][:2] for card in page.tiles()] == [
        ["unreviewed", ""],
        ["edited", "elm"],
        ["accepted", "oak"],
    ]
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
    assert "A.3" not in json.dumps(museum.page().tiles())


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
    museum.audit(SuspectLine(2, "A.1", museum.header[3], "tree", "bird", 0.9, "value"))
    museum.page().decide(0, "accepted")
    museum.apply()
    assert [path.name for path in museum.applied.glob("import/fields/*")] == ["_Subject_ main.csv"]


@pytest.mark.parametrize("how", ["option", "settings", "settings beside the old export"])
@pytest.mark.parametrize("dropped", [[], ["Accession number"]])
def test_an_exclusion_added_after_the_run_holds(museum, how, dropped):
    museum.drop(*dropped)
    museum.fill(asked=[3])
    museum.page().decide(0, "edited", "bone")
    given = {"exclude": [("Access", "sacred")]} if how == "option" else {}
    if not given:
        (museum.folder / "museumtag.toml").write_text('exclude = ["Access=sacred"]')
    if "old export" in how:
        (museum.folder / "newer").mkdir()
        given["catalog"] = shutil.copy(museum.catalog, museum.folder / "newer")
    page = museum.page(**given)
    assert [tile["title"][-1] for tile in page.tiles()] == ["1", "2", "4"]
    assert not page.get("batches", singles="yes").json["batches"]
    options = shlex.split(page.routes.data()["apply"])[3:]
    assert museum.apply("--include-unreviewed", *options) == ["oak", "oak", "", ""]
    texts = [path.read_text("utf-8") for path in museum.applied.rglob("*") if path.suffix in (".csv", ".html")]
    assert not re.search(r"A\.3|bone|kind 3", " ".join([*texts, museum.result.output]))


@pytest.mark.parametrize("dropped", [[], ["Accession number", "Image"]])
def test_the_filled_workbook_can_stand_in_for_the_catalogue(museum, dropped):
    museum.drop(*dropped)
    museum.fill()
    museum.page().decide(2, "rejected")
    museum.apply()
    museum.type_in_excel(cells={3: "elm", 5: "ash"})
    filled = museum.run / "catalog.filled.xlsx"
    assert museum.apply("--catalog", filled) == ["", "elm", "", "ash"]
    assert museum.apply("--catalog", filled, "--include-unreviewed") == ["oak", "elm", "", "ash"]
    lines = museum.listed("import/changes.csv")
    # A row that is known by its cells alone is another row once she has typed in its blank.
    assert [(line["old"], line["new"]) for line in lines] == [("", "oak"), ("", "elm"), ("", "ash")][
        : 2 if dropped else 3
    ]
    assert not museum.listed("conflicts.csv")


def test_a_rejected_value_leaves_a_filled_copy_that_was_fed_back(museum):
    museum.fill()
    museum.catalog = shutil.copy(museum.run / "catalog.filled.xlsx", museum.folder / "second.xlsx")
    museum.fill({1: ("oak", 0.5), 2: ("oak", 0.5)})
    museum.page().decide(0, "rejected")
    museum.page().decide(1, "edited", "elm")
    assert museum.apply() == ["", "elm", "brass", ""]
    assert museum.imported() == {"A.2": "elm"}


def test_what_she_unticked_stays_out_although_she_has_not_decided(museum):
    museum.fill()
    page = museum.page()
    page.post("place", {"edition": page.routes.edition, "place": {}, "ticks": [[page.tiles()[1]["key"], False]]})
    assert museum.apply("--include-unreviewed") == ["oak", "", "brass", ""]


def test_the_page_and_apply_count_alike(museum, reviewed):
    reviewed()
    museum.rows[0][2] = "oak"  # imported already
    museum.save()
    museum.apply()
    printed = dict(re.findall(r"(\w[\w ,]*?) +(\d+) *\n", museum.result.output))
    assert museum.page().get("overview").json["progress"]["counts"] == dict.fromkeys(
        ("accepted", "edited", "rejected", "unreviewed"), 1
    )
    labels = "Accepted", "Corrected", "Rejected", "Unreviewed, left out", "In the catalogue already"
    assert printed == dict.fromkeys(labels, "1")


def test_the_summary_has_completeness_checks_and_who_checked(museum, monkeypatch):
    monkeypatch.setenv("LOGNAME", "registrar")
    museum.fill(quality=[{"column": "Material", "checks": {"asked": 40, "right": 38, "margin": 0.07}}])
    museum.page().decide(0, "accepted")
    museum.type_in_excel(cells={3: "elm"})
    museum.apply("--include-unreviewed")
    text = " ".join(re.sub(r"<[^>]*>", " ", (museum.applied / "report.html").read_text("utf-8")).split())
    assert "Material 66.7% 91.7% 2 1 95% ± 7% (38 of 40)" in text
    assert re.search(r"registrar 1 \d{4}-\d\d-\d\d Typed in catalog.filled.xlsx 1 \d{4}", text)


def test_a_note_names_the_machines_values_and_keeps_what_its_field_held(museum, cli):
    museum.fill()
    museum.page().decide(0, "accepted")
    museum.page().decide(1, "edited", "elm")
    museum.apply("--include-unreviewed", "--note", "access")
    notes = {line["Accession number"]: line["Access"] for line in museum.listed("import/fields/Access.csv")}
    assert list(notes) == ["A.1", "A.3"]
    assert re.fullmatch(r"open Suggested by museumtag on \S+ and accepted by a person: Material \(oak\).", notes["A.1"])
    assert notes["A.3"].endswith("not checked: Material (brass).")
    assert museum.reviewed.catalog.column("Access").cells[0] == "open"
    assert "another field" in cli("apply", museum.run, "--note", "Material", code=1).output


def test_apply_from_python(museum, reviewed):
    reviewed()
    frame = apply(str(museum.run), out=museum.folder / "out").to_frame()
    assert frame[["id", "new", "state"]].values.tolist() == [["A.1", "oak", "accepted"], ["A.2", "elm", "edited"]]
    assert (museum.folder / "out/catalog.reviewed.xlsx").exists()


def test_a_renamed_sheet_in_the_catalogue_blocks_nothing(museum):
    museum.fill(sheet="Sheet")
    museum.page().decide(0, "accepted")
    workbook = load_workbook(museum.catalog)
    workbook.active.title = "Objects"
    workbook.save(museum.catalog)
    assert museum.apply() == ["oak", "", "", ""]
