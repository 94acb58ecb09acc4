import csv
import random

import pytest
from PIL import Image

from museumtag.files import read_listing

COLOURS = {"Oak": (150, 90, 30), "Jade": (30, 190, 110), "Lapis": (30, 50, 220)}
KINDS = {"Oak": "chair", "Jade": "bead", "Lapis": "seal"}
SUBJECTS = {"Oak": "leaf; acorn", "Jade": "dragon", "Lapis": "lion; star"}
CENTURIES = {"Oak": 1600, "Jade": 1700, "Lapis": 1800}


class Museum:
    """A small catalogue whose plain-coloured pictures decide every cell, in lots of four."""

    def __init__(self, folder, count=240, seed=0):
        self.folder, self.images, self.rows = folder, folder / "images", []
        self.images.mkdir()
        chance = random.Random(seed)
        for number in range(count):
            material = chance.choice(list(COLOURS))
            identifier = f"{1900 + number // 4}.{number % 4 + 1}"
            row = {"Accession number": identifier, "Object type": KINDS[material], "Material": material}
            row |= {"Subject": SUBJECTS[material], "Date": f"c. {CENTURIES[material] + chance.randrange(100)}"}
            row |= {"Maker": f"{material} Workshop, North", "Donor": f"Secret fund {number // 40}"}
            self.rows.append(row | {"Image": f"{identifier}.png"})
            self.draw(number, COLOURS[material], chance)
        self.truth = [dict(row) for row in self.rows]

    def draw(self, record, colour, chance=random):
        picture = Image.new("RGB", (32, 32), tuple(level + chance.randrange(-12, 12) for level in colour))
        for _ in range(10):
            x, y = chance.randrange(27), chance.randrange(27)
            picture.paste(tuple(chance.randrange(256) for _ in range(3)), (x, y, x + 6, y + 6))
        picture.save(self.images / self.rows[record]["Image"])

    def blank(self, records, *columns):
        for record in records:
            self.rows[record] |= dict.fromkeys(columns, "")

    def save(self, name="catalog.csv", rows=None, columns=None):
        with (self.folder / name).open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, columns or list(self.rows[0]), extrasaction="ignore")
            writer.writeheader()
            writer.writerows(rows or self.rows)
        return self.folder / name


@pytest.fixture
def museum(tmp_path):
    return Museum(tmp_path)


@pytest.fixture(scope="session")
def make_museum():
    return Museum


@pytest.fixture(scope="session")
def run(cli, tiny_backbone):
    """Run a catalogue command on a museum with the tiny backbone, into its folder `out`."""

    def run(museum, command, *arguments, catalog=None, out="out", code=0):
        common = "--images", museum.images, "--out", museum.folder / out, "--backbone", tiny_backbone
        return cli(*command.split(), catalog or museum.save(), *common, *arguments, code=code)

    return run


@pytest.fixture(scope="session")
def lines():
    def lines(museum, name="suggestions.csv", out="out", **wanted):
        return [line for line in read_listing(museum.folder / out / name) if wanted.items() <= line.items()]

    return lines
