"""Fill catalogue gaps, box described objects and tag pictures, on your own machine.

import museumtag

collection = museumtag.open("catalog.xlsx", images="photos")
collection.fill(columns=["Material"]).save("out")
"""

from typing import TYPE_CHECKING, Any

from museumtag.errors import MuseumtagError
from museumtag.threads import rest_idle_threads

if TYPE_CHECKING:
    from museumtag.api.opening import open

__version__ = "0.1.0"
__all__ = ["MuseumtagError", "open"]

rest_idle_threads()


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `museumtag --help` stays instant.
    if name == "open":
        from museumtag.api.opening import open

        return open
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
