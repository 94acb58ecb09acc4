"""`museumtag.toml` beside a catalogue: what its owner would otherwise have to say every time."""

import json
import os
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from museumtag.errors import MuseumtagError

NAME = "museumtag.toml"
# Each setting's explanation, and an example that also gives its type.
EXPLAINED: dict[str, tuple[str, object]] = {
    "images": ("The folder of pictures. Paths start from this file's folder.", "images"),
    "sheet": ("The sheet that holds the catalogue.", "Objects"),
    "encoding": ("The text encoding of a CSV file.", "cp1252"),
    "id-column": ("The column that identifies each object.", "Accession number"),
    "image-column": ("The column that names the pictures.", "Image"),
    "media": ("A second table that links identifiers to pictures.", "media.csv"),
    "exclude": ("Rows that are never read, learned from or shown.", ["Access=restricted"]),
    "private": ("Columns that are never quoted in a report or kept in a saved model.", ["Find-spot"]),
    "public": ("Columns that only look private, such as notes that describe the object.", ["Notes"]),
    "column": ("The columns to fill and audit. Columns named here are written, makers included.", ["Material"]),
    "always-applies": ("Columns that every object has, as it has a material, a type and a date.", ["Technique"]),
    "text-column": ("The columns whose phrases `ground` looks for.", ["Description"]),
    "group-column": ("The column that says which objects are one lot.", "Acquisition"),
    "vocabulary": ("The only terms allowed in a column.", ["Material=materials.csv"]),
    "separator": ("What parts several values in a cell.", ["Subject=;"]),
    "deny": ("A list of terms never to write.", "denied.txt"),
    "terms": ("Your edited copy of the built-in terms.", "terms.csv"),
    "precision": ("The share of written cells that must be right.", 0.9),
}
_PATHS = ("images", "media", "deny", "terms")
_PAIRS = ("exclude", "vocabulary", "separator")


@dataclass(frozen=True)
class Settings:
    """The file's settings, with its paths made whole. What a command or a caller gives comes first."""

    images: Path | None = None
    sheet: str | None = None
    encoding: str | None = None
    id_column: str | None = None
    image_column: str | None = None
    media: Path | None = None
    exclude: tuple[tuple[str, str], ...] = ()
    private: Sequence[str] = ()
    public: Sequence[str] = ()
    column: Sequence[str] = ()
    always_applies: Sequence[str] = ()
    text_column: Sequence[str] = ()
    group_column: str | None = None
    vocabulary: Mapping[str, Path] = field(default_factory=dict)
    separator: Mapping[str, str] = field(default_factory=dict)
    deny: Path | None = None
    terms: Path | None = None
    precision: float | None = None

    def given(self) -> list[str]:
        return [name.replace("_", "-") for name, value in vars(self).items() if value]


def read_settings(folder: Path) -> Settings:
    """The settings of the catalogues in `folder`; none if it has no such file."""
    path = folder / NAME
    if not path.is_file():
        return Settings()
    try:
        settings = tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise MuseumtagError(
            f"{path} cannot be read: {error}. Save it as UTF-8, with text in quotes and / in paths."
        ) from None
    return Settings(**{name.replace("-", "_"): _typed(path, name, value) for name, value in settings.items()})


def write_settings(folder: Path, given: Mapping[str, object], examples: Mapping[str, object]) -> Path:
    """A commented file. What is `given` is set; the other settings are shown, with `examples` where there are any."""
    path = folder / NAME
    if path.exists():
        raise MuseumtagError(f"{path} is there already. Edit it, or delete it to start again.")
    lines = ["# museumtag reads this for every catalogue in this folder. Remove the # before a setting to use it."]
    for setting, (explanation, example) in EXPLAINED.items():
        if isinstance(value := given.get(setting), Path):
            near = value.resolve().is_relative_to(folder.resolve())
            value = Path(os.path.relpath(value, folder) if near else value.resolve()).as_posix()
        text = json.dumps(value or examples.get(setting) or example, ensure_ascii=False)
        lines += ["", f"# {explanation}", f"{'' if value else '# '}{setting} = {text}"]
    path.write_text("\n".join(lines) + "\n", "utf-8")
    return path


def _typed(path: Path, setting: str, value: Any) -> Any:
    if setting not in EXPLAINED:
        raise MuseumtagError(f"{path} has no setting called {setting!r}. Choose from {', '.join(EXPLAINED)}.")
    example = EXPLAINED[setting][1]
    if isinstance(example, list) and isinstance(value, str):
        value = [value]
    fits = isinstance(value, type(example))
    if fits and isinstance(value, list):
        fits = all(isinstance(each, str) and ("=" in each or setting not in _PAIRS) for each in value)
    if not fits:
        raise MuseumtagError(f"In {path}, write {setting} like this: {setting} = {json.dumps(example)}")
    if setting in _PATHS:
        return path.parent / value
    if setting not in _PAIRS:
        return value
    pairs = tuple(tuple(each.split("=", 1)) for each in value)
    if setting == "vocabulary":
        return {column: path.parent / file for column, file in pairs}
    return pairs if setting == "exclude" else dict(pairs)
