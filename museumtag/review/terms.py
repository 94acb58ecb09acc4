"""Completing a typed value from the words that its column already uses or allows."""

from collections import Counter
from pathlib import Path

from museumtag.catalog.table import loosely
from museumtag.catalog.values import read_values
from museumtag.catalog.vocabulary import read_vocabulary
from museumtag.review.finished import FinishedRun

MOST_COMPLETIONS = 8


class Terms:
    """One column's vocabulary, the commonest terms first."""

    def __init__(self, run: FinishedRun, name: str) -> None:
        column = run.catalog.find(name) if run.collection else None
        files = [Path(file) for named, file in run.options.get("vocabulary") or () if loosely(named) == loosely(name)]
        vocabulary = [term for file in files if file.is_file() for term in read_vocabulary(file)]
        values = read_values(column.cells if column else [], vocabulary=vocabulary)
        uses = Counter(value for cell in values.cells for value in cell)
        allowed = sorted((value for value, fits in enumerate(values.allowed) if fits), key=lambda value: -uses[value])
        terms = [values.spellings[value] for value in allowed]
        terms += column.choices if column else ()
        if run.kind == "tags":
            terms += [*run.facts.get("classes", ()), *(item.suggestion.value for item in run.items)]
        self._terms = {term: loosely(term) for term in dict.fromkeys(terms) if term}
        self._separator, self._joiner = values.separator, values.joiner

    def complete(self, typed: str) -> list[str]:
        """Whole cells that go on from `typed`. In a list, only the last value is completed."""
        before, separator, last = typed.rpartition(self._separator) if self._separator else ("", "", typed)
        start, wanted = (before.strip() + self._joiner if separator else ""), loosely(last)
        matches = [term for term, loose in self._terms.items() if wanted in loose]
        matches.sort(key=lambda term: (self._terms[term] != wanted, not self._terms[term].startswith(wanted)))
        return [start + term for term in matches[:MOST_COMPLETIONS]]
