"""The terms in a text, and the part that each plays there.

In "ivory figure of a horse on a wooden stand" the ivory and the figure are the object, the horse is depicted and the
wood belongs to a part. Small words (`words.toml`) open stretches of text that have one role, and then each term's
nearest neighbours can overrule that.
"""

from collections.abc import Sequence
from enum import Enum, IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

from museumtag.catalog.headers import Facet
from museumtag.terms.languages import HEAD_LAST
from museumtag.terms.senses import ASIDE, BREAKS, UNKNOWN, Sense, Words, sense_index
from museumtag.terms.thesaurus import Concept, Thesaurus

LONGEST_TEXT = 2000  # characters that are read. Beyond them a text has long stopped saying what the object is.
_TEXTS_REMEMBERED = 2**19  # so that the readers of several columns analyse each text once
_LONGEST_RUN = 12  # senses that are looked through for the noun that a material describes
_LONGEST_PREAMBLE = 12  # tokens, such as a maker and a title, before a text says what the object is
_FIRST_WORDS = 3  # tokens of a later sentence that may still say what the object is made of

_BEFORE_APART = BREAKS | {"made_of", "on"}
_AFTER_APART = BREAKS | {"with", "elsewhere"}
_OF = frozenset({"of", "made_of", "on"})
_LISTS = frozenset({"comma", "conjunction"})


class MentionRole(IntEnum):
    OBJECT = 0  # the object itself
    PART = 1  # a part, stand, frame or accessory
    DEPICTED = 2  # shown or written on it
    LIKENESS = 3  # a mere likeness or colour
    NEGATED = 4
    COMPARISON = 5  # another thing: compared, associated, or a name


class Position(Enum):
    APART = auto()  # by itself between punctuation, or after `made of` or `on`
    BEFORE_THING = auto()  # the ivory of `ivory figure`
    BEFORE_WORD = auto()  # the sword of `sword swallower`
    OTHER = auto()


# For each opening word: the role of what follows, and whether that lasts beyond a comma.
_OPENERS = {
    "negates": (MentionRole.NEGATED, False),
    "compares": (MentionRole.COMPARISON, True),
    "shows": (MentionRole.DEPICTED, True),
    "with": (MentionRole.PART, False),
    "elsewhere": (MentionRole.COMPARISON, False),
}
_OPENING_CUES = frozenset({*_OPENERS, "of", "on"})


class Mention(NamedTuple):
    start: int  # text[start:end] are the words; the whole word, for a piece of a compound
    end: int
    concepts: tuple[Concept, ...]  # at most one of each facet: `etching` is an object type and a technique
    role: MentionRole
    leads: bool  # whether it stands where a text says what the object is
    position: Position = Position.OTHER
    is_late: bool = False  # whether it comes after the sentence that says what the object is

    def concept(self, facet: Facet | None) -> Concept | None:
        for concept in self.concepts:
            if concept.facet is facet:
                return concept
        return None


class Analysis(NamedTuple):
    mentions: tuple[Mention, ...]
    roles: bytes  # the MentionRole of each of the text's Tokens, for words that are not in the thesaurus
    opening: int  # the last token of the sentence that says what the object is


class TermFinder:
    """Finds the terms of one language. `Thesaurus.language_of` tells which."""

    def __init__(self, thesaurus: Thesaurus, language: str = "en") -> None:
        self.language = language
        self._head_last = language in HEAD_LAST
        self._capitals_tell = language != "de"
        self._index = sense_index(thesaurus, language)
        self.analyse = lru_cache(_TEXTS_REMEMBERED)(self._analyse)

    def find(self, text: str) -> tuple[Mention, ...]:
        return self.analyse(text).mentions

    def _analyse(self, text: str) -> Analysis:
        words = Words(text[:LONGEST_TEXT], self._index)
        senses, edges = words.senses, words.edges
        roles = _stretches(words)
        if self._capitals_tell and (end := _title_before_maker(words)):
            roles[:end] = bytes([MentionRole.DEPICTED]) * end
        mentions = []
        is_named = has_material = False  # whether the text has said yet what the object is, and what it is made of
        opening = None
        stop = -1
        for place, sense in enumerate(senses):
            if not sense.concepts:
                if "stop" in sense.cues:
                    stop = edges[place][1]
                    if opening is None and (is_named or has_material or stop > _LONGEST_PREAMBLE):
                        opening = stop
                continue
            if "doubtful" in sense.cues and not _is_meant(senses, place):
                continue
            first, last = edges[place]
            is_late = opening is not None
            role = self._role(words, place, MentionRole(roles[last]), is_named or is_late)
            position = self._position(words, place)
            if role is not MentionRole.OBJECT:
                leads = False
            elif not is_late:
                leads = not (is_named and sense.is_material) or _says_made_of(senses, place, position)
            else:
                leads = first - stop <= _FIRST_WORDS and (position is Position.APART or not has_material)
                leads = leads and (sense.is_substance or not is_named)
            if role is MentionRole.OBJECT:
                is_named = is_named or (sense.is_thing and not sense.is_material)
                has_material = has_material or (leads and sense.is_material)
            mentions.append(Mention(*words.tokens.span(first, last), sense.concepts, role, leads, position, is_late))
        return Analysis(tuple(mentions), bytes(roles), stop if opening is None else opening)

    def _position(self, words: Words, place: int) -> Position:
        after = words.senses[place + 1]
        if self._head_last and after.is_thing:
            return Position.BEFORE_THING
        if after is UNKNOWN:
            return Position.BEFORE_WORD if self._head_last else Position.OTHER
        before, after = words.around_run(place)
        return Position.APART if before.cues & _BEFORE_APART and after.cues & _AFTER_APART else Position.OTHER

    def _role(self, words: Words, place: int, around: MentionRole, is_named: bool) -> MentionRole:
        senses = words.senses
        before, sense, after = senses[place - 1 : place + 2]
        if "negates_last" in after.cues:
            return MentionRole.NEGATED
        if "imitates" in before.cues or (sense.is_material and _is_a_colour(senses, place)):
            return MentionRole.LIKENESS
        if "imitates_last" in after.cues and (sense.is_material or not after.concepts):
            return MentionRole.LIKENESS
        if "trade" in after.cues or (sense.is_material and self._is_a_name(words, place)):
            return MentionRole.COMPARISON
        if around is not MentionRole.OBJECT and not (sense.is_substance and _stands_alone(words, place, around)):
            return around
        if sense.is_material:
            return MentionRole.PART if self._is_of_a_part(senses, place, is_named) else MentionRole.OBJECT
        if sense.is_thing and not sense.is_substance:
            if self._head_last and after.is_thing and not after.is_substance:
                return MentionRole.PART  # the teapot of `teapot stand`
            if "part" in sense.cues and (is_named or "conjunction" in before.cues):
                return MentionRole.PART
        return MentionRole.OBJECT

    def _is_a_name(self, words: Words, place: int) -> bool:
        """`Enoch Wood` and `China`, but not `Carved Wood Figure` or `China doll`."""
        before, sense, after = words.senses[place - 1 : place + 2]
        if not self._capitals_tell or after.is_thing or not words.is_capitalised(place):
            return False
        if "place_too" in sense.cues:
            return len(words.tokens.words) > 1
        return "surname_too" in sense.cues and before in (UNKNOWN, ASIDE) and words.is_capitalised(place - 1)

    def _is_of_a_part(self, senses: Sequence[Sense], place: int, is_named: bool) -> bool:
        """`ivory handle`, `handle of ivory`, `Griff: Elfenbein`. The `ivory box` that a text begins with is no part."""
        for ahead in range(place + 1, min(place + _LONGEST_RUN, len(senses) - 1)) if self._head_last else ():
            after = senses[ahead]
            if "part" in after.cues:
                return is_named or not (after.is_thing or senses[ahead + 1].is_thing)
            if not (after.is_substance or "conjunction" in after.cues):
                break
        behind = place - 2 if senses[place - 1].cues & _OF or "colon" in senses[place - 1].cues else place - 1
        if "part" not in senses[behind].cues:
            return False
        return not senses[behind].is_thing or any(sense.is_thing for sense in senses[:behind])


@lru_cache(maxsize=12)
def finder_for(thesaurus: Thesaurus, language: str) -> TermFinder:
    """A finder that is shared, with the texts that it has analysed."""
    return TermFinder(thesaurus, language)


def _is_meant(senses: Sequence[Sense], place: int) -> bool:
    """Whether a word such as `lead` or `or` is the term here."""
    before, sense, after = senses[place - 1 : place + 2]
    if before.cues & BREAKS and after.cues & BREAKS:
        return True
    if sense.is_substance:
        return after.is_thing or after.is_material or (sense.is_material and bool(before.cues & {"of", "made_of"}))
    return before.is_material


def _is_a_colour(senses: Sequence[Sense], place: int) -> bool:
    """`slate grey`, `iron ochre glaze`, and the gold of `red, green and gold`."""
    if senses[place + 1].is_material and "imitates_last" in senses[place + 2].cues:
        return True
    if "colour" in senses[place + 1].cues:
        return not senses[place + 2].is_thing or "colour_too" in senses[place].cues
    if "colour_too" not in senses[place].cues:
        return False
    behind, ahead = place - 1, place + 1
    while senses[behind].cues & _LISTS:
        behind -= 1
    while senses[ahead].cues & _LISTS:
        ahead += 1
    follows_colour = behind < place - 1 and "colour" in senses[behind].cues
    return follows_colour or (
        ahead > place + 1 and "colour" in senses[ahead].cues and not senses[ahead + 1].is_material
    )


def _says_made_of(senses: Sequence[Sense], place: int, position: Position) -> bool:
    """After the object is named: `jug, silver`, `jug of beaten silver`, `jug, silver and glass`, `pichet argent`."""
    if position is Position.APART:
        return True
    behind = place - 1
    while senses[behind].is_substance or senses[behind].cues & {"conjunction", "colour"}:
        behind -= 1
    if senses[behind] in (UNKNOWN, ASIDE):
        behind -= 1
    is_phrase_end = position is Position.OTHER or senses[place + 1].is_substance
    return is_phrase_end and (senses[behind].is_thing or bool(senses[behind].cues & (_OF | {"comma"})))


def _stands_alone(words: Words, place: int, around: MentionRole) -> bool:
    """Whether a material or technique is said of the object after all: "Figure of a monk, carved ivory"."""
    if around is MentionRole.NEGATED:
        return False
    before, after = words.around_run(place)
    if around is MentionRole.DEPICTED and before.cues & {"made_of", "on"}:
        return bool(after.cues & (BREAKS | {"with"}))
    return bool(before.cues & {"comma", "opens"} and after.cues & BREAKS)


def _title_before_maker(words: Words) -> int:
    """How many tokens the title has in `Market Cross at Dusk by J. Smith`, or 0 if the text does not begin so."""
    for place, sense in enumerate(words.senses[1:], 1):
        if "by" in sense.cues:
            end = words.edges[place][0]
            long = [word for word in words.tokens.words[:end] if len(word) > 3 and word.isalpha()]
            is_title = end > 1 and sum(word[0].isupper() for word in long) > max(1, 0.6 * len(long))
            is_product = any(each.is_material for each in words.senses[:place]) and words.senses[place - 1].is_thing
            return end if is_title and not is_product else 0
        if "stop" in sense.cues:
            break
    return 0


def _stretches(words: Words) -> bytearray:
    """The role that the small words give each token."""
    senses, edges = words.senses, words.edges
    roles = bytearray(edges[-1][0] + 1)
    role = lasting = MentionRole.OBJECT
    outside = role, lasting
    is_quoted = False
    for place in range(1, len(senses) - 1):
        first, last = edges[place]
        if now := MentionRole.DEPICTED if is_quoted else role:
            roles[first : last + 1] = bytes([now]) * (last + 1 - first)
        if not (cues := senses[place].cues):
            continue
        if "stop" in cues:
            role = lasting = MentionRole.OBJECT
        elif "comma" in cues:
            role = lasting
        elif "opens" in cues:
            outside = role, lasting
        elif "closes" in cues:
            role, lasting = outside
        elif "quote" in cues:
            is_quoted = not is_quoted
        elif cues & _OPENING_CUES and (opened := _opened(senses, place)):
            if lasting is MentionRole.OBJECT or opened[0] is MentionRole.NEGATED:
                role = opened[0]
                lasting = role if opened[1] else lasting
        elif cues & {"imitates_last", "negates_last"} and senses[place - 1] in (UNKNOWN, ASIDE):
            roles[first - 1] = MentionRole.LIKENESS if "imitates_last" in cues else MentionRole.NEGATED
    return roles


def _opened(senses: Sequence[Sense], place: int) -> tuple[MentionRole, bool] | None:
    before, cues, after = senses[place - 1], senses[place].cues, senses[place + 1]
    for cue, opened in _OPENERS.items():
        if cue in cues:
            return opened
    if "colour" in after.cues or after is ASIDE:
        after = senses[place + 2]
    # `figure of ivory`, but `painting of silver jugs`.
    if after.is_substance and not (after is senses[place + 1] and senses[place + 2].is_thing):
        return None
    if "on" in cues:
        return MentionRole.PART, False
    return (MentionRole.DEPICTED, True) if "image" in before.cues else None
