import json
import shutil

import pytest


@pytest.fixture
def catalog(example, tmp_path):
    return shutil.copy(example / "catalog.csv", tmp_path / "catalog.csv")


def inspected(cli, catalog, *arguments):
    return json.loads(cli("inspect", catalog, "--json", *arguments).stdout)


def test_init_keeps_the_options_given_and_never_overwrites(cli, catalog, example):
    first = inspected(cli, catalog, "--init", "--images", example / "images", "--exclude", "Material=gold")
    assert inspected(cli, catalog) == first
    assert first["images"]["rows_matched"] == first["rows"] < 300
    assert "there already" in cli("inspect", catalog, "--init", code=1).stderr


def test_every_example_in_the_file_is_valid(cli, catalog):
    from museumtag.catalog.settings import EXPLAINED, read_settings

    cli("inspect", catalog, "--init")
    path = catalog.with_name("museumtag.toml")
    path.write_text("\n".join(line.removeprefix("# ") for line in path.read_text().splitlines() if " = " in line))
    assert read_settings(path.parent).given() == list(EXPLAINED)


def test_exclusions_add_up(cli, catalog):
    both = inspected(cli, catalog, "--exclude", "Material=gold", "--exclude", "Material=silver")
    catalog.with_name("museumtag.toml").write_text('exclude = "Material=gold"')
    assert inspected(cli, catalog, "--exclude", "Material=silver")["rows"] == both["rows"]


def test_fill_takes_its_choices_from_the_file(cli, catalog, example, tiny_backbone):
    catalog.with_name("places.txt").write_text("Anvil Hills\n")
    settings = 'column = ["Place"]\nvocabulary = ["Place=places.txt"]\nprecision = 0.8\nimages = "."'
    catalog.with_name("museumtag.toml").write_text(settings)
    out = catalog.with_name("out")
    cli("fill", catalog, "--images", example / "images", "--backbone", tiny_backbone, "--out", out)
    record = json.loads((out / "run.json").read_text())
    assert (record["options"]["precision"], [each["column"] for each in record["quality"]]) == (0.8, ["Place"])
    assert "Whitewater" not in (out / "suggestions.csv").read_text("utf-8")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("exlude = []", "no setting"),
        ("images = 3", "like this"),
        ("images = 'none'", "does not exist"),
        ("a b", "cannot be read"),
    ],
)
def test_mistakes_are_named(cli, catalog, text, message):
    catalog.with_name("museumtag.toml").write_text(text)
    assert message in cli("inspect", catalog, code=1).stderr
