"""What a column's cells mean: which say nothing, which are one value spelled differently, and which are lists."""

from museumtag.catalog.values.column import Term, Values, read_values, separator_of
from museumtag.catalog.values.placeholders import is_placeholder
from museumtag.catalog.values.spelling import value_key, words

__all__ = ["Term", "Values", "is_placeholder", "read_values", "separator_of", "value_key", "words"]
