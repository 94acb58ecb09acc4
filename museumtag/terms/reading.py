"""What the readers of dates, places and makers share."""

from collections.abc import Iterable
from functools import cache

from museumtag.catalog.headers import header_words
from museumtag.catalog.roles import Role
from museumtag.terms.cues import cues_in, lowered
from museumtag.terms.statements import Statement, Wanted


def object_texts(wanted: Wanted) -> list[str]:
    """The other columns of free text, but for lists of exhibitions, owners or literature."""
    texts = (name for name in wanted.cells if name != wanted.name and wanted.roles.get(name) is Role.TEXT)
    return [name for name in texts if all(cue.sense != "history" for cue in cues_in(lowered(name)))]


def one_for_each_value(statements: Iterable[Statement]) -> list[Statement]:
    """The strongest statement of each value, strongest first. Of equals, the earlier."""
    best: dict[str, Statement] = {}
    for statement in sorted(statements, key=lambda statement: -statement.strength):
        best.setdefault(statement.value, statement)
    return list(best.values())


@cache
def is_title(column: str) -> bool:
    return any(word.endswith(("title", "titel", "titre", "titulo", "titolo")) for word in header_words(column))
