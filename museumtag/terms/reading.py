"""What the readers of dates, places and makers share."""

from collections.abc import Iterable

from museumtag.terms.statements import Statement


def one_for_each_value(statements: Iterable[Statement]) -> list[Statement]:
    """The strongest statement of each value, strongest first. Of equals, the earlier."""
    best: dict[str, Statement] = {}
    for statement in sorted(statements, key=lambda statement: -statement.strength):
        best.setdefault(statement.value, statement)
    return list(best.values())
