"""Finding the places in a text that may be where its object was made."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from museumtag.terms.cues import cues_in, lowered, sense_of, sentence_end, sentence_start
from museumtag.terms.languages import plain
from museumtag.terms.places.gazetteer import Place, nationalities

MADE, LABELLED, MENTIONED = 0.95, 0.85, 0.6

_ELSEWHERE = {"history", "life", "portrait", "shown", "event", "original", "follows", "occasion", "inscription"}
_LEAD = 20  # characters
_OPENING = 4  # words within which a nationality describes the object itself
_WORD = re.compile(r"[^\W\d_]+")
_CAPITALISED = r"[A-ZÀ-Þ][^\W\d_]+"
_NAME = re.compile(
    rf"(?<![\w-])(?:St\.? )?{_CAPITALISED}(?:[ -](?:(?:on|upon|am|an der|sur|de|of|of the)[ -])?{_CAPITALISED}){{0,3}}"
)
_LAST_WORD = re.compile(r"(?:^|[ -](?:[a-z]+[ -])*)[^ -]+$")
_IN = re.compile(r"\b(in|at|a|en|au|aux|te|nel|nella|from|aus|uit) (?:the |de[mnr] |el )?$")
_OPENS = re.compile(r"(?:^|[,;:(]|\. )\s*(?:(?:probably|possibly|wohl|vermutlich) )?$")
_CLOSES = re.compile(r"\s*(?:[,;.)(]|$)")
_DATE_NEXT = re.compile(r",? (?:(?:c|ca|um|circa|vers|about|early|mid|late|anfang|mitte|ende)\.? ?)?\d")
_TITLE_BY = re.compile(r" [A-Z][^,.;]{0,60} by ")  # `Dutch Water Wheel by`
_NEXT_WORD = re.compile(r"[ -]?([^\W\d_]*)")


class PlaceMention(NamedTuple):
    place: Place
    strength: float
    quote: str
    is_adjective: bool = False


def find_places(cell: str, look_up: Callable[[str, bool], Place | None], is_title: bool) -> Iterator[PlaceMention]:
    """`look_up` takes a name, and whether its setting is clear enough for it to be any town at all."""
    text = lowered(cell)
    if not is_title:  # a title tells what is shown
        yield from _nationalities(cell, text)
    for name in _NAME.finditer(cell):
        strength = _strength(text, *name.span())
        if not strength or (is_title and strength != MADE):
            continue
        is_clear = strength == MADE or (name.start() > 0 and bool(_DATE_NEXT.match(text, name.end())))
        words = name[0]
        while words:
            if place := look_up(words, is_clear):
                yield PlaceMention(place, strength, words)
                break
            # In `made in Sheffield England` the name runs on into other words.
            words = "" if strength == LABELLED else _LAST_WORD.sub("", words)


def _strength(text: str, start: int, end: int) -> float:
    """How likely it is that a place named here is that of the making; 0 if not at all."""
    lead = text[max(start - _LEAD, 0) : start]
    preposition = _IN.search(lead)
    is_set_off = bool(_OPENS.search(lead) and (_DATE_NEXT.match(text, end) or _CLOSES.match(text, end)))
    if not (preposition or is_set_off or _follows_making(lead)):
        return 0
    cues = [cue for cue in cues_in(text[sentence_start(text, start) : start]) if cue.sense not in ("preposition", "by")]
    nearest = cues[0].sense if cues and cues[0].is_attached else ""
    following = _WORD.findall(text, end, sentence_end(text, end))[:4] if preposition else []
    verb = next(filter(None, (sense_of(word, "verb_last") for word in following)), "")
    if verb == "history" or nearest in _ELSEWHERE:
        return 0
    if "making" in (verb, nearest):
        return MADE
    if preposition:
        return MENTIONED if preposition[1] in ("from", "aus", "uit") else 0
    return MENTIONED if any(cue.sense in _ELSEWHERE for cue in cues) else LABELLED


def _follows_making(before: str) -> bool:
    """`hallmarked Birmingham`."""
    return sense_of(before.rstrip().rpartition(" ")[2]) == "making"


def _nationalities(cell: str, text: str) -> Iterator[PlaceMention]:
    known = nationalities()
    if known.keys().isdisjoint(_WORD.findall(text)):
        return
    for position, word in enumerate(_WORD.finditer(text)):
        quote = cell[word.start() : word.end()]
        place = known.get(plain(word[0]))
        next_word = _NEXT_WORD.match(text, word.end())
        if not place or quote == "polish" or (next_word and sense_of(next_word[1], "next")):
            continue
        before = text[sentence_start(text, word.start()) : word.start()]
        if any(cue.is_attached and cue.sense in _ELSEWHERE for cue in cues_in(before)):
            continue
        is_alone = _CLOSES.match(text, word.end()) or _DATE_NEXT.match(text, word.end())
        opens = position < _OPENING and not re.search(r"\b(?:of|with|mit|avec|eine[rs]|des)\b", before)
        is_title = _TITLE_BY.match(cell, word.end())
        yield PlaceMention(
            place, LABELLED if is_alone or (opens and not is_title) else MENTIONED, quote, is_adjective=True
        )
