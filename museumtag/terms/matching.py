"""Finding many phrases at once, in any inflection and inside German and Dutch compounds."""

import html
import re
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from museumtag.terms.languages import COMPOUNDING, WORD, base_forms, plain, plain_words, small_words

_FULL_STOP = r"(?<!\b[^\W\d])(?<!\b(?:St|Mr|Dr|[cC]a|[cC]f|[nN][or]))(?<!\b(?:Mrs|vgl|Vgl|cfr))\.(?!\w)"
_INCHES = r"(?<![\d½¼¾])"
_ENTITY = r"&#?\w+;"
_TOKEN = re.compile(rf"(\d+&quot;|{WORD}|{_FULL_STOP}|{_ENTITY}|[,;:!()\[\]“”«»„\n&|]|{_INCHES}\"|(?<!\S)[-–—]+(?!\S))")
_MEANINGS = ""  # where a node of the trie keeps them; no word is empty
_SHORTEST_PIECE = 3
_SHORTEST_LONE_ENDING = 5  # of a compound whose beginning is unknown; shorter ones end too many other words
_LONGEST_COMPOUND = 40
_LINKS = ("", "s", "n", "en", "e", "er")
_WORDS_REMEMBERED = 300_000


class Hit[T](NamedTuple):
    first: int  # positions among the tokens, both included. The pieces of a compound share one.
    last: int
    meanings: Sequence[T]


class Tokens:
    """The words and punctuation of a text."""

    def __init__(self, text: str) -> None:
        self._pieces = _TOKEN.split(text)
        self.words = self._pieces[1::2]
        self._edges: list[int] = []

    def span(self, first: int, last: int) -> tuple[int, int]:
        self._edges = self._edges or list(accumulate(map(len, self._pieces)))
        return self._edges[2 * first], self._edges[2 * last + 1]


class PhraseIndex[T]:
    """A trie of words. The longest phrase wins, and a word as written comes before what it is an inflection of."""

    def __init__(self, phrases: Iterable[tuple[str, T]], language: str) -> None:
        self.language = language
        self._root: dict[str, Any] = {}
        self._words: set[str] = set()
        self._seen: dict[str, tuple[tuple[str, ...], Sequence[Sequence[T]]]] = {}
        for phrase, meaning in phrases:
            words = plain_words(phrase) or (phrase,)
            self._words.update(words)
            node = self._root
            for word in words:
                node = node.setdefault(word, {})
            if meaning not in node.setdefault(_MEANINGS, []):
                node[_MEANINGS].append(meaning)

    def knows(self, word: str) -> bool:
        """Whether a plain word is a phrase by itself."""
        return bool(self._alone(word))

    def named(self, text: str) -> Sequence[T]:
        """The meanings of the whole text."""
        nodes = [self._root]
        for word in plain_words(text):
            nodes = [node[form] for node in nodes for form in self._forms(word) if form in node]
        return [meaning for node in nodes for meaning in node.get(_MEANINGS, ())]

    def find(self, words: Sequence[str]) -> list[Hit[T]]:
        seen, root = self._seen, self._root
        entries = [seen.get(word) or self._learn(word) for word in words]
        hits: list[Hit[T]] = []
        free = 0
        for first, (forms, pieces) in enumerate(entries):
            if first < free or not (forms or pieces):
                continue
            nodes = [root[form] for form in forms if form in root]
            last, longest = first, None
            while nodes:
                for node in nodes:
                    if _MEANINGS in node:
                        longest = Hit(first, last, node[_MEANINGS])
                        break
                last += 1
                if last == len(entries) or not entries[last][0]:
                    break
                nodes = [node[form] for node in nodes for form in entries[last][0] if form in node]
            if longest:
                hits.append(longest)
                free = longest.last + 1
            else:
                hits += [Hit(first, first, meanings) for meanings in pieces]
        return hits

    def _learn(self, written: str) -> tuple[tuple[str, ...], Sequence[Sequence[T]]]:
        if len(self._seen) > _WORDS_REMEMBERED:
            self._seen.clear()
        word = plain(html.unescape(written))
        is_compound = self.language in COMPOUNDING and len(word) <= _LONGEST_COMPOUND and not self._alone(word)
        entry = self._seen[written] = self._forms(word), self._pieces(word) if is_compound else ()
        return entry

    def _forms(self, word: str) -> tuple[str, ...]:
        return tuple(form for form in (word, *base_forms(word, self.language)) if form in self._words)

    def _alone(self, word: str) -> Sequence[T]:
        nodes = (self._root.get(form, {}) for form in self._forms(word))
        return next((node[_MEANINGS] for node in nodes if _MEANINGS in node), ())

    def _pieces(self, word: str) -> list[Sequence[T]]:
        """`Silberbecher` is silver and a beaker, and `Abendmahlskelch` a chalice; `Holzhausen` is nothing."""
        lists = small_words(self.language)
        for cut in range(_SHORTEST_PIECE, len(word) - _SHORTEST_PIECE + 1):
            start, ending = word[:cut], word[cut:]
            if not (head := self._alone(ending)):
                continue
            base = self._forms(ending)[0]
            if base in lists["name_endings"]:
                break
            for link in _LINKS:
                modifier = self._root.get(start.removesuffix(link), {}).get(_MEANINGS)
                if modifier and len(word) > 2 * _SHORTEST_PIECE:
                    return [modifier, head]
            if base in lists["sure_endings"] or len(base) >= _SHORTEST_LONE_ENDING:
                return [*self._beginning(start), head]
        return []

    def _beginning(self, start: str) -> list[Sequence[T]]:
        """The porcelain of `Porzellan-deckel-vase`."""
        for cut in range(len(start) - _SHORTEST_PIECE, _SHORTEST_PIECE, -1):
            if meanings := self._root.get(start[:cut], {}).get(_MEANINGS):
                return [meanings]
        return []
