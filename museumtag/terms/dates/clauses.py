"""The words around one date in a text, and how likely they make it the date of the object's making."""

import re
from itertools import pairwise

from museumtag.catalog.dates.tokens import Kind
from museumtag.terms.cues import Cue, cues_in, sense_of, sentence_end, sentence_start
from museumtag.terms.dates.lives import is_round
from museumtag.terms.dates.mentions import Mention

MADE, SET_APART, MENTIONED, DOUBTFUL, OTHER = 0.95, 0.9, 0.7, 0.3, 0.0

_MADE_IN_PASSING = 0.8  # only mentioned, yet ahead of a text's other such dates
_NEAR = 6  # words within which a cue outweighs any that are farther off
_PROSE = 14  # words before a date in its sentence
_LONGEST_MAKING = 12  # years of an exact range, such as 1837-1901, that no word calls the making
_FIRST_LIKELY_YEAR = 1400  # for digits alone
_HISTORIC = 1700  # an earlier year in a title is often that of the event
_FAR_IN = 300  # characters from the start of a text
_QUOTE_REACH = 200  # characters
_SILENT = ("harmless", "number", "preposition", "by", "portrait", "part", "building")  # they count only by their place
_MAKING = ("making", "signed", "design")

_WORD = re.compile(r"[^\W\d_]+")
_CLAUSE = re.compile(r"(?:[^\d,;:()\[\]\"“”„]|\([^()]*\)(?= [a-z]))*")
_ASIDE = re.compile(r"\([^()]*\)")
_NEXT_WORD = re.compile(r"[ -]*([^\W\d_]+)")
_SET_OFF = re.compile(r"(?:^|[,:.(\[!?/–—-]|['’\"”)\]] ) *$")
_QUOTATION = re.compile(r"(?<![^\s:(])(?:[\"“„«»‘]|'(?=\S| {5}))(?:(?![\"”“»«]|['’](?![a-z])).)*(.?)")
_WITH = re.compile(r"\b(?:with|mit|avec|met|con|on) (?:an? |eine[mr] |une? |een )?$")
_OF_ONE = re.compile(r"\bof an? $")
_PAGE = re.compile(r"[a-z]?\)?[,:] (?:s|pp?|abb|taf|fig|pl|kat|cat|bd|vol)\. ?\d")
_SHELF_MARK = re.compile(r"\b(?:nr|no|nummer|number)[.:]* (?:[a-z]{1,4}\.? ){1,2}$")
_OPEN_BRACKET = re.compile(r"\(([^\W\d_]+)[^()]*$")
# A text's first sentence is about the object, as in `Truhe aus dem`, though not in `Foto eines Hauses aus dem`.
_IS_FROM = re.compile(r"\b(?:aus (?:de[mnr] )?(?:jahre?n? |zeit )?|uit (?:de |het )?|from the )$")
_NAME_AND_OF = re.compile(r"\W*(?:[^\W\d_]+[ -]){1,2}(?:von|from|d[eu]|del) ")
_OWNER = re.compile(r"(?<!aus)(?<!mit)(?<! in) (?:eine[rs]|des|van een|of)\b")
_ARTICLES = frozenset({"the", "der", "die", "das", "le", "la", "l", "de", "het", "el", "il"})


class Clause:
    """`text` is plain. `previous` is where the date before this one ends, as each date has its own words."""

    def __init__(self, text: str, mention: Mention, previous: int) -> None:
        self._text, self._mention = text, mention
        self._start = sentence_start(text, mention.start, previous)
        reach = max(mention.start - _QUOTE_REACH, 0)
        before = text[self._start : mention.start]
        self._introduction: str | None = None  # of the quotation that the date stands in
        for quoted in _QUOTATION.finditer(text, reach, mention.start):
            if not quoted[1]:
                self._introduction = text[sentence_start(text, quoted.start()) : quoted.start()]
            elif len(words := quoted[0].strip()) > 2:
                before = before.replace(words[1:-1], " ")  # the words of a title are no cues
        first, comma, rest = before.partition(",")
        if comma and 0 < previous == self._start and _verb(_WORD.findall(first)):
            before = comma + rest  # the verb in `der 1872 gegründeten Brauerei, um 1920` has its date already
        self._before = before
        self._words = _WORD.findall(before)
        self._cues = cues_in(before)
        self._told = [cue for cue in self._cues if cue.sense not in _SILENT]
        after = _CLAUSE.match(text, mention.end, sentence_end(text, mention.end))
        is_open = after and _NEXT_WORD.match(text, mention.end)
        self._following = _WORD.findall(_ASIDE.sub(" ", after[0])) if after and is_open else []
        self._is_exact = mention.period.years < 10 and mention.qualifier is not Kind.ABOUT

    @property
    def is_inscribed(self) -> bool:
        cues = cues_in(self._introduction or "")
        return any(cue.sense == "inscription" for cue in cues)

    def strength(self, is_copy: bool) -> float:
        """`is_copy` tells that the text has called the object a copy of something."""
        if self._is_something_else():
            return OTHER
        strength = self._by_verb(is_copy)
        if strength is None and self.is_inscribed:
            if self._cues[:1] == (Cue("life", 0, True),):
                return DOUBTFUL
            # Whatever an inscription recalls, it was mostly made for the occasion.
            return DOUBTFUL if is_copy else MENTIONED
        if strength is None:
            strength = min([self._by_position(), *map(self._allowed_by, self._cues_that_count())])
            if is_copy and any(cue.sense == "inscription" for cue in self._told):
                strength = min(strength, DOUBTFUL)
        if self._has_another_subject():
            return min(strength, DOUBTFUL)
        if self._is_commentary():
            return _MADE_IN_PASSING if strength == MADE else min(strength, MENTIONED)
        return strength

    def _is_commentary(self) -> bool:
        """Later sentences stray from the object, and a date in brackets there belongs to the word before it."""
        if not self._start or len(self._words) <= 2:
            return False
        return self._before.rstrip().endswith(("(", "[")) or (self._start > _FAR_IN and len(self._words) > _NEAR)

    def _is_something_else(self) -> bool:
        """A number, a measurement or a citation, or the date of a style or of an original."""
        mention, before = self._mention, self._before
        is_numbered = self._cues[:1] == (Cue("number", 0, True),) and not before.rstrip().endswith("(")
        if mention.is_bare and (is_numbered or _SHELF_MARK.search(before) or _PAGE.match(self._text, mention.end)):
            return True
        if (bracket := _OPEN_BRACKET.search(before)) and sense_of(bracket[1]) == "follows":
            return True
        sense = sense_of(self._following[0], "next") if self._following else ""
        return sense == "original" or (sense == "unit" and mention.period.years == 1) or bool(_WITH.search(before))

    def _by_verb(self, is_copy: bool) -> float | None:
        """The strength that a word for making gives, or a verb after the date; None if there is neither."""
        if self._opens_with_origin():
            return SET_APART
        verb = _verb(self._following)
        told = [cue for cue in self._told if cue.sense != "story"]
        nearest = told[0] if told and told[0].sense in _MAKING and verb != "history" else None
        if nearest and (nearest.distance <= _NEAR or (nearest.is_attached and nearest.sense == "making")):
            others = {cue.sense for cue in told[1:] if cue.is_attached}
            if "original" in others:  # `after a painting made in 1650`
                return OTHER
            if "history" in others or (is_copy and nearest.sense == "signed"):
                return DOUBTFUL
            is_open = self._cues[0] == Cue("story", 0, True)  # `produziert ab 1895`
            if is_open or nearest.sense == "design" or nearest.distance > 2 * _NEAR:
                return MENTIONED
            return MADE if nearest.is_attached else SET_APART
        if verb == "making" and not self.is_inscribed:
            return OTHER if any(cue.sense == "original" and cue.is_attached for cue in told) else MADE
        return OTHER if verb == "history" and not self.is_inscribed else None

    def _opens_with_origin(self) -> bool:
        told = [cue for cue in self._cues if cue.sense not in ("preposition", "part", "number", "portrait")]
        if self._start or told or " bis " in self._text[self._mention.start : self._mention.end]:
            return False
        return bool(
            _NAME_AND_OF.fullmatch(self._before) or (_IS_FROM.search(self._before) and not _OWNER.search(self._before))
        )

    def _has_another_subject(self) -> bool:
        """`Die Kirche stammt aus dem 13. Jahrhundert`, or `frame 19th century`, after the text's opening."""
        if not self._start:
            last_clause = _WORD.findall(self._before.rpartition(",")[2]) if "," in self._before else []
            return len(last_clause) == 1 and sense_of(last_clause[0]) == "part"
        subject = self._words[1:3] if self._words[:1] and self._words[0] in _ARTICLES else self._words[:1]
        senses = [sense_of(word) for word in subject]
        return "part" in senses or ("building" in senses and self._words[0] in _ARTICLES)

    def _cues_that_count(self) -> list[Cue]:
        making = next((place for place, cue in enumerate(self._told) if cue.sense in ("making", "signed")), None)
        return self._told[:making]

    def _allowed_by(self, cue: Cue) -> float:
        """The most that the date can be trusted after this cue."""
        is_near = cue.distance <= _NEAR
        if cue.sense in ("life", "history", "original"):
            opens = cue.distance >= len(self._words) - 1 and cue.sense != "original"
            if cue.is_attached or (self._is_exact and (cue.distance <= 2 or opens)):
                return OTHER
            # Dealings are dated to the year, so a century beyond a comma is the object's.
            if self._mention.period.years >= 10 and cue.sense != "original":
                return MADE
            return DOUBTFUL if self._is_exact else MENTIONED
        if cue.sense == "event" and is_near and self._is_exact:
            is_occasion = any(other.sense == "occasion" for other in self._told)
            return OTHER if cue.is_attached and not is_occasion else DOUBTFUL
        if cue.sense in ("event", "shown") and cue.is_attached:
            return DOUBTFUL if self._is_exact and is_near else MENTIONED
        if cue.sense == "story" and cue.is_attached:
            return MENTIONED if any(other.sense in ("occasion", "inscription") for other in self._told) else DOUBTFUL
        if cue.sense in ("follows", "copy"):
            return DOUBTFUL if cue.is_attached and cue.distance > 1 else MENTIONED
        return MENTIONED if self._is_exact and cue.is_attached else MADE

    def _by_position(self) -> float:
        """A date that stands apart from the sentence, as on a label, is the object's own."""
        mention, following = self._mention, self._following
        period = mention.period
        is_set_off = bool(_SET_OFF.search(self._before))
        is_prose = len(self._words) > _PROSE
        is_exact_range = mention.is_bare and period.years > _LONGEST_MAKING and not is_round(period)
        if is_exact_range or (mention.is_bare and period.start < _FIRST_LIKELY_YEAR):
            return DOUBTFUL
        if self._introduction is not None:
            return MENTIONED
        if any(sense_of(word) == "story" for word in following[:2]) or (following and _OF_ONE.search(self._before)):
            return DOUBTFUL
        if self._cues and self._cues[0].distance == 0 and self._cues[0].sense == "preposition" and not is_set_off:
            senses = {cue.sense for cue in self._cues if cue.is_attached}
            if "by" in senses and not following:
                return SET_APART  # `by Anna Holm in 1888`
            is_term = "from" in self._words[-1:] and period.years > 1 and not is_round(period)
            return DOUBTFUL if is_prose or len(following) > _NEAR or "portrait" in senses or is_term else MENTIONED
        if mention.is_bare and period.start < _HISTORIC and not is_set_off:
            return MENTIONED  # `Luther at Worms 1521`
        if not following or following[0] == "von" or sense_of(following[0]) == "by" or mention.qualifier is Kind.ABOUT:
            return SET_APART
        if not mention.is_bare and (len(self._words) <= 2 or is_set_off):
            return SET_APART  # `mid 18th century oak cupboard`
        opens_a_sentence = self._start > 0 and not self._words
        return DOUBTFUL if is_prose or (opens_a_sentence and len(following) > 2) else MENTIONED


def _verb(following: list[str]) -> str:
    """What the verb after a date tells of: `making` or `history`. German and Dutch put it last."""
    for word, after in pairwise([*following, ""]):
        if sense := sense_of(f"{word}_{after}", "verb_last") or sense_of(word, "verb_last"):
            return sense
    return ""
