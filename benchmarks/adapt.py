"""Zero-shot tagging against `adapt` on a labelled set. The labels only choose the subset and score the tags.

Usage: python benchmarks/adapt.py SET [--remove-half] [--unlist-half] [--sample N] [--hold-out SHARE] [OPTIONS]

SET holds images/, classes.txt and answers.csv (image,label). Other options, such as --backbone, --template,
--recipe and --minutes, go to the commands. Point MUSEUMTAG_CACHE at an empty folder to time the embedding too.
"""

import argparse
import csv
import json
import shutil
import tempfile
import time
from pathlib import Path
from random import Random

from museumtag.cli import main
from museumtag.files import read_listing


def run(*arguments: object) -> float:
    """Run a command, and return the CPU seconds that it took."""
    started = time.process_time()
    main([*map(str, arguments), "--quiet"], standalone_mode=False)
    return time.process_time() - started


def report(name: str, folder: Path, answers: dict[str, str], classes: list[str], seconds: float) -> None:
    lines = list(read_listing(folder / "tags.csv"))
    listed = [line for line in lines if answers[line["image"]] in classes]
    right = [line for line in listed if line["label"] == answers[line["image"]]]
    tagged, rightly = (sum(line["status"] == "tagged" for line in some) for some in (listed, right))
    figures = {"top-1": len(right) / len(listed), "tagged": tagged / len(listed), "precision": rightly / max(1, tagged)}
    if len(listed) < len(lines):
        wrongly = sum(line["status"] == "tagged" for line in lines) - tagged
        figures["unlisted unsure"] = 1 - wrongly / (len(lines) - len(listed))
    kind = json.loads((folder / "run.json").read_bytes())["model"]["kind"]
    shown = "  ".join(f"{label} {100 * share:.1f}" for label, share in figures.items())
    print(f"{name:18} {len(lines):5} pictures  {shown}  {kind}  {seconds:.0f} CPU s", flush=True)


def copied(names: list[str], source: Path, folder: Path) -> Path:
    folder.mkdir(parents=True)
    for name in names:
        shutil.copyfile(source / name, folder / name)
    return folder


def measure(given: argparse.Namespace, for_adapt: list[str], out: Path) -> None:
    with (given.set / "answers.csv").open(encoding="utf-8-sig", newline="") as file:
        answers = {line["image"]: line["label"] for line in csv.DictReader(file)}
    classes = (given.set / "classes.txt").read_text("utf-8").splitlines()
    half = set(Random(0).sample(classes, len(classes) // 2))
    names = [name for name in sorted(answers) if not (given.remove_half and answers[name] in half)]
    names = Random(0).sample(names, given.sample or len(names))
    held = names[: round(given.hold_out * len(names))]
    images = copied(names[len(held) :], given.set / "images", out / "images")
    classes = [name for name in classes if not (given.unlist_half and name in half)]
    (out / "classes.txt").write_text("\n".join(classes), "utf-8")

    wording = ["--classes", out / "classes.txt", "--backbone", given.backbone]
    wording += ["--template", given.template] if given.template else []

    def step(name: str, *arguments: object) -> Path:
        folder = out / name.replace(" ", "-")
        report(name, folder, answers, classes, run(*arguments, "--out", folder))
        return folder

    model = step("adapt", "adapt", "--images", images, *wording, *for_adapt)
    step("zero-shot", "tag", "--images", images, *wording)
    if held:
        new = copied(held, given.set / "images", out / "new")
        step("new adapted", "tag", "--images", new, "--model", model)
        step("new zero-shot", "tag", "--images", new, *wording)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", type=Path)
    parser.add_argument("--backbone", default="siglip2")
    parser.add_argument("--template")
    parser.add_argument("--remove-half", action="store_true", help="remove the pictures of half the classes")
    parser.add_argument("--unlist-half", action="store_true", help="leave half the classes off the list")
    parser.add_argument("--sample", type=int, help="use this many pictures, chosen at random")
    parser.add_argument("--hold-out", type=float, default=0, help="share to tag afterwards with the saved model")
    parser.add_argument("--keep", type=Path, help="keep the runs in this new folder")
    arguments, others = parser.parse_known_args()
    if arguments.keep:
        arguments.keep.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as temporary:
        measure(arguments, others, arguments.keep or Path(temporary))
