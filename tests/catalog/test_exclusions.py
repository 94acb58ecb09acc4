import json

import pytest

from museumtag import progress
from museumtag.catalog.collection import Reading, open_collection


@pytest.mark.parametrize(
    ("value", "left_out", "kept"),
    [
        ("sacred", ["Sacred - men only", "secret and sacred", "SecretSacred", "sacred_2019"], ["open", "unsacred"]),
        ("men only", ["Men-only", "only for men", "menonly"], ["women only", "men"]),
        ("sacre", ["objet sacré", "SACRÉ?"], ["consacré"]),
        ("秘密", ["秘密資料", "神聖・秘密"], ["公開"]),
        ("75.4", ["75.4", "75.3; 75.4", "75.4a"], ["75.40", "175.4", "4.75", "75.4.1", "754"]),
        ("Level 1", ["level 1 (elders)", "Level1", "Level 1/2"], ["Level 10", "Level 2, case 1"]),
        ("=restricted", ["Restricted "], ["not restricted"]),
        ("", [""], ["open"]),
    ],
)
def test_a_cell_that_holds_the_words_is_left_out(tmp_path, save, value, left_out, kept):
    lines = [[f"a{number}", "jug", cell] for number, cell in enumerate(left_out + kept)]
    path = save(tmp_path / "a.csv", [["id", "Object name", "Access"], *lines])
    assert open_collection(path, Reading(exclude=(("Access", value),))).catalog.column("Access").cells == kept


def test_the_spellings_are_shown_but_not_kept_with_a_run(cli, tmp_path, save):
    cells = ["Sacred - men only", "open", "secret and sacred", "secret and sacred"]
    path = save(tmp_path / "a.csv", [["id", "Access"], *enumerate(cells)])
    result = cli("inspect", path, "--exclude", "Access=sacred", "--json")
    assert "'secret and sacred' (2), 'Sacred - men only' (1)" in result.stderr
    assert json.loads(result.stdout)["exclusions"][0]["spellings"] == {cells[2]: 2, cells[0]: 1}
    with progress.listening(progress.Listener()):
        open_collection(path, Reading(exclude=(("Access", "sacred"),)))
        assert progress.listener.notes == []


def test_the_settings_beside_the_catalogue_hold_however_it_is_opened(tmp_path, save):
    lines = [["a1", "open", "Toby", "Chipped", "a.jpg"], ["a2", "Sacred - men only", "Mask", "", "b.jpg"]]
    path = save(tmp_path / "a.csv", [["id", "Access", "Title", "Notes", "Image"], *lines])
    settings = 'exclude = ["Access=sacred"]\nprivate = ["title", "Image"]\npublic = ["Notes"]'
    (tmp_path / "museumtag.toml").write_text(settings)
    collection = open_collection(path)
    assert (collection.ids, collection.captions, collection.roles["Title"].role) == (["a1"], ["Chipped"], "private")

    kept_by_a_run = Reading.from_options(json.loads(json.dumps(vars(collection.reading))))
    (tmp_path / "museumtag.toml").unlink()
    collection = open_collection(path, kept_by_a_run)
    assert (collection.ids, collection.captions) == (["a1"], [""])


def test_a_mistyped_private_column_is_refused(cli, tmp_path, save):
    (tmp_path / "museumtag.toml").write_text('private = ["Findspt"]')
    path = save(tmp_path / "a.csv", [["id", "Findspot"], ["a1", "Long Barrow"]])
    assert "Did you mean 'Findspot'?" in cli("inspect", path, code=1).output
