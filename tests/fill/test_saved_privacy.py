"""A saved model is passed to others. These tests read one as a curious recipient would."""

import json
import random

import numpy as np
import pytest
from safetensors.numpy import load_file

from museumtag.fill.data.records import BUCKETS, bucket

SECRETS = {
    "Notes": ["stolen", "forgery", "disputed"],
    "Description": ["gnarled", "speckled", "lopsided"],
    "Find spot": ["Barrowfield", "Cairnhill", "Mossdale"],
    "Donor": ["Ashworth", "Blakeney", "Crowther"],
    "Zq": ["restricted", "embargoed", "unreleased"],
    "Old number": ["ledgera", "ledgerb", "ledgerc"],
}


def tell_secrets(museum, seed):
    chance = random.Random(seed)
    for number, row in enumerate(museum.rows):
        row |= {name: chance.choice(words) for name, words in SECRETS.items()}
        row |= {name: f"Said to be {row[name]}, as of entry {number}." for name in ("Notes", "Description")}
        row["Old number"] += f"-{number}"


@pytest.fixture(scope="module")
def trained(tmp_path_factory, make_museum, run):
    museum = make_museum(tmp_path_factory.mktemp("private"), count=60)
    museum.blank(range(3, 60, 9), "Material", "Date")
    for seed in (1, 0):
        tell_secrets(museum, seed)
        museum.result = run(museum, "finetune fill", "--group-column", "Donor", out=f"trained{seed}")
    museum.model = museum.folder / "trained0/model"
    return museum


def test_a_word_list_recovers_nothing(trained):
    arrays = load_file(trained.model / "model.safetensors").values()
    hashes = set(np.concatenate([each.ravel() % BUCKETS for each in arrays if each.dtype.kind == "i"]).tolist())
    text = b"".join(path.read_bytes() for path in trained.model.iterdir()).lower()

    def is_found(word):
        return bool({bucket(word), bucket(f"={word}"), bucket(f"/{word}")} & hashes) or word.encode() in text

    assert bucket("lapis") in hashes
    assert not [word for words in SECRETS.values() for word in words if is_found(word.lower())]
    assert not [name for name in SECRETS if f'"{name}"'.lower().encode() in text]


def test_its_numbers_are_the_same_whatever_the_secrets(trained):
    other = trained.folder / "trained1/model"
    assert (trained.model / "model.safetensors").read_bytes() == (other / "model.safetensors").read_bytes()


def test_the_card_lists_every_column_that_it_holds(trained):
    held = json.loads((trained.model / "model.json").read_text("utf-8"))["settings"]["answers"]
    assert list(held) == ["Accession number", "Object type", "Material", "Subject", "Date", "Maker"]
    assert f"cells of {', '.join(f'`{name}`' for name in held)}." in (trained.model / "README.md").read_text("utf-8")
    assert "Kept out of the model" in trained.result.stderr


@pytest.mark.parametrize(("column", "kind"), [("Notes", "private"), ("Find spot", "a find-spot")])
def test_naming_a_column_does_not_let_it_in(trained, run, column, kind):
    assert f"is {kind}" in run(trained, "finetune fill", "--column", column, out="refused", code=1).stderr


def test_the_owner_decides_what_is_private(make_museum, tmp_path, run, lines):
    museum = make_museum(tmp_path, count=60)
    museum.blank(range(3, 60, 9), "Material")
    tell_secrets(museum, 0)
    (tmp_path / "museumtag.toml").write_text('private = ["Accession number", "Maker"]\npublic = ["Find spot"]')
    run(museum, "finetune fill", "--id-column", "Accession number", out="trained")
    text = (tmp_path / "trained/model/model.json").read_text("utf-8")
    assert "Barrowfield" in text
    assert "Workshop" not in text and "1903.2" not in text
    run(museum, "fill", "--model", tmp_path / "trained")
    assert len(lines(museum, column="Material")) == 7
