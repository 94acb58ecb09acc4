"""Cell styles: the number formats that change what a cell says, and the tint of a filled cell."""

import re
from copy import deepcopy

from lxml import etree

from museumtag.catalog.number_formats import Spelling, spelling
from museumtag.catalog.xlsx.package import Element, Package, add_child, parse

_BUILT_IN_FORMATS = {"0": "General", "1": "0", "2": "0.00", "3": "#,##0", "4": "#,##0.00"}
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_PLAIN_STYLES = (
    '<styleSheet xmlns="{}"><fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill>'
    '</fills><borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs>'
    '<cellXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/></cellXfs>'
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
)


def number_spellings(package: Package) -> dict[bytes, Spelling]:
    """By style number, for the styles whose number format changes what a cell says."""
    codes = (code for part in package.linked(package.workbook, "styles") for code in _formats(package.read(part)))
    return {b"%d" % number: spell for number, code in enumerate(codes) if (spell := spelling(code))}


def _formats(styles: Element) -> list[str]:
    """Each style's number format; "" for Excel's own formats of dates, text and the like."""
    codes = _BUILT_IN_FORMATS | {
        entry.get("numFmtId"): entry.get("formatCode", "") for entry in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    return [codes.get(style.get("numFmtId", "0"), "") for style in styles.iterfind("{*}cellXfs/{*}xf")]


class Styles:
    """Adds styles to a workbook. Existing styles keep their numbers."""

    def __init__(self, package: Package) -> None:
        plain = parse(_PLAIN_STYLES.format(etree.QName(package.read(package.workbook)).namespace).encode())
        parts = package.linked(package.workbook, "styles") or package.add_part("styles", plain)
        self._root = package.edit(parts[0])
        for position, section in enumerate(list(plain)):
            found = self._root.find(section.tag)
            if found is None:
                self._root.insert(position + len(self._root.findall("{*}numFmts")), section)
            elif len(found) < len(section):
                found.extend(section[len(found) :])
        self._tinted: dict[tuple[int, str], int] = {}
        self._formats: list[str] = []

    def tinted(self, style: int, colour: str) -> int:
        """The style that differs from `style` only in its background."""
        if (style, colour) not in self._tinted:
            fill = add_child(self._root.find("{*}fills"), "fill")
            pattern = add_child(fill, "patternFill", patternType="solid")
            add_child(pattern, "fgColor", rgb=colour)
            add_child(pattern, "bgColor", indexed="64")
            self._tinted[style, colour] = self._derived(style, fillId=str(_number(fill)), applyFill="1")
        return self._tinted[style, colour]

    def has_tinted_locked_cells(self) -> bool:
        """A cell is locked unless its style says otherwise. That only counts on a protected sheet."""
        styles = self._root.find("{*}cellXfs")
        locks = (styles[style].find("{*}protection") for style in self._tinted.values())
        return any(lock is None or lock.get("locked") not in ("0", "false") for lock in locks)

    def number_shown_as(self, text: str, style: int) -> str | None:
        """The number that reads back as `text` in this style. There is none for 007, or in a date's format."""
        if not _NUMBER.fullmatch(text):
            return None
        if style >= len(self._formats):
            self._formats = _formats(self._root)
        code, number = self._formats[style], f"{float(text):.15g}"
        if code.lower() in ("general", "0", "#,##0"):
            return number if number == text else None
        spell = spelling(code) if code.lower() != "yyyy" else None
        return number if spell and spell(number) == text else None

    def bold(self) -> int:
        fonts = self._root.find("{*}fonts")
        fonts.append(font := deepcopy(fonts[0]))
        if font.find("{*}b") is None:
            font.insert(0, add_child(font, "b"))
        return self._derived(0, fontId=str(_number(font)), applyFont="1")

    def left_aligned(self) -> int:
        style = add_child(self._root.find("{*}cellXfs"), "xf", numFmtId="0", fontId="0", xfId="0", applyAlignment="1")
        add_child(style, "alignment", horizontal="left")
        return _number(style)

    def _derived(self, style: int, **attributes: str) -> int:
        styles = self._root.find("{*}cellXfs")
        styles.append(derived := deepcopy(styles[style if style < len(styles) else 0]))
        derived.attrib.update(attributes)
        return _number(derived)


def _number(entry: Element) -> int:
    """The position of a list's new last entry, or of an equal earlier one that makes it needless."""
    entries = entry.getparent()
    written = [etree.tostring(other, with_tail=False) for other in entries]
    position = written.index(written[-1])
    if position < len(entries) - 1:
        entries.remove(entry)
    entries.set("count", str(len(entries)))
    return position
