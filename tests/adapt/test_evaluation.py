import json

import pytest

from museumtag.files import read_listing, write_listing

LINES = [
    ("a/1.jpg", "vase", 0.9, "tagged", '[["jug", 0.1]]'),
    ("a/2.jpg", "vase", 0.8, "tagged", '[["jug", 0.2]]'),
    ("b/3.jpg", "jug", 0.5, "unsure", '[["vase", 0.4]]'),
    ("b/4.jpg", "jug", 0.5, "unsure", '[["vase", 0.4]]'),
    ("b/5.jpg", "", 0, "unsure", "[]"),
    ("b/6.jpg", "jug", 0.9, "tagged", "[]"),
]


@pytest.fixture
def evaluate(cli, tmp_path):
    write_listing(tmp_path / "tags.csv", ("image", "label", "confidence", "status", "alternatives"), LINES)

    def run(labels, *options, code=0):
        (tmp_path / "labels.csv").write_text(labels, "utf-8")
        files = tmp_path / "tags.csv", "--labels", tmp_path / "labels.csv", "--out", tmp_path / "out"
        return cli("evaluate", "tags", *files, "--json", *options, code=code)

    return run


@pytest.mark.parametrize(
    "labels",
    [
        "image,label\na/1.jpg,vase\na/2.jpg,jug\nb/3.jpg,jug\nb/4.jpg,jug\nb/5.jpg,vase\n",
        "1.JPG;Vase\n2.jpg;JUG \n\n3.jpg;jug\n4.jpg;jug\n5.jpg;vase\n6.jpg;unknown\n",
        "Checked in May\nWho,Class,File\nx,vase,C:\\a\\1.jpg\nx,jug,2\nx,jug|bowl,3\nx,jug,4\nx,vase,5\nx,jug,7\n",
    ],
)
def test_scores_do_not_depend_on_how_the_labels_were_saved(evaluate, tmp_path, labels):
    scores = json.loads(evaluate(labels).stdout)
    classes = scores.pop("classes")
    expected = {"pictures": 5, "top1": 0.6, "top5": 0.8, "class_mean": 7 / 12, "tagged": 0.4, "precision": 0.5}
    assert scores == pytest.approx(expected)
    assert [(each["label"], each["pictures"], each["mistaken_for"]) for each in classes] == [
        ("jug", 3, "vase"),
        ("vase", 2, ""),
    ]
    assert len(list(read_listing(tmp_path / "out/classes.csv"))) == 2


def test_an_unclear_label_column_is_asked_for(evaluate):
    labels = "file,shape,colour\n1.jpg,vase,red\n"
    assert "--label-column" in evaluate(labels, code=1).output
    assert json.loads(evaluate(labels, "--label-column", "Shape").stdout)["top1"] == 1


def test_labels_of_other_pictures_are_refused(evaluate):
    assert "names none of the pictures" in evaluate("image,label\nz.jpg,vase\n", code=1).output


def test_tagging_now_scores_as_the_finished_run_does(cli, tagging, example, few, tiny_backbone, tmp_path):
    tagging("tag", tmp_path / "run")
    common = "--labels", example / "labels.csv", "--json", "--out", tmp_path / "out"
    finished = json.loads(cli("evaluate", "tags", tmp_path / "run", *common).stdout)
    assert finished["pictures"] == 40
    now = "--images", few, "--backbone", tiny_backbone, "--classes", example / "classes.txt"
    assert json.loads(cli("evaluate", "tags", *now, *common).stdout) == finished
