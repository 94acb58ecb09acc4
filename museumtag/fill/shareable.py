"""What may go into a saved model, which is passed to others.

A model's networks and lots are made from the cells that it holds in plain words, and no others. Hashed words can be
found again with a word list, and so can those that a network has learned. Even a numbering of the objects by donor or
by site gives away the rest of a group to anyone who knows one member.
"""

from dataclasses import replace

from museumtag import progress
from museumtag.catalog.collection import Collection
from museumtag.catalog.headers import Facet
from museumtag.catalog.roles import ColumnRole, Role
from museumtag.errors import MuseumtagError
from museumtag.fill.study import Cells, Choices

_PUBLIC = (Role.DESCRIPTIVE, Role.DATE, Role.ATTRIBUTION)


def shareable(collection: Collection, cells: Cells, choices: Choices) -> tuple[Collection, Cells, Choices]:
    """The same three, cut down to what a model may hold: identifiers, and columns that describe the object."""
    choices, roles = choices.exact(collection.catalog), collection.roles
    if guarded := [name for name in choices.columns if _is_guarded(roles[name])]:
        kind = "private" if roles[guarded[0]].role is Role.PRIVATE else "a find-spot, which is kept private"
        raise MuseumtagError(
            f"{guarded[0]!r} is {kind}, so it cannot go into a saved model. Plain `fill` can fill it. "
            "If anyone may see it, list it under `public` in museumtag.toml."
        )
    named = choices.named(collection.catalog)
    kept = {name for name in cells if (name in named or roles[name].role in _PUBLIC) and not _is_guarded(roles[name])}
    private = [column.name for column in filter(None, map(collection.catalog.find, collection.reading.private))]
    if collection.id_column and collection.id_column not in private:
        kept.add(collection.id_column)
    else:
        collection = replace(collection, id_column=None, ids=[""] * len(collection.ids))
    if left_out := [name for name in cells if name not in kept and roles[name].role not in (Role.EMPTY, Role.PICTURE)]:
        progress.note(f"Kept out of the model, and read from the catalogue when it is used: {', '.join(left_out)}.")
    group = choices.group_column if choices.group_column in kept else None
    return collection, {name: cells[name] for name in cells if name in kept}, replace(choices, group_column=group)


def _is_guarded(found: ColumnRole) -> bool:
    return found.role is Role.PRIVATE or found.facet is Facet.FIND_SPOT
