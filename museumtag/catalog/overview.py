"""The facts about a collection that `inspect` shows."""

from collections import Counter
from typing import Any

from museumtag.catalog.collection import Collection
from museumtag.catalog.roles import Role
from museumtag.catalog.values import is_placeholder

_WITH_VOCABULARY = (Role.DESCRIPTIVE, Role.DATE, Role.ATTRIBUTION)


def overview(collection: Collection) -> dict[str, Any]:
    """Plain data, ready for JSON."""
    catalog, matching = collection.catalog, collection.matching
    unreviewed = Counter(name for _, name in collection.machine_filled)
    columns = []
    for column in catalog.columns:
        judged = collection.roles[column.name]
        counts = Counter(column.cells) if judged.role in _WITH_VOCABULARY else {}
        columns.append(
            {
                "name": column.name,
                "role": judged.role.value,
                "reason": judged.reason,
                "blank": len(column.blanks()),
                "placeholders": sum(count for cell, count in counts.items() if cell and is_placeholder(cell)),
                "unreviewed": unreviewed[column.name],
                "choices": list(column.choices),
            }
        )
    return {
        "rows": len(catalog),
        "excluded": collection.excluded,
        "sheet": catalog.sheet,
        "header_row": catalog.header_row,
        "encoding": catalog.text_format and catalog.text_format.encoding,
        "separator": catalog.text_format and catalog.text_format.separator,
        "id_column": collection.id_column,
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
