import logging

import pandas
import pytest

import museumtag
from museumtag.files import read_listing


@pytest.fixture
def catalog(museum):
    museum.blank(range(5, 240, 4), "Material")
    return museum.save()


def test_a_result_is_a_frame_and_saves_what_the_command_writes(museum, catalog, run, tiny_backbone):
    filling = museumtag.open(str(catalog), images=str(museum.images)).fill(["material"], backbone=tiny_backbone)
    frame = filling.to_frame()
    filling.save(museum.folder / "saved")
    run(museum, "fill", "--column", "material")
    ours, theirs = (museum.folder / name for name in ("saved", "out"))
    assert sorted(path.name for path in ours.iterdir()) == sorted(path.name for path in theirs.iterdir())
    lines = list(read_listing(theirs / "suggestions.csv"))
    assert list(read_listing(ours / "suggestions.csv")) == lines
    assert frame.astype(str).to_dict("records") == lines


def test_a_frame_is_filled_under_the_settings_of_the_working_folder(museum, catalog, monkeypatch, caplog):
    monkeypatch.chdir(museum.folder)
    (museum.folder / "museumtag.toml").write_text('exclude = "Object type=seal"\ncolumn = "Material"')
    with caplog.at_level(logging.WARNING, "museumtag"):
        filling = museumtag.open(pandas.read_csv(catalog, dtype=str)).fill()
    assert "museumtag.toml: exclude, column" in caplog.text
    assert set(filling.to_frame().value) == {"Oak", "Jade"}
    written = museumtag.apply(filling.save("out"), include_unreviewed=True).to_frame()
    assert len(written) == (filling.to_frame().status == "filled").sum() > 20


def test_mistakes_are_named(catalog):
    with pytest.raises(museumtag.MuseumtagError, match="does not exist"):
        museumtag.open(catalog, images="nowhere")
    with pytest.raises(museumtag.MuseumtagError, match="precision"):
        museumtag.open(catalog).fill(precision=90)
    with pytest.raises(TypeError, match="colums"):
        museumtag.open(catalog).fill(colums=["Material"])
