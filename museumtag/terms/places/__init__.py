"""Where a record's other cells say that its object was made."""

from museumtag.terms.places.reader import PlaceReader

__all__ = ["PlaceReader"]
