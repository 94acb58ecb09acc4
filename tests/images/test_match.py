from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from museumtag.images.folder import find_pictures
from museumtag.images.identified import match_identifiers
from museumtag.images.named import match_names
from museumtag.images.picture import Picture


def pictures(names):
    return [Picture(Path("folder", name), name) for name in names]


def names(matches, count):
    return [[picture.name for picture in matches.pictures.get(record, [])] for record in range(count)]


@pytest.mark.parametrize(
    ("cell", "files", "expected"),
    [
        ("A.JPG", ["sub/a.jpg"], None),
        (r"C:\Photos\2019\a.jpg", ["2019/a.jpg", "2020/a.jpg"], ["2019/a.jpg"]),
        ("https://museum.example/media/big%20jug.jpg?width=200", ["big jug.jpg"], None),
        ("https://museum.example/get?size=2&file=a.jpg", ["a.jpg"], None),
        ("https://museum.example/iiif/obj7/full/max/0/default.jpg", ["obj7.jp2"], None),
        ("b.jpg; a.jpg | c.jpg\nd.jpg, e.jpg f.jpg", [f"{letter}.jpg" for letter in "bacdef"], None),
        ("['a.jpg', 'b.jpg']", ["a.jpg", "b.jpg"], None),
        ("jug, tall; old.jpg", ["jug, tall; old.jpg"], None),
        ("a.tif", ["a.jpg"], None),
        ("a.tif", ["a.jpg", "a.tif"], ["a.tif"]),
        ("75.4", ["75.4.tif", "75.4.jpg", "75.40.jpg", "75.jpg"], ["75.4.jpg"]),
        ("café.jpg", ["cafe\u0301.jpg"], None),
        ("a.jpg", ["A.jpg", "a.jpg"], ["a.jpg"]),
        ("a.jpg", ["one/a.jpg", "two/a.jpg"], []),
        ("75.4.jpg", ["75.40.jpg"], []),
    ],
)
def test_names_in_cells(cell, files, expected):
    assert names(match_names([(0, cell)], pictures(files)), 1) == [files if expected is None else expected]


def test_a_file_is_not_lent_to_the_same_name_in_another_folder():
    matches = match_names([(0, "box1/001.jpg"), (1, "box2/001.jpg")], pictures(["box2/001.jpg"]))
    assert (names(matches, 2), len(matches.doubts)) == ([[], ["box2/001.jpg"]], 1)


@pytest.mark.parametrize(
    ("identifier", "file"),
    [
        ("75.4", "75_4.JPG"),
        ("75.4", "IMG_75.4.jpg"),
        ("75.4", "075-004.jpg"),
        ("75.4", "75.4_2.jpg"),
        ("75.4", "75.4 (2).jpg"),
        ("75.4", "75_4_back.jpg"),
        ("75.4", "75.4/IMG_8812.jpg"),
        ("491.G.955", "491_g_955detail1.jpg"),
        ("69-98-325", "1969-0098-00325m.tif"),
        ("A00001", "A00001_8.jpg"),
        ("1979.486.1", "19794861.jpg"),
        ("1888,0601.716", "G_1888-0601-716.jpg"),
        ("bc1", "bc_bc1.jpg"),
        ("1950/12", "1950-12.jpg"),
        ("Ж-12", "ж_012.jpg"),
    ],
)
def test_identifiers_in_file_names(identifier, file):
    assert names(match_identifiers([identifier, "75.40", ""], pictures([file])), 3) == [[file], [], []]


@pytest.mark.parametrize(
    ("ids", "file"),
    [
        (["75.4"], "75.40.jpg"),
        (["75.4"], "75_41.jpg"),
        (["75.4"], "175.4.jpg"),
        (["75.4"], "1975.4.jpg"),
        (["75.4"], "754.jpg"),
        (["75.4"], "12_75_4.jpg"),
        (["75.4"], "75.4.1.jpg"),
        (["75.4", "80.2.3"], "75_4_1.jpg"),
        (["75.4", "75.4.1"], "75.4_1.jpg"),
        (["75.4", "75.04"], "75_004.jpg"),
        (["75.4", "75-4"], "75_4.jpg"),
        (["75"], "75_40.jpg"),
        (["12"], "IMG_0012.jpg"),
        (["12", "G13"], "G12.jpg"),
        (["1", "2"], "1/2.jpg"),
        (["2019"], "2019/75_4.jpg"),
        (["a"], "a_view_of_york.jpg"),
    ],
)
def test_it_never_guesses(ids, file):
    assert match_identifiers(ids, pictures([file])).pictures == {}


def test_parts_views_and_formats():
    files = ["93_1_a_b.jpg", "93.1_back.jpg", "93.1_10.jpg", "93.1_2.jpg", "93.1_front.jpg", "93.1.tif", "93.1.jpg"]
    views = ["93.1.jpg", "93.1_front.jpg", "93.1_2.jpg", "93.1_10.jpg", "93.1_back.jpg"]
    assert names(match_identifiers(["93.1", "93.1.a", "93.1.b"], pictures(files)), 3) == [views, files[:1], files[:1]]


def test_the_museums_initials_may_be_missing_from_files():
    assert names(match_identifiers(["TM 75.4", "TM 75.5"], pictures(["75_5.jpg"])), 2) == [[], ["75_5.jpg"]]


ODD_TEXT = st.text("019aAß²٣ .,;_-/\\|%?#:[]'()\n", max_size=12) | st.sampled_from(
    ["http://[", "a.jpg", "C:\\", "9" * 5000]
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(ODD_TEXT, max_size=4), st.lists(ODD_TEXT, max_size=4, unique=True))
@example([""], ["/"])
def test_any_text_matches_only_files_that_exist(cells, stems):
    files = pictures(f"{stem}.jpg" for stem in stems if stem)
    for matches in (match_identifiers(cells, files), match_names(list(enumerate(cells)), files)):
        for record, found in matches.pictures.items():
            assert cells[record].strip() and len(set(found)) == len(found) and set(found) <= set(files)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.dictionaries(
        st.tuples(st.integers(70, 72), st.sampled_from([1, 4, 14, 40, 41, 400])), st.booleans(), min_size=1
    ),
    st.sampled_from(["{}.{}.jpg", "{}_{}.JPG", "IMG_{}-{:03}.tif", "box/{}_{}_back.jpg"]),
)
def test_a_number_gets_its_own_picture_or_none(photographed, form):
    files = {number: form.format(*number) for number, has_one in photographed.items() if has_one}
    matches = match_identifiers([f"{year}.{item}" for year, item in photographed], pictures(files.values()))
    assert names(matches, len(photographed)) == [[files[each]] if each in files else [] for each in photographed]


def test_only_the_users_own_pictures_are_found(tmp_path):
    for name in [
        "b.JPG",
        "sub/a.heic",
        "._b.JPG",
        "Thumbs.db",
        "__MACOSX/b.jpg",
        ".git/c.png",
        "out/run.json",
        "out/c.jpg",
    ]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert [picture.name for picture in find_pictures(tmp_path)] == ["b.JPG", "sub/a.heic"]


@pytest.mark.parametrize("cell", ["objects/{}/front.jpg", "front.jpg", "elsewhere {}/front.jpg"])
@pytest.mark.parametrize("folders", [1, 300])
def test_namesakes_are_not_compared_with_every_row(monkeypatch, cell, folders):
    calls = []
    monkeypatch.setattr("museumtag.images.named.fold", lambda name: calls.append(name) or name)
    files = pictures(f"{number}/front.jpg" for number in range(folders))
    matches = match_names([(number, cell.format(number)) for number in range(300)], files)
    assert len(calls) < 300 * 30
    assert sum(len(doubt.pictures) for doubt in matches.doubts) <= 300
    if cell.startswith("objects"):
        assert matches.pictures == {number: [file] for number, file in enumerate(files)}
