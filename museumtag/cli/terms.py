"""`museumtag terms`"""

from pathlib import Path

import click

from museumtag.cli import options
lazy from museumtag.cli.console import say, show_table
lazy from museumtag.terms.thesaurus import FACETS, load_thesaurus, write_table

_MOST_SHOWN = 60


@click.command("terms")
@click.argument("words", nargs=-1)
@click.option(
    "--facet",
    type=click.Choice(["material", "object type", "technique", "subject"], case_sensitive=False),
    help="List only these terms.",
)
@click.option("--terms", type=options.FILE, help="Your edited table, to check it or to look terms up in it.")
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Write all the terms to a new CSV file.")
@options.quiet
def command(words: tuple[str, ...], facet: str | None, terms: Path | None, out: Path | None) -> None:
    """Show, search and export the built-in museum terms.

    WORDS are looked for in every language. Edit the table that --out writes, and pass it back with --terms.
    """
    if out and (words or facet):
        raise click.UsageError("--out writes the whole table, as its rows refer to each other. Leave out the search.")
    thesaurus = load_thesaurus(terms)
    if out:
        write_table(thesaurus, out)
        say(f"Wrote {len(thesaurus.concepts):,} terms to {out}. Edit them, and pass the file with --terms.")
        return
    if not words and not facet:
        counts = [(each, len(listed := thesaurus.of(each)), sum(len(c.words) > 1 for c in listed)) for each in FACETS]
        show_table(("Facet", "Terms", "In several languages"), counts)
        say(f"{terms} can be used." if terms else "A language model wrote these terms, and no expert checked them.")
        say("Look one up with `museumtag terms WORD`, or write them all to a table with --out terms.csv.")
        return
    found = [concept for concept in thesaurus.search(" ".join(words)) if facet in (None, concept.facet)]
    if not found:
        say("No term has these words. Write the table with --out terms.csv, and add your own.")
        return
    shown = found[:_MOST_SHOWN] if words else found
    lines = [
        (
            concept.label,
            concept.facet,
            ", ".join(broader.label for broader in thesaurus.ancestors(concept)),
            ", ".join(
                [other.label for other in thesaurus.implied(concept)]
                + [f"usually {other.label}" for other in thesaurus.implied(concept, usually=True)]
            ),
            ", ".join(dict.fromkeys(w for names in concept.words.values() for w in names if w != concept.label)),
        )
        for concept in shown
    ]
    show_table(("Term", "Facet", "Broader", "Implies", "Other words"), lines, text_columns=5)
    if len(shown) < len(found):
        say(f"{len(found) - len(shown):,} more match. Add a word, or --facet.")
