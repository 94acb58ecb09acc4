"""Finding any of many names in a text, as whole words."""

import re
from collections.abc import Iterator, Mapping

from museumtag.terms.cues import lowered

_WORD = re.compile(r"[^\W_]+")


def name_key(name: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(lowered(name)))


class Phrases[Meaning]:
    def __init__(self, meanings: Mapping[str, Meaning]) -> None:
        self._meanings = {key: meaning for name, meaning in meanings.items() if (key := name_key(name))}
        self._longest: dict[str, int] = {}  # by first word
        for key in self._meanings:
            self._longest[key[0]] = max(len(key), self._longest.get(key[0], 0))

    def find(self, text: str) -> Iterator[tuple[int, int, Meaning]]:
        """Start, end and meaning of each name in a plain text. Of names that overlap, the first and longest counts."""
        words = _WORD.findall(text) if self._longest else []
        if self._longest.keys().isdisjoint(words):
            return
        spans = [word.span() for word in _WORD.finditer(text)]
        done = 0
        for first, word in enumerate(words):
            if first >= done and word in self._longest:
                for end in range(min(first + self._longest[word], len(words)), first, -1):
                    if (key := tuple(words[first:end])) in self._meanings:
                        yield spans[first][0], spans[end - 1][1], self._meanings[key]
                        done = end
                        break
