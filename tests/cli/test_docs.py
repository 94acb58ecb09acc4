import re
import shlex
import shutil
from pathlib import Path

import pytest

from docs.make_reference import commands, reference
from examples.make_collection import make_collection
from museumtag.models.weights import SOURCES

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(set(ROOT.glob("docs/*.md")) - {ROOT / "docs/cli.md"})]


def blocks(page, language):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    return [text for kind, text in found if language in (kind, None)]


def typed(page, language=None):
    lines = (line for block in blocks(page, language) for line in block.replace("\\\n", "").splitlines())
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("museumtag ")]


def test_the_reference_is_current():
    assert (ROOT / "docs/cli.md").read_text("utf-8") == reference(), "run python docs/make_reference.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_options_and_links_exist(page):
    known = {tuple(ctx.command_path.split()[1:]): ctx.command for ctx in commands()}
    for words in typed(page):
        command = known.get(tuple(words[:2])) or known[tuple(words[:1])]
        options = {name for parameter in command.params for name in parameter.opts}
        assert {word.partition("=")[0] for word in words if word.startswith("--")} <= options
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.fixture
def newcomer(tmp_path, tiny_backbone, tiny_weights, monkeypatch):
    """The working folder of someone who follows the docs, with a tiny model standing in for the downloads."""
    make_collection(tmp_path, count=80, size=64)
    shutil.copytree(tiny_weights, tmp_path / "weights")
    for name in ("clip", "siglip2"):
        shutil.copytree(tiny_backbone, tmp_path / "weights" / SOURCES[name].repository.partition("/")[2])
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_catalogue_commands_run_as_written(newcomer, cli):
    for words in [*typed(ROOT / "docs/fill.md", ""), *typed(ROOT / "docs/setup.md", "")]:
        cli(*words)
    reports = {path.parent.name for path in newcomer.glob("*/report.html")}
    assert reports == {
        "catalog-fill",
        "trained",
        "with-model",
        "images-draft",
        "catalog-audit",
        "catalog-evaluate-fill",
    }


def test_the_python_examples_run(newcomer):
    names = {}
    for block in blocks(ROOT / "docs/python.md", "python"):
        exec(block, names)
    assert set(names["filling"].to_frame().column) == {"Material"}
    assert (newcomer / "out/applied/import/changes.csv").exists()
    assert len(names["tags"]) == 80
    assert "confidence" in names["boxes"]
