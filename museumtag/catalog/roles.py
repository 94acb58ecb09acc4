"""What each column is for, and so whether it may be filled.

Filling a donor, a price or a maker by mistake is far worse than leaving a material alone. So a column is written only
on positive evidence, a known header word or cells that are museum terms, and any sign of danger outweighs that.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum

from museumtag.catalog import shapes
from museumtag.catalog.headers import Facet, Topics, facet_of, header_words, strange_words, topics
from museumtag.catalog.shapes import Shape
from museumtag.catalog.table import Catalog, Column

_TOO_FEW_TO_REPEAT = 20
_TEXTS = ("title", "description", "text")
_SURE = ("find_spot", "material", "technique", "subject", "object_type", "appearance")
_UNSURE = ("place", "kind", "name", "vague")
_CORE = (Facet.OBJECT_TYPE, Facet.MATERIAL, Facet.TECHNIQUE, Facet.SUBJECT)
_PATH_SEPARATOR = re.compile(r"[.:/>](?=\s*[^\W\d])")
_MAY_BE_A_SITTER = re.compile("subject|sujet|soggett|depict")
_MADE_BY = {"made", "painted", "designed", "drawn", "printed", "engraved", "manufactured", "published", "produced"}


class Role(StrEnum):
    IDENTIFIER = "identifier"
    PICTURE = "picture"
    DESCRIPTIVE = "descriptive"  # filled by default
    DATE = "date"  # the object's own date; filled by default
    ATTRIBUTION = "attribution"  # suggested, not written
    UNRECOGNISED = "unrecognised"  # repeated values that may or may not describe the object; suggested, not written
    TEXT = "text"
    MEASUREMENT = "measurement"
    PRIVATE = "private"  # context only, and never kept in a saved model
    OTHER = "other"  # context only
    EMPTY = "empty"


@dataclass(frozen=True)
class ColumnRole:
    role: Role
    reason: str
    facet: Facet | None = None


def column_roles(catalog: Catalog, private: Iterable[str] = (), public: Iterable[str] = ()) -> dict[str, ColumnRole]:
    """Each column's role. `private` and `public` are the owner's word; a name that is in both is private."""
    roles = {column.name: role_of(column) for column in catalog.columns}
    dates = [name for name, found in roles.items() if found.role == Role.DATE]
    bounds = [name for name in dates if "bound" in topics(name)]
    # Filled one by one, a date and its earliest and latest years could contradict each other.
    if len(bounds) < len(dates) or len(bounds) > 1:
        roles |= dict.fromkeys(bounds, ColumnRole(Role.OTHER, "it holds only one end of a date range"))
    for column in filter(None, map(catalog.find, public)):
        roles[column.name] = _made_public(column, roles[column.name])
    for column in filter(None, map(catalog.find, private)):
        roles[column.name] = ColumnRole(Role.PRIVATE, "museumtag.toml lists it as private")
    return roles


def role_of(column: Column) -> ColumnRole:
    shape, name = Shape(column), column.name
    said = topics(name)
    guards = {**topics(column.group), **said}
    if shape.all_unknown:
        return _without_values(name, guards, shape)
    found = (
        _picture(said, shape)
        or _identifier(said, shape)
        or _guarded_by_header(name, guards, shape)
        or _guarded_by_cells(said, shape)
        or _by_header(name, said, shape)
        or _by_cells(said, shape)
    )
    return replace(found, facet=Facet.FIND_SPOT) if "find_spot" in guards else found


def _made_public(column: Column, found: ColumnRole) -> ColumnRole:
    if found.role != Role.PRIVATE:
        return replace(found, facet=Facet.PLACE) if found.facet == Facet.FIND_SPOT else found
    is_text = "notes" in topics(column.name) or Shape(column).prose > 0.5
    return ColumnRole(Role.TEXT if is_text else Role.OTHER, "museumtag.toml lists it as public")


def _without_values(name: str, said: Topics, shape: Shape) -> ColumnRole:
    """With no cells to bear it out, the header has to be beyond doubt."""
    facet = facet_of(name)
    blank = "no cell holds a value" if shape.known else "every cell is blank"
    plainly = said.keys() <= {*_SURE, "kind", "name", "date", "harmless", "description", "wording"}
    if plainly and facet in (*_CORE, Facet.DATE) and not strange_words(name) and "wording" not in said:
        return ColumnRole(Role.DATE if facet == Facet.DATE else Role.DESCRIPTIVE, f"its header says {facet}", facet)
    return ColumnRole(Role.EMPTY, blank)


def _picture(said: Topics, shape: Shape) -> ColumnRole | None:
    if shape.pictures >= (0.2 if "picture" in said else 0.6):
        return ColumnRole(Role.PICTURE, "its cells name picture files")
    is_link = shape.share(shapes.ADDRESS) > 0.5
    fitting = {"picture", "name", "identifier", "harmless", "records", *["measurement"] * is_link}
    only_pictures = "picture" in said and said.keys() <= fitting
    if only_pictures and shape.unique > 0.5 and shape.prose < 0.2 and (is_link or shape.share(shapes.DAY) < 0.5):
        return ColumnRole(Role.PICTURE, _says(said, "picture") + " and its cells differ")
    return None


def _identifier(said: Topics, shape: Shape) -> ColumnRole | None:
    guards = {"private", "notes", "money", "identity", "measurement", "attribution"}
    if "identifier" not in said or said.keys() & guards:
        return None
    if "acquisition" in said and shape.unique < 0.8:
        return None  # the number of a lot, not of an object
    if shape.unique >= 0.5 and shape.prose < 0.2 and max(map(shape.share, (shapes.ADDRESS, shapes.WORDY))) < 0.5:
        return ColumnRole(Role.IDENTIFIER, _says(said, "identifier") + " and its values seldom repeat")
    return None


def _guarded_by_header(name: str, said: Topics, shape: Shape) -> ColumnRole | None:
    if "identity" in said:
        return ColumnRole(Role.PRIVATE, _says(said, "identity") + ": who people are is never guessed")
    if topic := _first(said, ("acquisition", "private", "notes")):
        return ColumnRole(Role.PRIVATE, _says(said, topic))
    # Some systems end every header in "value".
    is_money = shape.share(re.compile(r"^\W*\d")) > 0.5 or said.keys() <= {"money", "harmless"}
    if "money" in said and is_money and "measurement" not in said:
        return ColumnRole(Role.PRIVATE, _says(said, "money"))
    if "measurement" in said and shape.share(shapes.ADDRESS) < 0.5:
        return ColumnRole(Role.MEASUREMENT, _says(said, "measurement"))
    if "attribution" in said:
        details = {"date", "life", "place", "records", "identifier", *_TEXTS}
        if said.keys() & details or shape.share(shapes.NUMBER) > 0.5:
            return ColumnRole(Role.OTHER, _says(said, "attribution") + ", but it holds details, not names")
        return ColumnRole(Role.ATTRIBUTION, _says(said, "attribution"))
    if "life" in said:
        return ColumnRole(Role.OTHER, _says(said, "life") + ", so it is about a person")
    words = header_words(name)
    if "by" in words[1:]:
        deed = words[words.index("by", 1) - 1]
        return ColumnRole(Role.ATTRIBUTION if deed in _MADE_BY else Role.PRIVATE, f"its header says '{deed} by'")
    return None


def _guarded_by_cells(said: Topics, shape: Shape) -> ColumnRole | None:
    if shape.share(shapes.ADDRESS) > 0.5:
        return ColumnRole(Role.OTHER, "its cells are web addresses")
    if _first(said, _TEXTS) and shape.repetition < 0.5:
        return None  # descriptions mention sizes, gifts and people in passing
    if shape.share(shapes.MONEY) > 0.5:
        return ColumnRole(Role.PRIVATE, "its cells are sums of money")
    if shape.share(shapes.CONTACT) > 0.3:
        return ColumnRole(Role.PRIVATE, "its cells are contact details")
    if shape.share(shapes.DEALINGS) > 0.5:
        return ColumnRole(Role.PRIVATE, "its cells tell of acquisition, condition or storage")
    if shape.share(shapes.IDENTITY) > 0.7:
        return ColumnRole(Role.PRIVATE, "its cells tell who people are, which is never guessed")
    if shape.share(shapes.MEASURE) > 0.6 and shape.prose < 0.5:
        return ColumnRole(Role.MEASUREMENT, "its cells are figures with units")
    if shape.share(shapes.FLAG) > 0.9:
        return ColumnRole(Role.OTHER, "its cells say yes or no")
    if shape.share(shapes.FILE_FACT) > 0.5:
        return ColumnRole(Role.OTHER, "its cells are file types or folders")
    return None


def _by_header(name: str, said: Topics, shape: Shape) -> ColumnRole | None:
    if "records" in said:
        return ColumnRole(Role.OTHER, _says(said, "records") + ", so it is not about the object itself")
    # In "Description.Material" the last part names the field, and the first only its group.
    last = topics(_PATH_SEPARATOR.split(name)[-1])
    own = last if _first(last, ("date", "period", *_TEXTS, *_SURE, *_UNSURE)) else said
    if _first(own, ("date", "period")):
        return _date(name, own, shape)
    topic, text = _first(own, (*_SURE, *_UNSURE)), _first(own, _TEXTS)
    if text and not (topic and "wording" in own and shape.repetition > 0.6 and shape.prose < 0.2):
        return ColumnRole(Role.TEXT, _says(own, text))
    if "identifier" in said and shape.share(shapes.CODE) > 0.5:
        return ColumnRole(Role.OTHER, _says(said, "identifier") + ", but its values repeat")
    if "picture" in said and topic not in (*_SURE, "place"):
        return ColumnRole(Role.OTHER, _says(said, "picture") + ", but it names no files")
    return _described(name, own, topic, shape) if topic else None


def _described(name: str, said: Topics, topic: str, shape: Shape) -> ColumnRole:
    """A column whose header has a word for something about the object."""
    is_keywords = topic == "subject" and not _MAY_BE_A_SITTER.match(said[topic]) and shape.has_lists
    may_be_people = (topic == "subject" and not is_keywords) or (topic == "name" and "harmless" not in said)
    if topic in ("subject", "name", "vague") and shape.names > 0.3:
        return ColumnRole(Role.PRIVATE, "its cells look like people's names")
    if may_be_people and shape.capitalised > 0.55 and shape.distinct > 2 and shape.repetition >= 0.25:
        return ColumnRole(Role.PRIVATE, "its cells look like people's names")
    if shape.share(shapes.NUMBER) > 0.5:
        return ColumnRole(Role.OTHER, "its cells are numbers")
    facet = facet_of(name)
    is_many = shape.known >= _TOO_FEW_TO_REPEAT
    if is_many and (shape.prose > 0.7 or (shape.repetition < 0.25 and not (topic in _SURE and shape.facet))):
        return ColumnRole(Role.TEXT, "its cells are free text")
    # Known only for the ceramics, a column of materials is still one.
    if is_many and shape.distinct == 1 and not (topic in _SURE and facet in _CORE and shape.filled < 1):
        return ColumnRole(Role.OTHER, "every cell says the same")
    strange = strange_words(name)
    if topic == "place" and "kind" in said:
        strange = [said["kind"]]
    if topic in _SURE or (topic in ("place", "kind") and not strange):
        return ColumnRole(Role.DESCRIPTIVE, _says(said, topic), facet)
    if topic != "place" and shape.facet:
        # Departments may be called "Glass" and "Ivory" without being a column of materials.
        return ColumnRole(Role.DESCRIPTIVE, "its cells are museum terms", None if topic == "vague" else shape.facet)
    if topic == "name" and not strange and shape.lower_case > 0.7:
        return ColumnRole(Role.DESCRIPTIVE, _says(said, topic) + " and its cells are common nouns", Facet.OBJECT_TYPE)
    doubt = f"its header says {strange[0]!r}" if strange else f"{said[topic]!r} can mean many things"
    return ColumnRole(Role.UNRECOGNISED, f"it may not describe the object: {doubt}")


def _date(name: str, said: Topics, shape: Shape) -> ColumnRole:
    says = _says(said, "date" if "date" in said else "period")
    if shape.share(shapes.DAY) > 0.6:
        return ColumnRole(Role.OTHER, "its cells are exact days, which a picture cannot tell")
    # "Date cleaned" is some other event's date.
    if strange := strange_words(name) or [said[topic] for topic in ("find_spot", "vague") if topic in said]:
        return ColumnRole(Role.OTHER, f"it may not be the object's own date: its header says {strange[0]!r}")
    if shape.dates >= 0.5:
        return ColumnRole(Role.DATE, f"{says} and its cells are dates", Facet.DATE)
    is_named = "period" in said or "kind" not in said
    if is_named and shape.repetition >= 0.5 and shape.distinct > 1 and shape.share(shapes.NUMBER) < 0.5:
        return ColumnRole(Role.DESCRIPTIVE, f"{says} and its cells name periods")
    return ColumnRole(Role.OTHER, f"{says}, but its cells are not dates")


def _by_cells(said: Topics, shape: Shape) -> ColumnRole:
    if shape.share(shapes.DAY) > 0.6:
        return ColumnRole(Role.OTHER, "its cells are exact days, which a picture cannot tell")
    if shape.dates > 0.8 and shape.centuries > 0.25:
        return ColumnRole(Role.DATE, "its cells are centuries and decades", Facet.DATE)
    if shape.unique > 0.95 and shape.filled > 0.5 and shape.share(shapes.CODE) > 0.9 and shape.known > 1:
        return ColumnRole(Role.IDENTIFIER, "its cells are codes that do not repeat")
    if shape.share(shapes.NUMBER) > 0.5 or shape.share(re.compile(r"\d")) > 0.5 > shape.prose:
        return ColumnRole(Role.OTHER, "its cells are numbers, codes or years, and its header does not say of what")
    if shape.prose > 0.5 or shape.repetition < 0.5:
        return ColumnRole(Role.TEXT, "its cells are free text")
    if shape.names > 0.3 or shape.capitalised > 0.5:
        return ColumnRole(Role.PRIVATE, "its cells look like people's names, and its header does not say whose")
    if shape.distinct == 1:
        return ColumnRole(Role.OTHER, "every cell says the same")
    if shape.share(lambda cell: len(cell) < 3 and cell.isascii()) > 0.5:
        return ColumnRole(Role.OTHER, "its cells are abbreviations, and its header does not say of what")
    if shape.facet:
        return ColumnRole(Role.DESCRIPTIVE, "its cells are museum terms", shape.facet)
    return ColumnRole(Role.UNRECOGNISED, "neither its header nor its cells say that it describes the object")


def _first(said: Topics, among: Iterable[str]) -> str | None:
    return next((topic for topic in among if topic in said), None)


def _says(said: Topics, topic: str) -> str:
    return f"its header says {said[topic]!r}"
