"""What a column's cells look like, whatever its header says."""

import re
from collections import Counter
from collections.abc import Callable
from functools import cached_property

from museumtag.catalog.dates import Period, calendar_periods, read_periods
from museumtag.catalog.headers import Facet
from museumtag.catalog.table import Column
from museumtag.catalog.term_labels import facet_of_term
from museumtag.catalog.values import Values, is_placeholder, read_values
from museumtag.images.named import names_a_picture

_SAMPLE = 400
_SAMPLE_OF_LISTS = 1000
_LONGEST_TERM = 9  # words
_LONGEST_DATE = 60  # characters
_MONTH = r"[^\W\d]{3,9}\.?"
ADDRESS = re.compile(r"^(https?://|www\.)\S+$", re.IGNORECASE)
# A MIME type, a file's ending, a path, or one of Dublin Core's kinds of resource.
FILE_FACT = re.compile(
    r"^((image|audio|video|text|application|model)/[\w.+-]+|\.?(jpe?g|tiff?|png|gif|pdf|jp2|mp[34]|wav|docx?))(;|$)"
    r"|^((still|moving)? ?image|text|sound|video|3d|dataset|physical ?object)(;|$)"
    r"|^([a-z]:)?[\\/]+\w|\w\\\w",
    re.IGNORECASE,
)
CONTACT = re.compile(r"\w@\w+\.\w|^\+\d[\d ()-]{8,}$")
NUMBER = re.compile(r"^[-+]?[\d.,' \u00a0]+%?$")
CODE = re.compile(r"^(?=.*\d)\S{1,40}( \S{1,12}){0,2}$")
# Words, where an identifier would have figures and abbreviations.
WORDY = re.compile(r"^\D+ \D+$|^(?=.* .* ).*\b[a-zà-ÿ]{4,}\b(?!\.)")
MEASURE = re.compile(
    r"[\d½¼¾] ?([cm]m|m|in|inch(es)?|ft|k?g|gr|grams?|oz|lbs?|ml|см|мм|кг|г|厘米|公分)(?![^\W\dx])(?! [a-z]{3})"
    r'|\d ?[x×] ?\d|\d ?("|″|&quot;)',
    re.IGNORECASE,
)
MONEY = re.compile(r"[$£€¥₹₽] ?\d|\d ?[$£€¥₹₽円元]|\b(EUR|USD|GBP|CHF|kr)\b")
DAY = re.compile(
    rf"^(\d{{1,4}}([-./])\d\d?\2\d{{1,4}}|\d\d?\.?[ -]{_MONTH}[ -]\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})([ T]\d.*)?$"
)
FLAG = re.compile(r"^(yes|no|y|n|true|false|x|ja|nein|nee|oui|non|si|sí|wahr|falsch|vrai|faux|да|нет|是|否|✓)$", re.I)
# How things were acquired and what state they are in, as cells say it.
DEALINGS = re.compile(
    r"^(anonymous |museum )?(gift|given|donat(ed|ion)|beque(st|athed)|purchased?|bought|(on )?loan|lent|transfer(red)?"
    r"|exchange|presented|deposit|stolen|sold|destroyed|schenk[ui]ng|geschenk|ankauf|kauf|leihgabe|nachlass|aankoop"
    r"|legaat|bruikleen|don|achat|legs|dépôt|compra|donación|donazione|acquisto|legado|lascito|дар|покупка|закупка"
    r"|寄贈|購入|捐赠|good|fair|poor|excellent|very good|(un)?stable|damaged|gut|schlecht|bon|mauvais|goed|slecht"
    r"|store(room)?|storage|shelf|room|gallery|depot|on display|in store)\b(?!-| (box|card|cup|bowl|model|divider))",
    re.IGNORECASE,
)
IDENTITY = re.compile(r"^((fe)?male|m|f|männlich|weiblich|masculin|féminin|caucasian|hispanic|african.american)$", re.I)
_SURELY_A_NAME = re.compile(
    r"^(Mrs?|Ms|Miss|Dr|Sir|Lady|Lord|Rev|Herr|Frau|Mme|Attributed to|After|Workshop of)\b"
    r"|\b(Ltd|Inc|GmbH|& (Co|Sons?)|Foundation|Stiftung|Stichting|Estate of|Trustees)\b"
    r"|^(?i:artist|maker|designer|manufacturer|painter):"
    r"|(^|[ ,])[A-ZА-Я]\. ?[A-ZА-Я][^\W\d]|, [A-ZА-Я]\.|[a-z] \(\d{4} ?[-–] ?\d{4}\)"
)
# Endings that common nouns have and few people's names do: `Coal Mining`, `Street Scenes`, `Rural Life`.
_COMMON_NOUN = re.compile(
    r"[^\W\d]{3}(ing|tions?|sions?|ments?|ships?|ism|it[yé]|ies|ures?|ical|[cit]ial|ics?|ory|try|ages?|scapes?|ware|"
    r"ung(en)?|[kh]eit|schaft|ción|zione|ção)\b|[^\W\d]{2}([cgkpt]|[cgnprs]e|[ae]r|on)s$|\b(Life|War|Art|Day|Work)\b"
)
_TWO_YEARS = re.compile(r"\d{4}\D+\d\d")
_PARTICLES = {"van", "von", "de", "der", "den", "da", "di", "del", "della", "du", "la", "le", "ter", "bin", "ibn"}


class Shape:
    """Measures taken on an even sample of the cells that say something."""

    def __init__(self, column: Column) -> None:
        self._known = [cell for cell in column.cells if cell]
        self._counts = Counter(self._known)
        sample = [cell.strip() for cell in self._known[:: len(self._known) // _SAMPLE + 1]]
        self._sample = Counter([cell for cell in sample if not is_placeholder(cell)] or sample)
        self.known = len(self._known)
        self.distinct = len(self._counts)
        self.all_unknown = all(map(is_placeholder, self._counts))
        self.filled = self.known / max(1, len(column.cells))
        self.unique = self.distinct / max(1, self.known)

    def share(self, test: Callable[[str], object] | re.Pattern[str]) -> float:
        """The part of the cells that passes a test or contains a pattern."""
        passes = test.search if isinstance(test, re.Pattern) else test
        return sum(count for cell, count in self._sample.items() if passes(cell)) / max(1, self._sample.total())

    @cached_property
    def pictures(self) -> float:
        return self.share(names_a_picture)

    @cached_property
    def prose(self) -> float:
        """Cells with a long stretch that no list separator breaks."""

        def unbroken(marks: str) -> float:
            return self.share(lambda cell: any(_length(part) > _LONGEST_TERM for part in re.split(marks, cell)))

        long, even_at_commas = unbroken(r"[;|\n、；]"), unbroken(r"[;|\n、；,，/]")
        return even_at_commas if even_at_commas < min(long, 0.2) and self._lists.separator else long

    @cached_property
    def periods(self) -> dict[str, Period | None]:
        return read_periods(cell for cell in self._sample if len(cell) < _LONGEST_DATE)

    @cached_property
    def dates(self) -> float:
        return self.share(self.periods.get)

    @cached_property
    def centuries(self) -> float:
        """Cells that name a century, a decade or the like. Nobody is born, and nothing is acquired, so vaguely."""

        def is_vague(cell: str) -> bool:
            period = self.periods.get(cell)
            return period is not None and period in calendar_periods(period) and not _TWO_YEARS.search(cell)

        return self.share(is_vague)

    @cached_property
    def names(self) -> float:
        return self.share(_SURELY_A_NAME)

    @cached_property
    def capitalised(self) -> float:
        """Values that could be a forename and a surname."""
        return self._share_of_values(
            lambda value: _is_capitalised(value) and not _COMMON_NOUN.search(value) and not facet_of_term(value)
        )

    @cached_property
    def lower_case(self) -> float:
        return self._share_of_values(str.islower)

    @cached_property
    def facet(self) -> Facet | None:
        """What the values mostly are, if enough of them are museum terms."""
        found = {value: facet_of_term(value) for value in self._values}
        uses: Counter[Facet | None] = Counter()
        for value, facet in found.items():
            uses[facet] += self._values[value]
        # With capitals, Bell and Fox may be donors, and Chapel a room. One donor may have given half the collection.
        may_be_names = self.lower_case < 0.5 and not self.has_lists
        distinct, share = sum(map(bool, found.values())), 1 - uses.pop(None, 0) / max(1, self._values.total())
        if share < (0.7 if may_be_names else 0.5) or distinct < max(2, len(found) / 3):
            return None
        facet = uses.most_common(1)[0][0]
        return None if may_be_names and facet == Facet.SUBJECT else facet

    @cached_property
    def repetition(self) -> float:
        """The part of the values that stand in more than one cell, with lists taken apart where that matters."""
        whole = sum(count for cell, count in self._counts.items() if count > 1 and not is_placeholder(cell))
        if whole > self.known * 0.6 or self.prose > 0.5:
            return whole / self.known
        return max(whole / self.known, self._share_of_values(lambda value: self._values[value] > 1))

    @property
    def has_lists(self) -> bool:
        return self._lists.separator is not None

    @cached_property
    def _lists(self) -> Values:
        return read_values(self._known[:: self.known // _SAMPLE_OF_LISTS + 1])

    @cached_property
    def _values(self) -> Counter[str]:
        return Counter(self._lists.spellings[value] for cell in self._lists.cells for value in cell)

    def _share_of_values(self, test: Callable[[str], object]) -> float:
        return sum(count for value, count in self._values.items() if test(value)) / max(1, self._values.total())


def _length(text: str) -> int:
    """In words; a script without spaces has about three characters to a word."""
    return len(text.split()) if text.isascii() or " " in text else len(text) // 3


def _is_capitalised(cell: str) -> bool:
    first = re.split(r"[;|(]", cell)[0]
    words = [word for word in first.replace(",", " ").split() if word not in _PARTICLES]
    return 2 <= len(words) <= 4 and all(word[0].isupper() for word in words) and not first.isupper()
