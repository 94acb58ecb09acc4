"""The words of a date, in any of the languages we read, reduced to a few kinds of token."""

import re
import unicodedata
from enum import Enum, auto
from typing import NamedTuple

from museumtag.catalog.dates.numerals import ROMAN, plain_years
from museumtag.catalog.values.spelling import HEDGES, fold


class Kind(Enum):
    NUMBER = auto()
    ORDINAL = auto()  # 19th, XIX; -1 for `last`
    UNIT = auto()  # its length in years
    FRACTION = auto()  # how many make the whole
    THIRD = auto()  # early 0, mid 1, late 2
    BC = auto()
    AD = auto()
    HIJRI = auto()
    BEFORE_PRESENT = auto()
    TO = auto()
    BEFORE = auto()  # 1 if the date itself counts too, as in `or earlier`
    AFTER = auto()
    ABOUT = auto()
    DOUBT = auto()
    EVENT = auto()  # printed, cast
    UNRELATED = auto()  # acquired, born, no.: the number beside it does not date the object
    AGE = auto()  # dynasty, period
    FILLER = auto()
    COMMA = auto()
    OPEN = auto()
    CLOSE = auto()
    OTHER = auto()


class Token(NamedTuple):
    kind: Kind
    value: int = 0


def unaccented(text: str) -> str:
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text)))


# The first entry that matches wins. A space also stands for a full stop or for nothing: `b c` reads BC and B.C.
_WORDING = {
    Token(Kind.BC): r"b c e|b c|a c|a e c|a de c|av(?:ant)? j -?c|avant notre ère|v(?:oo?r)? chr(?:istus)?|v u z|"
    "f kr|p n e|до н э|紀元前|公元前|西元前|기원전|前(?=\\d)",
    Token(Kind.AD): r"a d|c e|d c|d de c|(?:apr?|après) j -?c|de notre ère|n(?:a|ach)? chr(?:istus)?|e kr|n e|н э|"
    "公元|西元|西暦|紀元後?|서기|م",
    Token(Kind.HIJRI): "a h|hijri|hijra|hegira|hégire|هـ?",
    Token(Kind.BEFORE_PRESENT): "b p|years ago|距今",
    Token(Kind.BEFORE, 1): "or (?:earlier|before)|oder früher|ou avant|[以之]前|이전",
    Token(
        Kind.AFTER, 1
    ): "(?:or|and) (?:later|after)|onwards?|ab(?=\\s)|oder später|ou après|of later|以降|[以之][後后]|이후",
    Token(Kind.BEFORE): "not after|before|pre-?|prior to|by|until|up to|avant|vor|spätestens|voor|antes|anterior a|"
    "ante|prima del|före|før|innan|ennen|przed|před|előtt",
    Token(Kind.AFTER): "not before|after|post-?|since|après|nach|na|después|posterior a|dopo|после|"
    "seit|frühestens|depuis|depois|efter|etter|jälkeen|po|után",
    Token(Kind.UNIT, 1000): "millenni(?:um|a|o)|mill|millénaire|jahrtausends?|jt|milenio|千年紀",
    Token(Kind.UNIT, 100): "century|centuries|cent|siècles?|jahrhunderts?|jhd?t?s?|eeuw|siglos?|secol[oi]|secc?|"
    "séculos?|segles?|wieku?|w|век[аеи]?|вв?|století|århundrede|世紀|世纪|세기",
    Token(
        Kind.UNIT, 10
    ): "'s|er(?:-? jahren?)?|-tal(?:l?ets?)?|-luku|-[ех]|années|jaren|anni|años|anos|década|年代|년대",
    Token(Kind.FRACTION, 2): "half|moitié|hälfte|helft|mitad|metade|половин[аы]|połowa|poł",
    Token(Kind.FRACTION, 3): "tiers|drittel|tercio|треть",
    Token(Kind.FRACTION, 4): "quarter|qtr|quart|viertel|kwart|четверть",
    Token(Kind.FRACTION, 10): "decade|décennie|jahrzehnt|decennio",
    Token(Kind.THIRD, 0): "early|beginning|start|début|anfang|anf|früh(?:e[srnm]?)?|begin|vroege?|principios?|"
    "comienzos?|inicios?|inizio?|начало|początek|初[頭期め葉叶]?|前期|早期|초기?",
    Token(Kind.THIRD, 1): "middle|mid|milieu|mitte|midden|mediados|meados|середина|中[頃期葉叶]|半ば|중[기반엽]",
    Token(Kind.THIRD, 2): "late|end|fin|ende|spät(?:e[srnm]?)?|einde?|laat|finales|fina(?:l|is)|fines?|tardo|конец|"
    "koniec|末[期葉叶]?|[後后晚]期|말기?|후기",
    Token(Kind.ORDINAL, 1): "first|premi(?:er|ère)|ersten?s?|eerste|primer[ao]?|prim[ao]|primeir[ao]|первая",
    Token(Kind.ORDINAL, 2): "second[aeo]?|latter|deuxième|zweite[ns]?|tweede|segund[ao]|вторая",
    Token(Kind.ORDINAL, 3): "third|troisième|dritte[ns]?|derde|tercer[ao]?|terz[ao]|третья",
    Token(Kind.ORDINAL, 4): "fourth|quatrième|vierte[ns]?|vierde|cuarto|quarto",
    Token(Kind.ORDINAL, -1): "last|derni(?:er|ère)|letzte[ns]?|laatste|últim[ao]|последняя",
    Token(
        Kind.TO
    ): r"-+|/|\.\.+|(?<=[\d年紀纪기])[~〜](?=.*\d)|&|to|till|through|and|or|à|au|et|ou|bis|zum|und|oder|tot|en|"
    "al|hasta|y|o|e|至|到|から",
    Token(
        Kind.ABOUT
    ): "cir[ck]a|cir|cca|c:a|ca|about|around|approx(?:imately)?|abt|vers|environ|env|um|etwa|gegen|omstreeks|rond|"
    "ungefähr|omstr|ongeveer|hacia|alrededor de|aprox(?:imadamente)?|cerca|por volta de|verso|(?:in|at)torno al|"
    "omkring|omkr|omtrent|ungefär|noin|około|ok|okolo|kolem|asi|körül|kb|yaklaşık|civarı|περίπου|около|ок|близько|"
    "[~±%]|頃|ころ|ごろ|大?[约約]|左右|前[後后]|경|무렵",
    Token(Kind.DOUBT): rf"[?¿]|{HEDGES}|n d|undated|no date",
    Token(Kind.EVENT): "(?:re)?(?:print|publish|work|issu|cast|model?l|design|paint|carv|engrav|etch|manufactur|"
    "creat|produc|execut|complet|exhibit|assembl|patent|photograph|mint|dat|sign|hallmark|alter|restor|add)(?:ed|e)?|made|built|"
    "struck|woven|drawn|begun|negative|datiert|gedateerd|datato|fechado|anno|copy|replica|reproduction|edition|"
    "impression|restrike|(?:nach|ab|neu)?(?:guss|druck)|abzug|kopie|entwurf|ausführung|fonte|tirage|copie|copia|afgietsel",
    Token(
        Kind.UNRELATED
    ): "gift|given|beque(?:st|athed)|fund|(?:purchas|acquir|donat|accession|catalogu|receiv)(?:ed?)?|"
    "bought|found|excavated|born|died|erworben|ankauf|schenkung|geb|gest|achat|don|aankoop|room|box|shelf|inv|no|nr|"
    "[cm]m|k?g",
    Token(Kind.AGE): "dynasty|dynasties|dyn|period|era|age|kingdom|reign|empire|dynastie|époque|période|periodo?e?|"
    "dinastía|[a-z]*zeit|medieval|renaissance|tudor|elizabethan|jacobean|georgian|regency|victorian|edwardian|"
    "時代|时代|[清明元宋唐漢汉][朝代]?",
    Token(Kind.FILLER): "of|the|in|from|between|du|de|des|la|les|entre|zwischen|von|der|van|het|tussen|del|dell'|el|"
    "los|tra|il|do|da|year|год[аы]?|гг?|r|年間?|년|の|[.:']",
    Token(Kind.COMMA): "[,;|、・]",
    Token(Kind.OPEN): r"[(\[]",
    Token(Kind.CLOSE): r"[)\]]",
}
_MEANINGS = list(_WORDING)
_LETTER = "a-zßłа-я"
_WORD_ENDS = rf"(?:(?<![{_LETTER}])|(?![{_LETTER}]))"
_ORDINAL_ENDING = "st|nd|rd|th|ieme|eme|ere|er|re|ste|de|te|e|o|a|°|-?[ия]"
_SPACE_OR_STOP = r"\.?\s?"
_TOKEN = re.compile(
    rf"(?P<ordinal>\d\d?)(?:{_ORDINAL_ENDING})(?=c?(?![{_LETTER}])|century)(?!\.\s?[cd]\.)|(?P<number>\d+)|"
    + "|".join(
        f"(?P<m{index}>{unaccented(wording).replace(' ', _SPACE_OR_STOP)}){_WORD_ENDS}"
        for index, wording in enumerate(_WORDING.values())
    )
    + rf"|(?P<roman>[ivx]+)(?:eme|er|e|th|°)?{_WORD_ENDS}|(?P<other>[{_LETTER}]+|\S)"
)

# Letters and words whose meaning depends on their neighbours, spelled out before the text is cut up.
_CENTURY_NUMBER = rf"(?<![\d{_LETTER}])(?:[12]?\d(?:st|nd|rd|th|eme|er|e)?|[ivx]+(?:eme|er|e))"
_IN_CONTEXT = [
    (re.compile(pattern), meaning)
    for pattern, meaning in (
        (r"^-(\d+)", r"\1 bc"),
        (r"(?<=bc)( ?(?:-|/|to) ?)-(\d+)", r"\1\2 bc"),
        (rf"({_CENTURY_NUMBER})-? ?c(?![{_LETTER}]|\.e)", r"\1 century "),
        (r"\bc(1\d|2[01])(?:th|st)?\b", r"\1 century "),
        (r"\b((?:\d\d?|[ivx]+)(?:eme|er|e)|[ivx]+) s\b", r"\1 century "),
        (r"\bss?\.? ?(?=[ivx]+\b)", "century "),
        (r"(?<=\d)(th|st|nd|rd)-(?=cent)", r"\1 "),
        (r"(?<=\d0) ?s\b", "'s"),
        (r"-?eeuw(?:se?)?\b", " eeuw"),
        (r"\b([12])\. ?h\b", r"\1 half"),
        (r"\b([1-4])\. ?v\b\.?(?= ?\d)", r"\1 quarter"),
        (r"(?<=\d{3}) ?h\b", " hijri"),
        (r"(?<![a-z.\-])[vh]\.? ?(?=\d{3})", "circa "),
        (r"\b(prima|seconda|[12]a?|i+) meta\b", r"\1 half"),
        (r"\bmeta\b", "mid"),
        (r"\b(primo|secondo|terzo|ultimo|primer|segundo|tercer|[1-4]o?) (?:qu|cu)arto\b", r"\1 quarter"),
        (r"\b(first|second|middle|last|final|1st|2nd) third\b", r"\1 tiers"),
        (r"前半[期叶葉]?|上半[期叶葉]|전반기?", " first half "),
        (r"[後后]半[期叶葉]?|下半[期叶葉]|후반기?", " second half "),
        (r"(?<=\d{4}年)[後后](?![期半])", "以后"),
        (r"(?<=\b1\d{3}年)(?<!距今\d{4}年)前(?![期半後后])", "以前"),
        (r"^(?:\? ?-|- |\.\./|/) ?(?=\d{4}\b)", "before "),
        (r"(?<=^\d{4}) ?(?:-|/\.\.|- ?\?)$", " or later"),
        (r"^a (?=principios|comienzos|mediados|finales|fines)", ""),
        (r"(?<=[\divx]) a (?=[\divx])", " to "),
    )
]


def wording_of(kind: Kind) -> str:
    """A pattern for the words of one kind as a cell has them, accents and all."""
    return "|".join(words for token, words in _WORDING.items() if token.kind is kind).replace(" ", _SPACE_OR_STOP)


def simplify(text: str) -> str:
    return unaccented(fold(text.replace("\n", ";")))


def tokenise(text: str) -> list[Token]:
    text = plain_years(simplify(text))
    for pattern, meaning in _IN_CONTEXT:
        text = pattern.sub(meaning, text)
    return [_token(match) for match in _TOKEN.finditer(text)]


def _token(match: re.Match[str]) -> Token:
    name = match.lastgroup or "other"
    word = match[name]
    if name == "number":
        return Token(Kind.NUMBER, int(word))
    if name == "ordinal":
        return Token(Kind.ORDINAL, int(word))
    if name == "roman":
        return Token(Kind.ORDINAL, ROMAN.index(word) + 1) if word in ROMAN else Token(Kind.OTHER)
    if name == "other":
        return Token(Kind.ABOUT if word == "c" else Kind.OTHER)
    return _MEANINGS[int(name[1:])]
