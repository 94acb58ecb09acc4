"""A text file's bytes as text."""

import codecs
from pathlib import Path

import chardet

from museumtag import progress
from museumtag.catalog.limits import MAX_BYTES
from museumtag.errors import MuseumtagError

BOM = "\ufeff"
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# What Excel saves otherwise. Windows-1250 is left out: a Western file with few accents is taken for it.
_CODE_PAGES = {"cp1252": "Windows-1252", "cp932": "Shift JIS", "gb18030": "GB 18030", "cp949": "Windows-949"}
_CYRILLIC = "cp1251"  # now and then a Western file is taken for it too, so the user is asked


def read_text(path: Path, encoding: str | None = None) -> str:
    """A text file as Excel or Notepad saves it."""
    return decode(path, encoding)[0].lstrip(BOM)


def decode(path: Path, encoding: str | None) -> tuple[str, str]:
    """The text, with any byte order mark, and the encoding that turns it back into the same bytes."""
    if path.stat().st_size > MAX_BYTES:
        raise MuseumtagError(f"{path.name} is larger than {MAX_BYTES / 1e9:g} GB. Split it, or export fewer columns.")
    content = path.read_bytes()
    remedy = "Name its encoding with --encoding (such as cp1250 or utf-16-le), or save it as CSV UTF-8."
    if encoding is None:
        known = [*_UNICODE, *_CODE_PAGES, _CYRILLIC]
        encoding = chardet.detect(content, max_bytes=MAX_BYTES, include_encodings=known, compat_names=False)["encoding"]
        if encoding is None:
            raise MuseumtagError(f"{path.name} does not seem to be text. {remedy}")
        if encoding == _CYRILLIC:
            raise MuseumtagError(
                f"{path.name} may be Cyrillic. Add --encoding cp1251 if so, or cp1252 if it is Western."
            )
        if name := _CODE_PAGES.get(encoding):
            progress.note(f"{path.name} was read as {name}. If its letters look wrong, add --encoding.")
    try:
        encoding = codecs.lookup(encoding).name.removesuffix("-sig").replace("ascii", "utf-8")
        if encoding in ("utf-16", "utf-32"):
            encoding += "-be" if content.startswith(BOM.encode(f"{encoding}-be")) else "-le"
        text = content.decode(encoding)
    except LookupError, UnicodeError:
        raise MuseumtagError(f"{path.name} cannot be read as {encoding}. {remedy}") from None
    if text.count("\0", 0, 1000) > 2:
        raise MuseumtagError(f"{path.name} is not text in {encoding}. {remedy}")
    return text, encoding
