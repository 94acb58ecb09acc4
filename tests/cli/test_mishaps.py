"""Every command that writes, stopped and starved at several points, must end where an untroubled run does."""

import shutil
import signal
import subprocess
import sys
import zipfile

import pytest
from filelock import FileLock
from openpyxl import Workbook

from examples.make_collection import make_collection
from museumtag.catalog.decisions import Decision, DecisionLog, read_decisions
from museumtag.files import read_listing, sha256
from tests.cli.mishaps import attempt

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses Unix's signals and resource limits")

CATALOG, TINY = "in/catalog.xlsx --images in/images", "--backbone in/tiny"
CLASSES = f"--images in/images --classes in/classes.txt {TINY}"
COMMANDS = {
    "fill": f"fill {CATALOG} {TINY} --column Material",
    "audit": f"audit {CATALOG} {TINY} --column Material",
    "finetune fill": f"finetune fill {CATALOG} {TINY} --column Material --epochs 1",
    "evaluate fill": f"evaluate fill {CATALOG} {TINY} --column Material",
    "ground": f"ground {CATALOG} {TINY} --crops",
    "finetune ground": f"finetune ground {CATALOG} --boxes in/boxes.json --model in/detector --epochs 1",
    "adapt": f"adapt {CLASSES} --recipe paper --epochs 5",
    "tag": f"tag {CLASSES} --xmp --catalog in/catalog.xlsx",
    "explain": f"explain in/one.jpg --label vase {TINY} --method all --samples 64",
}
DATED = (".json", ".html", ".xlsx", ".xmp", ".md")


@pytest.fixture(scope="module")
def inputs(tmp_path_factory, tiny_backbone, tiny_detector):
    folder = tmp_path_factory.mktemp("inputs")
    make_collection(folder, count=32, size=64)
    shutil.copytree(tiny_backbone, folder / "tiny")
    shutil.copytree(tiny_detector, folder / "detector")
    shutil.copy(min((folder / "images").iterdir()), folder / "one.jpg")
    for path in [*folder.rglob("*"), folder]:
        path.chmod(0o555 if path.is_dir() else 0o444)
    before = {path: path.stat().st_mtime_ns for path in folder.rglob("*")}
    yield folder
    # Root may write anywhere, so permissions alone prove nothing.
    assert {path: path.stat().st_mtime_ns for path in folder.rglob("*")} == before


@pytest.fixture
def run(inputs, tiny_weights, tmp_path):
    (tmp_path / "in").symlink_to(inputs)

    def run(command, name, **mishap):
        environment = {"MUSEUMTAG_CACHE": str(tmp_path / f"{name} cache"), "MUSEUMTAG_WEIGHTS": str(tiny_weights)}
        out = [] if command.startswith("apply") else ["--out", name]
        outcome = attempt(tmp_path, [*command.split(), *out], environment, **mishap)
        assert "Traceback" not in outcome.said and "Warning" not in outcome.said, outcome.said
        return outcome

    return run


def outputs(folder):
    """Each visible file's hash, or None if it holds the time or its folder's name."""
    names = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    visible = (name for name in names if not any(part.startswith(".") for part in name.parts))
    return {name: None if name.suffix in DATED else sha256(folder / name) for name in visible if name.suffix != ".part"}


@pytest.mark.parametrize(
    "name", [name if name in ("fill", "tag") else pytest.param(name, marks=pytest.mark.slow) for name in COMMANDS]
)
def test_a_troubled_run_ends_like_a_calm_one(name, run, tmp_path):
    command, troubled = COMMANDS[name], tmp_path / "troubled"
    calm = run(command, "calm")
    assert calm.code == 0, calm.said
    whole = outputs(tmp_path / "calm")

    def fails_plainly(code, message, **mishap):
        outcome = run(command, "troubled", **mishap)
        assert (outcome.code, message in outcome.said) == (code, True), outcome.said
        assert outputs(troubled).items() <= whole.items()
        assert not (troubled / "run.json").exists()

    fails_plainly(1, "space", largest_file=2000)
    fails_plainly(1, "Aborted", stop_at=3)
    fails_plainly(-9, "", stop_at=calm.moments // 2, stop_with=signal.SIGKILL)
    shutil.rmtree(tmp_path / "troubled cache", ignore_errors=True)
    with FileLock(troubled / ".lock"):
        fails_plainly(1, "Another run")
    assert run(command, "troubled").code == 0
    assert outputs(troubled) == whole


def test_a_kill_while_publishing_is_not_taken_for_an_edit(run, tmp_path):
    run(COMMANDS["tag"], "out")
    last = run(COMMANDS["tag"], "out").moments
    whole = outputs(tmp_path / "out")
    for before_the_end in (2, 6):
        assert run(COMMANDS["tag"], "out", stop_at=last - before_the_end, stop_with=signal.SIGKILL).code == -9
    assert run(COMMANDS["tag"], "out").code == 0
    assert outputs(tmp_path / "out") == whole


@pytest.mark.slow
def test_a_disk_that_fills_during_training(run):
    outcome = run(COMMANDS["finetune ground"], "out", largest_file=200_000)
    assert (outcome.code, "space" in outcome.said) == (1, True), outcome.said


def test_a_stopped_apply_loses_no_decision(run, tmp_path):
    run(COMMANDS["fill"], "out")
    first = next(read_listing(tmp_path / "out/suggestions.csv"))
    log, source = DecisionLog(tmp_path / "out"), str((tmp_path / "in/catalog.xlsx").resolve())
    with log.held():
        log.append([Decision(first["id"], "", first["column"], "edited", first["value"], "meerschaum", source=source)])
    decided = read_decisions(tmp_path / "out")
    shutil.copytree(tmp_path / "out", tmp_path / "calm")
    last = run("apply calm", "calm").moments
    assert run("apply out", "out", largest_file=2000).code == 1
    assert run("apply out", "out", stop_at=2).code == 1
    assert run("apply out", "out", stop_at=last - 2, stop_with=signal.SIGKILL).code == -9
    assert run("apply out", "out").code == 0
    assert list(read_decisions(tmp_path / "out")) == list(decided)
    assert outputs(tmp_path / "out") == outputs(tmp_path / "calm")
    assert any("meerschaum" in path.read_text("utf-8") for path in (tmp_path / "out").rglob("changes.csv"))


@pytest.mark.parametrize("name", ["fill", "ground", "tag"])
def test_a_damaged_cache_or_backbone_is_named(name, run, inputs, tmp_path):
    (tmp_path / "out cache").mkdir()
    (tmp_path / "out cache/files.sqlite").write_bytes(b"rubbish" * 1000)
    assert "Delete it" in run(COMMANDS[name], "out").said
    (tmp_path / "cut").mkdir()
    for path in (inputs / "tiny").iterdir():
        (tmp_path / "cut" / path.name).write_bytes(path.read_bytes()[:100_000])
    assert "not a whole" in run(COMMANDS[name].replace("in/tiny", "cut"), "other").said


def far_cell(path):
    book = Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "id"
    book.save(path)


def swollen(path):
    Workbook().save(path)
    with (
        zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
        book.open("xl/sharedStrings.xml", "w", force_zip64=True) as part,
    ):
        for _ in range(201):
            part.write(b" " * 10**7)


PAST_THE_LIMITS = {
    "far.xlsx": far_cell,
    "swollen.xlsx": swollen,
    "rows.csv": lambda path: path.write_text("id,name\n" + "1,a\n" * 2_000_001),
    "cell.csv": lambda path: path.write_text("id,name\n1," + "a" * 1_000_001),
}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.parametrize("name", PAST_THE_LIMITS)
def test_files_past_the_limits_are_refused_in_little_memory(name, tmp_path):
    PAST_THE_LIMITS[name](tmp_path / name)
    capped = "import resource, museumtag.cli as cli; resource.setrlimit(resource.RLIMIT_DATA, (2**30,) * 2); cli.main()"
    result = subprocess.run([sys.executable, "-c", capped, "inspect", tmp_path / name], capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.splitlines()[-1].startswith(f"Error: {name}"), result.stderr
