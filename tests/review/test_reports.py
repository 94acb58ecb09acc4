import json

from lxml import html
from PIL import Image

from museumtag.catalog.collection import Reading, open_collection
from museumtag.images.folder import find_pictures
from museumtag.report.fill_page import write_fill_page
from museumtag.report.thumbnails import FOLDER, write_thumbnails


def test_thumbnails_are_reused_and_only_our_unwanted_ones_are_deleted(museum):
    (museum.images / "p12.png").write_bytes(b"broken")
    pictures = find_pictures(museum.images)
    first = write_thumbnails(museum.run, pictures)
    assert sorted(picture.name for picture in set(pictures) - set(first)) == ["p12.png"]
    kept = museum.run / first[pictures[0]]
    written = kept.stat().st_mtime_ns
    mine = museum.run / FOLDER / "my photograph.jpg"
    mine.touch()
    write_thumbnails(museum.run, pictures[:1])
    assert set((museum.run / FOLDER).iterdir()) == {kept, mine}
    assert kept.stat().st_mtime_ns == written


def test_a_thumbnail_is_upright_and_carries_no_camera_notes(tmp_path):
    exif = Image.Exif()
    exif.update({274: 6, 270: "store room 4"})
    Image.new("RGB", (900, 600)).save(tmp_path / "turned.jpg", exif=exif)
    [address] = write_thumbnails(tmp_path / "run", find_pictures(tmp_path), side=300).values()
    assert Image.open(tmp_path / "run" / address).size == (200, 300)
    assert b"store room" not in (tmp_path / "run" / address).read_bytes()


def test_the_fill_report_keeps_markup_as_text_and_excluded_rows_out(museum):
    markup = "</script><script>alert(1)</script>"
    museum.fill({1: (markup, 0.99), 2: ("oak", 0.5)})
    collection = open_collection(museum.catalog, Reading(museum.images, exclude=(("Accession number", "A.5"),)))
    summary = [dict(column=markup, blanks=2, filled=1, withheld=1, precision=None, checked=0, note="")]  # noqa: C408
    path = museum.run / "report.html"
    write_fill_page(path, museum.run, collection, museum.run / "suggestions.csv", summary, {"Model": markup})
    page = html.fromstring(path.read_text("utf-8"))
    assert len(page.xpath("//script")) == 2
    data = json.loads(page.get_element_by_id("page-data").text)
    assert markup in data["texts"]
    assert [described[1] for described in data["objects"]] == ["A.1", "A.6", "A.2"]
    assert all((museum.run / described[3]).is_file() for described in data["objects"])
