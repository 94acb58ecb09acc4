"""Who a record's text says made its object, spelled as the column spells its makers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from museumtag.catalog.headers import header_words
from museumtag.catalog.values import is_placeholder, read_values
from museumtag.terms.cues import cues_in, lowered, sense_of, sentence_start
from museumtag.terms.phrases import Phrases, name_key
from museumtag.terms.reading import is_title, object_texts, one_for_each_value
from museumtag.terms.statements import Statement, Wanted

# The kinds of statement.
KNOWN_MAKER = "known maker"  # `by A. Holm`, where the column has `Holm, Anna`
NEW_MAKER = "new maker"  # the same, for a name that the column does not have
MENTIONED_MAKER = "mentioned maker"  # a name from the column, with nothing to tell its part

_STRENGTHS = {KNOWN_MAKER: 0.9, NEW_MAKER: 0.7, MENTIONED_MAKER: 0.6}
_NOT_THE_MAKER = {"history", "follows", "original", "occasion"}
_SOMEONE_ELSE = {*_NOT_THE_MAKER, "portrait", "shown", "event"}
_MOSTLY = 0.6

_CAPITALISED = r"(?:[A-ZÀ-Þ]\.|[A-ZÀ-Þ][\w'’-]*)"
_PARTICLES = "van|von|de|der|den|du|da|di|del|della|le|la|ter|ten"
_BY = re.compile(
    rf"\b(?P<by>[Bb]y|von|par|door|por|(?:der )?Firma) (?P<name>(?:(?:Sir|Dr\.?|Mrs?\.?|Miss|St\.) )?{_CAPITALISED}"
    rf"(?:(?:(?<=\.)| (?:(?:{_PARTICLES}|&|&amp;) ){{0,2}}){_CAPITALISED}){{0,5}})"
)
_ROLE = re.compile(r"^[^\W\d_][^\W\d_ ]*(?: [^\W\d_]+)?: ")
_ASIDE = re.compile(r"\s*[(\[].*|,? \d{4}.*")
_REMARK = re.compile(r"\s*(?:\[.*\]|\?$|\((?:\?|(?i:after|attr|nach|zugeschr|prob|poss|circle|style)[^)]*)\))")
_SUFFIXES = "[JS]n?r\\.?|Junior|Senior"
_SURNAME = re.compile(rf"(?P<given>.+?) (?P<surname>(?:(?:{_PARTICLES}) )*\S+)(?P<suffix>(?: (?:{_SUFFIXES}))?)")
_HONORIFICS = frozenset({"sir", "dr", "mr", "mrs", "miss", "jr", "jnr", "junior", "sr", "snr", "senior"})
_FIRM = re.compile(
    r"&|\b(?:ltd|limited|inc|co|company|sons?|bros|brothers|gmbh|ag|kg|veb|cie|freres|studios?|press|productions|firma)\b|"
    r"potter(?:y|ies)|works|factory|manufa[ck]t|fabri[kq]|werke?\b"
)
_FIRM_HEADERS = {"organisation", "organization", "company", "firm", "factory", "manufacturer", "firma", "manufaktur"}
# In a column of these, a person's name would be out of place.
_PEOPLES = re.compile("cultu|kultu|nationalit|school|schule|ecole|escuela|scuola|ruler|mint|brand|publish|verl[ae]g")

_Key = tuple[str, ...]


class MakerReader:
    """Follows `Reader`."""

    def __init__(self, wanted: Wanted) -> None:
        self._wanted = wanted
        self._texts = object_texts(wanted)
        cells = wanted.cells[wanted.name]
        separator = wanted.separator or next((sign for sign in "|;" if any(sign in cell for cell in cells)), "")
        values = read_values(cells, separator, wanted.vocabulary)
        allowed = (name for name, is_allowed in zip(values.spellings, values.allowed) if is_allowed)
        house = [name for name in allowed if _key(name) and not is_placeholder(_bare(name))]
        if not wanted.vocabulary:  # a doubt about one object says nothing about the next
            house = list(dict.fromkeys(_REMARK.sub("", name) for name in house))
        self._by_surname: defaultdict[str, list[str]] = defaultdict(list)
        for name in house:
            self._by_surname[_key(name)[-1]].append(name)
        self._phrases = Phrases({" ".join(_key(name)): name for name in reversed(house)})
        words = header_words(wanted.name)
        self._is_of_people = not _PEOPLES.search(" ".join(words))
        firms = sum(bool(_FIRM.search(lowered(name))) for name in house)
        self._is_of_firms = bool(_FIRM_HEADERS.intersection(words)) or firms > _MOSTLY * len(house)
        self._takes_firms = self._is_of_firms or firms > 0 or not house
        self._inverts = sum("," in _bare(name) for name in house) > _MOSTLY * len(house)
        roles = Counter(map(_role_of, house))
        self._role = roles.most_common(1)[0][0] if roles else ""

    def read(self, record: int) -> Sequence[Statement]:
        return one_for_each_value(
            Statement(value, kind, _STRENGTHS[kind], name, quote)
            for name in self._texts
            for value, kind, quote in self._makers(self._wanted.cells[name][record], is_title(name))
        )

    def agrees(self, value: str, cell: str) -> bool:
        return any(_may_be_one(_key(value), _key(name)) for name in re.split("[|;]", cell))

    def contradiction(self, record: int, value: str) -> str:
        found = self.read(record)
        if not found or found[0].kind != KNOWN_MAKER or _role_of(found[0].value) != _role_of(value):
            return ""
        said = {word for name in self._texts for word in name_key(self._wanted.cells[name][record])}
        is_named = any(len(word) > 2 and word in said for name in re.split("[|;]", value) for word in _key(name))
        return "" if is_named else f"{found[0].column} says that it is by “{found[0].quote}”"

    def _makers(self, cell: str, in_title: bool) -> Iterator[tuple[str, str, str]]:
        text = lowered(cell)
        for found in _BY.finditer(cell) if self._is_of_people else ():
            name = found["name"]
            senses = _senses_before(text, found.start("name"))
            # `von` also means `of` and `from`, so it needs a word for making.
            verb = sense_of(next(iter(name_key(text[found.end() : found.end() + 30])), ""), "verb_last")
            is_made = senses[:1] in (["making"], ["design"]) or verb == "making"
            if verb == "history" or (not is_made and _NOT_THE_MAKER.intersection(senses[:1])):
                continue
            if known := self._known(name):
                if is_made or found["by"] != "von" or not _SOMEONE_ELSE.intersection(senses):
                    yield known, KNOWN_MAKER, name
            elif (is_made or found["by"] != "von") and (new := self._new(name, found["by"].endswith("Firma"))):
                yield new, NEW_MAKER, name
        for start, end, known in () if in_title else self._phrases.find(text):
            if cell[start].isupper() and not _SOMEONE_ELSE.intersection(_senses_before(text, start)):
                yield known, MENTIONED_MAKER, cell[start:end]

    def _known(self, name: str) -> str:
        """The column's spelling, unless the name fits several people."""
        key = _key(name)
        fitting = [known for known in self._by_surname.get(key[-1], ()) if _may_be_one(key, _key(known))] if key else []
        return fitting[0] if fitting and all(_may_be_one(_key(fitting[0]), _key(other)) for other in fitting) else ""

    def _new(self, name: str, is_firm: bool) -> str:
        name = name.replace("&amp;", "&")
        is_firm = is_firm or bool(_FIRM.search(lowered(name)))
        parts = _SURNAME.fullmatch(name)
        if self._wanted.vocabulary or is_placeholder(name) or "unknown" in _key(name):
            return ""
        if is_firm:
            return self._role + name if self._takes_firms else ""
        if self._is_of_firms or not parts:  # one word after `by` is as often a place: `by Windermere`
            return ""
        return self._role + (f"{parts['surname']}, {parts['given']}{parts['suffix']}" if self._inverts else name)


def _senses_before(text: str, position: int) -> list[str]:
    cues = cues_in(text[sentence_start(text, position) : position])
    return [cue.sense for cue in cues if cue.is_attached and cue.sense not in ("preposition", "by", "harmless")]


def _role_of(value: str) -> str:
    return found[0] if (found := _ROLE.match(value)) else ""


def _bare(value: str) -> str:
    """Without a role, life dates or remarks."""
    return _ASIDE.sub("", _ROLE.sub("", value.strip()))


@lru_cache(maxsize=1 << 16)
def _key(value: str) -> _Key:
    """A name's words, with the surname last."""
    surname, _, given = _bare(value).partition(",")
    words = name_key(surname if _FIRM.search(lowered(surname)) else f"{given} {surname}")
    return tuple(word for word in words if word not in _HONORIFICS)


def _may_be_one(one: _Key, other: _Key) -> bool:
    """The same surname, and given names that the fuller one has too: `F. Holm` and `Anna Frieda Holm`."""
    if not one or not other or one[-1] != other[-1]:
        return False
    fewer, more = sorted((one[:-1], other[:-1]), key=len)
    left = iter(more)
    return all(any(name.startswith(given) or given.startswith(name) for name in left) for given in fewer)
