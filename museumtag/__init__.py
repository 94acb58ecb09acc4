"""Fill catalogue gaps, box described objects and tag pictures, on your own machine.

import museumtag

collection = museumtag.open("catalog.xlsx", images="photos")
collection.fill(columns=["Material"]).save("out")
"""

import importlib
from typing import TYPE_CHECKING, Any

from museumtag.errors import MuseumtagError
from museumtag.threads import rest_idle_threads

if TYPE_CHECKING:
    from museumtag.api.applying import apply
    from museumtag.api.opening import open

__version__ = "0.2.0"
__all__ = ["MuseumtagError", "apply", "open"]
_HOMES = {"apply": "museumtag.api.applying", "open": "museumtag.api.opening"}

rest_idle_threads()


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `museumtag --help` stays instant.
    if name in _HOMES:
        return getattr(importlib.import_module(_HOMES[name]), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
