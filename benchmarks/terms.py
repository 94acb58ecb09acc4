"""How long reading terms takes, on made-up descriptions that all differ.

Usage: python benchmarks/terms.py [ROWS ...]
"""

import random
import sys
import time

from museumtag.catalog.headers import Facet
from museumtag.catalog.roles import Role
from museumtag.terms.readers import reader_for
from museumtag.terms.statements import Wanted
from museumtag.terms.thesaurus import FACETS, load_thesaurus

COLUMNS = {"Material": Facet.MATERIAL, "Object type": Facet.OBJECT_TYPE, "Technique": Facet.TECHNIQUE}
SENTENCE = "Small {technique} {material} {object type} with a {second} handle, showing a {subject}. Chipped, no. {row}."


def catalogue(rows):
    chance, thesaurus = random.Random(rows), load_thesaurus()
    labels = {facet: [concept.label for concept in thesaurus.of(facet)] for facet in FACETS}
    cells = {name: [] for name in ("Description", *COLUMNS)}
    for row in range(rows):
        chosen = {str(facet): chance.choice(words) for facet, words in labels.items()}
        cells["Description"].append(SENTENCE.format(**chosen, second=chance.choice(labels[Facet.MATERIAL]), row=row))
        for name, facet in COLUMNS.items():
            cells[name].append(chosen[facet] if chance.random() < 0.5 else "")
    return cells


def main(sizes):
    roles = {"Description": Role.TEXT} | dict.fromkeys(COLUMNS, Role.DESCRIPTIVE)
    for rows in sizes:
        cells, start = catalogue(rows), time.process_time()
        for name in COLUMNS:
            reader = reader_for(Wanted(name, cells, roles), load_thesaurus())
            statements = sum(len(reader.read(record)) for record in range(rows))
            print(f"{rows:,} rows, {name}: {statements:,} statements, {time.process_time() - start:.1f} CPU s so far")


if __name__ == "__main__":
    main([int(rows) for rows in sys.argv[1:]] or [5_000, 50_000])
