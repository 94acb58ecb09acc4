import shutil

import pytest
from lxml import etree

DARKTABLE = """<?xml version="1.0" encoding="UTF-8"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:darktable="http://darktable.sf.net/"
  darktable:history_end="1">
<darktable:history><rdf:Seq><rdf:li darktable:operation="exposure"/></rdf:Seq></darktable:history>
<dc:subject><rdf:Bag><rdf:li>loan 2019</rdf:li></rdf:Bag></dc:subject>
</rdf:Description></rdf:RDF></x:xmpmeta>"""


@pytest.fixture
def sidecars(tagging, few, tmp_path):
    """Tag `a.jpg` as a jug, with these files beside it. Returns our sidecars by name, and the run's notes."""
    (tmp_path / "images").mkdir()
    shutil.copy(min(few.iterdir()), tmp_path / "images/a.jpg")
    (tmp_path / "classes.txt").write_text("jug")

    def run(beside, *options):
        for name, text in beside.items():
            (tmp_path / "images" / name).write_text(text, "utf-8")
        inputs = {"images": tmp_path / "images", "classes": tmp_path / "classes.txt"}
        _, record = tagging("tag", tmp_path / "run", "--threshold", 0, *options, **inputs)
        assert {name: (tmp_path / "images" / name).read_text("utf-8") for name in beside} == beside
        return {path.name: etree.parse(path) for path in tmp_path.glob("run/xmp/*")}, record["notes"]

    return run


def keywords(tree):
    return [item.text for item in tree.iterfind(".//{*}subject/{*}Bag/{*}li")]


def test_an_existing_sidecar_keeps_its_history_and_keywords_in_our_copy(sidecars):
    (tree,) = sidecars({"a.jpg.xmp": DARKTABLE}, "--xmp")[0].values()
    assert keywords(tree) == ["loan 2019", "jug"]
    assert tree.find(".//{*}history/{*}Seq/{*}li").get("{http://darktable.sf.net/}operation") == "exposure"
    (again,) = sidecars({"a.jpg.xmp": etree.tostring(tree).decode()}, "--xmp")[0].values()
    assert etree.tostring(again) == etree.tostring(tree)


def test_adobes_name_is_offered(sidecars):
    written, _ = sidecars({}, "--xmp-names", "adobe")
    assert {name: keywords(tree) for name, tree in written.items()} == {"a.xmp": ["jug"]}


def test_a_sidecar_under_the_other_name_is_not_hidden(sidecars):
    written, _ = sidecars({"a.xmp": DARKTABLE}, "--xmp")
    assert {name: keywords(tree) for name, tree in written.items()} == {
        name: ["loan 2019", "jug"] for name in ("a.xmp", "a.jpg.xmp")
    }


def test_a_damaged_sidecar_is_not_replaced(sidecars):
    written, notes = sidecars({"a.jpg.xmp": DARKTABLE[:300]}, "--xmp")
    assert not written
    assert any("not a sound XMP file" in note for note in notes)
