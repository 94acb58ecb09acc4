"""Tags as keywords in XMP sidecars. A sidecar that a picture already has is merged into our copy. No torch."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Literal

from lxml import etree

from museumtag import progress
from museumtag.adapt.cells import GivenTag, joint_state, least_confidence
from museumtag.images.picture import Picture

# darktable and digiKam look for `photo.jpg.xmp`, Adobe's programs and Capture One for `photo.xmp`.
Naming = Literal["full", "adobe"]
_NAMESPACES = {
    "x": "adobe:ns:meta/",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "museumtag": "urn:museumtag:tags:1",
}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_sidecars(
    output: Callable[[str], Path], tagged: Mapping[Picture, Sequence[GivenTag]], model: str, naming: Naming = "full"
) -> int:
    """Write `xmp/<name>` for each picture file that has tags, at the path that `output` gives. Returns how many.

    Each is safe to copy over the sidecar of that name, since it holds all that that one does.
    """
    tags: defaultdict[str, list[GivenTag]] = defaultdict(list)  # `a.jpg` and `a.tif` share Adobe's name
    originals: dict[str, Path | None] = {}
    for picture, given in tagged.items():
        if given and not picture.member:
            for name, original in _sidecars(picture, naming).items():
                tags[name] += given
                originals[name] = originals.get(name) or original
    written = 0
    for name, original in originals.items():
        if (tree := _read(original) if original else _empty()) is None:
            progress.note(f"{original} is not a sound XMP file, so no sidecar was written to take its place.")
            continue
        _add(tree, tags[name], model)
        output(f"xmp/{name}").write_bytes(etree.tostring(tree, encoding="utf-8", xml_declaration=True))
        written += 1
    return written


def _sidecars(picture: Picture, naming: Naming) -> dict[str, Path | None]:
    """The names to write, each with the sidecar to start from: the name asked for, and any that is in use."""
    stems = {"full": picture.path.name, "adobe": picture.path.stem}
    found: dict[str, Path] = {}
    for kind, stem in stems.items():
        for path in (picture.path.with_name(stem + suffix) for suffix in (".xmp", ".XMP")):
            if path.is_file():
                found.setdefault(kind, path)
    names: dict[str, Path | None] = {path.name: path for path in found.values()}
    if naming not in found:
        # A program that reads both names prefers one, which must not hide what the other holds.
        names[f"{stems[naming]}.xmp"] = next(iter(found.values()), None)
    return {str(PurePosixPath(picture.name).with_name(name)): path for name, path in names.items()}


def _read(path: Path) -> etree._ElementTree | None:
    try:
        content = path.read_bytes()
        if not content.strip():
            return _empty()
        tree = etree.fromstring(content, etree.XMLParser(resolve_entities=False)).getroottree()
    except OSError, etree.XMLSyntaxError:
        return None
    return tree if next(tree.iter(_name("rdf:RDF")), None) is not None else None


def _empty() -> etree._ElementTree:
    packet = etree.Element(_name("x:xmpmeta"), nsmap=_NAMESPACES)
    _child(packet, "rdf:RDF")
    return packet.getroottree()


def _add(tree: etree._ElementTree, tags: Sequence[GivenTag], model: str) -> None:
    root = next(tree.iter(_name("rdf:RDF")))
    ours = next((each for each in root.iterfind("*") if each.get(_name("museumtag:model")) is not None), None)
    if ours is None:
        about = next((each.get(_name("rdf:about"), "") for each in root.iterfind("*")), "")
        ours = etree.SubElement(root, _name("rdf:Description"), {_name("rdf:about"): about}, nsmap=_NAMESPACES)
    confidence = least_confidence(tags)
    provenance = {"model": model, "confidence": "" if confidence is None else confidence, "state": joint_state(tags)}
    for key, value in provenance.items():
        ours.set(_name(f"museumtag:{key}"), str(value))

    subject = root.find(f"*/{_name('dc:subject')}")
    subject = _child(ours, "dc:subject") if subject is None else subject
    keywords = next(subject.iterfind("*"), None)
    if keywords is None:
        keywords, lone, subject.text = _child(subject, "rdf:Bag"), (subject.text or "").strip(), None
        _list(keywords, [lone] if lone else [])
    added = _list(keywords, [_NOT_IN_XML.sub(" ", tag.term) for tag in tags])
    # Among a person's own keywords, this list shows which came from here.
    _list(_child(_child(ours, "museumtag:added"), "rdf:Bag"), added)


def _list(bag: etree._Element, texts: Sequence[str]) -> list[str]:
    """Append the texts that the list lacks, and return them."""
    held, added = {(item.text or "").strip().casefold() for item in bag}, []
    for text in texts:
        if text.casefold() not in held:
            etree.SubElement(bag, _name("rdf:li")).text = text
            held.add(text.casefold())
            added.append(text)
    return added


def _child(parent: etree._Element, name: str) -> etree._Element:
    found = parent.find(_name(name))
    return etree.SubElement(parent, _name(name)) if found is None else found


def _name(name: str) -> str:
    prefix, _, local = name.partition(":")
    return f"{{{_NAMESPACES[prefix]}}}{local}"
