"""What there is to look for in each picture: the phrases of its row's text, or a fixed list of classes."""

import html
import re
from collections.abc import Sequence
from functools import lru_cache, partial

from museumtag import progress
from museumtag.catalog.collection import Collection
from museumtag.catalog.headers import header_words
from museumtag.catalog.roles import Role
from museumtag.catalog.values import is_placeholder
from museumtag.errors import MuseumtagError
from museumtag.ground.boxes import Described, Phrase
from museumtag.ground.phrases.finder import parse_description, query_for
from museumtag.ground.phrases.lexicon import Terms
from museumtag.images.picture import Picture

_DESCRIBES = re.compile(
    r"\w*(title|description|titel|beschreibung|beschrijving)s?|desc|descr|captions?|abstract|summary|titre|omschrijving"
    r"|titulo|titolo|descripcion|descricao|descrizione|beskriv\w+|tytul|opis|назван\w+|описан\w+|τιτλος|περιγραφη"
)
# "Description.Material" and "Title type" are about something else.
_ABOUT_THE_TEXT = frozenset({"type", "date", "source", "language", "author", "id", "status", "level", "series"})
_REMEMBERED_TEXTS = 4096
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]{0,200}>")
_LINE_BREAK = re.compile(r"<(br|/p|/li|/div)\b[^<>]{0,20}>", re.IGNORECASE)


def text_columns(collection: Collection, given: Sequence[str] = (), required: bool = True) -> list[str]:
    if given:
        return list(dict.fromkeys(collection.catalog.column(name).name for name in given))
    found = []
    for name, judged in collection.roles.items():
        words = header_words(re.split(r"[.:/>]\s*(?=[^\W\d])", name)[-1])
        is_text = judged.role in (Role.TEXT, Role.DESCRIPTIVE, Role.OTHER)
        if is_text and any(map(_DESCRIBES.fullmatch, words)) and not _ABOUT_THE_TEXT.intersection(words):
            found.append(name)
    if not found and required:
        raise MuseumtagError(
            "No title or description column was recognised. Name one with --text-column; "
            f"the columns are: {', '.join(collection.roles)}."
        )
    if found:
        progress.note(f"Reading the descriptions in {', '.join(found)}.")
    return found


def describe_collection(collection: Collection, columns: Sequence[str], terms: Terms | None = None) -> list[Described]:
    """One entry for each picture of each row."""
    cells = [collection.catalog.column(name).cells for name in columns]
    described, foreign = [], 0
    parse = lru_cache(_REMEMBERED_TEXTS)(partial(parse_description, terms=terms))
    with progress.stage("Finding the phrases", len(collection.pictures)) as advance:
        for record, pictures in enumerate(collection.pictures):
            if pictures:
                text = _joined([column[record] for column in cells])
                parsed, row, name = parse(text), collection.catalog.rows[record], collection.ids[record]
                described += [Described(each, text, parsed.phrases, row, name, parsed.visible) for each in pictures]
                foreign += parsed.is_foreign
            advance(1)
    if foreign:
        progress.note(f"{foreign:,} rows have text that seems not to be English. Its phrases are found more roughly.")
    return described


def describe_picture(picture: Picture, text: str, terms: Terms | None = None) -> Described:
    parsed = parse_description(text, terms)
    return Described(picture, text, parsed.phrases, visible=parsed.visible)


def class_phrases(labels: Sequence[str]) -> tuple[Phrase, ...]:
    return tuple({query_for(label): Phrase(label, query_for(label)) for label in labels}.values())


def _joined(cells: Sequence[str]) -> str:
    """A line for each cell, without markup. A title that the description repeats is left out."""
    texts = [_MARKUP.sub("", _LINE_BREAK.sub("\n", html.unescape(cell))).strip() for cell in cells]
    texts = [text for text in dict.fromkeys(texts) if not is_placeholder(text)]
    return "\n".join(text for text in texts if not any(text in other for other in texts if other != text))
