"""Whether a value is a museum term. Only the labels of the built-in terms are read, as plain data."""

import re
from functools import cache
from importlib.resources import files

from museumtag.catalog.headers import Facet, plain
from museumtag.catalog.values import words

_FACETS = (Facet.MATERIAL, Facet.OBJECT_TYPE, Facet.TECHNIQUE, Facet.SUBJECT)
_LANGUAGE = re.compile(r"[a-z]{2}")
_PLURALS = (("", ""), ("s", ""), ("es", ""), ("ies", "y"), ("x", ""), ("n", ""), ("en", ""), ("e", ""), ("i", "o"))
_NAME_OF_A_TAXON = re.compile(r"[A-Z][a-z]+(idae|inae|aceae|iformes|optera|opoda|opsida|ophyta)")


def facet_of_term(value: str) -> Facet | None:
    """The facet of a value that is a term, or half of whose words are: `jug`, `Horses`, `Oil on canvas`."""
    if _NAME_OF_A_TAXON.fullmatch(value):
        return Facet.OBJECT_TYPE
    parts = words(value)
    if whole := _look_up(" ".join(parts)):
        return whole
    found = [facet for part in parts if (facet := _look_up(part))]
    needed = len(parts) if value.istitle() else len(parts) / 2  # `John Wood` is no material
    return found[0] if found and len(found) >= needed else None


def _look_up(text: str) -> Facet | None:
    text = plain(text)
    forms = (text.removesuffix(plural) + singular for plural, singular in _PLURALS if text.endswith(plural))
    return next((_labels()[form] for form in forms if len(form) > 2 and form in _labels()), None)


@cache
def _labels() -> dict[str, Facet]:
    labels: dict[str, Facet] = {}
    for facet in _FACETS:
        data = files("museumtag").joinpath("terms", "data", f"{facet.name.lower()}.tsv")
        header, *lines = (line.split("\t") for line in data.read_text("utf-8").splitlines())
        cells = (cell for line in lines for name, cell in zip(header, line) if _LANGUAGE.fullmatch(name))
        for label in "|".join(cells).split("|"):
            labels.setdefault(plain(" ".join(words(label))), facet)
    return labels
