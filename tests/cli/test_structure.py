"""The rules that keep the code layered and the command line quick."""

import ast
import subprocess
import sys
from pathlib import Path

import museumtag

PACKAGE = Path(museumtag.__file__).parent
LEVELS = {
    "cli": 9,
    "api": 8,
    "review": 7,
    "report": 6,
    **dict.fromkeys(["fill", "ground", "adapt"], 5),
    "models": 4,
    "terms": 3,
    "catalog": 2,
    "images": 1,
}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_point_down():
    for path in set(PACKAGE.rglob("*.py")) - {PACKAGE / "__main__.py", PACKAGE / "__init__.py"}:
        own = path.relative_to(PACKAGE).parts[0]
        for layer in {name.split(".")[1] for name in imported(path) if name.startswith("museumtag.")}:
            assert layer == own or layer not in LEVELS or LEVELS[layer] < LEVELS.get(own, 0), f"{path} imports {layer}"


def modules_after(*commands):
    calls = "".join(f"main({list(map(str, command))!r}, standalone_mode=False)\n" for command in commands)
    script = f"import sys\nfrom museumtag.cli import main\n{calls}print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], encoding="utf-8").split())


def test_help_imports_nothing_heavy():
    loaded = modules_after(["--help"], ["finetune", "--help"], ["evaluate", "--help"], ["fill", "--help"])
    assert "museumtag.cli.evaluate_tags" in loaded
    assert not loaded & {"torch", "numpy", "PIL", "jinja2"}


def test_inspect_loads_no_model(example):
    assert "torch" not in modules_after(["inspect", example / "catalog.xlsx", "--images", example / "images"])
