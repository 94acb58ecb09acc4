"""What each column is for, and so whether it may be filled.

Filling a donor, a price or a maker by mistake is far worse than leaving a material alone. So any sign of such a
column, in its header or its cells, outweighs every sign that it is descriptive.
"""

import re
from dataclasses import dataclass
from enum import StrEnum

from museumtag.catalog import shapes
from museumtag.catalog.dates import parse_period
from museumtag.catalog.headers import header_words, topics
from museumtag.catalog.shapes import Shape
from museumtag.catalog.table import Catalog, Column

_TOO_FEW_TO_REPEAT = 20
_FILLABLE = ("descriptive", "kind", "naming")
_PATH_SEPARATOR = re.compile(r"[.:/>](?=\s*[^\W\d])")


class Role(StrEnum):
    IDENTIFIER = "identifier"
    PICTURE = "picture"
    DESCRIPTIVE = "descriptive"  # filled by default
    DATE = "date"  # the object's own date; filled by default
    ATTRIBUTION = "attribution"  # suggested, not written
    TEXT = "text"
    MEASUREMENT = "measurement"
    PRIVATE = "private"  # context only, and never kept in a saved model
    OTHER = "other"  # context only
    EMPTY = "empty"


@dataclass(frozen=True)
class ColumnRole:
    role: Role
    reason: str


def judge_columns(catalog: Catalog) -> dict[str, ColumnRole]:
    roles = {column.name: judge(column) for column in catalog.columns}
    dates = [name for name, judged in roles.items() if judged.role == Role.DATE]
    bounds = [name for name in dates if "bound" in topics(name)]
    # Filled one by one, a date and its earliest and latest years could contradict each other.
    if len(bounds) < len(dates) or len(bounds) > 1:
        roles |= dict.fromkeys(bounds, ColumnRole(Role.OTHER, "it holds only one end of a date range"))
    return roles


def judge(column: Column) -> ColumnRole:
    shape = Shape(column)
    if not shape.known:
        return ColumnRole(Role.EMPTY, "every cell is blank")
    said = topics(column.name)
    cautious = topics(column.group) | said
    role, reason = (
        _picture(said, shape)
        or _identifier(said, shape)
        or _guarded_by_header(cautious, shape)
        or _guarded_by_cells(said, shape)
        or _by_header(column.name, said, shape)
        or _by_cells(said, shape)
    )
    return ColumnRole(role, reason)


Said = dict[str, str]  # topic -> the header's word for it
Verdict = tuple[Role, str]


def _picture(said: Said, shape: Shape) -> Verdict | None:
    if shape.pictures >= (0.2 if "picture" in said else 0.6):
        return Role.PICTURE, "its cells name picture files"
    only_pictures = "picture" in said and said.keys() <= {"picture", "naming", "identifier", "making", "records"}
    is_link = shape.share(shapes.ADDRESS) > 0.5
    if only_pictures and shape.unique > 0.5 and shape.prose < 0.2 and (is_link or shape.share(shapes.DAY) < 0.5):
        return Role.PICTURE, _says(said, "picture") + " and its cells differ"
    return None


def _identifier(said: Said, shape: Shape) -> Verdict | None:
    if "identifier" not in said or said.keys() & {"private", "money", "identity", "measurement", "attribution"}:
        return None
    if "acquisition" in said and shape.unique < 0.8:
        return None  # the number of a lot, not of an object
    if shape.unique >= 0.5 and shape.prose < 0.2 and shape.share(shapes.ADDRESS) < 0.5:
        return Role.IDENTIFIER, _says(said, "identifier") + " and its values seldom repeat"
    return None


def _guarded_by_header(said: Said, shape: Shape) -> Verdict | None:
    if "identity" in said:
        return Role.PRIVATE, _says(said, "identity") + ": who people are is never guessed"
    for topic in ("acquisition", "private"):
        if topic in said:
            return Role.PRIVATE, _says(said, topic)
    # Some systems end every header in "value".
    if "money" in said and (shape.share(re.compile(r"^\W*\d")) > 0.5 or len(said) == 1) and "measurement" not in said:
        return Role.PRIVATE, _says(said, "money")
    if "measurement" in said:
        return Role.MEASUREMENT, _says(said, "measurement")
    if "attribution" in said:
        if said.keys() & {"date", "records", "identifier", "text"} or shape.share(shapes.NUMBER) > 0.5:
            return Role.OTHER, _says(said, "attribution") + ", but it holds details, not names"
        return Role.ATTRIBUTION, _says(said, "attribution")
    return None


def _guarded_by_cells(said: Said, shape: Shape) -> Verdict | None:
    if shape.share(shapes.ADDRESS) > 0.5:
        return Role.OTHER, "its cells are web addresses"
    if "text" in said and shape.repetition < 0.5:
        return None  # descriptions mention sizes, gifts and people in passing
    if shape.share(shapes.MONEY) > 0.5:
        return Role.PRIVATE, "its cells are sums of money"
    if shape.share(shapes.CONTACT) > 0.3:
        return Role.PRIVATE, "its cells are contact details"
    if shape.share(shapes.DEALINGS) > 0.5:
        return Role.PRIVATE, "its cells tell of acquisition, condition or storage"
    if shape.share(shapes.IDENTITY) > 0.7:
        return Role.PRIVATE, "its cells tell who people are, which is never guessed"
    if shape.share(shapes.MEASURE) > 0.6 and shape.prose < 0.5:
        return Role.MEASUREMENT, "its cells are figures with units"
    if shape.share(shapes.FLAG) > 0.9:
        return Role.OTHER, "its cells say yes or no"
    return None


def _by_header(name: str, said: Said, shape: Shape) -> Verdict | None:
    # In "Description.Material" the last part names the field, and the first only its group.
    last = topics(_PATH_SEPARATOR.split(name)[-1])
    own = last if last.keys() & {"date", "text", *_FILLABLE} else said
    if "records" in said:
        return Role.OTHER, _says(said, "records") + ", so it is not about the object itself"
    if "date" in own:
        return _date(name, own, shape)
    topic = next((topic for topic in _FILLABLE if topic in own), None)
    if "text" in own and not (topic and "wording" in own and shape.repetition > 0.6 and shape.prose < 0.2):
        return Role.TEXT, _says(own, "text")
    if "identifier" in said and shape.share(shapes.CODE) > 0.5:
        return Role.OTHER, _says(said, "identifier") + ", but its values repeat"
    if "picture" in said and topic != "descriptive":
        return Role.OTHER, _says(said, "picture") + ", but it names no files"
    if topic is None:
        return None
    if topic == "naming" and (
        shape.names > 0.3 or (shape.capitalised > 0.7 and shape.distinct > 2 and "making" not in own)
    ):
        return Role.PRIVATE, "its cells look like people's names"
    if shape.share(shapes.NUMBER) > 0.5:
        return Role.OTHER, "its cells are numbers"
    if shape.known >= _TOO_FEW_TO_REPEAT and (shape.repetition < 0.25 or shape.prose > 0.7):
        return Role.TEXT, "its cells are free text"
    if shape.distinct == 1 and shape.known >= _TOO_FEW_TO_REPEAT:
        return Role.OTHER, "every cell says the same"
    return Role.DESCRIPTIVE, _says(own, topic) + (" and its values repeat" if shape.repetition else "")


def _date(name: str, said: Said, shape: Shape) -> Verdict:
    if shape.share(shapes.DAY) > 0.6:
        return Role.OTHER, "its cells are exact days, which a picture cannot tell"
    # "Date cleaned" is some other event's date.
    strange = [word for word in header_words(name) if not topics(word).keys() & {"date", "making", "text"}]
    if strange:
        return Role.OTHER, f"it may not be the object's own date: its header says {strange[0]!r}"
    if shape.dates >= 0.5:
        return Role.DATE, _says(said, "date") + " and its cells are dates"
    if shape.repetition >= 0.5 and shape.distinct > 1 and shape.share(shapes.NUMBER) < 0.5:
        return Role.DESCRIPTIVE, _says(said, "date") + " and its cells name periods"
    return Role.OTHER, _says(said, "date") + ", but its cells are not dates"


def _by_cells(said: Said, shape: Shape) -> Verdict:
    if shape.share(shapes.DAY) > 0.6:
        return Role.OTHER, "its cells are exact days, which a picture cannot tell"
    if shape.dates > 0.8 and shape.share(_is_historic) > 0.2 and shape.unique < 0.9:
        return Role.DATE, "its cells are historic dates or periods"
    if shape.unique > 0.95 and shape.filled > 0.5 and shape.share(shapes.CODE) > 0.9 and shape.known > 1:
        return Role.IDENTIFIER, "its cells are codes that do not repeat"
    if shape.share(shapes.NUMBER) > 0.5 or shape.share(re.compile(r"\d")) > 0.5 > shape.prose:
        return Role.OTHER, "its cells are numbers or codes, and its header does not say of what"
    if shape.prose > 0.5 or shape.repetition < 0.5:
        return Role.TEXT, "its cells are free text"
    if shape.names > 0.3 or shape.capitalised > 0.5:
        return Role.PRIVATE, "its cells look like people's names, and its header does not say whose"
    if shape.distinct == 1:
        return Role.OTHER, "every cell says the same"
    if shape.share(lambda cell: len(cell) < 3 and cell.isascii()) > 0.5:
        return Role.OTHER, "its cells are abbreviations, and its header does not say of what"
    return Role.DESCRIPTIVE, "its cells are short terms that repeat"


def _is_historic(cell: str) -> bool:
    """A plain recent year could as well be the year of acquisition."""
    period = parse_period(cell)
    if period is None or (shapes.NUMBER.match(cell) and not (len(cell) == 4 and cell.startswith(("15", "16", "17")))):
        return False
    return period.years > 2 or period.end < 1800 or cell.lower().startswith("c")


def _says(said: Said, topic: str) -> str:
    return f"its header says {said[topic]!r}"
