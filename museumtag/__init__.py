"""Fill catalogue gaps, box described objects and tag pictures, on your own machine.

import museumtag

collection = museumtag.open("catalog.xlsx", images="photos")
collection.fill(columns=["Material"]).save("out")
"""

from museumtag.errors import MuseumtagError
from museumtag.threads import rest_idle_threads
lazy from museumtag.api.applying import apply
lazy from museumtag.api.opening import open

__version__ = "0.2.0"
__all__ = ["MuseumtagError", "apply", "open"]

rest_idle_threads()
