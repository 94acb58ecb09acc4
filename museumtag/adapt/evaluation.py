"""`evaluate tags`: accuracy against labels that people gave."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path, PurePosixPath

from museumtag import progress
from museumtag.adapt.listing import TagLine
from museumtag.catalog.read import read_lines
from museumtag.catalog.table import loosely, suggest
from museumtag.catalog.values import is_placeholder, value_key
from museumtag.errors import MuseumtagError

_LABEL_HEADINGS = {"label", "labels", "class", "classes", "tag", "tags", "answer", "category"}


@dataclass(frozen=True)
class ClassAccuracy:
    label: str
    pictures: int
    top1: float
    top5: float
    mistaken_for: str


@dataclass(frozen=True)
class TagAccuracy:
    pictures: int
    top1: float
    top5: float
    class_mean: float
    tagged: float
    precision: float | None  # of the tagged
    classes: list[ClassAccuracy]


def read_labels(path: Path, images: Iterable[str], column: str | None = None) -> dict[str, tuple[str, ...]]:
    """The labels of those `images` that the table lists. It needs no headings: the file names show their column."""
    find = _Finder(images)
    lines = read_lines(path)
    columns = list(zip_longest(*lines, fillvalue=""))
    matches = [[find(cell) for cell in cells] for cells in columns]
    place = max(range(len(columns)), key=lambda place: len(set(matches[place]) - {None}), default=None)
    if place is None or not any(matches[place]):
        raise MuseumtagError(f"{path} names none of the pictures. It needs a column of file names and one of labels.")
    first = next(line for line, name in enumerate(matches[place]) if name)
    labels = columns[_label_column(path, columns, place, first, column)]
    found: defaultdict[str, list[str]] = defaultdict(list)
    for name, cell in zip(matches[place], labels):
        for label in re.split(r"[;|]", cell) if name else ():
            if label.strip() == "0" or not is_placeholder(label):
                found[str(name)].append(label.strip())
    if strangers := [cell for cell, name in zip(columns[place][first:], matches[place][first:]) if cell and not name]:
        progress.note(f"Not scored, as no one picture has the name: {strangers[0]} ({len(strangers):,} in all).")
    if not found:
        raise MuseumtagError(f"{path} gives none of the pictures a label. Choose its column with --label-column.")
    return {name: tuple(each) for name, each in found.items()}


def score(
    guesses: Sequence[TagLine], labels: dict[str, tuple[str, ...]], classes: dict[str, Sequence[str]]
) -> TagAccuracy:
    """A guess is right if it is any of the picture's labels. `classes` gives each class's synonyms."""
    spelt = {value_key(name): label for label, synonyms in classes.items() for name in synonyms}
    spelt |= {value_key(label): label for label in classes}
    known = len(spelt)
    outcomes: defaultdict[str, list[tuple[TagLine, bool, bool]]] = defaultdict(list)
    for guess in guesses:
        if truths := [spelt.setdefault(value_key(label), label) for label in labels.get(guess.image, ())]:
            hits = [label in truths for label in guess.ranked]
            outcomes[truths[0]].append((guess, any(hits[:1]), any(hits[:5])))
    if unknown := list(spelt.values())[known:]:
        progress.note(f"Labels that are not among the classes count as wrong: {', '.join(unknown[:5])}.")
    each = [_class_score(label, outcomes[label]) for label in sorted(outcomes)]
    everything = [outcome for some in outcomes.values() for outcome in some]
    whole, tagged = _class_score("", everything), [right for guess, right, _ in everything if guess.tags]
    class_mean = sum(one.top1 for one in each) / len(each)
    precision = sum(tagged) / len(tagged) if tagged else None
    return TagAccuracy(
        whole.pictures, whole.top1, whole.top5, class_mean, len(tagged) / whole.pictures, precision, each
    )


def _class_score(label: str, outcomes: Sequence[tuple[TagLine, bool, bool]]) -> ClassAccuracy:
    guesses, top1, top5 = zip(*outcomes)
    mistakes = Counter(guess.ranked[0] for guess, right in zip(guesses, top1) if guess.ranked and not right)
    mistaken_for = mistakes.most_common(1)[0][0] if mistakes else ""
    return ClassAccuracy(label, len(outcomes), sum(top1) / len(outcomes), sum(top5) / len(outcomes), mistaken_for)


def _label_column(path: Path, columns: Sequence[Sequence[str]], images: int, first: int, wanted: str | None) -> int:
    """`images` is the column of file names, and `first` the first line that names a picture."""
    others = [place for place, cells in enumerate(columns) if place != images and any(cells[first:])]
    headings = {loosely(wanted)} if wanted else _LABEL_HEADINGS
    headed = [place for place in others if headings & set(map(loosely, columns[place][:first]))]
    if headed or (len(others) == 1 and not wanted):
        return (headed or others)[0]
    if not others:
        raise MuseumtagError(f"{path} has file names but no labels. Put each picture's label in a second column.")
    names = [columns[place][first - 1] for place in others if first]
    advice = suggest(wanted or "label", names) if names else "Give its columns headings first."
    raise MuseumtagError(f"Name the column of {path.name} that holds the labels with --label-column. {advice}")


class _Finder:
    """The picture that a cell names: by the longest end of its path that fits one picture, with or without suffix."""

    def __init__(self, images: Iterable[str]) -> None:
        self._exact = set(images)
        self._endings: defaultdict[str, list[str]] = defaultdict(list)
        for image in self._exact:
            for ending in {*_endings(image), *_endings(str(PurePosixPath(image).with_suffix("")))}:
                self._endings[ending].append(image)

    def __call__(self, cell: str) -> str | None:
        if cell in self._exact:
            return cell
        fitting = next(filter(None, map(self._endings.get, _endings(cell))), [])
        return fitting[0] if len(fitting) == 1 else None


def _endings(path: str) -> list[str]:
    parts = re.split(r"[\\/]", loosely(path))
    return ["/".join(parts[start:]) for start in range(len(parts))]
