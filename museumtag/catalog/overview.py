"""The facts about a collection that `inspect` shows."""

import re
from collections import Counter
from typing import Any

from museumtag.catalog.collection import Collection
from museumtag.catalog.roles import Role
from museumtag.catalog.values import is_placeholder, separator_of

_WITH_VOCABULARY = (Role.DESCRIPTIVE, Role.DATE, Role.ATTRIBUTION, Role.UNRECOGNISED)
# HTML or XML, as it is or escaped; rich text; and Excel's escape for a line end.
_MARKUP = re.compile(r"</?[A-Za-z][\w:-]*(\s+[\w:-]+=[^<>]*)?\s*/?>|&(#\w+|[a-zA-Z]{2,8});|\{\\rtf|_x000[AD]_")


def overview(collection: Collection) -> dict[str, Any]:
    """Plain data, ready for JSON."""
    catalog, matching = collection.catalog, collection.matching
    unreviewed = Counter(name for _, name in collection.machine_filled)
    columns = []
    for column in catalog.columns:
        found, counts = collection.roles[column.name], Counter(column.cells)
        has_values = found.role in _WITH_VOCABULARY
        unknown = (count for cell, count in counts.items() if cell and is_placeholder(cell))
        is_shown = has_values or found.role == Role.TEXT
        columns.append(
            {
                "name": column.name,
                "role": found.role.value,
                "reason": found.reason,
                "facet": found.facet and found.facet.value,
                "blank": len(column.blanks()),
                "placeholders": sum(unknown) if has_values else 0,
                "separator": separator_of(column.cells) if has_values and found.role != Role.DATE else None,
                "markup": sum(count for cell, count in counts.items() if _MARKUP.search(cell)) if is_shown else 0,
                "unreviewed": unreviewed[column.name],
                "choices": list(column.choices),
            }
        )
    return {
        "rows": len(catalog),
        "excluded": collection.excluded,
        "exclusions": [
            {"column": each.column, "value": each.value, "spellings": dict(each.spellings)}
            for each in collection.exclusions
        ],
        "sheet": catalog.sheet,
        "header_row": catalog.header_row,
        "encoding": catalog.text_format and catalog.text_format.encoding,
        "separator": catalog.text_format and catalog.text_format.separator,
        "id_column": collection.id_column,
        "caption_column": collection.caption_column,
        "columns": columns,
        "images": {
            "rows_matched": sum(map(bool, collection.pictures)),
            "matched_by": matching.methods,
            "files": matching.files,
            "ambiguous": matching.ambiguous,
            "missing": matching.missing,
            "unused": matching.unused,
            "shared": matching.shared,
        },
    }
