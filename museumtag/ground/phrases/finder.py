"""The things that a description says are in the picture, in its own words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from museumtag.ground.boxes import Phrase
from museumtag.ground.phrases.grammar import FOREIGN, WORDS, Kind, Word, is_foreign, is_plural, sentences, singular

MOST_BOXES = 12  # for one phrase
_THINGS = (Kind.NOUN, Kind.NAME)
_ABSTRACT = re.compile(r"\w{2}(tion|sion|ment|ness|ity|ism|ance|ence|ency|ancy|ology|ography|ship|hood)$")
_NAME_PARTICLES = frozenset({"de", "van", "von", "da", "di", "del", "della", "der", "du", "la", "le", "&"})
_NUMBERED = re.compile(r"\.? ?(?:(no\. ?)\d+|\d{1,3}|[IVX]+) ?([.,;)]|$)", re.IGNORECASE)
_FIRM = re.compile(r",? ((&|and) (Co|Sons?)|Ltd|Bros)\b")
_STYLES_OF_ADDRESS = WORDS["honorifics"] | {"saint", "sir", "lady", "lord"}
_CLOSING = {"(": ")", "[": "]"}


@dataclass(frozen=True)
class Parsed:
    phrases: tuple[Phrase, ...]
    visible: str  # the description without its asides
    relations: tuple[tuple[int, int], ...]  # where the words that link two phrases are
    is_foreign: bool


def parse_description(text: str) -> Parsed:
    phrases: dict[str, Phrase] = {}
    relations, visible, foreign = [], [], False
    for sentence in sentences(text):
        foreign |= is_foreign(sentence)
        for clause in _visible_clauses(sentence):
            found = list(_phrases(clause, text))
            for phrase in found:
                phrases[phrase.query] = _merged(phrases.get(phrase.query), phrase)
            if found:
                visible.append(text[clause[0].start : clause[-1].end].rstrip(" ,:.-") + ".")
                first, last = found[0].spans[0][1], found[-1].spans[0][0]
                links = (word for word in clause if word.kind in (Kind.LINK, Kind.VERB, Kind.PARTICIPLE))
                relations += [(word.start, word.end) for word in links if first < word.start < last]
    return Parsed(tuple(phrases.values()), " ".join(visible), tuple(relations), foreign)


def query_for(name: str) -> str:
    """What the models are asked for when a class or a box is called `name`."""
    words = name.casefold().split()
    if len(words) > 1 and words[0] in ("a", "an", "the"):
        del words[0]
    return " ".join([*words[:-1], *map(singular, words[-1:])])


def _is_unseen(word: str) -> bool:
    forms = {word, singular(word), singular(word.rpartition("-")[2])}
    if len(word) < 2 and word.isascii():
        return True
    listed = any(forms & words for words in (WORDS["generic"], WORDS["media"], WORDS["unseen"], FOREIGN["unseen"]))
    return listed or (bool(_ABSTRACT.search(singular(word))) and not forms & WORDS["seen"])


def _merged(earlier: Phrase | None, phrase: Phrase) -> Phrase:
    if earlier is None:
        return phrase
    counts = [each.count for each in (earlier, phrase) if each.count]
    count = max(counts) if counts and (len(counts) == 2 or max(counts) > 1) else None
    return replace(earlier, count=count, spans=earlier.spans + phrase.spans)


def _visible_clauses(sentence: list[Word]) -> Iterator[list[Word]]:
    """The stretches of a sentence outside its asides: credit lines, inscriptions, dates and sizes in brackets."""
    asides = FOREIGN["asides"] if is_foreign(sentence) else WORDS["asides"]
    clause: list[Word] = []
    # What a picture shows is told in the present tense, and its history in the past. Page numbers cite books.
    in_aside, closing = any(word.text in ("was", "were", "had", "did", "p", "pp") for word in sentence), ""
    for place, word in enumerate(sentence):
        if word.text in _CLOSING and not closing:
            inside = sentence[place + 1 :]
            inside = inside[: next((at for at, each in enumerate(inside) if each.text in ")]"), len(inside))]
            if inside and (inside[0].lower == "from" or any(each.text[0].isdigit() for each in inside)):
                closing = _CLOSING[word.text]
        if word.lower in WORDS["resumes"]:
            in_aside = False
        elif _starts_aside(sentence, place, asides) and not closing:
            in_aside = True
        elif in_aside and word.lower == "with" and sentence[place - 1].text in ",)":
            in_aside = False
        if not in_aside and not closing:
            clause.append(word)
        elif clause:
            yield clause
            clause = []
        if word.text == closing:
            closing = ""
    if clause:
        yield clause


def _starts_aside(sentence: list[Word], place: int, asides: frozenset[str]) -> bool:
    word, after = sentence[place], sentence[place + 1 : place + 2]
    if word.lower not in asides:
        return False
    before = sentence[place - 1] if place else None
    # "A stained glass window" and "a king bearing a gift" are in the picture.
    if word.kind is Kind.PARTICIPLE:
        return not (before and before.kind is Kind.ARTICLE and after and after[0].kind is Kind.NOUN)
    return word.lower != "gift" or not before or before.kind is not Kind.ARTICLE or place == 1


def _phrases(clause: list[Word], text: str) -> Iterator[Phrase]:
    in_credit = False
    for start, stop in _chunks(clause):
        words, before = clause[start:stop], [word.lower for word in clause[:start]]
        opener = clause[start - 1] if start else Word("", 0, 0)
        is_name = words[-1].kind is Kind.NAME or not any(word.text.islower() for word in words)
        # "By Smith and Sons, Leeds": a credit runs on through the names that follow it.
        runs_on = in_credit and opener.lower in (",", "and", "or", "of", "?")
        in_credit = is_name and (runs_on or _is_credit(before, words) or bool(_FIRM.match(text, words[-1].end)))
        lead = before[-2:] if opener.kind is Kind.ARTICLE else before[-1:]
        is_gone = any(word.lower in WORDS["gone"] for word in clause[stop : stop + 1])
        if in_credit or is_gone or WORDS["absent"].intersection(lead):
            continue
        while len(words) > 1 and _is_about_making(words[-1]) and words[-2].kind is Kind.NOUN:
            words = words[:-1]
        if len(words) > 1 and words[0].lower == "century":
            words = words[1:]
        head = words[-1]
        # "Mrs Wood" and "Saint Faith" are people, whatever their names mean.
        is_person = is_name and len(words) > 1 and words[0].lower in _STYLES_OF_ADDRESS
        if not is_person and not _is_thing(head, opener, text):
            continue
        in_credit = is_name and len(words) > 1 and head.lower in WORDS["sites"]
        own = text[words[0].start : head.end]
        plural = is_plural(head) and not is_person and not _is_surname(words)
        count = _count(clause[:start]) if plural or head.kind is Kind.NAME else None
        if opener.kind is Kind.NUMBER and opener.text.isalpha():
            count = opener.number
        query = query_for(own) if plural else " ".join(own.casefold().split())
        yield Phrase(own, query, count or (None if plural else 1), ((words[0].start, head.end),))


def _is_thing(head: Word, opener: Word, text: str) -> bool:
    cited = _NUMBERED.match(text, head.end)
    if cited and (cited[1] or head.lower in WORDS["references"]):
        return False
    if singular(head.lower) == "figure" and text.startswith(" of ", head.end):
        return False
    is_counted = singular(head.lower) in WORDS["countable"] and (is_plural(head) or opener.lower in ("a", "an"))
    return is_counted or not _is_unseen(head.lower)


def _is_surname(words: list[Word]) -> bool:
    """As in "Tom Wells", who is not several wells."""
    return len(words) > 1 and words[-2].kind is Kind.NAME and words[-1].text[0].isupper()


def _is_about_making(word: Word) -> bool:
    """As in "river scene" or "button hook silver", where the noun before is the thing."""
    return singular(word.lower) in WORDS["generic"] or word.lower in WORDS["media"]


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


def _chunks(clause: list[Word]) -> Iterator[tuple[int, int]]:
    """Each run of qualifiers and nouns that ends in a noun."""
    start = head = None
    for place, word in enumerate([*clause, Word("", 0, 0)]):
        previous = clause[place - 1] if place else Word("", 0, 0)
        following = clause[place + 1] if place + 1 < len(clause) else Word("", 0, 0)
        after_thing = head == place - 1
        qualifies_noun = following.kind in (*_THINGS, Kind.ADJECTIVE)
        if word.kind is Kind.PARTICIPLE:
            # "A seated woman" and "with turned legs", but not "a woman holding flowers".
            opens = previous.kind in (Kind.ARTICLE, Kind.NUMBER, Kind.ADJECTIVE, Kind.LINK) or (
                previous.lower in ("", ",") and not word.lower.endswith("ing")
            )
            # "A tube lined tile".
            opens |= after_thing and word.lower.endswith("ed") and following.text.islower()
            belongs = opens and qualifies_noun and word.lower not in WORDS["resumes"]
        elif word.kind is Kind.ADJECTIVE and after_thing:
            belongs = qualifies_noun and (previous.lower in WORDS["media"] or word.text[0].isupper())
        elif word.lower in _NAME_PARTICLES and after_thing:
            belongs = previous.text[0].isupper() and following.text[:1].isupper() and word.kind is not Kind.OTHER
        elif word.text in ("the", "of") and after_thing:
            # "John the Baptist" and "Isle of Wight".
            name = previous if word.text == "the" else following
            capitals = previous.text[0].isupper() and following.text[:1].isupper()
            belongs = capitals and name.kind is Kind.NAME and not _is_unseen(previous.lower)
            belongs &= previous.lower != "figure"
        else:
            belongs = word.kind in (*_THINGS, Kind.ADJECTIVE) or (word.kind is Kind.POSSESSIVE and after_thing)
        if belongs:
            start = place if start is None else start
            head = place if word.kind in _THINGS else head
            continue
        if start is not None and head is not None:
            yield start, head + 1
        start = place if word.kind is Kind.ADJECTIVE else None
        head = None
