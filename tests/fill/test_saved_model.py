import json
import shutil

import pytest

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


def test_the_folder_holds_nothing_private(trained):
    assert sorted(path.name for path in trained.model.iterdir()) == ["README.md", "model.json", "model.safetensors"]
    for path in trained.model.iterdir():
        assert b"Secret" not in path.read_bytes()
        assert b"Donor" not in path.read_bytes()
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
    assert "private" in run(trained, "finetune fill", "--column", "Donor", out="refused", code=1).stderr


def test_an_interrupted_training_ends_where_an_unbroken_one_does(trained, run, monkeypatch):
    from museumtag.fill import finetune

    monkeypatch.setattr("museumtag.models.training.SECONDS_BETWEEN_CHECKPOINTS", 0.2)
    calls, run_tail = iter(range(10**6)), finetune.run_tail

    def interrupted_once(*arguments):
        if next(calls) == 12:
            raise KeyboardInterrupt
        return run_tail(*arguments)

    monkeypatch.setattr(finetune, "run_tail", interrupted_once)
    arguments = "finetune fill", "--column", "Material", "--column", "Object type", "--epochs", 2
    run(trained, *arguments, catalog=trained.folder / "earlier.csv", out="broken", code=1)
    assert not (trained.folder / "broken/model").exists()
    assert "Resuming" in run(trained, *arguments, catalog=trained.folder / "earlier.csv", out="broken").stderr
    resumed = trained.folder / "broken/model/model.safetensors"
    assert resumed.read_bytes() == (trained.model / "model.safetensors").read_bytes()
