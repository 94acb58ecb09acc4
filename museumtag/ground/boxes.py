"""What grounding is asked, and what it answers."""

from dataclasses import dataclass

from museumtag.images.picture import Picture

Corners = tuple[float, float, float, float]  # left, top, right and bottom, as fractions of the picture
Size = tuple[int, int]
MOST_BOXES = 12  # for one phrase
SURE = 0.8  # the confidence from which a box is exported without review


@dataclass(frozen=True)
class Phrase:
    text: str  # the description's own words, without an article or number
    query: str  # what the models are asked for: in lower case and singular, so that "women" get a box each
    count: int | None = None  # None for a bare plural or a class: as many as the picture shows
    spans: tuple[tuple[int, int], ...] = ()  # where the description says it

    @property
    def noun(self) -> str:
        """The query's last word, which says what kind of thing it is."""
        return self.query.rpartition(" ")[2]


@dataclass(frozen=True)
class Described:
    """A picture, and what its catalogue row says about it."""

    picture: Picture
    text: str
    phrases: tuple[Phrase, ...]
    row: int | None = None
    id: str = ""
    visible: str = ""  # the text without its credit lines, sizes and other asides: all that a model gets to read


@dataclass(frozen=True)
class Box:
    """In pixels of the full-size picture as displayed, from the top left."""

    phrase: str
    x: float
    y: float
    width: float
    height: float
    score: float = 1.0  # ranks the boxes of one phrase
    found: bool = True  # whether the picture seems to show the phrase
    confidence: float | None = None  # the probability that the thing is there and the box sits well on it
    sure: bool = False  # whether it is exported without review

    @classmethod
    def from_corners(cls, phrase: str, corners: Corners, size: Size, score: float, found: bool = True) -> Box:
        left, top, right, bottom = (round(min(max(edge, 0), 1) * side, 1) for edge, side in zip(corners, size * 2))
        return cls(phrase, left, top, round(right - left, 1), round(bottom - top, 1), round(score, 4), found)

    def corners(self, size: Size) -> Corners:
        width, height = size
        return self.x / width, self.y / height, (self.x + self.width) / width, (self.y + self.height) / height

    @property
    def status(self) -> str:
        return "found" if self.found else "unsure"


@dataclass(frozen=True)
class Boxed:
    described: Described
    size: Size
    boxes: tuple[Box, ...]

    @property
    def found(self) -> list[Box]:
        return [box for box in self.boxes if box.found]

    @property
    def sure(self) -> list[Box]:
        return [box for box in self.boxes if box.sure]
