"""Tags for other programs: in a copy of the catalogue, and as XMP sidecars. Unsure pictures get neither."""

import re
from collections.abc import Sequence

from lxml import etree

from museumtag import progress
from museumtag.adapt.tagging import Tag
from museumtag.catalog.changes import Change
from museumtag.catalog.collection import Collection
from museumtag.catalog.values import read_values
from museumtag.catalog.write import copy_name, unwritable, write_copy
from museumtag.runs import Run

_NAMESPACES = {
    "x": "adobe:ns:meta/",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "museumtag": "urn:museumtag:tags:1",
}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_tagged_copy(
    run: Run, collection: Collection, name: str, labels: Sequence[str], tags: Sequence[Tag], multi: bool, model: str
) -> str:
    """Put the tags in the blank cells of the column `name`, or in a new one. Returns the name as the file has it."""
    catalog = collection.catalog
    column = catalog.find(name)
    name, records = (column.name, column.blanks()) if column else (name, list(range(len(catalog))))
    joiner = (read_values(column.cells).joiner if column else "") or "; "
    tagged = {tag.picture: tag for tag in tags if tag.given}
    changes, refused, disputed = [], {}, 0
    for record in records:
        views = [tagged[picture] for picture in collection.pictures[record] if picture in tagged]
        values = dict.fromkeys(labels[each] for tag in views for each in tag.given)
        value = joiner.join(values)
        if len(values) > 1 and not multi:
            disputed += 1
        elif reason := unwritable(catalog, value):
            refused[value] = reason
        elif views:
            confidence, date = min(tag.confidence for tag in views), run.started.date().isoformat()
            row, identifier = catalog.rows[record], collection.ids[record]
            changes.append(Change(row, name, value, confidence, model, date, "unreviewed", identifier))
    if disputed:
        progress.note(
            f"Rows left blank because their pictures got different tags: {disputed:,}. --multi writes them all."
        )
    for value, reason in list(refused.items())[:3]:
        progress.note(f"{value!r} is not written in the copy: {reason}. Save the catalogue as .xlsx to have it.")
    copy = copy_name(catalog, "tagged")
    write_copy(catalog, changes, run.output(copy))
    progress.note(f"{len(changes):,} blank cells of {name!r} are tagged in {run.folder / copy}, marked unreviewed.")
    return name


def write_sidecars(run: Run, labels: Sequence[str], tags: Sequence[Tag], model: str) -> None:
    """One `xmp/<picture>.xmp` for each tagged picture file, with the tags as Dublin Core keywords."""
    for tag in tags:
        if tag.given and not tag.picture.member:
            packet = etree.Element(_name("x", "xmpmeta"), nsmap=_NAMESPACES)
            description = _below(packet, ("rdf", "RDF"), ("rdf", "Description"))
            description.set(_name("rdf", "about"), "")
            provenance = {"model": model, "confidence": str(tag.confidence), "state": "unreviewed"}
            for key, text in provenance.items():
                description.set(_name("museumtag", key), text)
            keywords = _below(description, ("dc", "subject"), ("rdf", "Bag"))
            for each in tag.given:
                _below(keywords, ("rdf", "li")).text = _NOT_IN_XML.sub(" ", labels[each])
            content = etree.tostring(packet, encoding="utf-8", xml_declaration=True, pretty_print=True)
            run.output(f"xmp/{tag.picture.name}.xmp").write_bytes(content)


def _name(prefix: str, name: str) -> str:
    return f"{{{_NAMESPACES[prefix]}}}{name}"


def _below(parent: etree._Element, *path: tuple[str, str]) -> etree._Element:
    for step in path:
        parent = etree.SubElement(parent, _name(*step))
    return parent
