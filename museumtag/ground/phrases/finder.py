"""The things that a description says are in the picture, in its own words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from museumtag.ground.boxes import MOST_BOXES, Phrase
from museumtag.ground.phrases.asides import split_quotations, visible_clauses
from museumtag.ground.phrases.chunks import noun_chunks
from museumtag.ground.phrases.grammar import NO_WORD, Kind, Word, is_foreign, is_in_capitals, is_plural, sentences
from museumtag.ground.phrases.lexicon import WORDS, Terms, singular, tags

_NUMBERED = re.compile(r"\.? ?(?:(no\. ?)\d+|\d{1,3}|[IVX]+) ?([.,;)]|$)", re.IGNORECASE)
_FIRM = re.compile(r",? ((&|and) (Co|Sons?)|Ltd|Bros)\b")
_LOOK_BACK = 12  # words
_LONGEST_INITIALS = 4
_INTRODUCES = re.compile(r"\b(an?|another) $", re.IGNORECASE)
# A noun that only says how: "hand painted", "ankle deep".
_MANNER = re.compile(
    r"hand (\w+ed|written|made|drawn|thrown|sewn|woven)\b|(ankle|knee|waist) (deep|high)\b", re.IGNORECASE
)
_BINOMIAL = re.compile(r"[A-Z][a-z]+ [a-z]+(us|um|ii|is|ae|ata|ica|ana)")  # a species in Latin, beside its English name
_AFTERTHOUGHTS = WORDS["generic"] | WORDS["places"]
_NATIONALITY = re.compile(r"[A-Z]\w+(ican|ian|ese)")
_STYLES_OF_ADDRESS = WORDS["honorifics"] | {"saint", "sir", "lady", "lord"}


@dataclass(frozen=True)
class Parsed:
    phrases: tuple[Phrase, ...]
    visible: str  # the description without its asides
    relations: tuple[tuple[int, int], ...]  # where the words that link two phrases are
    is_foreign: bool


@dataclass(frozen=True)
class _Clause:
    words: list[Word]
    phrases: list[Phrase]
    is_title: bool


def parse_description(text: str, terms: Terms | None = None) -> Parsed:
    """A title may be fanciful, and a quotation is often a title. They count in full only if nothing else is named."""
    terms = terms or _built_in_terms()
    plain, quoted = split_quotations(text)
    told = list(sentences(plain, terms))
    clauses = list(_clauses(told, text, terms)) or list(_clauses(list(sentences(quoted, terms)), text, terms))
    if not all(clause.is_title for clause in clauses):
        opening = clauses[0].phrases[0].spans[0][1] if told and clauses[0].words[0] is told[0][0] else 0
        clauses = [_plain_things(clause, opening, terms) if clause.is_title else clause for clause in clauses]
    relations, visible = [], []
    for clause in clauses:
        if clause.phrases:
            visible.append(text[clause.words[0].start : clause.words[-1].end].rstrip(' ,:.-"“”') + ".")
            first, last = clause.phrases[0].spans[0][1], clause.phrases[-1].spans[0][0]
            links = (word for word in clause.words if word.kind in (Kind.LINK, Kind.VERB, Kind.PARTICIPLE))
            relations += [(word.start, word.end) for word in links if first < word.start < last]
    return Parsed(_once_each(clauses, text), " ".join(visible), tuple(relations), any(map(is_foreign, told)))


def query_for(name: str) -> str:
    """What the models are asked for when a class or a box is called `name`."""
    words = name.casefold().split()
    if len(words) > 1 and words[0] in ("a", "an", "the"):
        del words[0]
    return " ".join([*words[:-1], *map(singular, words[-1:])])


@cache
def _built_in_terms() -> Terms:
    return Terms()


def _clauses(told: list[list[Word]], text: str, terms: Terms) -> Iterator[_Clause]:
    """Those that name something."""
    for sentence in told:
        tells = is_foreign(sentence) or any(word.lower in WORDS["resumes"] or word.text == "a" for word in sentence)
        for words in visible_clauses(sentence):
            if phrases := list(_phrases(words, text, terms)):
                is_title = is_in_capitals(words) and not any(each.text[0].islower() for each in phrases)
                yield _Clause(words, phrases, is_title and not tells)


def _plain_things(title: _Clause, opening: int, terms: Terms) -> _Clause:
    """The title with only its museum terms, its saints, and a sitter's name or rare word that opens the text."""

    def is_plain(phrase: Phrase) -> bool:
        first, head = phrase.query.split()[0].rstrip("."), phrase.noun
        is_rare = phrase.spans[0][0] < opening and not any(word in tags() for word in phrase.query.split())
        is_person = first in _STYLES_OF_ADDRESS and first != head
        return is_person or is_rare or terms.is_thing(head) or terms.is_thing(phrase.query)

    return replace(title, phrases=list(filter(is_plain, title.phrases)))


def _once_each(clauses: list[_Clause], text: str) -> tuple[Phrase, ...]:
    """One phrase for each thing: "the moose", and the "Moose" of the title, are the "large bull moose" again."""
    fullest: dict[str, Phrase] = {}
    for clause in clauses:
        for phrase in () if clause.is_title else clause.phrases:
            head = _head(phrase)
            if head not in fullest or " " not in fullest[head].query:
                fullest[head] = phrase
    phrases: dict[str, Phrase] = {}
    for clause in sorted(clauses, key=lambda clause: clause.is_title):
        for phrase in clause.phrases:
            fuller, start = fullest.get(_head(phrase), phrase), phrase.spans[0][0]
            is_new = " " in phrase.query or _INTRODUCES.search(text, max(0, start - len("another ")), start)
            is_again = clause.is_title or (not is_new and (phrase.count == 1) == (fuller.count == 1))
            key = query_for((fuller if is_again else phrase).query)
            phrases[key] = _merged(phrases.get(key, fuller if is_again else None), phrase)
    return tuple(sorted(phrases.values(), key=lambda phrase: min(phrase.spans)))


def _head(phrase: Phrase) -> str:
    return singular(phrase.noun)


def _merged(earlier: Phrase | None, phrase: Phrase) -> Phrase:
    if earlier is None:
        return phrase
    counts = [each.count for each in (earlier, phrase) if each.count]
    count = max(counts) if counts and (len(counts) == 2 or max(counts) > 1) else None
    spans = earlier.spans if phrase.spans[0] == earlier.spans[0] else earlier.spans + phrase.spans
    return replace(earlier, count=count, spans=spans)


def _phrases(clause: list[Word], text: str, terms: Terms) -> Iterator[Phrase]:
    in_credit = False
    for start, stop in noun_chunks(clause, terms):
        words, earlier = clause[start:stop], clause[max(0, start - _LOOK_BACK) : start]
        before = [word.lower for word in earlier]
        opener = clause[start - 1] if start else NO_WORD
        is_name = words[-1].kind is Kind.NAME or not any(word.text.islower() for word in words)
        # "By Smith and Sons, Leeds": a credit runs on through the names that follow it.
        runs_on = in_credit and opener.lower in (",", "and", "or", "of", "?")
        in_credit = is_name and (runs_on or _is_credit(before, words) or bool(_FIRM.match(text, words[-1].end)))
        lead = before[-2:] if opener.kind is Kind.ARTICLE else before[-1:]
        is_gone = any(word.lower in WORDS["gone"] for word in clause[stop : stop + 1])
        is_gone |= bool(_MANNER.match(text, words[-1].start))
        if in_credit or is_gone or WORDS["absent"].intersection(lead):
            continue
        while len(words) > 1 and _is_about_the_noun_before(words[-1], terms) and words[-2].kind is Kind.NOUN:
            words = words[:-1]
        while len(words) > 1 and words[0].lower in WORDS["quantities"]:
            words = words[1:]
        head = words[-1]
        # "Mrs Wood" and "Saint Faith" are people, whatever their names mean.
        is_person = is_name and len(words) > 1 and words[0].lower in _STYLES_OF_ADDRESS
        if not is_person and not _is_thing(head, opener, text, terms):
            continue
        in_credit = is_name and len(words) > 1 and head.lower in WORDS["sites"]
        own = text[words[0].start : head.end]
        if len(words) > 1 and _NATIONALITY.fullmatch(head.text) and not is_person and opener.kind is not Kind.ARTICLE:
            continue  # "Native American"
        if _BINOMIAL.fullmatch(own) and head.lower not in tags() and not terms.is_thing(head.lower):
            continue
        plural = is_plural(head) and not is_person and not _is_surname(words)
        count = _count(earlier) if plural or head.kind is Kind.NAME else None
        if opener.kind is Kind.NUMBER and opener.text.isalpha():
            count = opener.number
        # "A herd of bison" and "a bison herd" are several bison.
        neighbours = [*before[-2:-1] * (opener.lower == "of"), clause[stop - 1].lower]
        several = plural or any(singular(word) in WORDS["groups"] for word in neighbours)
        query = query_for(own) if plural else " ".join(own.casefold().split())
        yield Phrase(own, query, count or (None if several else 1), ((words[0].start, head.end),))


def _is_thing(head: Word, opener: Word, text: str, terms: Terms) -> bool:
    cited = _NUMBERED.match(text, head.end)
    if cited and (cited[1] or head.lower in WORDS["references"]):
        return False
    if singular(head.lower) in WORDS["likenesses"] | WORDS["groups"] and text.startswith(" of ", head.end):
        return False
    if head.text.isupper() and len(head.text) <= _LONGEST_INITIALS and not terms.is_thing(head.lower):
        return head.lower in tags() and len(head.text) > 2
    if head.kind is Kind.NOUN and not head.ends_term and terms.is_scrap(head.lower):
        return False
    is_counted = singular(head.lower) in WORDS["countable"] and (is_plural(head) or opener.lower in ("a", "an"))
    return is_counted or head.ends_term or not terms.is_unseen(head.lower)


def _is_surname(words: list[Word]) -> bool:
    """As in "Tom Wells", who is not several wells."""
    return len(words) > 1 and words[-2].kind is Kind.NAME and words[-1].text[0].isupper()


def _is_about_the_noun_before(word: Word, terms: Terms) -> bool:
    """As in "river scene", "mountain range" or "button hook silver"."""
    noun = singular(word.lower)
    if word.ends_term:
        return False
    return (
        noun in _AFTERTHOUGHTS or terms.is_medium(word.lower) or (noun in WORDS["groups"] and not terms.is_object(noun))
    )


def _is_credit(before: list[str], words: list[Word]) -> bool:
    lead = [word for word in before if word != "?"][-2:]
    if words[0].lower in ("saint", "st", "christ") or not lead or lead[0] in WORDS["company"]:
        return False
    if lead in (["in", "the"], ["at", "the"], ["from", "the"]):
        return words[-1].kind is Kind.NAME and singular(words[-1].lower) == words[-1].lower
    if lead[-1] == "of":
        return lead[0] in WORDS["makers"] or before[-3:-1] == ["of", "the"]
    return lead[-1] in WORDS["before_names"] and (lead[-1] in ("by", "after") or words[-1].kind is Kind.NAME)


def _count(before: list[Word]) -> int | None:
    """From "two", "a pair of" or "three brown and yellow"."""
    for distance, word in enumerate(reversed(before)):
        if word.kind is Kind.NUMBER and (not distance or word.text.isalpha()):
            return word.number if 1 < (word.number or 0) <= MOST_BOXES else None
        is_filler = word.lower in WORDS["media"] or word.lower in (",", "and", "x", '"')
        if not (is_filler or word.kind in (Kind.ADJECTIVE, Kind.NUMBER) or (word.lower == "of" and not distance)):
            break
    return None
