"""Time reading and writing a large catalogue, as a workbook and as CSV, and matching its pictures, in CPU seconds.

python benchmarks/catalog_io.py [--rows 200000] [--columns 30]

The catalogue is made up. Every row has a blank that is filled, so every row of the copy is rewritten. Removing the
picture folders afterwards can take minutes on a slow disk.
"""

import argparse
import csv
import random
import tempfile
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

from openpyxl import Workbook

from museumtag.catalog.changes import Change
from museumtag.catalog.collection import Reading, open_collection
from museumtag.catalog.grid import column_letters
from museumtag.catalog.write import copy_name, write_copy

NAMESPACE = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
TERMS = [
    f"{surface} {stuff}" for surface in ("carved", "cast", "glazed") for stuff in ("oak", "bronze", "clay", "bone")
]
FIRST_TERM = 4


def made_up_lines(rows: int, columns: int) -> Iterator[list[str]]:
    chance = random.Random(0)
    yield ["Object number", "Image", "Description", "Height", *(f"Material {n}" for n in range(columns - FIRST_TERM))]
    for number in range(rows):
        terms = chance.choices(TERMS, k=columns - FIRST_TERM)
        terms[number % len(terms)] = ""
        description = f"Object {number}, with {', '.join(chance.choices(TERMS, k=5))} and traces of paint"
        yield [f"{1900 + number % 120}.{number}", f"{number}.jpg", description, str(number % 90 + 1), *terms]


def save_workbook(path: Path, lines: Iterator[list[str]]) -> None:
    """As Excel would, with shared strings. The rows are written directly because a library takes minutes."""
    empty = path.with_name("empty.xlsx")
    Workbook().save(empty)
    strings: dict[str, int] = {}
    content_type = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    link_type = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/sharedStrings"
    additions = {
        "</Types>": f'<Override PartName="/xl/sharedStrings.xml" ContentType="{content_type}"/>',
        "</Relationships>": f'<Relationship Id="rId99" Type="{link_type}" Target="/xl/sharedStrings.xml"/>',
    }
    with zipfile.ZipFile(empty) as source, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        for part in source.namelist():
            xml = source.read(part).decode()
            if part in ("[Content_Types].xml", "xl/_rels/workbook.xml.rels") and "sharedStrings" not in xml:
                for end, addition in additions.items():
                    xml = xml.replace(end, addition + end)
            if part not in ("xl/worksheets/sheet1.xml", "xl/sharedStrings.xml"):
                book.writestr(part, xml)
        with book.open("xl/worksheets/sheet1.xml", "w") as sheet:
            sheet.write(f'<worksheet xmlns="{NAMESPACE}"><sheetData>'.encode())
            letters = [column_letters(index) for index in range(1000)]
            for row, line in enumerate(lines, 1):
                cells = "".join(
                    f'<c r="{letter}{row}"><v>{text}</v></c>'
                    if text.isdigit()
                    else f'<c r="{letter}{row}" t="s"><v>{strings.setdefault(text, len(strings))}</v></c>'
                    for letter, text in zip(letters, line)
                    if text
                )
                sheet.write(f'<row r="{row}">{cells}</row>'.encode())
            sheet.write(b"</sheetData></worksheet>")
        items = "".join(f"<si><t>{text}</t></si>" for text in strings)
        book.writestr("xl/sharedStrings.xml", f'<sst xmlns="{NAMESPACE}">{items}</sst>')


def measure(path: Path) -> None:
    started = time.process_time()
    collection = open_collection(path)
    reading = time.process_time() - started
    catalog = collection.catalog
    changes = [
        Change(
            catalog.rows[record],
            column.name,
            TERMS[0],
            0.95,
            "benchmark",
            "2027-01-01",
            "unreviewed",
            collection.ids[record],
        )
        for column in catalog.columns
        for record in column.blanks()
    ]
    started = time.process_time()
    write_copy(catalog, changes, path.with_name(copy_name(catalog)))
    writing = time.process_time() - started
    started = time.process_time()
    assert len(open_collection(path.with_name(copy_name(catalog))).machine_filled) == len(changes)
    again = time.process_time() - started
    print(
        f"{path.suffix:5} {len(catalog):,} x {len(catalog.columns)}: read with roles in {reading:.1f} s, "
        f"{len(changes):,} cells written in {writing:.1f} s, the copy read back in {again:.1f} s"
    )


def measure_matching(folder: Path, rows: int) -> None:
    """One folder an object, each with its front.jpg. The files are empty, as matching never opens them."""
    ids = [f"{1900 + number % 120}.{number}" for number in range(rows)]
    for each in ids:
        (folder / "images" / each).mkdir(parents=True)
        (folder / "images" / each / "front.jpg").touch()
    for way, cell in {"its path": "D:/photos/{}/front.jpg", "its name": "front.jpg", "nothing": ""}.items():
        lines = "".join(f"{each},{cell.format(each)}\n" for each in ids)
        (folder / "folders.csv").write_text("Object number,Image\n" + lines)
        started = time.process_time()
        assert all(open_collection(folder / "folders.csv", Reading(folder / "images")).pictures)
        print(f"{rows:,} folders, each row giving {way}: matched in {time.process_time() - started:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=200_000)
    parser.add_argument("--columns", type=int, default=30)
    size = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        workbook, text = Path(folder, "catalog.xlsx"), Path(folder, "table.csv")
        save_workbook(workbook, made_up_lines(size.rows, size.columns))
        with text.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(made_up_lines(size.rows, size.columns))
        measure(workbook)
        measure(text)
        measure_matching(Path(folder), size.rows)


if __name__ == "__main__":
    main()
