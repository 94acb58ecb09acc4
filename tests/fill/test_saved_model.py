import json
import shutil

import pytest

from museumtag.fill.suggestions import ATTRIBUTION

NEW = range(228, 240)


@pytest.fixture(scope="module")
def trained(tmp_path_factory, make_museum, run):
    museum = make_museum(tmp_path_factory.mktemp("trained"))
    museum.blank(range(3, 220, 9), "Material")
    museum.blank(NEW, "Object type", "Material", "Subject", "Date", "Maker")
    earlier = museum.save("earlier.csv", museum.rows[: NEW[0]])
    columns = "--column", "Material", "--column", "Object type"
    museum.result = run(museum, "finetune fill", *columns, "--epochs", 2, catalog=earlier, out="trained")
    museum.model = museum.folder / "trained/model"
    return museum


def test_the_folder(trained):
    assert sorted(path.name for path in trained.model.iterdir()) == ["README.md", "model.json", "model.safetensors"]
    assert "228 records" in (trained.model / "README.md").read_text("utf-8")
    assert "should take under" in trained.result.stderr
    assert json.loads((trained.model / "model.json").read_text("utf-8"))["settings"]["tuning"].startswith("Tuned")


def test_it_fills_its_own_export_as_it_said(trained, run, lines):
    result = run(trained, "fill", "--model", trained.model, catalog=trained.folder / "earlier.csv", out="own")
    assert "Learning" not in result.stderr
    quality = json.loads((trained.folder / "trained/run.json").read_text("utf-8"))["quality"]
    assert len(lines(trained, out="own", status="filled")) == quality[0]["filled"] > 15


def test_new_accessions_with_other_columns(trained, run, lines):
    columns = ["Image", "Material", "Accession number", "Object type", "Donor"]
    later = trained.save("later.csv", trained.rows[NEW[0] :], columns)
    later.write_text(later.read_text().replace("Material", "MATERIAL"))
    result = run(trained, "fill", "--model", trained.folder / "trained", catalog=later, out="later")
    assert "does without them: Subject, Date, Maker" in result.stderr
    written = lines(trained, out="later", status="filled")
    assert len(written) >= 20
    for line in written:
        assert line["value"] == trained.truth[NEW[int(line["row"]) - 2]][line["column"].capitalize()]


def test_new_accessions_are_read_by_columns_that_the_model_lacks(trained, run, lines):
    """Only they have descriptions, which must not make them seem unlike the model's records."""
    rows = [row | {"Description": f"Gift {number} in its own box"} for number, row in enumerate(trained.rows[NEW[0] :])]
    rows[0]["Description"] = "A figure carved in ivory"
    later = trained.save("described.csv", rows, list(rows[0]))
    run(trained, "fill", "--model", trained.model, catalog=later, out="described")
    first, *others = lines(trained, out="described", column="Material")
    assert (first["value"], first["quote"]) == ("Ivory", "ivory")
    assert sum(line["status"] == "filled" for line in others) >= 9


def test_it_needs_no_pictures_to_be_used(trained, cli, lines, monkeypatch):
    monkeypatch.setattr("museumtag.models.backbone.locate", None)
    cli("fill", trained.folder / "earlier.csv", "--model", trained.model, "--out", trained.folder / "blind")
    written = lines(trained, out="blind", status="filled")
    assert len(written) > 15
    assert all(line["value"] == trained.truth[int(line["row"]) - 2]["Material"] for line in written)


@pytest.fixture(scope="module")
def unpictured(tmp_path_factory, make_museum, cli):
    """Only a word in the title, which the model does not hold and no reader knows, tells the material."""
    museum = make_museum(tmp_path_factory.mktemp("unpictured"))
    for number, row in enumerate(museum.rows):
        row |= {"Title": f"The {row['Material'][::-1].lower()}ish piece number {number}", "Technique": ""}
        row |= {"Maker": ("Anne Able, North", "Bert Baker, South")[number // 40 % 2], "Acquisition date": "1990-05-01"}
        row["Date"] = "1850"[: 4 * (number % 7 > 0)] if number % 2 else "1860"
    museum.blank(range(3, 240, 6), "Material")
    museum.columns = ["Accession number", "Title", "Material", "Technique", "Maker", "Date", "Acquisition date"]
    museum.catalog = museum.save(columns=museum.columns)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("museumtag.models.backbone.locate", None)
        cli("finetune", "fill", museum.catalog, "--out", museum.folder / "trained")
    return museum


def test_look_alikes_go_by_columns_that_the_model_lacks(unpictured, cli, lines):
    cli("fill", unpictured.catalog, "--model", unpictured.folder / "trained", "--out", unpictured.folder / "out")
    written = lines(unpictured, column="Material", status="filled")
    assert len(written) >= 35
    assert sum(line["value"] != unpictured.truth[int(line["row"]) - 2]["Material"] for line in written) <= 2
    assert len(lines(unpictured, column="Technique")) == 240


def test_a_model_without_pictures_may_meet_some(unpictured, run, lines):
    run(unpictured, "fill", "--model", unpictured.folder / "trained", catalog=unpictured.catalog, out="pictured")
    assert len(lines(unpictured, out="pictured", column="Material", status="filled")) >= 35


def test_blank_columns_of_new_accessions_keep_their_roles(unpictured, cli, lines):
    rows = [
        {"Accession number": f"1900.{number}", "Title": "Etching, dated 1850", "Acquisition date": "1820-05-01"}
        for number in range(5, 9)
    ]
    later = unpictured.save("later.csv", rows, unpictured.columns)
    cli("fill", later, "--model", unpictured.folder / "trained", "--out", unpictured.folder / "later")
    assert {line["reason"] for line in lines(unpictured, out="later", column="Maker")} == {ATTRIBUTION}
    assert {line["value"].lower() for line in lines(unpictured, out="later", column="Technique")} == {"etching"}


def test_a_large_catalogue_gets_a_second_view_and_fitted_kernels(
    make_museum, tmp_path, tiny_weights, run, lines, monkeypatch
):
    monkeypatch.setenv("MUSEUMTAG_WEIGHTS", str(tiny_weights))
    monkeypatch.setattr("museumtag.fill.kernel_fitting.FEWEST_TO_FIT", 100)
    museum = make_museum(tmp_path)
    museum.blank(NEW, "Object type", "Material", "Subject", "Date", "Maker")
    run(
        museum,
        "finetune fill",
        "--column",
        "Material",
        catalog=museum.save("earlier.csv", museum.rows[: NEW[0]]),
        out="trained",
    )
    text = (tmp_path / "trained/model/model.json").read_text("utf-8")
    kernel = json.loads(text)["settings"]["kernels"]["Material"]["among_siblings"]
    assert len(kernel["sharpness"]) == 2 and "Donor" not in text
    # The type tells the material, and the number does not.
    assert sum(kernel["by_name"]["Object type"]) > sum(kernel["by_name"]["Accession number"])
    run(museum, "fill", "--model", tmp_path / "trained", catalog=museum.save("later.csv", museum.rows[NEW[0] :]))
    written = lines(museum, status="filled")
    assert len(written) >= 9
    assert all(line["value"] == museum.truth[NEW[int(line["row"]) - 2]]["Material"] for line in written)


def test_refusals(trained, run, tiny_siglip, tmp_path):
    def refusal(*arguments, model=trained.model):
        return run(trained, "fill", "--model", model, *arguments, out="refused", code=1).stderr

    assert "other weights" in refusal("--backbone", tiny_siglip)
    assert "not trained for 'Date'" in refusal("--column", "Date")
    assert "holds no museumtag model" in refusal(model=tmp_path)
    copy = shutil.copytree(trained.model, tmp_path / "copy")
    (copy / "model.safetensors").write_bytes((copy / "model.safetensors").read_bytes()[:-9])
    assert "damaged" in refusal(model=copy)
    (copy / "model.json").write_text('{"format_version": 99}')
    assert "newer museumtag" in refusal(model=copy)


def test_an_interrupted_training_ends_where_an_unbroken_one_does(trained, run, monkeypatch):
    from museumtag.fill.parsenet import tuning

    monkeypatch.setattr("museumtag.models.training.SECONDS_BETWEEN_CHECKPOINTS", 0.2)
    calls, run_tail = iter(range(10**6)), tuning.run_tail

    def interrupted_once(*arguments):
        if next(calls) == 12:
            raise KeyboardInterrupt
        return run_tail(*arguments)

    monkeypatch.setattr(tuning, "run_tail", interrupted_once)
    arguments = "finetune fill", "--column", "Material", "--column", "Object type", "--epochs", 2
    run(trained, *arguments, catalog=trained.folder / "earlier.csv", out="broken", code=1)
    assert not (trained.folder / "broken/model").exists()
    assert "Resuming" in run(trained, *arguments, catalog=trained.folder / "earlier.csv", out="broken").stderr
    resumed = trained.folder / "broken/model/model.safetensors"
    assert resumed.read_bytes() == (trained.model / "model.safetensors").read_bytes()
