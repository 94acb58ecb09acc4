"""A workbook as a ZIP of XML parts that point to each other."""

import posixpath
import shutil
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import IO
from urllib.parse import unquote

from lxml import etree

type Element = etree._Element
_CONTENT_TYPES = "[Content_Types].xml"


def parse(xml: bytes) -> Element:
    return etree.fromstring(xml, etree.XMLParser(resolve_entities=False, huge_tree=True))


def add_child(parent: Element, tag: str, **attributes: str) -> Element:
    """A new last child in its parent's namespace."""
    return etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, tag), attributes)


def link_id(element: Element) -> str | None:
    """The `r:id` or `r:embed` by which an element points to another part."""
    return next((value for name, value in element.items() if name.endswith(("}id", "}embed"))), None)


class Package:
    """An open workbook. Parts fetched with `edit` are saved as they then are; all others are copied."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self._names = {name.lower(): name for name in archive.namelist()}
        self._edited: dict[str, Element] = {}
        self._dropped: set[str] = set()
        self.workbook = self.linked("", "officeDocument")[0]

    def read(self, part: str) -> Element:
        return parse(self.archive.read(part))

    def edit(self, part: str) -> Element:
        if part not in self._edited:
            self._edited[part] = self.read(part)
        return self._edited[part]

    def links(self, part: str) -> dict[str | None, tuple[str, str]]:
        """The parts that `part` points to: link id -> (kind, part). Links to outside the workbook are left out."""
        links = {}
        listing = self._names.get(_links_part(part).lower())
        for link in self.read(listing) if listing else ():
            target = posixpath.normpath(posixpath.join("/", posixpath.dirname(part), link.get("Target", "")))
            if name := self._names.get(unquote(target).lstrip("/").lower()):
                links[link.get("Id")] = (link.get("Type", "").rpartition("/")[2].lower(), name)
        return links

    def linked(self, part: str, kind: str) -> list[str]:
        return [name for other, name in self.links(part).values() if other == kind.lower()]

    def sheets(self) -> dict[str, str]:
        """Sheet name -> part."""
        links = self.links(self.workbook)
        sheets = self.read(self.workbook).iterfind("{*}sheets/{*}sheet")
        return {sheet.get("name", ""): links[link_id(sheet)][1] for sheet in sheets if link_id(sheet) in links}

    def add_part(self, kind: str, content: Element | None = None) -> tuple[str, str]:
        """Announce a new worksheet or styles part. Returns the part and its link id."""
        links = self.edit(self._names[_links_part(self.workbook).lower()])
        number = len(links)
        taken = {link.get("Id") for link in links} | self._names.keys()
        while f"rId{number}" in taken or self._new_part("worksheet", number) in taken:
            number += 1
        part = self._new_part(kind, number)
        # Strict workbooks name their relationships in another namespace.
        namespace = next(link.get("Type", "") for link in links if link.get("Type", "").endswith("/worksheet"))
        add_child(
            links, "Relationship", Id=f"rId{number}", Type=namespace.removesuffix("worksheet") + kind, Target=f"/{part}"
        )
        content_type = f"application/vnd.openxmlformats-officedocument.spreadsheetml.{kind}+xml"
        add_child(self.edit(_CONTENT_TYPES), "Override", PartName=f"/{part}", ContentType=content_type)
        if content is not None:
            self._edited[part] = content
        return part, f"rId{number}"

    def add_sheet(self, name: str) -> str:
        """Announce a new last sheet and return its part."""
        part, link = self.add_part("worksheet")
        sheets = self.edit(self.workbook).find("{*}sheets")
        link_attribute = next(key for key in sheets[0].keys() if key.endswith("}id"))  # noqa: SIM118
        number = max(int(sheet.get("sheetId", "0")) for sheet in sheets) + 1
        add_child(sheets, "sheet", name=name, sheetId=str(number)).set(link_attribute, link)
        return part

    def unlink(self, part: str, kind: str) -> None:
        """Leave out the parts of one kind that `part` points to."""
        for link, (other, name) in self.links(part).items():
            if other == kind.lower():
                self._dropped.add(name)
                listing, types = self.edit(self._names[_links_part(part).lower()]), self.edit(_CONTENT_TYPES)
                listing[:] = [each for each in listing if each.get("Id") != link]
                types[:] = [each for each in types if each.get("PartName", "").lower() != f"/{name.lower()}"]

    def save(self, destination: Path | IO[bytes], streamed: Mapping[str, Iterable[bytes]]) -> None:
        """Write the workbook, with the `streamed` parts replaced or added."""
        names = dict.fromkeys([*self.archive.namelist(), *streamed, *self._edited])
        parts = [name for name in names if name not in self._dropped]
        # Parts keep their order, by which programs tell the file's type; but writing the sheets still edits the styles.
        ordered = sorted(parts, key=lambda part: part in self._edited and self._edited[part].tag.endswith("styleSheet"))
        with zipfile.ZipFile(destination, "w", zipfile.ZIP_DEFLATED, compresslevel=2) as copy:
            for part in ordered:
                with copy.open(part, "w") as target:
                    if part in streamed:
                        target.writelines(streamed[part])
                    elif part in self._edited:
                        target.write(etree.tostring(self._edited[part], encoding="UTF-8", standalone=True))
                    else:
                        with self.archive.open(part) as source:
                            shutil.copyfileobj(source, target)

    def _new_part(self, kind: str, number: int) -> str:
        name = f"worksheets/sheet{number}.xml" if kind == "worksheet" else "styles.xml"
        return posixpath.join(posixpath.dirname(self.workbook), name)


def _links_part(part: str) -> str:
    return posixpath.join(posixpath.dirname(part), "_rels", posixpath.basename(part) + ".rels")
