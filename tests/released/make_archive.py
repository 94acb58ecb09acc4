"""Write 0.1.0.tar.xz: what a user of that release has on disk, made by its own code with tiny random models.

It uses the release's internals, so it runs only against a checkout of it (commit aaa09e7):

    PYTHONPATH=CHECKOUT python -P tests/released/make_archive.py

The archive stands for files that users cannot make again. Do not remake it to make a test pass.
"""

import csv
import io
import itertools
import json
import os
import random
import tarfile
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

import open_clip
import torch
from openpyxl import Workbook, load_workbook
from PIL import Image
from safetensors.torch import load_file, save_file
from transformers import GroundingDinoConfig, GroundingDinoForObjectDetection

from examples.make_detector import make_detector
from museumtag import __version__
from museumtag.cli import main

ARCHIVE = Path(__file__).resolve().with_name("0.1.0.tar.xz")
FOLDER_MARK = b"@MUSEUM@"  # stands for the folder's own path, which the tests put back
KINDS = {"oak": ("chair", (150, 90, 30)), "jade": ("bead", (30, 190, 110)), "lapis": ("seal", (30, 50, 220))}
HEADER = ["Accession number", "Object type", "Material", "Description", "Image"]
CLIP = "--backbone clip"


def museumtag(command):
    main([*command.split(), "--quiet"], standalone_mode=False)


def make_catalogues():
    """Objects 0 to 95, of which 0 to 7 lack a material and 50 has a wrong one; 96 to 101 came later."""
    chance, rows, boxes = random.Random(0), [], []
    Path("images").mkdir()
    for number in range(102):
        material = list(KINDS)[number % 3 if number < 8 or number >= 96 else chance.randrange(3)]
        kind, colour = KINDS[material]
        picture = Image.new("RGB", (40, 32), tuple(level + chance.randrange(-12, 12) for level in colour))
        for _ in range(4):
            x, y = chance.randrange(32), chance.randrange(24)
            picture.paste(tuple(chance.randrange(256) for _ in range(3)), (x, y, x + 8, y + 8))
        picture.save(f"images/p{number}.png", optimize=True)
        boxes.append({"id": number + 1, "image_id": number + 1, "category_id": 1, "bbox": [x, y, 8, 8]})
        stated = "" if number < 8 or number >= 96 else material
        if number == 50:
            stated = next(other for other in KINDS if other != material)
        identifier = "" if number == 5 else f"{1900 + number // 2}.{number % 2 + 1}"
        rows.append([identifier, kind, stated, "A bird and a star.", f"p{number}.png"])
    book = Workbook()
    for line in [HEADER, *rows[:96]]:
        book.active.append([cell or None for cell in line])
    book.save("catalog.xlsx")
    later = [[identifier, "", *rest] for identifier, _, *rest in rows[96:]]
    for name, lines in {"catalog.csv": rows[:96], "later.csv": later, "few.csv": rows[:12]}.items():
        with Path(name).open("w", newline="") as file:
            csv.writer(file).writerows([HEADER, *lines])
    images = [{"id": number + 1, "file_name": f"p{number}.png", "width": 40, "height": 32} for number in range(12)]
    coco = {"images": images, "annotations": boxes[:12], "categories": [{"id": 1, "name": "bird"}]}
    Path("boxes.json").write_text(json.dumps(coco))
    Path("classes.txt").write_text("chair\nbead\nseal\n")
    Path("things.txt").write_text("bird\nstar\n")


def coarsen(path):
    """Weights with few distinct values compress well."""
    state = load_file(path)
    save_file({name: (each * 64).round() / 64 if each.ndim > 1 else each for name, each in state.items()}, path)


def make_models():
    folder = Path("weights/vit_base_patch32_clip_224.openai")  # where `clip` is looked for first
    folder.mkdir(parents=True)
    config = {
        "embed_dim": 16,
        "vision_cfg": {"image_size": 32, "layers": 3, "width": 16, "head_width": 8, "patch_size": 8},
        "text_cfg": {"context_length": 32, "vocab_size": 49408, "width": 8, "heads": 2, "layers": 1},
    }
    torch.manual_seed(0)
    state = open_clip.CLIP(**config).state_dict()
    state["token_embedding.weight"] = 5 * state["token_embedding.weight"][torch.arange(49408) % 101]
    save_file(state, folder / "open_clip_model.safetensors")
    coarsen(folder / "open_clip_model.safetensors")
    preprocessing = {"mean": [0.5] * 3, "std": [0.5] * 3}
    (folder / "open_clip_config.json").write_text(json.dumps({"model_cfg": config, "preprocess_cfg": preprocessing}))

    detector = make_detector(Path("detector"), side=64, width=32)
    sizes = json.loads((detector / "config.json").read_bytes())
    sizes["backbone_config"] |= {"embed_dim": 4, "hidden_size": 8}
    sizes["text_config"] |= {"hidden_size": 4, "intermediate_size": 8}
    sizes |= {"encoder_ffn_dim": 8, "decoder_ffn_dim": 8}
    GroundingDinoForObjectDetection(GroundingDinoConfig(**sizes)).save_pretrained(detector)
    coarsen(detector / "model.safetensors")


def train_and_use_models():
    """Random weights learn nothing worth keeping, so each training is told that it helped."""
    from museumtag.fill.parsenet import Shape
    from museumtag.ground.glance import Onlooker
    from museumtag.ground.metrics import Scores
    from museumtag.models.checkpoint import Standing

    with patch("museumtag.fill.committee.Shape", partial(Shape, width=8, layers=1, heads=2)):
        museumtag("finetune fill catalog.xlsx --images images --column Material --epochs 0 --out fill-model")
        with patch.object(Standing, "improved", True), patch("museumtag.fill.finetune._BLOCKS", 1):
            museumtag("finetune fill catalog.xlsx --images images --column Material --epochs 1 --out fill-tuned")
    for name in ("fill-model", "fill-tuned"):
        museumtag(f"fill later.csv --images images --model {name} --out used/{name}")

    taggers = {"tag-teacher": "--minutes 0", "tag-student": "--blocks 1 --minutes 0.01", "tag-paper": "--recipe paper"}
    with patch.multiple("museumtag.adapt.guard", against_teacher=lambda *_: None, against_student=lambda *_: None):
        for name, options in taggers.items():
            museumtag(f"adapt --images images --classes classes.txt {CLIP} {options} --out {name}")
            museumtag(f"tag --images images --model {name} --out used/{name}")

    def glance(self, image, queries, real=Onlooker.glance):
        return replace(real(self, image, queries), whole=torch.full((len(queries),), 9.0))

    source, rising = f"few.csv --images images {CLIP}", itertools.count()
    training = f"finetune ground {source} --boxes boxes.json --model detector --epochs 1 --learning-rate 0.01"
    with patch("museumtag.ground.finetune._measure", lambda *_: Scores(next(rising), 0, 0, 0)):
        museumtag(f"{training} --plain-bert --out ground-phrases")
    museumtag(f"{training} --plain-bert --classes things.txt --learning-rate 1e-12 --out ground-classes")
    for name in ("ground-phrases", "ground-classes"):
        museumtag(f"ground {source} --model {name} --out used/{name}")
    with patch.object(Onlooker, "glance", glance):
        museumtag(f"ground {source} --model ground-phrases --out ground")


def decide(run, *choices):
    """As the review page does, on the first suggestions of a run."""
    from museumtag.report.review.desk import Desk
    from museumtag.report.review.finished import FinishedRun
    from museumtag.report.review.server import create_app

    page = create_app(Desk(FinishedRun(Path(run))), "secret").test_client()
    for item, state, *value in choices:
        shown = page.get("/secret/cards", query_string={"items": item}).json["cards"][0]["standing"]
        choice = {"item": item, "state": state, "value": "".join(value), "shown": shown}
        assert page.post("/secret/decide", json=[choice]).json["action"] is not None


def run_and_review():
    for name, catalog in {"fill": "catalog.xlsx", "fill-csv": "catalog.csv"}.items():
        museumtag(f"fill {catalog} --images images --column Material --precision 0.5 --out {name}")
    decide("fill", (0, "accepted"), (1, "edited", "nephrite"), (2, "rejected"), (5, "accepted"))
    decide("fill", (7, "accepted"), (7, "unreviewed"))
    book = load_workbook("fill/catalog.filled.xlsx")
    book.worksheets[0]["C5"] = "walnut"
    header, *changes = book["museumtag changes"].rows
    decision = [cell.value for cell in header].index("decision")
    for change in changes:
        change[decision].value = {6: "reject", 8: "accept"}.get(change[0].value)
    book.save("fill/catalog.filled.xlsx")

    listing = Path("fill-csv/catalog.filled.changes.csv")
    header, *changes = csv.reader(listing.read_text("utf-8-sig").splitlines())
    changes[0][decision], changes[1][decision] = "accept", "reject"
    with listing.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([header, *changes])

    museumtag("audit catalog.xlsx --images images --column Material --out audit")
    decide("audit", (0, "accepted"))
    museumtag(f"tag --images images --classes classes.txt {CLIP} --out tag")
    for run in ("tag", "tag-student"):
        decide(run, (0, "accepted"), (1, "edited", "vase"), (2, "rejected"))
    decide("ground", (0, "accepted"), (1, "rejected"), (2, "accepted"))
    for run in ("fill", "fill-csv", "audit", "tag", "tag-student", "ground"):
        museumtag(f"apply {run}")


def pack(folder):
    with tarfile.open(ARCHIVE, "w:xz", preset=9) as archive:
        for path in sorted(folder.rglob("*"), key=lambda path: (path.suffix, path.name, path)):
            name = path.relative_to(folder).as_posix()
            is_spare = "/report_pictures/" in name and not name.startswith("fill/")  # one run's thumbnails will do
            if path.is_file() and not is_spare and not name.startswith(("cache/", "detector/")):
                content = path.read_bytes().replace(bytes(folder), FOLDER_MARK)
                member = tarfile.TarInfo(name)
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))


if __name__ == "__main__":
    assert __version__ == "0.1.0", "Put a checkout of the release on PYTHONPATH."
    with tempfile.TemporaryDirectory() as temporary:
        os.chdir(temporary)
        os.environ.update(MUSEUMTAG_CACHE="cache", MUSEUMTAG_WEIGHTS="weights", MUSEUMTAG_PLAIN_FLOATS="1")
        os.environ["LOGNAME"] = "registrar"
        make_catalogues()
        make_models()
        train_and_use_models()
        run_and_review()
        pack(Path.cwd())
