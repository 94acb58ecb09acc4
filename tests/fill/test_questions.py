"""Blanks that differ from the known cells, and the questions that fill them. None of it needs a picture."""

import csv
import json
import random
import subprocess
import sys

import pytest

from museumtag.files import read_listing

THINGS = ["bowl", "box", "figure", "dish", "plaque", "comb"]
# The house's own words, which no list of terms could know.
STYLES = {"lotus": "Quell", "dragon": "Varn", "crane": "Osk"}


class Catalogue:
    def __init__(self, folder, cli, rows):
        self.folder, self.cli, self.rows, self.out = folder, cli, rows, folder / "out"
        self.truth = [dict(row) for row in rows]

    def blank(self, column, where):
        for row in self.rows:
            if where(row):
                row[column] = ""
        return self

    def fill(self, *arguments, command="fill"):
        with (self.folder / "catalog.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(self.rows[0]))
            writer.writeheader()
            writer.writerows(self.rows)
        return self.cli(command, self.folder / "catalog.csv", "--out", self.out, *arguments).stderr

    def lines(self, name="suggestions.csv", **wanted):
        return [line for line in read_listing(self.out / name) if wanted.items() <= line.items()]

    def true(self, line):
        return self.truth[int(line["row"]) - 2][line["column"]]

    def answer(self, reply=None):
        lines = self.lines("questions.csv")
        with (self.out / "questions.csv").open("w", encoding="utf-8-sig", newline="") as file:
            writer = csv.DictWriter(file, list(lines[0]))
            writer.writeheader()
            writer.writerows(line | {"answer": (reply or self.true)(line)} for line in lines)
        return lines

    def quality(self):
        return json.loads((self.out / "run.json").read_text("utf-8"))["quality"][0]


def styled(folder, cli, count=400):
    chance, rows = random.Random(0), []
    for number in range(count):
        motif = chance.choice(list(STYLES))
        text = f"A {chance.choice(THINGS)} with a {motif} on its side, mark {chance.randrange(9999)}"
        rows.append({"Number": f"{1900 + number // 4}.{number % 4 + 1}", "Description": text, "Style": STYLES[motif]})
    return Catalogue(folder, cli, rows)


@pytest.fixture
def empty(tmp_path, cli):
    return styled(tmp_path, cli).blank("Style", lambda row: True)


def test_blanks_of_another_kind_are_not_written_or_called_sure(tmp_path, cli):
    catalogue = styled(tmp_path, cli).blank("Style", lambda row: row["Style"] == "Osk")
    assert "right on" not in catalogue.fill("--column", "Style")
    assert {line["status"] for line in catalogue.lines()} == {"suggested"}
    assert max(float(line["confidence"]) for line in catalogue.lines()) < 0.8
    assert catalogue.quality()["precision"] is None


def test_blanks_like_the_known_cells_are_written_without_pictures(tmp_path, cli):
    chance = random.Random(1)
    catalogue = styled(tmp_path, cli).blank("Style", lambda row: chance.random() < 0.25)
    assert "Loading the model" not in catalogue.fill("--column", "Style")
    written = catalogue.lines(status="filled", basis="known cells")
    assert len(written) >= 0.9 * len(catalogue.lines())
    assert all(line["value"] == catalogue.true(line) for line in written)

    # Spot checks that keep failing take the cells back.
    catalogue.answer(lambda line: "wrong")
    catalogue.fill("--column", "Style")
    assert not catalogue.lines(status="filled")


def test_answers_fill_a_wholly_empty_column(empty):
    assert "answers could fill about" in empty.fill("--column", "Style")
    assert list(empty.lines("questions.csv")[0])[:6] == ["row", "id", "column", "suggestion", "why", "answer"]
    asked = [line["row"] for line in empty.answer()]
    empty.fill("--column", "Style")
    assert not empty.lines(status="filled"), "answers that were chosen to teach vouch for nothing"
    while empty.lines("questions.csv") and len(asked) < 150:
        asked += [line["row"] for line in empty.answer()]
        empty.fill("--column", "Style")
    written = empty.lines(status="filled", basis="answers")
    assert len(written) >= 200
    assert sum(line["value"] == empty.true(line) for line in written) >= 0.9 * len(written)
    assert sorted(line["row"] for line in empty.lines(status="answered")) == sorted(asked)
    copy = empty.lines("catalog.filled.csv")
    assert all(copy[int(row) - 2]["Style"] == empty.truth[int(row) - 2]["Style"] for row in asked)
    assert empty.quality()["checks"]["asked"] >= 30
    assert empty.quality()["new_terms"] == sorted(STYLES.values())


def test_failed_or_skipped_checks_vouch_for_nothing(empty):
    empty.fill("--column", "Style")
    asked = empty.answer()
    for reply in (lambda line: "" if int(line["row"]) % 8 else empty.true(line), lambda line: "wrong"):
        empty.fill("--column", "Style")
        asked += empty.answer(reply)
    empty.fill("--column", "Style")
    asked += empty.lines("questions.csv")
    assert not empty.lines(status="filled")
    assert len({line["row"] for line in asked}) == len(asked)


def test_answers_outlast_sorting_and_none_leaves_the_cell_empty(empty):
    empty.fill("--column", "Style", "--questions", 6)
    asked = empty.answer(lambda line: "none" if int(line["row"]) % 2 else "Quell")
    assert len(asked) == 6
    empty.fill("--column", "Style")
    empty.rows.reverse()
    empty.fill("--column", "Style")
    given = {line["id"]: "" if int(line["row"]) % 2 else "Quell" for line in asked}
    assert {line["id"]: line["value"] for line in empty.lines(status="answered")} == given
    assert {row["Number"] for row in empty.lines("catalog.filled.csv") if row["Style"]} == set(filter(given.get, given))


def test_a_rerun_asks_the_same_and_imports_no_torch(empty):
    empty.fill("--column", "Style")
    questions = empty.lines("questions.csv")
    call = ["fill", str(empty.folder / "catalog.csv"), "--out", str(empty.out), "--column", "Style", "--quiet"]
    script = f"import sys\nfrom museumtag.cli import main\nmain({call!r}, standalone_mode=False)\nprint(*sys.modules)"
    assert not {"torch", "pandas"} & set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert empty.lines("questions.csv") == questions


KNOWN = ["oak", "silver", "brass", "bronze", "marble", "leather", "pewter", "walnut", "copper", "alabaster", "iron"]
NEW = ["ivory", "glass", "jade"]


@pytest.fixture(scope="module")
def described(tmp_path_factory, cli):
    """Materials and dates that the descriptions state, with blanks that no known cell is like."""
    chance, rows = random.Random(0), []
    for number in range(360):
        material = chance.choice(KNOWN if number < 240 else NEW)
        year = chance.randrange(1800, 1900) if number < 240 else chance.randrange(1650, 1750)
        text = f"{material.capitalize()} {chance.choice(THINGS)}, made in {year}, with scratches on side {number}"
        rows.append({"Number": f"A{number}", "Description": text, "Material": material, "Date": str(year)})
        rows[-1]["Acquisition date"] = "1950"
    rows[350]["Description"] = "Ivory figure on a wooden stand, made in 1701"
    rows[351]["Description"] = "Jade comb, made in 1985"
    rows[0]["Material"], rows[1]["Date"] = "granite", "1999"
    catalogue = Catalogue(tmp_path_factory.mktemp("described"), cli, rows)
    for column in ("Material", "Date"):
        catalogue.blank(column, lambda row: int(row["Number"][1:]) >= 240)
    catalogue.fill()
    return catalogue


def test_readings_that_known_cells_bear_out_are_written_with_their_words(described):
    for column in ("Material", "Date"):
        written = [line for line in described.lines(column=column, status="filled") if line["id"] < "A350"]
        assert len(written) >= 100
        for line in written:
            assert line["value"] == described.true(line)
            assert line["quote"] and line["quote"] in described.rows[int(line["row"]) - 2]["Description"]
    assert described.lines(id="A350", column="Material")[0]["value"] == "ivory"
    assert "Terms new to Material:</span> glass, ivory, jade" in (described.out / "report.html").read_text("utf-8")


def test_a_date_after_the_acquisition_is_not_written(described):
    assert described.lines(id="A351", column="Date")[0]["status"] == "suggested"


def test_a_vocabulary_limits_what_is_read(described, tmp_path, cli):
    (terms := tmp_path / "terms.txt").write_text("\n".join([*KNOWN, "Ivory"]))
    limited = Catalogue(tmp_path, cli, described.rows)
    limited.fill("--column", "Material", "--vocabulary", f"Material={terms}")
    assert {line["value"] for line in limited.lines(status="filled")} == {"Ivory"}


def test_audit_lists_contradictions_without_pictures(described, tmp_path, cli):
    audited = Catalogue(tmp_path, cli, described.rows)
    audited.fill(command="audit")
    found = audited.lines("suspects.csv", kind="contradiction")
    assert {(line["id"], line["column"], line["current"]) for line in found} == {
        ("A0", "Material", "granite"),
        ("A1", "Date", "1999"),
    }


def test_the_owner_can_say_that_a_column_always_applies(tmp_path, cli):
    chance = random.Random(2)
    sparse = styled(tmp_path, cli)
    for row in sparse.rows:
        row["Technique"] = "carved" if chance.random() < 0.25 else ""
    sparse.fill("--column", "Technique")
    assert not sparse.lines(status="filled")
    (tmp_path / "museumtag.toml").write_text('always-applies = ["technique"]')
    sparse.fill("--column", "Technique")
    assert len(sparse.lines(status="filled")) > 200


def test_a_second_column_of_names_waits_its_turn(tmp_path, cli):
    chance, rows = random.Random(0), []
    for number in range(300):
        thing, material = chance.choice(THINGS), chance.choice(["ivory", "bronze", "glass"])
        row = {"Number": f"{1900 + number}.1", "Description": f"{material} {thing}, mark {chance.randrange(9999)}"}
        known = {"Object name": thing, "Other object name": "", "Material": material * (number < 5)}
        rows.append(row | known)
    catalogue = Catalogue(tmp_path, cli, rows)
    catalogue.fill()
    asked = [line["column"] for line in catalogue.lines("questions.csv")]
    assert set(asked[:30]) == {"Material"}
    assert "Other object name" in asked
