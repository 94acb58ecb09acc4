"""`museumtag.toml` beside a catalogue: the options that its owner would otherwise type every time."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from museumtag import progress
from museumtag.errors import MuseumtagError

if TYPE_CHECKING:
    from museumtag.catalog.collection import Collection

NAME = "museumtag.toml"
# Each setting is the option of the same name: its explanation, and an example.
_SETTINGS: dict[str, tuple[str, object]] = {
    "images": ("The folder of pictures. Paths start from this file's folder.", "images"),
    "sheet": ("The sheet that holds the catalogue.", "Objects"),
    "encoding": ("The text encoding of a CSV file.", "cp1252"),
    "id-column": ("The column that identifies each object.", "Accession number"),
    "image-column": ("The column that names the pictures.", "Image"),
    "media": ("A second table that links identifiers to pictures.", "media.csv"),
    "exclude": ("Rows that are never read, learned from or shown.", ["Access=restricted"]),
    "column": ("The columns to fill and audit. Columns named here are written, makers included.", ["Material"]),
    "text-column": ("The columns whose phrases `ground` looks for.", ["Description"]),
    "group-column": ("The column that says which objects are one lot.", "Acquisition"),
    "vocabulary": ("The only terms allowed in a column.", ["Material=materials.csv"]),
    "separator": ("What parts several values in a cell.", ["Subject=;"]),
    "deny": ("A list of terms never to write.", "denied.txt"),
    "precision": ("The share of written cells that must be right.", 0.9),
}
_PATHS = ("images", "media", "deny")


def apply_settings(catalog: Path, options: dict[str, Any]) -> None:
    """The command line wins, except that exclusions add up: typing one must not let the file's rows back in."""
    path, ctx = catalog.with_name(NAME), click.get_current_context()
    if not path.is_file():
        return
    parameters = {parameter.name: parameter for parameter in ctx.command.params}
    used = []
    for setting, value in _read(path).items():
        name = setting.replace("-", "_")
        typed = ctx.get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE
        parameter = parameters.get(name)
        if parameter is None or parameter.multiple != isinstance(value, list) or (typed and name != "exclude"):
            continue
        try:
            value = parameter.process_value(ctx, _from_folder(path.parent, name, value))
        except click.BadParameter as error:
            raise MuseumtagError(f"In {path}, {setting} is wrong: {error.message}") from None
        options[name] = (*options[name], *value) if name == "exclude" else value
        used.append(setting)
    if used:
        progress.note(f"From {path}: {', '.join(used)}.")


def write_settings(collection: "Collection") -> Path:
    """A commented file. The options just given are set; the rest are examples, from this catalogue if possible."""
    import os

    from museumtag.catalog.roles import Role

    path, reading = collection.catalog.path.with_name(NAME), collection.reading
    if path.exists():
        raise MuseumtagError(f"{path} is there already. Edit it, or delete it to start again.")

    def having(*roles: Role) -> list[str]:
        return [name for name, judged in collection.roles.items() if judged.role in roles]

    found = {"id-column": collection.id_column, "sheet": collection.catalog.sheet}
    columns = {"column": having(Role.DESCRIPTIVE, Role.DATE), "text-column": having(Role.TEXT)}
    given = {**vars(reading), "exclude": ["=".join(pair) for pair in reading.exclude]}
    lines = ["# museumtag reads this for every catalogue in this folder. Remove the # before a setting to use it."]
    for setting, (explanation, example) in _SETTINGS.items():
        if isinstance(value := given.get(setting.replace("-", "_")), Path):
            near = value.resolve().is_relative_to(path.parent.resolve())
            value = Path(os.path.relpath(value, path.parent) if near else value.resolve()).as_posix()
        text = json.dumps(value or found.get(setting) or columns.get(setting) or example, ensure_ascii=False)
        lines += ["", f"# {explanation}", f"{'' if value else '# '}{setting} = {text}"]
    path.write_text("\n".join(lines) + "\n", "utf-8")
    return path


def _read(path: Path) -> Mapping[str, Any]:
    import tomllib

    try:
        settings = tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise MuseumtagError(
            f"{path} cannot be read: {error}. Save it as UTF-8, with text in quotes and / in paths."
        ) from None
    for setting, value in settings.items():
        if setting not in _SETTINGS:
            raise MuseumtagError(f"{path} has no setting called {setting!r}. Choose from {', '.join(_SETTINGS)}.")
        example = _SETTINGS[setting][1]
        if isinstance(example, list) and isinstance(value, str):
            value = settings[setting] = [value]
        if not isinstance(value, type(example)) or (isinstance(value, list) and {*map(type, value)} - {str}):
            raise MuseumtagError(f"In {path}, write {setting} like this: {setting} = {json.dumps(example)}")
    return settings


def _from_folder(folder: Path, name: str, value: Any) -> Any:
    if name == "vocabulary":
        return [f"{column}{mark}{folder / file}" for column, mark, file in (each.partition("=") for each in value)]
    return folder / value if name in _PATHS else value
