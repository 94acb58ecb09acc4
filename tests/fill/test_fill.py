import csv
import json
import random

import pytest

from museumtag.catalog.dates import parse_period
from museumtag.files import read_listing
from museumtag.fill.suggestions import ATTRIBUTION, DENIED, INAPPLICABLE, THIN

DESCRIPTIVE = ("Object type", "Material", "Subject", "Date", "Maker")
SCATTERED, BACKLOG = range(5, 190, 7), [record for record in range(196, 236) if record // 4 % 2]


def truth(museum, line):
    return museum.truth[int(line["row"]) - 2][line["column"]]


@pytest.fixture(scope="module")
def filled(tmp_path_factory, make_museum, run):
    museum = make_museum(tmp_path_factory.mktemp("filled"))
    for step, record in enumerate(SCATTERED):
        museum.blank([record], DESCRIPTIVE[step % 5], "Donor")
    museum.blank(BACKLOG, *DESCRIPTIVE)
    for record, row in enumerate(museum.rows):
        if row["Material"] == "Oak" and record % 5 == 0:
            row["Material"] = ["oak ", "oak?", "probably oak"][record % 3]
    museum.rows[0]["Material"] = "unknown"
    museum.result = run(museum, "fill")
    return museum


def test_only_blank_descriptive_cells_change(filled, lines):
    copy = list(read_listing(filled.folder / "out/catalog.filled.csv"))
    changed = {
        (str(record + 2), name): cell
        for record, row in enumerate(copy)
        for name, cell in row.items()
        if cell != filled.rows[record][name]
    }
    assert changed == {(line["row"], line["column"]): line["value"] for line in lines(filled, status="filled")}
    assert all(filled.rows[int(row) - 2][name] == "" for row, name in changed)
    assert {name for _, name in changed} == {"Object type", "Material", "Subject", "Date"}


def test_every_blank_has_a_line(filled, lines):
    blanks = {(str(n + 2), name) for n, row in enumerate(filled.rows) for name in DESCRIPTIVE if not row[name]}
    assert sorted((line["row"], line["column"]) for line in lines(filled)) == sorted(blanks)
    assert list(lines(filled)[0])[:6] == ["row", "id", "column", "value", "confidence", "status"]
    assert all(line["value"] and (line["status"] == "filled") != bool(line["reason"]) for line in lines(filled))


@pytest.mark.parametrize("column", ["Object type", "Material", "Subject"])
def test_values_are_whole_and_in_the_house_spelling(filled, lines, column):
    written = lines(filled, column=column, status="filled")
    assert len(written) >= 20
    right = [set(line["value"].split("; ")) == set(truth(filled, line).split("; ")) for line in written]
    assert sum(right) >= 0.95 * len(right)


def test_dates_are_periods_that_hold_the_true_year(filled, lines):
    written = lines(filled, column="Date", status="filled")
    assert len(written) >= 15
    assert all(1 < parse_period(line["value"]).years <= 100 for line in lines(filled, column="Date"))
    assert sum(parse_period(truth(filled, line)) in parse_period(line["value"]) for line in written) >= 0.9 * len(
        written
    )


def test_makers_are_suggested_whole_and_not_written(filled, lines):
    makers = lines(filled, column="Maker")
    assert {line["reason"] for line in makers} == {ATTRIBUTION}
    assert all(line["value"].endswith(" Workshop, North") for line in makers)


def test_lookalikes_hold_the_suggested_value(filled, lines):
    for line in lines(filled, column="Object type", status="filled"):
        assert {filled.rows[int(row) - 2]["Object type"] for row in line["lookalikes"].split()} == {line["value"]}


def test_summary_and_record(filled, lines):
    record = json.loads((filled.folder / "out/run.json").read_text())
    material = next(column for column in record["quality"] if column["column"] == "Material")
    assert material["filled"] == len(lines(filled, column="Material", status="filled"))
    assert material["precision"] >= 0.9
    assert "identifiers" in record["lots"]
    assert "right on" in filled.result.stderr
    assert filled.result.stdout == ""


def test_a_second_run_is_remembered_and_a_fresh_one_agrees(filled, run, lines, tmp_path, monkeypatch):
    assert "Learning" not in run(filled, "fill", out="again").stderr
    monkeypatch.setenv("MUSEUMTAG_CACHE", str(tmp_path))
    assert "Learning" in run(filled, "fill", out="fresh").stderr
    assert lines(filled, out="again") == lines(filled, out="fresh") == lines(filled)


def test_own_fills_are_not_learned_from(filled, run, lines):
    copy = filled.folder / "out/catalog.filled.csv"
    ours = {line["row"] for line in lines(filled, column="Material", status="filled")}
    with copy.open(encoding="utf-8-sig") as file:
        known = sum(row["Material"] not in ("", "unknown") for row in csv.DictReader(file))
    run(filled, "audit", "--column", "Material", catalog=copy, out="fed")
    assert not ours & {line["row"] for line in lines(filled, "suspects.csv", "fed", column="Material")}

    from museumtag.catalog.collection import open_collection
    from museumtag.fill.study import trusted_cells

    trusted = trusted_cells(open_collection(copy))["Material"]
    assert sum(cell not in ("", "unknown") for cell in trusted) == known - len(ours)


def test_nothing_is_written_where_nothing_can_be_known(museum, run, lines):
    """Each lot has a place of its own choosing, which no picture shows: siblings tell, and nothing else does."""
    chance = random.Random(1)
    places = [chance.choice(["Hill", "Dale", "Moor", "Fen", "Heath"]) for _ in range(60)]
    for record, row in enumerate(museum.rows):
        row["Place"] = museum.truth[record]["Place"] = places[record // 4]
    lots = chance.sample(range(60), 30)
    scattered = [4 * lot + chance.randrange(4) for lot in lots[:20]]
    backlog = [record for lot in lots[20:] for record in range(4 * lot, 4 * lot + 4)]
    museum.blank(scattered, "Place")
    museum.blank(backlog, "Place", *DESCRIPTIVE)
    run(museum, "fill", "--column", "place")
    written = lines(museum, status="filled")
    assert len(written) >= 15
    assert all(line["value"] == truth(museum, line) and int(line["row"]) - 2 in scattered for line in written)
    assert max(float(line["confidence"]) for line in lines(museum, status="suggested")) < 0.8


def test_a_column_is_not_filled_for_objects_that_never_have_it(museum, run, lines):
    for row in museum.rows:
        row["Technique"] = "carved" if row["Material"] == "Oak" else ""
    chairs = [record for record, row in enumerate(museum.rows) if row["Technique"]]
    museum.blank(chairs[::8], "Technique")
    run(museum, "fill", "--column", "Technique")
    assert {int(line["row"]) - 2 for line in lines(museum, status="filled")} <= set(chairs)
    assert {line["reason"] for line in lines(museum) if int(line["row"]) - 2 not in chairs} == {INAPPLICABLE}
    hopeless = [line for line in lines(museum) if float(line["confidence"]) < 0.01 and not line["quote"]]
    assert {(line["value"], line["alternatives"]) for line in hopeless} == {("", "")}


def test_a_file_sorted_by_the_column_does_not_mislead(museum, run, lines):
    chance = random.Random(2)
    for row in museum.rows:
        row["Style"] = chance.choice(["plain", "ornate", "rustic", ""])
    museum.rows.sort(key=lambda row: (row["Material"], row["Style"]))
    run(museum, "fill", "--column", "Style")
    assert lines(museum)
    assert not lines(museum, status="filled")


def test_rows_without_a_picture_are_filled_from_their_cells(museum, run, lines):
    museum.blank(SCATTERED, "Material")
    for record in SCATTERED:
        (museum.images / museum.rows[record]["Image"]).unlink()
    run(museum, "fill", "--column", "Material")
    written = lines(museum, status="filled")
    assert len(written) >= 20
    assert all(line["value"] == truth(museum, line) for line in written)


def test_vocabulary_deny_list_and_placeholders(museum, run, lines):
    (terms := museum.folder / "terms.csv").write_text("label,synonyms,uri\noak (wood),Oak,urn:oak\nJade,,\nLapis,,\n")
    (uses := museum.folder / "uses.txt").write_text("seat\nornament\n")
    (denied := museum.folder / "denied.txt").write_text("jade\n")
    for record, row in enumerate(museum.rows):
        row |= {"Function": ""} | ({"Material": "n/a"} if record in SCATTERED else {})
    columns = "--column", "Material", "--column", "Function"
    vocabularies = "--vocabulary", f"Material={terms}", "--vocabulary", f"function={uses}"
    run(museum, "fill", *columns, *vocabularies, "--deny", denied, "--replace-unknown")
    written = {(line["value"], line["uri"], line["old"]) for line in lines(museum, status="filled")}
    assert written == {("oak (wood)", "urn:oak", "n/a"), ("Lapis", "", "n/a")}
    assert {line["reason"] for line in lines(museum, value="Jade")} == {DENIED}
    unused = lines(museum, column="Function", reason=THIN)
    assert len(unused) == len(museum.rows)
    assert {line["value"] for line in unused} <= {"seat", "ornament"}


def test_other_scripts_and_blocks(museum, run, lines, monkeypatch):
    monkeypatch.setattr("museumtag.fill.data.blocks.WHOLE_UP_TO", 100)
    monkeypatch.setattr("museumtag.fill.data.blocks._BLOCK", 80)
    words = {"Oak": "дуб", "Jade": "翡翠", "Lapis": "لازورد"}
    for row, known in zip(museum.rows, museum.truth):
        row["Material"] = known["Material"] = words[row["Material"]]
    museum.blank(SCATTERED, "Material")
    run(museum, "fill", "--column", "Material", "--group-column", "Donor")
    assert len([line for line in lines(museum, status="filled") if line["value"] == truth(museum, line)]) >= 20


def test_excluded_rows_are_neither_filled_nor_learned_from(museum, run, lines):
    museum.blank(SCATTERED, "Material")
    run(museum, "fill", "--column", "Material", "--exclude", "Object type=seal")
    assert {truth(museum, line) for line in lines(museum)} == {"Oak", "Jade"}
    assert "Lapis" not in (museum.folder / "out/suggestions.csv").read_text("utf-8")
    assert "Lapis" not in (museum.folder / "out/report.html").read_text("utf-8")


def test_thin_columns_do_not_stop_the_others(museum, run, lines):
    museum.blank(SCATTERED, "Material")
    museum.blank(range(5, 240), "Subject", "Date")
    museum.blank(range(240), "Maker")
    columns = [f"--column={name}" for name in ("Material", "Subject", "Date", "Maker")]
    run(museum, "fill", *columns)
    assert {line["value"] for line in lines(museum, column="Maker")} == {""}
    assert {line["column"] for line in lines(museum, status="filled")} == {"Material"}
    assert len(lines(museum, column="Subject", reason=THIN)) == len(lines(museum, column="Date")) == 235
    run(museum, "finetune fill", *columns, "--epochs=0", out="model")
    run(museum, "fill", "--model", museum.folder / "model", out="saved")
    assert {line["column"] for line in lines(museum, status="filled", out="saved")} == {"Material"}


def test_bad_input_names_the_remedy(museum, run, cli, monkeypatch):
    assert "Did you mean 'Material'" in run(museum, "fill", "--column", "Materal", code=1).stderr
    assert "--device" in run(museum, "fill", "--device", "abacus", code=1).stderr
    run(museum, "fill", "--precision", "90", code=2)

    def offline(*arguments, **options):
        raise ConnectionError("no network")

    monkeypatch.setattr("museumtag.models.weights.snapshot_download", offline)
    assert "weights download" in run(museum, "fill", "--backbone", "nobody/nothing", code=1).stderr
    for picture in museum.images.iterdir():
        picture.rename(picture.with_name(f"other {picture.stem.encode().hex()}.png"))
    assert "--image-column" in run(museum, "fill", code=1).stderr
    assert not (museum.folder / "out").exists()


@pytest.mark.weights
def test_real_weights_fill_the_example(example, cli, tmp_path):
    columns = "--column", "Object type", "--column", "Material"
    cli(
        "fill", example / "catalog.xlsx", "--images", example / "images", *columns, "--out", tmp_path, "--backbone=clip"
    )
    answers = {(line["row"], line["column"]): line["value"] for line in read_listing(example / "answers.csv")}
    plain = list(read_listing(tmp_path / "suggestions.csv"))
    right = [line["value"] == answers[line["row"], line["column"]] for line in plain if line["status"] == "filled"]
    assert len(right) >= 0.8 * len(plain)
    assert sum(right) >= 0.9 * len(right)
