"""Self-contained HTML pages: styles, script and data are inside the file, and the user's text stays text."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from museumtag import __version__
from museumtag.files import atomic


def render_page(template: str, title: str, **context: Any) -> str:
    """Fill in a template that extends `base.html`. Its script finds `context["data"]` as `DATA`."""
    return environment().get_template(template).render(title=title, **context)


def write_page(path: Path, template: str, title: str, **context: Any) -> None:
    with atomic(path) as temporary:
        # A file name that is not valid Unicode must not cost the whole report.
        temporary.write_text(render_page(template, title, **context), "utf-8", errors="replace")


@cache
def environment() -> Environment:
    jinja = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.globals.update(version=__version__, static=_static)
    jinja.filters.update(number="{:,}".format, percent=_percent, embedded=_embedded)
    return jinja


def _static(name: str) -> Markup:
    return Markup((Path(__file__).parent / "static" / name).read_text("utf-8"))


def _percent(share: float | None, places: int = 0) -> str:
    return "–" if share is None else f"{share:.{places}%}"


def _embedded(data: Any) -> Markup:
    """JSON that cannot end its script element."""
    return Markup(json.dumps(data, ensure_ascii=False, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"))
