import json

import pytest

from museumtag.ground.boxes import Box
from museumtag.ground.coco import match_names, read_boxes, write_coco
from museumtag.ground.metrics import Scores, score_classes, score_pictures

CAT, OTHER_CAT, DOG = Box("cat", 0, 0, 10, 10), Box("cat", 50, 50, 10, 10), Box("dog", 20, 20, 10, 10)
PERFECT = Scores(100, 100, 100, 100)


def test_each_picture_counts_once_and_strange_phrases_are_ignored():
    assert score_pictures([([CAT], [CAT, DOG])]) == PERFECT
    assert score_pictures([([CAT], [CAT]), ([CAT, OTHER_CAT, DOG], [])]) == Scores(50, 50, 50, 50)


def test_recall_allows_one_or_ten_boxes_a_phrase():
    assert score_pictures([([CAT, OTHER_CAT], [CAT, OTHER_CAT])]) == Scores(100, 100, 50, 100)


def test_a_loose_box_passes_only_the_lower_overlaps():
    assert score_pictures([([CAT], [Box("The Cat", 0, 0, 10, 7.2)])]) == Scores(50, 100, 50, 50)


def test_fuzzy_matching_takes_the_closest_phrase():
    pairs = [([CAT], [Box("cats", 0, 0, 10, 10)])]
    assert (score_pictures(pairs).map, score_pictures(pairs, fuzzy=True).map) == (0, 100)


def test_over_the_whole_set_a_class_in_the_wrong_picture_costs():
    pairs = [([CAT], [Box("cat", 0, 0, 10, 10, 0.5)]), ([DOG], [DOG, CAT])]
    assert (score_pictures(pairs).map, score_classes(pairs).map) == (100, 75)


def test_coco_files_read_back(tmp_path):
    write_coco(
        tmp_path / "a.json", [("é/1.jpg", (99, 80), [CAT]), ("é/1.jpg", (99, 80), [CAT, DOG]), ("2.jpg", (5, 5), [])]
    )
    assert read_boxes(tmp_path / "a.json") == [("é/1.jpg", (99, 80), [CAT, DOG]), ("2.jpg", (5, 5), [])]


def test_a_listing_that_a_spreadsheet_saved_again_reads_the_same(tmp_path):
    (tmp_path / "a.csv").write_text(
        "Image;Phrase;X;Y;Width;Height\r\n;;;;;\r\nMère à la fenêtre.jpg;cat;0,5;0;10;10\r\n", "utf-16"
    )
    assert read_boxes(tmp_path / "a.csv") == [
        ("Mère à la fenêtre.jpg", (0, 0), [Box("cat", 0.5, 0, 10, 10, sure=True)])
    ]


def test_pictures_are_matched_across_folders_but_never_guessed():
    names = ["C:\\scans\\ONE.JPG", "x/b/two.jpg", "two.jpg"]
    assert match_names(names, ["one.jpg", "a/two.jpg", "b/two.jpg"]) == {names[0]: "one.jpg", names[1]: "b/two.jpg"}


def test_command_scales_boxes_and_counts_missed_pictures(cli, tmp_path):
    write_coco(tmp_path / "true.json", [("1.jpg", (100, 100), [CAT]), ("2.jpg", (100, 100), [DOG])])
    header = "image,phrase,x,y,width,height,score,status,image_width,image_height"
    (tmp_path / "boxes.csv").write_text(f"{header}\n1.jpg,cat,0,0,20,20,0.9,unsure,200,200\n")
    command = "evaluate", "ground", tmp_path / "boxes.csv", "--answers", tmp_path / "true.json"
    assert json.loads(cli(*command, "--json").stdout)["exact"]["map50"] == 50
    assert json.loads(cli(*command, "--json", "--found-only").stdout)["fuzzy"]["map50"] == 0
    assert "count as missed" in cli(*command).stderr


@pytest.mark.parametrize("content", ["", "[]", '{"images": []}', '{"images": [], "categories": [], "annotations": []}'])
def test_bad_answers_are_named(cli, tmp_path, content):
    write_coco(tmp_path / "boxes.json", [("1.jpg", (100, 100), [CAT])])
    (tmp_path / "true.json").write_text(content)
    assert (
        "true.json"
        in cli("evaluate", "ground", tmp_path / "boxes.json", "--answers", tmp_path / "true.json", code=1).stderr
    )
