"""Boxes in COCO's JSON format, written and read."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePosixPath

from museumtag.errors import MuseumtagError
from museumtag.files import write_json
from museumtag.ground.boxes import Box, Size
from museumtag.ground.listing import BoxLine, read_box_lines

COCO_FILE = "boxes.coco.json"
PictureBoxes = tuple[str, Size, Sequence[Box]]  # a picture's name, its size and its boxes


def write_coco(path: Path, pictures: Iterable[PictureBoxes]) -> None:
    """A picture that several rows share is listed once, and so is a box that they have in common."""
    images: dict[str, dict[str, object]] = {}
    categories: dict[str, int] = {}
    annotations: dict[tuple[str, Box], dict[str, object]] = {}
    for name, (width, height), boxes in pictures:
        image = images.setdefault(name, {"id": len(images) + 1, "file_name": name, "width": width, "height": height})
        for box in boxes:
            annotation = {
                "id": len(annotations) + 1,
                "image_id": image["id"],
                "category_id": categories.setdefault(box.phrase, len(categories) + 1),
                "bbox": [box.x, box.y, box.width, box.height],
                "area": round(box.width * box.height, 1),
                "iscrowd": 0,
                "score": box.score,
            }
            if box.confidence is not None:
                annotation["confidence"] = box.confidence
            annotations.setdefault((name, box), annotation)
    content = {
        "info": {"description": "Boxes from museumtag"},
        "images": list(images.values()),
        "categories": [{"id": number, "name": name} for name, number in categories.items()],
        "annotations": list(annotations.values()),
    }
    write_json(path, content)


def read_boxes(path: Path) -> list[PictureBoxes]:
    """A COCO file, or a CSV with the columns of `boxes.csv`. The size is (0, 0) where the file does not give it."""
    is_csv = path.suffix.lower() == ".csv"
    try:
        return by_picture(read_box_lines(path)) if is_csv else _read_coco(path)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        wanted = (
            "a CSV file with the columns image, phrase, x, y, width and height"
            if is_csv
            else "a COCO file with images, categories and annotations"
        )
        raise MuseumtagError(f"The boxes in {path} cannot be read ({cause}). Give {wanted}.") from error


def match_names(names: Iterable[str], known: Iterable[str]) -> Mapping[str, str]:
    """The known picture that each name means. Other tools add or drop folders, so a unique file name will do."""
    by_file = defaultdict(list)
    for name in dict.fromkeys(known):
        by_file[_path(name).name].append(name)
    matched = {}
    for name in names:
        alike = by_file[_path(name).name]
        if len(alike) > 1:
            alike = [each for each in alike if f"/{_path(name)}".endswith(f"/{_path(each)}")]
            alike = sorted(alike, key=len)[-1:]
        if alike:
            matched[name] = alike[0]
    return matched


def _path(name: str) -> PurePosixPath:
    return PurePosixPath(name.replace("\\", "/").casefold())


def _read_coco(path: Path) -> list[PictureBoxes]:
    content = json.loads(path.read_bytes())
    names = {category["id"]: category["name"].strip() for category in content["categories"]}
    boxes = defaultdict(list)
    for annotation in content["annotations"]:
        x, y, width, height = map(float, annotation["bbox"])
        if width > 0 and height > 0 and not annotation.get("iscrowd"):
            box = Box(names[annotation["category_id"]], x, y, width, height, float(annotation.get("score", 1)))
            boxes[annotation["image_id"]].append(box)
    return [
        (str(image["file_name"]), (int(image.get("width") or 0), int(image.get("height") or 0)), boxes[image["id"]])
        for image in content["images"]
    ]


def by_picture(lines: Iterable[BoxLine]) -> list[PictureBoxes]:
    pictures: dict[str, tuple[Size, dict[Box, None]]] = {}
    for line in lines:
        pictures.setdefault(line.image, (line.size, {}))[1][line.box] = None
    return [(name, size, list(boxes)) for name, (size, boxes) in pictures.items()]
