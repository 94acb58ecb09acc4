"""How pictures' tags become their rows' cells. `tag`, `adapt` and `apply` all go by this rule. No torch."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from museumtag.adapt.listing import JOINER
from museumtag.catalog.changes import State
from museumtag.catalog.collection import Collection
from museumtag.catalog.values import is_placeholder, read_values, value_key

_ANY_SEPARATOR = re.compile(r"[;|,/\r\n]")


@dataclass(frozen=True, slots=True)
class GivenTag:
    """One term on one picture, from the tagger or from a person."""

    term: str
    confidence: float | None = None
    state: State = "unreviewed"


@dataclass(frozen=True, slots=True)
class TagCell:
    record: int
    column: str  # as the catalogue spells it, if it has the column
    old: str  # what the cell holds
    value: str  # the whole cell as it is to be; "" if it is disputed
    tags: tuple[GivenTag, ...]  # those that it adds or, if it is disputed, the rivals
    dispute: str = ""  # why nothing can be written, as a sentence


def least_confidence(tags: Sequence[GivenTag]) -> float | None:
    return min((tag.confidence for tag in tags if tag.confidence is not None), default=None)


def joint_state(tags: Sequence[GivenTag]) -> State:
    """Several tags count as reviewed only if each of them is."""
    states = {tag.state for tag in tags}
    return "unreviewed" if "unreviewed" in states else "edited" if "edited" in states else "accepted"


def tag_cells(
    collection: Collection, name: str, given: Mapping[str, Sequence[GivenTag]], multi: bool
) -> Iterator[TagCell]:
    """The cells of the column `name` that tags bear on. `given` holds each picture's tags, by its name.

    With `multi`, the tags of all a row's pictures follow the keywords that the cell has, which stay as they are.
    Otherwise a cell takes one tag: a person's outranks the tagger's, pictures that disagree leave the row alone, and
    a cell that has another value is disputed only by a person. A cell that already says it all has `value == old`,
    and is yielded only for reviewed tags.
    """
    column = collection.catalog.find(name)
    name, cells = (column.name, column.cells) if column else (name, [""] * len(collection.catalog))
    joiner = read_values(cells).joiner or JOINER
    for record, (pictures, old) in enumerate(zip(collection.pictures, cells)):
        tags = [tag for picture in pictures for tag in given.get(picture.name, ())]
        reviewed = [tag for tag in tags if tag.state != "unreviewed"]
        is_ours = (record, name) in collection.machine_filled
        if not tags or (not reviewed and column and record in column.locked):
            continue
        if multi:
            kept = "" if is_placeholder(old) else old.rstrip().removesuffix(joiner.strip())
            held = {value_key(part) for part in (kept, *kept.split(joiner), *_ANY_SEPARATOR.split(kept))}
            if new := tuple(tag for tag in _distinct(tags) if value_key(tag.term) not in held):
                yield TagCell(record, name, old, joiner.join(filter(None, (kept, *(tag.term for tag in new)))), new)
            elif reviewed:
                yield TagCell(record, name, old, old, _distinct(reviewed))
        elif reviewed or not old.strip():
            rivals = _distinct(reviewed or tags)
            terms = sorted(tag.term for tag in rivals)
            if len(rivals) > 1:
                yield TagCell(record, name, old, "", rivals, f"Its pictures have different tags: {', '.join(terms)}.")
            elif old.strip() == terms[0]:
                yield TagCell(record, name, old, old, rivals)
            elif old.strip() and not is_ours:
                yield TagCell(record, name, old, "", rivals, "The cell has another value.")
            else:
                yield TagCell(record, name, old, terms[0], rivals)


def _distinct(tags: Sequence[GivenTag]) -> tuple[GivenTag, ...]:
    """Each term once, in order. Of its several tags, a person's speaks for it, or else the surest."""
    best: dict[str, GivenTag] = {}
    for tag in tags:
        key = value_key(tag.term)
        best[key] = max(best.get(key, tag), tag, key=lambda each: (each.state != "unreviewed", each.confidence or 0))
    return tuple(best.values())
