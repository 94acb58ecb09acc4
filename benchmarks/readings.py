"""For each kind of reading, how often it agrees with a column's known cells, and how many blanks it reaches.

Usage: python benchmarks/readings.py CATALOG COLUMN...
"""

import sys
import time
from collections import Counter
from pathlib import Path

from museumtag.catalog.collection import open_collection
from museumtag.catalog.values import is_placeholder
from museumtag.terms.readers import reader_for
from museumtag.terms.statements import Wanted
from museumtag.terms.thesaurus import load_thesaurus


def main(path: Path, names: list[str]) -> None:
    collection = open_collection(path)
    cells = {column.name: column.cells for column in collection.catalog.columns}
    roles = {name: judged.role for name, judged in collection.roles.items()}
    for name in names:
        started = time.process_time()
        reader = reader_for(Wanted(name, cells, roles), load_thesaurus())
        if reader is None:
            sys.exit(f"Nothing reads {name}.")
        known, agreeing, blanks = Counter[str](), Counter[str](), Counter[str]()
        contradicted = 0
        for record, cell in enumerate(cells[name]):
            is_known = bool(cell) and not is_placeholder(cell)
            contradicted += is_known and bool(reader.contradiction(record, cell))
            for best in reader.read(record)[:1]:
                (known if is_known else blanks)[best.kind] += 1
                agreeing[best.kind] += is_known and reader.agrees(best.value, cell)
        print(f"{name}: {contradicted} known cells contradicted, {time.process_time() - started:.2f} s of CPU")
        for kind, _ in (known + blanks).most_common():
            print(f"  {kind}: agrees on {agreeing[kind]} of {known[kind]} known cells, reaches {blanks[kind]} blanks")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2:])
