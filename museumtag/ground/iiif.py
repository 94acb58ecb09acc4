"""Boxes as W3C Web Annotations, in the pages that IIIF Presentation 3 viewers read."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote
from uuid import NAMESPACE_URL, uuid5

from museumtag import progress
from museumtag.catalog.collection import Collection
from museumtag.errors import MuseumtagError
from museumtag.files import write_json
from museumtag.ground.boxes import Box, Described
from museumtag.ground.drawings import FileNames
from museumtag.ground.listing import BoxLine
from museumtag.runs import Run

Canvases = dict[tuple[int | None, str], str]  # by row and picture name
_FIELD = re.compile(r"\{([^{}]*)\}")
_ADDRESS = re.compile(r"https?://[^\s|;]+")
_CONTEXT = ["http://www.w3.org/ns/anno.jsonld", "http://iiif.io/api/presentation/3/context.json"]


def find_canvases(
    described: Sequence[Described], collection: Collection | None, column: str | None, template: str | None
) -> Canvases | None:
    """Each picture's canvas id. A cell that lists several gives them in the order of the row's pictures."""
    if not column and not template:
        return None
    if template and not _ADDRESS.match(template):
        raise MuseumtagError(
            "A canvas id is a web address. Write it like https://example.org/iiif/{id}/canvas/{number}."
        )
    records = {row: record for record, row in enumerate(collection.catalog.rows)} if collection else {}

    def cell(each: Described, name: str) -> str:
        if collection is None or each.row is None:
            raise MuseumtagError(f"Without a catalogue there is no column {name!r}. Use {{image}} or {{stem}}.")
        return collection.catalog.column(name).cells[records[each.row]].strip()

    canvases: Canvases = {}
    numbers: dict[int | None, int] = defaultdict(int)
    for each in described:
        numbers[each.row] += 1
        name, number = each.picture.name, numbers[each.row]
        if template:
            own = {"id": each.id, "row": each.row, "image": name, "stem": PurePosixPath(name).stem, "number": number}
            values = {
                field: str(own[field] or "") if field in own else cell(each, field)
                for field in _FIELD.findall(template)
            }
            pieces = _FIELD.split(template)
            pieces[1::2] = (quote(values[field], safe="") for field in pieces[1::2])
            listed = ["".join(pieces)] if all(values.values()) else []
        else:
            listed = [address.rstrip(",") for address in _ADDRESS.findall(cell(each, column or ""))][number - 1 :]
        if listed:
            canvases[each.row, name] = listed[0].partition("#")[0]
    if len(canvases) < len(described):
        progress.note(f"{len(described) - len(canvases):,} pictures have no canvas id, so they get no annotations.")
    return canvases


def write_annotations(run: Run, lines: Sequence[BoxLine], on_canvases: bool) -> None:
    """One page of them all, and `on_canvases` a page for each canvas. Otherwise the targets are the files."""
    pages: dict[str, dict[str, dict[str, Any]]] = defaultdict(dict)
    files: dict[str, str] = {}
    names = FileNames()
    for line in lines:
        if target := line.canvas if on_canvases else quote(line.image, errors="replace"):
            annotation = _annotation(target, line.box)
            pages[target][annotation["id"]] = annotation
            files[target] = files.get(target) or names.new(line.image, ".json")
    everything = [annotation for page in pages.values() for annotation in page.values()]
    write_json(run.output("annotations.json"), _page(uuid5(NAMESPACE_URL, " ".join(pages)).urn, everything))
    for target, page in pages.items() if on_canvases else ():
        write_json(run.output(f"annotations/{files[target]}"), _page(f"{target}/museumtag", list(page.values())))


def _page(identifier: str, annotations: list[dict[str, Any]]) -> dict[str, Any]:
    return {"@context": _CONTEXT, "id": identifier, "type": "AnnotationPage", "items": annotations}


def _annotation(target: str, box: Box) -> dict[str, Any]:
    # Media fragments are whole pixels.
    left, top = int(box.x), int(box.y)
    width, height = max(1, round(box.x + box.width) - left), max(1, round(box.y + box.height) - top)
    region = f"{target}#xywh={left},{top},{width},{height}"
    name = uuid5(NAMESPACE_URL, f"{region} {box.phrase}")
    return {
        "id": f"{target}/museumtag/{name}" if _ADDRESS.match(target) else name.urn,
        "type": "Annotation",
        "motivation": "tagging",
        "body": {"type": "TextualBody", "value": box.phrase, "format": "text/plain"},
        "target": region,
    }
