from PIL import Image

from museumtag.images.folder import find_pictures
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
