"""What is known about single words: TextBlob's lexicon, our word lists and the museum terms."""

import re
import tomllib
import warnings
from functools import cache
from importlib.resources import files
from string import ascii_lowercase
from typing import Any

lazy from textblob.en import lexicon

from museumtag.catalog.headers import Facet
from museumtag.terms.thesaurus import Concept, Thesaurus, load_thesaurus

LISTS = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))
WORDS = {name: frozenset(words.split()) for name, words in LISTS.items() if isinstance(words, str)}
FOREIGN = {name: frozenset(words.split()) for name, words in LISTS["foreign"].items() if isinstance(words, str)}

_ABSTRACT = re.compile(r"\w{2}(tion|sion|ment|ness|ity|ism|ance|ence|ency|ancy|ology|ography|ship|hood|istic|ing)$")
_LONGEST_SCRAP = 3  # letters
_SHOWN = WORDS["seen"] | WORDS["nouns"] | WORDS["parts"]
_SPELT_LENGTH = range(6, 16)  # a shorter word is one slip away from too many others


class Terms:
    """What the museum terms say about an English word."""

    def __init__(self, thesaurus: Thesaurus | None = None) -> None:
        self._thesaurus = thesaurus or load_thesaurus()
        self._known: dict[str, tuple[Concept, ...]] = {}

    def _concepts(self, word: str, *facets: Facet) -> list[Concept]:
        if word not in self._known:
            self._known[word] = tuple(self._thesaurus.index("en").named(word))
        return [concept for concept in self._known[word] if concept.facet in facets]

    def _is_kind_of(self, concept: Concept, kinds: frozenset[str]) -> bool:
        return any(each.label in kinds for each in (concept, *self._thesaurus.ancestors(concept)))

    def is_thing(self, word: str) -> bool:
        return bool(self._concepts(word, Facet.OBJECT_TYPE, Facet.SUBJECT))

    def is_object(self, word: str) -> bool:
        return bool(self._concepts(word, Facet.OBJECT_TYPE))

    def is_subject(self, word: str) -> bool:
        return bool(self._concepts(word, Facet.SUBJECT))

    def is_creature(self, word: str) -> bool:
        return any(self._is_kind_of(each, WORDS["creatures"]) for each in self._concepts(word, Facet.SUBJECT))

    def is_medium(self, word: str) -> bool:
        """A material, a technique or a kind of picture, and nothing else: `mica` and `photogravure`, not `horn`."""
        if word in WORDS["media"]:
            return True
        kinds = self._concepts(word, Facet.OBJECT_TYPE)
        is_making = bool(kinds or self._concepts(word, Facet.MATERIAL, Facet.TECHNIQUE))
        is_picture = all(self._is_kind_of(each, WORDS["generic"]) for each in kinds)
        return is_making and is_picture and not self.is_subject(word) and singular(word) not in _SHOWN

    def is_unseen(self, word: str) -> bool:
        """Whether no box could go round it."""
        if len(word) < 2 and word.isascii():
            return True
        word = word if self.is_thing(word) else respelt(word)
        forms = {word, singular(word), singular(word.rpartition("-")[2])}
        lists = [WORDS["generic"], WORDS["unseen"], FOREIGN["unseen"]]
        lists += [] if self.is_thing(word) else [WORDS["groups"]]  # "a gold chain", "the Holy Family"
        if any(forms & words for words in lists) or any(map(self.is_medium, forms)):
            return True
        return bool(_ABSTRACT.search(singular(word))) and not forms & _SHOWN and not self.is_thing(word)

    def is_scrap(self, word: str) -> bool:
        """A short word that is no known noun: a slip, or the end of a text that was cut off."""
        is_known = tags().get(word, "").startswith("NN") or word in _SHOWN or self.is_thing(word)
        return len(word) <= _LONGEST_SCRAP and not is_known


@cache
def tags() -> dict[str, str]:
    """Each word's commonest part of speech, from Brill's tagger."""
    with warnings.catch_warnings(action="ignore"):
        entries: Any = lexicon
        return dict(entries.items())


def singular(word: str) -> str:
    """Of a lower-case noun. A word that is not clearly a plural is left alone."""
    lexicon = tags()
    if word in LISTS["plurals"]:
        return str(LISTS["plurals"][word])
    if word.endswith("men") and word[:-3] + "man" in lexicon:
        return word[:-3] + "man"
    if not word.endswith("s") or word.endswith(("ss", "us", "is")) or lexicon.get(word) == "NN":
        return word
    if word not in lexicon and lexicon.get(word.title()) == "NNP":
        return word
    forms = [
        re.sub(*change, word) for change in (("ies$", "y"), ("(?<=[sxzho])es$", ""), ("ves$", "f"), ("ves$", "fe"))
    ]
    forms.insert(1 if word.endswith(("ies", "sses")) else 0, word[:-1])
    known = [form for form in forms if form != word and (form in lexicon or form in WORDS["nouns"])]
    otherwise = word[:-2] if word.endswith("sses") else word[:-1]
    return min(known, key=lambda form: lexicon.get(form, "NN") != "NN", default=otherwise)


def is_action(word: str) -> bool:
    """Whether it is a verb for what things do in pictures, as in "stand" or "stands"."""
    return not WORDS["actions"].isdisjoint(
        (word, word.removesuffix("s"), re.sub("ies$", "y", word), word[:-2] * word.endswith("hes"))
    )


def can_be_verb(word: str) -> bool:
    stem = singular(word)
    return any(tags().get(form, "").startswith("VB") for form in (stem + "ed", stem + "d", stem + stem[-1] + "ed"))


@cache
def respelt(word: str) -> str:
    """The known word that an unknown one is a slip for, such as "foreground" for "forground"; else itself."""
    lexicon = tags()
    if len(word) not in _SPELT_LENGTH or not word.isalpha() or word in lexicon or singular(word) in lexicon:
        return word
    cuts = [(word[:place], word[place:]) for place in range(1, len(word))]
    swapped = [start + end[1] + end[0] + end[2:] for start, end in cuts if len(end) > 1]
    longer = [start + letter + end for start, end in cuts for letter in ascii_lowercase]
    return next((each for each in (*swapped, *longer) if each in lexicon), word)
