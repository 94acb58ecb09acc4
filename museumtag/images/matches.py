"""The outcome of looking for each record's pictures."""

from dataclasses import dataclass, field

from museumtag.images.picture import Picture


@dataclass(frozen=True)
class Doubt:
    """Pictures that might belong to some records, and are therefore given to none."""

    pictures: tuple[Picture, ...]
    records: tuple[int, ...]
    reason: str  # a sentence without its full stop


@dataclass
class Matches:
    pictures: dict[int, list[Picture]] = field(default_factory=dict)  # by record, the main view first
    doubts: list[Doubt] = field(default_factory=list)
    missing: list[tuple[int, str]] = field(default_factory=list)  # a record, and a name in it that no file has
    exact: int = 0  # how many files were named by nothing but an identifier
