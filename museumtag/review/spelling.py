"""The words that a column already uses or allows: for completing a typed value, and for spelling it."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from museumtag.catalog.dates import parse_period
from museumtag.catalog.roles import Role
from museumtag.catalog.table import loosely
from museumtag.catalog.values import read_values, value_key
from museumtag.catalog.values.lists import split
from museumtag.catalog.values.spelling import is_hedged
from museumtag.catalog.vocabulary import read_vocabulary
from museumtag.review.sources import RunSources


class ColumnTerms:
    """`more` are terms that the run knows beyond the column's own."""

    def __init__(self, run: RunSources, name: str, more: Iterable[str] = (), is_list: bool = True) -> None:
        column = run.catalog.find(name) if run.collection and name else None
        file = _option(run, "vocabulary", name)
        vocabulary = read_vocabulary(Path(file)) if file and Path(file).is_file() else []
        values = read_values(column.cells if column else [], _option(run, "separator", name), vocabulary)
        uses = Counter(value for cell in values.cells for value in cell)
        allowed = sorted((value for value, fits in enumerate(values.allowed) if fits), key=lambda value: -uses[value])
        terms = (*(values.spellings[value] for value in allowed), *(column.choices if column else ()), *more)
        self.terms = [term for term in dict.fromkeys(terms) if term]  # the commonest first
        self.separator, self.joiner = (values.separator, values.joiner) if is_list else (None, "")
        self._values, self._where = values, "this column" if column else "this run"
        self._ids = {value_key(text): value for value, text in enumerate(values.spellings) if not is_hedged(text)}
        self._spellings = {value_key(synonym): term.label for term in vocabulary for synonym in term.synonyms}
        self._spellings |= {value_key(term): term for term in reversed(self.terms) if not is_hedged(term)}
        self._is_date = bool(column and run.collection and run.collection.roles[column.name].role is Role.DATE)

    def has(self, term: str) -> bool:
        return value_key(term) in self._spellings

    def spell(self, typed: str) -> str:
        """In the house spelling. A doubt such as `oak?` or `[oak]` is part of what she means, and stays."""
        parts = self._parts(typed)
        is_sure = [not is_hedged(part) and not part.startswith(("[", "(")) for part in parts]
        spelt = [self._spellings.get(value_key(part), part) if sure else part for part, sure in zip(parts, is_sure)]
        if len(parts) > 1 and all(is_sure) and all(value_key(part) in self._ids for part in spelt):
            return self._values.join(dict.fromkeys(self._ids[value_key(part)] for part in spelt))
        return self.joiner.join(spelt)

    def remark(self, typed: str) -> str:
        """A sentence that points out what is new in a value, or else ""."""
        if self._is_date:
            return "" if self.has(typed) or parse_period(typed) else f"“{typed}” does not read as a date."
        new = [part for part in self._parts(typed) if not self.has(part)]
        return f"“{'”, “'.join(new)}” {'is' if len(new) == 1 else 'are'} new to {self._where}." if new else ""

    def _parts(self, typed: str) -> list[str]:
        text = typed.strip()
        return (split(text, self.separator) if self.separator and not self.has(text) else []) or [text]


def _option(run: RunSources, option: str, column: str) -> Any:
    pairs = dict(run.options.get(option) or ())
    return next((value for name, value in pairs.items() if loosely(name) == loosely(column)), None)
