"""The little grammar that finding terms needs: words, their endings, and the small words of each language."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files

LANGUAGES = ("en", "de", "fr", "nl", "es", "it")
HEAD_LAST = frozenset({"en", "de", "nl"})  # a `coin box` is a box, but a `boîte à monnaie` is one too
COMPOUNDING = frozenset({"de", "nl"})

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
WORD = rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]+[\u0300-\u036f]*)+"
_WORD = re.compile(WORD)
_ACCENTS = re.compile("[\u0300-\u036f]")
_LIGATURES = str.maketrans({"œ": "oe", "æ": "ae", "ĳ": "ij"})
_SHORTEST_BASE = 3

# `ending>what it replaces`, tried in this order. Accents are gone by then, so `Krüge` only has to lose its `e`.
_ENDINGS = {
    "en": "s> ies>y es> ves>f ves>fe men>man",
    "de": "n> e> en> s> es> er> ern> em> nen> chen>",
    "fr": "s> x> aux>al aux>ail ee>e ees>e te>t tes>t",
    "nl": "s> en> n> e> je> jes> tje> tjes> pje> eren>",
    "es": "s> es> ces>z ada>ado adas>ado ida>ido idas>ido",
    "it": "i>o i>e e>a i>io chi>co che>ca ghi>go ghe>ga ce>cia ata>ato ate>ato ita>ito inta>into isa>iso ea>eo",
}
_REPLACEMENTS = {language: [rule.split(">") for rule in rules.split()] for language, rules in _ENDINGS.items()}
_PLURALS = {
    "en": [
        (r"(ware|pottery|jewellery|furniture|clothing|equipment|armour|work|wear|[^su]s)$", r"\g<0>"),
        (r"(kni|wi)fe$", r"\1ves"),
        (r"(lea|shel|scar|wol|cal)f$", r"\1ves"),
        (r"\b(wo|fisher|horse)?man$", r"\1men"),
        (r"\bchild$", "children"),
        (r"\b(sheep|deer|fish|cattle|people)$", r"\g<0>"),
        (r"([^aeiou])y$", r"\1ies"),
        (r"(s|x|z|ch|sh)$", r"\1es"),
        (r"$", "s"),
    ],
    "fr": [(r"[sxz]$", r"\g<0>"), (r"al$", "aux"), (r"(au|eu|bijou)$", r"\1x"), (r"$", "s")],
    "es": [(r"[sx]$", r"\g<0>"), (r"z$", "ces"), (r"ón$", "ones"), (r"([aeioué])$", r"\1s"), (r"$", "es")],
    "it": [(r"([cg])a$", r"\1he"), (r"([cg])o$", r"\1hi"), (r"i?[oe]$", "i"), (r"a$", "e")],
}
# British spellings, which the labels have, and their American forms.
AMERICAN = {
    "colour": "color",
    "armour": "armor",
    "harbour": "harbor",
    "fibre": "fiber",
    "centre": "center",
    "theatre": "theater",
    "sceptre": "scepter",
    "sabre": "saber",
    "ochre": "ocher",
    "lustre": "luster",
    "mould": "mold",
    "plough": "plow",
    "jewellery": "jewelry",
    "aluminium": "aluminum",
    "aeroplane": "airplane",
    "enamell": "enamel",
    "modell": "model",
    "stencill": "stencil",
    "grey": "gray",
}
_BRITISH = re.compile("|".join(AMERICAN))


def american(label: str) -> str:
    return _BRITISH.sub(lambda found: AMERICAN[found[0]], label)


def plain(text: str) -> str:
    """Lower case, without accents."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold().translate(_LIGATURES)))


def plain_words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(plain(text)))


def base_forms(word: str, language: str) -> Iterator[str]:
    """What a plain word might be an inflection of. Most of these are no words, so look each one up."""
    for ending, replaced in _REPLACEMENTS[language]:
        if word.endswith(ending) and len(base := word[: -len(ending)] + replaced) >= _SHORTEST_BASE:
            yield base
            if language == "nl" and ending in ("en", "e"):  # potten, schalen, vazen
                last = {"z": "s", "v": "f"}.get(base[-1], base[-1])
                yield base[:-1] if base[-1] == base[-2] else base[:-1] + last
                yield base[:-1] + base[-2] + last


def written_apart[T](phrases: Sequence[tuple[str, T]]) -> Iterator[tuple[str, T]]:
    """English compounds as people also type them: `stone ware`, `tea-cup`."""
    known = {phrase for phrase, _ in phrases}
    words = {word for phrase in known for word in phrase.split()}
    for phrase, meaning in phrases:
        for cut in range(_SHORTEST_BASE, len(phrase) - _SHORTEST_BASE + 1) if phrase.isalpha() else ():
            start, end = phrase[:cut], phrase[cut:]
            if end in words and f"{start} {end}" not in known:
                yield f"{start} {end}", meaning


def plural(label: str, language: str) -> str:
    """The plural of a label. German and Dutch plurals follow no rule, so those labels stay as they are."""
    head = re.match(r".+?(?= of | \(|$)" if language == "en" else r"\S+", label)
    assert head is not None
    for pattern, replacement in _PLURALS.get(language, ()):
        if re.search(pattern, head[0]):
            return re.sub(pattern, replacement, head[0], count=1) + label[head.end() :]
    return label


@cache
def small_words(language: str) -> dict[str, list[str]]:
    """The lists of `words.toml` for one language."""
    return {name: [phrase.replace("_", " ") for phrase in by[language].split()] for name, by in _lists().items()}


@cache
def _lists() -> dict[str, dict[str, str]]:
    listed = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))
    return {name: dict.fromkeys(LANGUAGES, "") | by_language for name, by_language in listed.items()}
