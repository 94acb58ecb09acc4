import json
import subprocess
import sys

import pytest

from museumtag.catalog.collection import Reading, open_collection
from museumtag.errors import MuseumtagError

LINES = [
    ["Object number", "Access", "Image"],
    ["75.4", "open", "jug.jpg; group.jpg"],
    ["75.40", "Sacred ; fragile", "mask.jpg; group.jpg; lost mask.jpg"],
    ["75.41", "unsacred", ""],
    ["75.42", "open", "gone.jpg"],
]
FILES = ["jug.jpg", "group.jpg", "mask.jpg", "75_40_back.jpg", "75_41.jpg", "stray.jpg"]


def names(collection):
    return [[picture.name for picture in pictures] for pictures in collection.pictures]


def test_the_example(cli, example):
    facts = json.loads(cli("inspect", example / "catalog.xlsx", "--images", example / "images", "--json").stdout)
    roles = {column["name"]: column["role"] for column in facts["columns"]}
    filled = {name for name, role in roles.items() if role in ("descriptive", "date")}
    assert filled == {"Object type", "Material", "Technique", "Subject", "Date", "Place"}
    assert (roles["Maker"], roles["Acquisition"], facts["id_column"]) == ("attribution", "private", "Accession number")
    assert facts["images"]["rows_matched"] == facts["rows"] == 300


def test_what_did_not_match_is_shown(cli, tmp_path, save, folder_of):
    shown = cli("inspect", save(tmp_path / "a.csv", LINES), "--images", folder_of(*FILES)).output
    assert "3 of 4 rows have a picture, matched by the names in 'Image' and by the identifiers in" in shown
    assert "Named but not found (2):\n  lost mask.jpg\n  gone.jpg" in shown
    assert "Belonging to no row (2):\n  75_40_back.jpg\n  stray.jpg" in shown


def test_no_model_library_is_imported(tmp_path, save):
    script = (
        "import sys; from museumtag.cli import main; main(sys.argv[1:], standalone_mode=False);"
        "assert not {'torch', 'pandas', 'openpyxl'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, "inspect", save(tmp_path / "a.xlsx", LINES)], check=True)


def test_excluded_rows_and_their_pictures_are_never_mentioned(cli, tmp_path, save, folder_of):
    path, folder = save(tmp_path / "a.csv", LINES), folder_of(*FILES)
    collection = open_collection(path, Reading(folder, exclude=(("access ", " SACRED"),)))
    assert (list(collection.catalog.rows), names(collection)) == ([2, 4, 5], [["jug.jpg"], ["75_41.jpg"], []])
    shown = cli("inspect", path, "--images", folder, "--exclude", "Access=sacred", "--json").output
    assert "stray.jpg" in shown
    assert not any(secret in shown for secret in ("mask", "75_40", "group"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--exclude", "Access=scared"], "No row has 'scared'"),
        (["--exclude", "Acess=open"], "Did you mean 'Access'?"),
        (["--exclude", "Access=open", "--exclude", "Access=fragile", "--exclude", "Image="], "every row"),
        (["--image-column", "Photo"], "Choose from 'Object number', 'Access', 'Image'"),
        (["--sheet", "Objects"], "has no sheets"),
    ],
)
def test_mistakes_get_a_remedy(cli, tmp_path, save, options, message):
    assert message in cli("inspect", save(tmp_path / "a.csv", LINES), *options, code=1).output


def test_no_picture_matched(tmp_path, save, folder_of):
    path = save(tmp_path / "a.csv", LINES)
    with pytest.raises(MuseumtagError, match="with --images"):
        open_collection(path).require_pictures()
    with pytest.raises(MuseumtagError, match=r"such as other.jpg, where the catalogue has jug.jpg.*--media"):
        open_collection(path, Reading(folder_of("other.jpg"))).require_pictures()


def test_a_media_table(tmp_path, save, folder_of):
    path = save(tmp_path / "a.csv", [["Number", "ObjectID"], ["75.4", "3"], ["75.40", "1"], ["75.41", "2"]])
    media = [
        ["id", "object", "file", "sequence"],
        [1, 3, "b.jpg", 2],
        [2, 3, "a.jpg", 1],
        [3, 1, "c.jpg", 1],
        [4, 9, "d.jpg", 1],
    ]
    reading = Reading(folder_of("a.jpg", "b.jpg", "c.jpg", "d.jpg"), media=save(tmp_path / "media.xlsx", media))
    collection = open_collection(path, reading)
    assert (names(collection), collection.matching.unused) == ([["a.jpg", "b.jpg"], ["c.jpg"], []], ("d.jpg",))


def test_files_may_be_named_after_another_identifier(tmp_path, save, folder_of):
    path = save(tmp_path / "a.csv", [["Number", "ObjectID"], ["75.4", "60395"], ["75.40", "60396"]])
    collection = open_collection(path, Reading(folder_of("ba-obj-60396-0003-pub.tif")))
    assert (collection.id_column, names(collection)) == ("Number", [[], ["ba-obj-60396-0003-pub.tif"]])


def test_damaged_and_repeated_identifiers_are_noted(tmp_path, save, notes):
    open_collection(
        save(tmp_path / "a.csv", [["id", "Name"], *([text, "jug"] for text in ["8-1", "27-Aug", "8-3", "8-3"])])
    )
    assert "8-3 stands in more than one row" in notes[0]
    assert "27-Aug" in notes[1]


@pytest.mark.parametrize(
    ("odd", "is_damaged"),
    [(["2011-12-30", "2011-12-35"], False), (["Box-12", "1-Lot"], False), (["2011-12-30"], True), (["3. Okt"], True)],
)
def test_only_real_dates_are_signs_of_damage(tmp_path, save, notes, odd, is_damaged):
    ids = [*odd, *(f"97-4-{number}" for number in range(9))]
    open_collection(save(tmp_path / "a.csv", [["Object number", "Name"], *([text, "jug"] for text in ids)]))
    assert len(notes) == is_damaged


@pytest.mark.parametrize("cell", ["D:/photos/{}/front.jpg", "front.jpg"])
def test_one_folder_an_object(tmp_path, save, folder_of, cell):
    ids = ["75.4", "75.5", "75.6", "75.7"]
    path = save(tmp_path / "a.csv", [["Object number", "Image"], *([each, cell.format(each)] for each in ids)])
    folder = folder_of(*(f"{each}/front.jpg" for each in ids[:3]))
    collection = open_collection(path, Reading(folder))
    assert names(collection) == [["75.4/front.jpg"], ["75.5/front.jpg"], ["75.6/front.jpg"], []]
    assert (collection.matching.ambiguous, len(collection.matching.missing)) == ((), 1)
    assert all(names(open_collection(path, Reading(folder, exclude=(("Object number", "75.7"),)))))


def test_separators_and_markup_are_shown_and_pictures_are_optional(cli, tmp_path, save):
    lines = [[f"a{row}", "<em>Jug</em>", "oak &amp; ash" if row else "", "ship|sea"] for row in range(4)]
    path = save(tmp_path / "a.csv", [["id", "Title", "Material", "Subject"], *lines])
    columns = json.loads(cli("inspect", path, "--json").stdout)["columns"]
    assert [(each["name"], each["role"], each["blank"], each["separator"]) for each in columns[2:]] == [
        ("Material", "descriptive", 1, None),
        ("Subject", "descriptive", 0, "|"),
    ]
    shown = cli("inspect", path).output
    assert "Title (4), Material (3)" in shown
    assert "No row has a picture" not in shown
