"""`museumtag inspect`: what museumtag makes of a catalogue, before any model is loaded."""

import json
from pathlib import Path
from typing import Any

import click

from museumtag.cli import options
lazy from museumtag.catalog.collection import Collection
lazy from museumtag.catalog.overview import overview
lazy from museumtag.catalog.roles import Role
lazy from museumtag.catalog.settings import write_settings
lazy from museumtag.cli.console import say, show_table

_LISTED = 10
_USES = {"descriptive": "filled", "date": "filled", "attribution": "suggested", "unrecognised": "suggested"}
_SEPARATORS = {None: "", "\n": "line break"}
_LEFTOVERS = {
    "ambiguous": "Ambiguous, so not used",
    "missing": "Named but not found",
    "unused": "Belonging to no row",
    "shared": "Shared by several rows",
}


@click.command()
@options.collection
@click.option("--json", "as_json", is_flag=True, help="Print everything as JSON, with every list in full.")
@click.option("--init", is_flag=True, help="Write a commented museumtag.toml beside the catalogue, for its options.")
@options.quiet
def command(catalog: Path, as_json: bool, init: bool, **given: Any) -> None:
    """Show each column's role, its blanks, and which pictures match. Loads no model."""
    collection = options.open_given(catalog, given).require_catalog()
    if init:
        say(f"Wrote {_write_settings(collection)}.")
    facts = overview(collection)
    if as_json:
        click.echo(json.dumps(facts, indent=2))
        return
    _show_columns(catalog, facts)
    if any(collection.pictures):
        methods = " and ".join(facts["images"]["matched_by"])
        say(f"{facts['images']['rows_matched']:,} of {facts['rows']:,} rows have a picture, matched {methods}.")
    elif collection.reading.images:
        say(f"No row has a picture. {collection.why_no_pictures()}")
    else:
        say("No pictures were given, so `fill` will work from the cells alone. Add them with --images.")
    for kind, label in _LEFTOVERS.items():
        if names := facts["images"][kind]:
            say(f"\n{label} ({len(names):,}):")
            for name in names[:_LISTED]:
                say(f"  {name}")
            if len(names) > _LISTED:
                say(f"  and {len(names) - _LISTED:,} more; --json lists them all")


def _write_settings(collection: Collection) -> Path:
    """The options just given are set; the rest are examples, from this catalogue if possible."""

    def having(*roles: Role) -> list[str]:
        return [name for name, judged in collection.roles.items() if judged.role in roles]

    given = {name.replace("_", "-"): value for name, value in vars(collection.reading).items()}
    given["exclude"] = ["=".join(pair) for pair in collection.reading.exclude]
    examples = {
        "id-column": collection.id_column,
        "sheet": collection.catalog.sheet,
        "column": having(Role.DESCRIPTIVE, Role.DATE),
        "text-column": having(Role.TEXT),
    }
    return write_settings(collection.catalog.path.parent, given, examples)


def _show_columns(catalog: Path, facts: dict[str, Any]) -> None:
    columns = facts["columns"]
    where = f"{catalog.name}, sheet {facts['sheet']!r}" if facts["sheet"] else catalog.name
    say(f"{where}: {facts['rows']:,} rows and {len(columns):,} columns, with the header on row {facts['header_row']}.")
    if facts["excluded"]:
        say(f"Rows left out by --exclude: {facts['excluded']:,}.")
    if unreviewed := sum(column["unreviewed"] for column in columns):
        say(f"Cells that museumtag filled and nobody has reviewed, which it will not learn from: {unreviewed:,}.")
    lines = [
        (
            column["name"],
            column["role"],
            _USES.get(column["role"], ""),
            column["reason"],
            _SEPARATORS.get(column["separator"], column["separator"]),
            column["blank"],
            column["placeholders"],
        )
        for column in columns
    ]
    show_table(("Column", "Role", "By default", "Why", "Separator", "Blank", "Unknown"), lines, text_columns=5)
    example = next((column["name"] for column in columns if _USES.get(column["role"]) == "suggested"), "NAME")
    say(
        f'To have another column written, name it: `fill --column "{example}"`, or under `column` in museumtag.toml. '
        "Only the columns that you name are then filled."
    )
    if any(column["role"] == "private" for column in columns):
        say("Reports and saved models leave private columns out. Change which with `private` and `public` there.")
    if marked := [f"{column['name']} ({column['markup']:,})" for column in columns if column["markup"]]:
        say(
            f"Some cells hold markup such as <em> or &quot;, in {', '.join(marked)}. A value learned from them is "
            "written with its markup, so export plain text if you can."
        )
    say(f"Objects are identified by {repr(facts['id_column']) if facts['id_column'] else 'their row numbers'}.")
