"""The browser's side of review: one template, and the scripts and styles in `STATIC`, served at `static/`."""

from pathlib import Path
from typing import Any

from museumtag.report.page import environment

STATIC = Path(__file__).parent / "static"
_TEMPLATE = Path(__file__).parent / "templates" / "review.html"


def render_review_page(title: str, data: dict[str, Any]) -> str:
    """The page. Its scripts find `data` as `DATA`, and ask the server for everything else."""
    scripts = sorted(path.name for path in STATIC.glob("*.js"))
    return environment().from_string(_TEMPLATE.read_text("utf-8")).render(title=title, data=data, scripts=scripts)
