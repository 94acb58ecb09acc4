import pytest
import torch

from museumtag.adapt.classes import TEMPLATES, embed_classes, read_classes, sentence
from museumtag.catalog.values import Term
from museumtag.models.backbone import Backbone
from museumtag.models.machine import choose_machine


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("classes.txt", "vase\njug\népée\n".encode()),
        ("classes.txt", "\r\n vase \r\n\r\njug\r\nJug\r\népée".encode("utf-16")),
        ("classes.txt", "vase, jug, épée\n".encode("utf-8-sig")),
        ("classes.txt", "vase\tjug\tépée\n".encode()),
        ("classes.csv", "vase,jug,épée\n".encode()),
        ("classes.csv", "Class;Synonyms\nvase;\njug;ewer\népée;sword\n".encode()),
    ],
)
def test_classes_are_read_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert [term.label for term in read_classes(tmp_path / name)] == ["vase", "jug", "épée"]


@pytest.mark.parametrize(
    ("template", "name", "expected"),
    [
        ("a photo of a {}.", "oil_lamp", "a photo of an oil lamp."),
        ("A {label} in ink", "cat", "A cat in ink"),
        ("{}", r"C:\1 {x}", r"C:\1 {x}"),
    ],
)
def test_sentences(template, name, expected):
    assert sentence(template, name) == expected


def test_synonyms_and_descriptions_move_a_class(tiny_backbone):
    backbone = Backbone(str(tiny_backbone), choose_machine("cpu"))
    terms = [Term("jug"), Term("ewer"), Term("jug", ("ewer",)), Term("jug", description="a pot with a spout")]
    wording = embed_classes(backbone, terms, TEMPLATES)
    jug, ewer, both, described = wording.classes
    assert both @ ewer > jug @ ewer
    assert not torch.allclose(described, jug, atol=1e-3)
    assert wording.owners.tolist() == [0, 1, 2, 2, 3, 3]
