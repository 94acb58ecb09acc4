"""The stretches of a description that are about the object's history or its text, and not about its looks."""

import re
from collections.abc import Iterator

from museumtag.ground.phrases.grammar import Kind, Word, is_foreign
from museumtag.ground.phrases.lexicon import FOREIGN, LISTS, WORDS

_CLOSING = {"(": ")", "[": "]"}
_QUOTED = re.compile(r'(?<![\w"])["“]([^"“”\n]{1,200})["”]')  # not the inches of 12" x 4"
_HISTORY = re.compile(rf"\b({'|'.join(LISTS['history'])})\b")


def split_quotations(text: str) -> tuple[str, str]:
    """The text without what it quotes, and the quotations alone. Every word keeps its place in both."""
    plain, quoted = list(text), [" "] * len(text)
    for found in _QUOTED.finditer(text):
        start, end = found.span(1)
        quoted[start : end + 1] = f"{found[1]}\n"
        plain[start - 1 : end + 1] = " " * (end - start + 1) + ("." if found[1].endswith(".") else ",")
    return "".join(plain), "".join(quoted)


def visible_clauses(sentence: list[Word]) -> Iterator[list[Word]]:
    """The stretches of a sentence outside its asides: credit lines, inscriptions, dates and sizes in brackets."""
    asides = FOREIGN["asides"] if is_foreign(sentence) else WORDS["asides"]
    clause: list[Word] = []
    in_aside, closing = _is_history(sentence), ""
    for place, word in enumerate(sentence):
        if word.text in _CLOSING and not closing:
            inside = sentence[place + 1 :]
            inside = inside[: next((at for at, each in enumerate(inside) if each.text in ")]"), len(inside))]
            if inside and (inside[0].lower in ("from", "was") or any(each.text[-1].isdigit() for each in inside)):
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


def _is_history(sentence: list[Word]) -> bool:
    """What a picture shows is told in the present tense, and its history in the past or in a cataloguer's words."""
    is_past = any(word.text in ("was", "were", "had", "did", "p", "pp") for word in sentence)
    return is_past or bool(_HISTORY.search(" ".join(word.lower for word in sentence)))
