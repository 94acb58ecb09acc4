"""Term lists as people keep them: the terms a column may hold, and the terms never to write."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from pathlib import Path

import regex

from museumtag.catalog.delimited import read_delimited
from museumtag.catalog.text import read_text
from museumtag.catalog.values import Term, value_key, words
from museumtag.catalog.values.lists import split
from museumtag.catalog.values.spelling import UNSPACED
from museumtag.catalog.workbook import is_workbook, open_workbook
from museumtag.errors import MuseumtagError

__all__ = ["Denied", "Term", "read_denied", "read_vocabulary"]

_THESAURUS_FORMATS = {".json", ".jsonld", ".xml", ".rdf", ".ttl", ".nt", ".zip", ".pdf", ".docx"}
_LINES_ABOVE_HEADINGS = 10
_LANGUAGE = r"(?:[ _@(]+(?:[a-z]{2}|english|french)\)?)?"
_SYNONYM_HEADING = re.compile(
    r"(?:skos:)?(?:s[iy]n[oóô]n[iy]e?m\w*|синоним\w*|同[义義][词詞語]|"
    r"alias(?:es)?|variant\w*|used? for|uf|also known as|alternatives?|"
    rf"(?:alt|alternat(?:e|ive)|hidden|non ?preferred|other)[ _]?(?:label|term|name|spelling)s?)[ _\d]*{_LANGUAGE}"
)
_URI_HEADING = re.compile(r"(?:\w+[ _])?(?:uri|url|iri)|link")
_DESCRIPTION_HEADING = re.compile(
    rf"(?:skos:)?(?:description|definition|(?:scope[ _]?)?note|prompt)s?[ _\d]*{_LANGUAGE}"
)
_LABEL_HEADINGS = [  # the surest first
    re.compile(rf"(?:skos:)?(?:pref(?:erred)?[ _]?(?:label|term|name)s?|natural order|vorzugsbegriff){_LANGUAGE}"),
    re.compile(
        rf"(?:aat[ _]|getty )?(?:label|term|descriptor)s?{_LANGUAGE}|"
        "term(?:es?|in[ei]|en|o)|término|begriffe?|bezeichnung|термин|用語|术语"
    ),
    re.compile(
        r"(?:(?:object[ _]|class[ _])?(?:name|type)|value|word|keyword|concept|material|technique|subject|tag|place)s?|"
        "class(?:es)?|medium|category|classification|vocabulary"
    ),
]
_SURE_HEADINGS = [_SYNONYM_HEADING, _URI_HEADING, _DESCRIPTION_HEADING, *_LABEL_HEADINGS[:2]]
_URI = re.compile(r"<?([a-z]+:[^\s<>]+)>?")
_NUMBERING = re.compile(r"[\d.]+")
_TAGGED_WITH_LANGUAGE = re.compile(r'"?(.+?)"?@[a-z]{2}(?:-\w+)?')
_DESCRIBED = regex.compile(r": (?=\S+(?: \p{Ll}\S*){3})")
_BULLET = re.compile(r"^[-*•–]\s+")
_NO_TERM = re.compile(r"#(?:\s|#|$)|```|[-=_*]{3,}$")  # a comment, or what frames pasted text
_WORD = regex.compile(rf"[{UNSPACED}]|[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]+", regex.V1)


@dataclass(frozen=True)
class Denied:
    """`text in denied` is true of a denied term in any spelling, alone or as whole words within the text."""

    phrases: frozenset[tuple[str, ...]] = frozenset()

    def __contains__(self, text: str) -> bool:
        parts = _phrase(text)
        return any(parts[at : at + length] in self.phrases for length in self._lengths for at in range(len(parts)))

    @cached_property
    def _lengths(self) -> set[int]:
        return set(map(len, self.phrases))


def _phrase(text: str) -> tuple[str, ...]:
    key = value_key(text)
    return tuple(_WORD.findall(key)) or (key,)


def read_denied(path: Path) -> Denied:
    """The terms of a list, synonyms included, as things never to write."""
    texts = [text for term in read_vocabulary(path) for text in (term.label, *term.synonyms)]
    if len(texts) == 1:  # the whole list typed on one line
        texts = re.split("[,;|]", texts[0])
    return Denied(frozenset(_phrase(text) for text in texts if text.strip()))


def read_vocabulary(path: Path) -> list[Term]:
    """A text file with one term a line, or a table of label, synonyms and URI, with or without headings."""
    lines = [[_tidy(cell) for cell in line] for line in _read_lines(path)]
    lines = [line for line in lines if any(line) and not _NO_TERM.match(line[0])]
    headings, lines = _take_headings(lines)
    columns = list(zip_longest(*lines, fillvalue=""))
    headings += [""] * (len(columns) - len(headings))
    filled = [place for place, cells in enumerate(columns) if any(cells)]
    uris = [place for place in filled if _URI_HEADING.fullmatch(headings[place]) or _all(_URI, columns[place])]
    texts = [place for place in filled if place not in uris]
    texts = [place for place in texts if not _all(_NUMBERING, columns[place])] or texts
    synonyms = [place for place in texts if _SYNONYM_HEADING.fullmatch(headings[place])]
    descriptions = [place for place in texts if _DESCRIPTION_HEADING.fullmatch(headings[place])]
    texts = [place for place in texts if place not in synonyms + descriptions]
    if not texts:
        raise MuseumtagError(
            f"{path} lists no terms. Give one term a line, or a table with the columns label, synonyms and uri."
        )
    label = next((place for names in _LABEL_HEADINGS for place in texts if names.fullmatch(headings[place])), texts[0])
    if not any(headings):
        descriptions = [place for place in texts[1:] if _is_prose(columns[place])]
        synonyms = [place for place in texts[1:] if place not in descriptions]
    return _merge(
        Term(
            line[label],
            tuple(synonym for place in synonyms for synonym in _synonyms(line[place], line[label])),
            next((line[place].strip("<>") for place in uris if line[place]), ""),
            "\n".join(line[place] for place in descriptions if line[place]),
        )
        for line in zip(*columns)
        if line[label]
    )


def _read_lines(path: Path) -> list[list[str]]:
    if not path.is_file():
        raise MuseumtagError(f"There is no term list at {path}. Check the name and the folder.")
    if path.suffix.lower() in _THESAURUS_FORMATS:
        raise MuseumtagError(
            f"{path} is not a list or a table. Export the terms as CSV, with the columns label, synonyms and uri."
        )
    if is_workbook(path):
        with open_workbook(path) as workbook:
            sheets = (workbook.grid(name).lines for name in workbook.visible)
            return list(next(filter(None, sheets), {}).values())
    text = read_text(path)
    if path.suffix.lower() in (".csv", ".tsv") and not _is_one_column(text):
        return list(read_delimited(path)[0].lines.values())
    if "\t" in text:
        return [line.split("\t") for line in text.splitlines()]
    # `jug: a pot with a spout` describes a term. In `maker: Old Anvil Works` the colon is part of it.
    return [_DESCRIBED.split(line, maxsplit=1) for line in text.splitlines()]


def _is_one_column(text: str) -> bool:
    """Where Excel separates cells with semicolons, it saves `Chair, Rocking` without quotation marks."""
    headings, _ = _take_headings([text.partition("\n")[0].split(",")])
    return len(headings) < 2 and not re.search(r'[;\t"]|,(?! )|://', text)


def _tidy(cell: str) -> str:
    cell = _BULLET.sub("", cell.strip())
    tagged = _TAGGED_WITH_LANGUAGE.fullmatch(cell)
    return tagged[1] if tagged else cell


def _all(pattern: re.Pattern[str], cells: Sequence[str]) -> bool:
    return all(pattern.fullmatch(cell) for cell in cells if cell)


def _is_prose(cells: Sequence[str]) -> bool:
    """Whether a column holds descriptions: most of its cells have four or more words without a list separator."""
    lengths = [max(len(part.split()) for part in re.split("[|;,]", cell)) for cell in cells if cell]
    return 2 * sum(length >= 4 for length in lengths) > len(lengths)


def _take_headings(lines: list[list[str]]) -> tuple[list[str], list[list[str]]]:
    """The heading line, if there is one, and the lines after it. Titles may stand above it, and look like one."""
    found, is_below_table = -1, False
    for place, line in enumerate(lines[:_LINES_ABOVE_HEADINGS]):
        if any(_URI.fullmatch(cell) and "//" in cell for cell in line):
            break
        headings = [value_key(cell) for cell in line if cell]
        known = sum(_is_any(heading, [*_SURE_HEADINGS, *_LABEL_HEADINGS]) for heading in headings)
        sure = sum(_is_any(heading, _SURE_HEADINGS) for heading in headings)
        # Below the first line, `material` and `label` are terms like any other.
        if not place:
            is_heading = known > 0
        elif is_below_table:
            is_heading = sure > 1
        elif len(headings) == 1:
            is_heading = _is_any(headings[0], _LABEL_HEADINGS[:2]) and not headings[0].startswith("label")
        else:
            is_heading = sure > 0 or known > 1
        if is_heading:
            found = place
        is_below_table |= len(headings) > 1
    return [value_key(cell) for cell in lines[found]] if found >= 0 else [], lines[found + 1 :]


def _is_any(heading: str, patterns: Iterable[re.Pattern[str]]) -> bool:
    return any(pattern.fullmatch(heading) for pattern in patterns)


def _synonyms(cell: str, label: str) -> list[str]:
    for separator in "|;\n":
        if separator in cell:
            return split(cell, separator)
    # `chairs, rocking` is the label turned round, not two synonyms of it.
    inverted = sorted(word[:4] for word in words(cell)) == sorted(word[:4] for word in words(label))
    return [cell] if cell and inverted else split(cell, ",")


def _merge(terms: Iterable[Term]) -> list[Term]:
    """One term a label: exports repeat the label for each synonym. A label with two URIs keeps neither."""
    alike: dict[str, list[Term]] = {}
    for term in terms:
        alike.setdefault(value_key(term.label), []).append(term)
    merged = []
    for same in alike.values():
        uris = {term.uri for term in same if term.uri}
        synonyms = dict.fromkeys(synonym for term in same for synonym in term.synonyms)
        description = "\n".join(dict.fromkeys(term.description for term in same if term.description))
        merged.append(Term(same[0].label, tuple(synonyms), uris.pop() if len(uris) == 1 else "", description))
    return merged
