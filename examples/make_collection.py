"""Draw and catalogue a made-up collection. No object, place, workshop or acquisition in it is real.

Usage: python examples/make_collection.py FOLDER [--count 300] [--seed 0] [--size 256]

What a picture shows decides its record: the outline gives the object type, the colour the material and place, the
way the motifs are drawn the technique, and the border the century.
"""

import argparse
import csv
import json
import math
from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from random import Random

from openpyxl import Workbook
from PIL import Image, ImageChops, ImageDraw, ImageFilter

NOTICE = "Made-up collection"
CERAMICS, METALS = ["terracotta", "porcelain", "faience"], ["bronze", "silver", "gold"]
FORMS = {"vase": CERAMICS, "jug": CERAMICS + METALS, "bowl": CERAMICS + METALS, "plate": CERAMICS, "tile": CERAMICS}
FORMS["coin"] = METALS
MATERIALS = {  # body colour, decoration colour, place
    "terracotta": ((205, 112, 66), (40, 26, 24), "Redcliff Valley"),
    "porcelain": ((250, 249, 244), (28, 62, 150), "Whitewater Bay"),
    "faience": ((70, 184, 182), (16, 44, 84), "Whitewater Bay"),
    "bronze": ((140, 108, 66), (36, 32, 22), "Anvil Hills"),
    "silver": ((188, 194, 204), (44, 48, 60), "Anvil Hills"),
    "gold": ((236, 190, 64), (110, 56, 12), "Sunfall Coast"),
}
BORDERS = {"lines": 16, "dots": 17, "zigzag": 18, "bars": 19}  # and their centuries
REMARKS = ["Cleaned in 1987.", "Formerly on loan.", "Not yet published.", "Attribution under review.", "", ""]
QUIZ_COLUMNS = ["Object type", "Material", "Technique", "Subject", "Date", "Place"]
SEPARATOR = "; "


def arc(x, y, across, down, first=0, last=360, steps=48):
    angles = (math.radians(first + (last - first) * step / steps) for step in range(steps + 1))
    return [(x + across * math.cos(angle), y + down * math.sin(angle)) for angle in angles]


def rosette(radius, steps):
    angles = (math.tau * step / steps for step in range(steps))
    return [(radius(angle) * math.sin(angle), -radius(angle) * math.cos(angle)) for angle in angles]


def turned(profile):
    """The outline of a pot from its (half width, height) profile, with the corners rounded off."""
    for _ in range(4):
        pairs = pairwise(profile)
        cuts = [(a + (c - a) * t, b + (d - b) * t) for (a, b), (c, d) in pairs for t in (0.25, 0.75)]
        profile = [profile[0], *cuts, profile[-1]]
    return [(0.5 + x, y) for x, y in profile] + [(0.5 - x, y) for x, y in reversed(profile)]


# fmt: off
MOTIFS = {  # outlines within -1..1
    "star": rosette(lambda angle: 0.76 + 0.3 * math.cos(5 * angle), 10),
    "flower": rosette(lambda angle: 0.42 + 0.58 * abs(math.cos(3 * angle)) ** 0.6, 96),
    "moon": arc(0.2, 0, 1, 1, 55, 305) + arc(0.68, 0, 0.82, 0.82, 275, 85),
    "fish": [*arc(-0.25, 0, 0.75, 0.55, 20, 265), (0.15, -0.8), (0.15, -0.45), (0.5, -0.12), (1, -0.6), (0.85, 0),
             (1, 0.6), (0.5, 0.12)],
    "bird": [(-1, -0.42), *arc(-0.48, -0.5, 0.3, 0.3, 190, 350), (-0.1, -0.2), (0.45, -0.85), (0.45, -0.1), (1, -0.25),
             *arc(0.05, 0, 0.75, 0.55, 20, 85), (0.12, 0.9), (-0.3, 0.9), (-0.06, 0.76),
             *arc(0.05, 0, 0.75, 0.55, 100, 205)],
    "tree": [(0, -1), (0.48, -0.35), (0.24, -0.35), (0.68, 0.15), (0.38, 0.15), (0.88, 0.65), (0.15, 0.65), (0.15, 1),
             (-0.15, 1), (-0.15, 0.65), (-0.88, 0.65), (-0.38, 0.15), (-0.68, 0.15), (-0.24, -0.35), (-0.48, -0.35)],
}
EYES = {"flower": (0, 0, 0.22), "fish": (-0.62, -0.1, 0.1), "bird": (-0.5, -0.52, 0.08)}
OUTLINES = {  # within 0..1
    "vase": turned([(0.2, 0.03), (0.2, 0.06), (0.11, 0.09), (0.11, 0.2), (0.37, 0.28), (0.4, 0.58), (0.28, 0.84),
                    (0.14, 0.91), (0.19, 0.94), (0.19, 0.97)]),
    "jug": turned([(0.2, 0.08), (0.16, 0.16), (0.17, 0.28), (0.34, 0.42), (0.36, 0.72), (0.3, 0.9), (0.22, 0.96)]),
    "bowl": turned([(0.49, 0.22), (0.47, 0.28), (0.47, 0.55), (0.36, 0.74), (0.16, 0.79), (0.2, 0.82), (0.2, 0.85)]),
    "plate": arc(0.5, 0.5, 0.48, 0.48, steps=96),
    "tile": [(0.06, 0.06), (0.94, 0.06), (0.94, 0.94), (0.06, 0.94)],
    "coin": [(0.5 + x, 0.5 + y) for x, y in rosette(lambda angle: 0.42 + 0.007 * math.cos(50 * angle), 200)],
}
# fmt: on
FIELD_HEIGHT = {"vase": 0.59, "jug": 0.66, "bowl": 0.53, "plate": 0.5, "tile": 0.5, "coin": 0.5}
BAND_HEIGHT = {"vase": 0.3, "jug": 0.35, "bowl": 0.29}
# Where one, two or three motifs sit in the field, and their half size.
LAYOUTS = {
    1: ([(0, 0)], 0.19),
    2: ([(-0.14, 0), (0.14, 0)], 0.13),
    3: ([(-0.125, -0.1), (0.125, -0.1), (0, 0.125)], 0.11),
}
IN_A_ROW = ([(-0.26, -0.02), (0, 0.01), (0.26, -0.02)], 0.12)


@dataclass(frozen=True)
class Piece:
    form: str
    material: str
    technique: str
    border: str
    motifs: tuple[str, ...]


def scaled(points, side):
    return [(x * side, y * side) for x, y in points]


def mix(one, other, share):
    return tuple(round(a + (b - a) * share) for a, b in zip(one, other))


@cache
def silhouette_and_light(form, side):
    mask = Image.new("L", (side, side))
    draw = ImageDraw.Draw(mask)
    draw.polygon(scaled(OUTLINES[form], side), fill=255)
    if form == "jug":
        draw.polygon(scaled([(0.2, 0.04), (0.5, 0.08), (0.36, 0.24)], side), fill=255)
        draw.line(scaled(arc(0.7, 0.35, 0.23, 0.21, -105, 65), side), fill=255, width=side // 20, joint="curve")
    # Darker towards the edges, and most on the side away from the lamp.
    roundness = side / (16 if form in BAND_HEIGHT else 70)
    lit = ImageChops.offset(mask, -side // 60, -side // 90).filter(ImageFilter.GaussianBlur(roundness))
    light = lit.point(lambda level: 70 + level * 185 // 255)
    if form == "plate":
        well = scaled(arc(0.5, 0.5, 0.335, 0.335), side)
        ImageDraw.Draw(light).line(well, fill=200, width=side // 40, joint="curve")
        light = light.filter(ImageFilter.GaussianBlur(side / 120))
    return mask, light.convert("RGB")


def on_border(form, along, across):
    """A point of the decorated band: `along` it from 0 to 1, `across` it from -1 to 1."""
    if form in BAND_HEIGHT:
        return along, BAND_HEIGHT[form] + 0.025 * (across + math.sin(math.pi * along) - 0.5)
    x, y = math.cos(math.tau * along), math.sin(math.tau * along)
    radius = {"plate": 0.41, "coin": 0.355, "tile": 0.375}[form] + 0.028 * across
    radius /= max(abs(x), abs(y)) if form == "tile" else 1
    return 0.5 + radius * x, 0.5 + radius * y


def draw_border(draw, piece, ink, side):
    repeats = 14 if piece.form in BAND_HEIGHT else 32

    def stroke(points, width):
        path = scaled([on_border(piece.form, step / repeats, across) for step, across in points], side)
        draw.line(path, fill=ink, width=round(side * width), joint="curve")

    if piece.border == "lines":
        for across in (-0.7, 0.7):
            stroke([(step / 2, across) for step in range(2 * repeats + 1)], 0.012)
    elif piece.border == "zigzag":
        stroke([(step / 2, (-1) ** step) for step in range(2 * repeats + 1)], 0.012)
    for step in range(repeats):
        if piece.border == "bars":
            stroke([(step, -1.1), (step, 1.1)], 0.036)
        elif piece.border == "dots":
            draw.circle(scaled([on_border(piece.form, step / repeats, 0)], side)[0], side * 0.016, fill=ink)


def draw_motif(draw, motif, technique, centre, radius, colours, side, random):
    """Draw one motif and return its outline."""
    body, ink = colours
    tilt, facing = random.uniform(-0.18, 0.18), random.choice((-1, 1))
    cos, sin = radius * math.cos(tilt), radius * math.sin(tilt)

    def placed(points):
        moved = [(centre[0] + facing * x * cos - y * sin, centre[1] + facing * x * sin + y * cos) for x, y in points]
        return scaled(moved, side)

    outline = placed(MOTIFS[motif])
    if technique == "painted":
        draw.polygon(outline, fill=ink)
    elif technique == "incised":
        draw.line([*outline, *outline[:2]], fill=ink, width=round(side * 0.013), joint="curve")
    else:
        draw.polygon([(x + side * 0.012, y + side * 0.012) for x, y in outline], fill=mix(body, ink, 0.8))
        draw.polygon(outline, fill=mix(body, (255, 255, 255), 0.5), outline=mix(body, ink, 0.6))
    if motif in EYES:
        x, y, size = EYES[motif]
        draw.polygon(placed(arc(x, y, size, size, steps=16)), fill=body if technique == "painted" else ink)
    return outline


def photograph(piece, backdrop, size, random):
    """The picture of a piece, and the box of each motif as x, y, width, height."""
    side = 2 * size  # drawn large and shrunk, for smooth edges
    body, ink, _ = MATERIALS[piece.material]
    body = mix(body, ink, random.uniform(0, 0.08))
    surface = Image.new("RGB", (side, side), body)
    draw = ImageDraw.Draw(surface)
    draw_border(draw, piece, ink, side)
    spots, radius = IN_A_ROW if piece.form == "bowl" and len(piece.motifs) == 3 else LAYOUTS[len(piece.motifs)]
    outlines = []
    for motif, (x, y) in zip(piece.motifs, spots):
        centre = 0.5 + x + random.uniform(-0.008, 0.008), FIELD_HEIGHT[piece.form] + y + random.uniform(-0.015, 0.015)
        drawn_radius = radius * random.uniform(0.88, 1)
        outlines.append(draw_motif(draw, motif, piece.technique, centre, drawn_radius, (body, ink), side, random))

    shown = round(size * random.uniform(0.84, 0.96))
    left, top = (round((size - shown) * random.uniform(0.2, 0.8)) for _ in range(2))
    mask, light = silhouette_and_light(piece.form, side)
    mask = mask.resize((shown, shown), Image.Resampling.BILINEAR)
    surface = surface.resize((shown, shown), Image.Resampling.BILINEAR)
    surface = ImageChops.multiply(surface, light.resize((shown, shown), Image.Resampling.NEAREST))
    picture = Image.new("RGB", (size, size), backdrop)
    shadow = mask.filter(ImageFilter.BoxBlur(size / 60))
    picture.paste(mix(backdrop, (0, 0, 0), 0.3), (left + size // 60, top + size // 60), shadow)
    picture.paste(surface, (left, top), mask)

    boxes = []
    for outline in outlines:
        xs, ys = zip(*scaled(outline, shown / side))
        box = left + min(xs), top + min(ys), max(xs) - min(xs), max(ys) - min(ys)
        boxes.append([round(edge, 1) for edge in box])
    return picture, boxes


def invent_piece(usual_form, usual_border, random):
    """Pieces that were acquired together tend to be alike."""
    form = usual_form if random.random() < 0.5 else random.choice(list(FORMS))
    material = random.choice(FORMS[form])
    technique = random.choice(["painted", "painted", "incised"] if material in CERAMICS else ["incised", "embossed"])
    border = usual_border if random.random() < 0.6 else random.choice(list(BORDERS))
    first, second = random.sample(list(MOTIFS), 2)
    motifs = random.choice([[first], [first], [first, first], [first, second], [first, second], [first, first, second]])
    return Piece(form, material, technique, border, tuple(random.sample(motifs, len(motifs))))


def spell_date(century, random):
    decade = (century - 1) * 100 + 10 * random.randrange(9)
    part = random.choice(["early", "mid", "late"])
    spellings = [f"{century}th century"] * 3 + [f"{part} {century}th century", f"{decade}s", f"c. {decade + 5}"]
    return random.choice([*spellings, f"{decade}-{decade + 15}", str(decade + random.randrange(10))])


def describe(piece, number, acquisition, random):
    counted = Counter(piece.motifs).most_common()
    motifs = " and ".join(
        f"a {motif}" if count == 1 else f"two {motif}{'' if motif == 'fish' else 's'}" for motif, count in counted
    )
    place = MATERIALS[piece.material][2]
    centimetres = random.uniform(2, 4) if piece.form == "coin" else random.uniform(12, 32)
    opening = random.choice(["Decorated with", "The front shows", "Depicts"])
    return {
        "Accession number": number,
        "Title": motifs.capitalize(),
        "Object type": piece.form,
        "Material": piece.material,
        "Technique": piece.technique,
        "Subject": SEPARATOR.join(motif for motif, _ in counted),
        "Date": spell_date(BORDERS[piece.border], random),
        "Place": place,
        "Maker": f"{'Old' if BORDERS[piece.border] < 18 else 'New'} {place.split()[0]} Workshop",
        "Dimensions": f"{'H.' if piece.form in ('vase', 'jug', 'tile') else 'Diam.'} {centimetres:.1f} cm",
        "Acquisition": acquisition,
        "Description": f"{opening} {motifs}. {random.choice(REMARKS)}".strip(),
        "Image": f"{number.replace('.', '_')}.jpg",
    }


def leave_gaps(record, row, uncatalogued, random):
    """Blank some of a record's cells, and return what was in them."""
    answers = []
    for column in QUIZ_COLUMNS:
        if uncatalogued or random.random() < 0.1:
            separator = SEPARATOR.strip() if column == "Subject" else ""
            kind = "backlog" if uncatalogued else "scattered"
            answers.append([row, record["Accession number"], column, record[column], separator, kind])
            record[column] = ""
    if uncatalogued:
        record.update(Title="", Maker="", Description="")
    return answers


def write_csv(path, lines):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(lines)


def write_workbook(path, lines):
    workbook = Workbook()
    sheet = workbook.active
    sheet.title, sheet.freeze_panes = NOTICE, "A2"
    for line in lines:
        sheet.append([cell or None for cell in line])
    for header, cells in zip(sheet[1], zip(*lines)):
        header.style = "Headline 3"
        sheet.column_dimensions[header.column_letter].width = max(map(len, cells)) + 2
    workbook.save(path)


def make_collection(folder: Path, count: int = 300, seed: int = 0, size: int = 256) -> None:
    """Write the pictures, the catalogue with its gaps, and the answers for `fill`, `ground` and `adapt`."""
    random = Random(seed)
    (folder / "images").mkdir(parents=True, exist_ok=True)
    categories = {motif: number for number, motif in enumerate(MOTIFS, 1)}
    records, answers, labels, images, annotations = [], [], [], [], []
    lot = 0
    while len(records) < count:
        lot += 1
        year = 1920 + lot * 2 % 100
        acquisition = f"{random.choice(['Gift', 'Purchase', 'Bequest'])}, {year}"
        usual = random.choice(list(FORMS)), random.choice(list(BORDERS))
        backdrop = mix((232, 226, 214), (206, 212, 220), random.random())
        for item in range(1, min(random.randint(4, 12), count - len(records)) + 1):
            piece = invent_piece(*usual, random)
            record = describe(piece, f"{year}.{lot}.{item}", acquisition, random)
            picture, boxes = photograph(piece, backdrop, size, random)
            picture.save(folder / "images" / record["Image"], quality=90, comment=NOTICE)
            records.append(record)
            answers += leave_gaps(record, len(records) + 1, lot % 10 == 4, random)
            labels.append([record["Image"], piece.form])
            images.append({"id": len(records), "file_name": record["Image"], "width": size, "height": size})
            for motif, box in zip(piece.motifs, boxes):
                annotation = {"id": len(annotations) + 1, "image_id": len(records), "category_id": categories[motif]}
                annotations.append(annotation | {"bbox": box, "area": round(box[2] * box[3], 1), "iscrowd": 0})

    lines = [list(records[0]), *(list(record.values()) for record in records)]
    write_workbook(folder / "catalog.xlsx", lines)
    write_csv(folder / "catalog.csv", lines)
    write_csv(folder / "answers.csv", [["row", "id", "column", "value", "separator", "kind"], *answers])
    write_csv(folder / "labels.csv", [["image", "label"], *labels])
    (folder / "classes.txt").write_text("\n".join(FORMS) + "\n", "utf-8")
    coco = {"info": {"description": NOTICE}, "images": images, "annotations": annotations}
    coco["categories"] = [{"id": number, "name": motif} for motif, number in categories.items()]
    (folder / "boxes.json").write_text(json.dumps(coco), "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="where to write the collection")
    parser.add_argument("--count", type=int, default=300, help="number of objects")
    parser.add_argument("--seed", type=int, default=0, help="the same seed gives the same collection")
    parser.add_argument("--size", type=int, default=256, help="side of each picture in pixels")
    arguments = parser.parse_args()
    if arguments.count < 1 or arguments.size < 32:
        parser.error("--count must be at least 1 and --size at least 32")
    boxes = arguments.folder / "boxes.json"
    if any(arguments.folder.glob("*")) and not (boxes.is_file() and NOTICE.encode() in boxes.read_bytes()):
        parser.error(f"{arguments.folder} holds other files, which could be overwritten: name a new folder")
    make_collection(**vars(arguments))
    print(f"Wrote {arguments.count} made-up objects to {arguments.folder}")
