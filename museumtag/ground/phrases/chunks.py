"""Noun phrases among tagged words."""

from collections.abc import Iterator

from museumtag.ground.phrases.grammar import NO_WORD, Kind, Word
from museumtag.ground.phrases.lexicon import WORDS, Terms

_THINGS = (Kind.NOUN, Kind.NAME)
_NAME_PARTICLES = frozenset({"de", "van", "von", "da", "di", "del", "della", "der", "du", "la", "le", "&"})


def noun_chunks(clause: list[Word], terms: Terms) -> Iterator[tuple[int, int]]:
    """Each run of qualifiers and nouns that ends in a noun."""
    start = head = None
    for place, word in enumerate([*clause, NO_WORD]):
        previous = clause[place - 1] if place else NO_WORD
        following = clause[place + 1] if place + 1 < len(clause) else NO_WORD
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
            belongs = capitals and name.kind is Kind.NAME and not terms.is_unseen(previous.lower)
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
