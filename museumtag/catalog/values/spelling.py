"""Seeing through spelling: one key for the variants of a value, and the informative words of a text."""

import html
import re
import unicodedata

import regex

ENTITY = re.compile(r"&#?\w+;")
# Scripts written without spaces between words, for use inside a `regex` character class.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"

# Words of doubt. `after`, `attributed to` and `school of` are not among them: those name another maker.
HEDGES = (
    "most probably|most likely|very likely|probably|likely|possibly|perhaps|presumably|maybe|probable|uncertain|"
    "unconfirmed|prob|poss|probablement|peut-être|peut être|sans doute|vraisemblablement|incertain|incertaine|"
    "wahrscheinlich|vermutlich|möglicherweise|vielleicht|wohl|unsicher|verm|vermutl|evtl|"
    "waarschijnlijk|vermoedelijk|mogelijk|misschien|wellicht|"
    "probablemente|posiblemente|quizá|quizás|tal vez|probabilmente|forse|presumibilmente|"
    "provavelmente|possivelmente|talvez|troligen|möjligen|trolig|muligens|muligvis|formentlig|"
    "prawdopodobnie|pravděpodobně|вероятно|возможно|предположительно|πιθανώσ|πιθανόν|muhtemelen|"
    "ربما|כנראה|추정|推定|可能|おそらく"
)
_QUESTION_MARK = re.compile("[?¿؟]")
_HEDGE = re.compile(rf"{_QUESTION_MARK.pattern}|\b(?:{HEDGES})\b\.?")
# Most texts hold none of these words, and looking them up is far quicker than searching for the pattern.
_HEDGE_WORDS = frozenset(re.findall(r"\w+", HEDGES))
_INTO_WORDS = str.maketrans(dict.fromkeys("()[],.;:-/|", " "))
_LEFT_BY_HEDGE = re.compile(r"[(\[][ ,]*[)\]]")
_HYPHEN_IN_WORDS = re.compile(r"-(?<=[^\W\d]-)(?=[^\W\d])")
_BRACKETED = re.compile(r"\(([^()]+)\)|\[([^\[\]]+)\]")
_PLAIN = str.maketrans(
    {
        **dict.fromkeys("‐‑‒–—―−", "-"),
        **dict.fromkeys("‘’ʼ", "'"),
        **dict.fromkeys("“”„", '"'),
        **dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufeff\u0640"),  # invisible, or only stretches a letter
        "ς": "σ",
    }
)

_TAG = re.compile(r"</?[a-z][^<>]*>")
_WORD = regex.compile(rf"([{UNSPACED}]+)|([[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]+)", regex.V1)
# Left out on purpose, as they name things elsewhere: or (gold), die, ton (clay), os (bone), den, pot.
_COMMON = """
a an and are as at be been but by for from had has have her his in into is it its of on onto that the their there
these this those to was were which with
au aux avec ce ces dans de des du en est et la le les par pour qui sur un une
auf aus das dem der ein eine einem einen einer im ist mit und vom von zu zum zur
aan een het met op te uit van voor
al con del el las los para por que una
da dei della delle di gli il nel nella su com do dos em um uma och og av med на из по
"""
_UNINFORMATIVE = frozenset(_COMMON.split())


def fold(text: str) -> str:
    """Lower case, single spaces and one form of each character. Accents stay: pâte is not pâté."""
    text = text.replace("\0", "")  # fixed-width exports pad with it
    if "&" in text:
        text = ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if text.isascii():
        return " ".join(text.lower().split())
    text = unicodedata.normalize("NFKC", text).replace("İ", "i")
    # Not casefold, which would make one word of Maße and Masse.
    return " ".join(text.lower().translate(_PLAIN).split())


def without_doubt(folded: str) -> str:
    if not _QUESTION_MARK.search(folded) and _HEDGE_WORDS.isdisjoint(folded.translate(_INTO_WORDS).split()):
        return folded
    sure = _HEDGE.sub("", folded)
    return folded if sure == folded else " ".join(_LEFT_BY_HEDGE.sub("", sure).split()).strip(" ,")


def is_hedged(text: str) -> bool:
    folded = fold(text)
    return without_doubt(folded) != folded


def value_key(text: str) -> str:
    """The same key for `Oak`, `oak `, `oak?`, `[oak]` and `probably oak`."""
    folded = fold(text)
    key = (without_doubt(folded) or folded).rstrip(" .,;:。")
    if whole := _BRACKETED.fullmatch(key):
        key = (whole[1] or whole[2]).strip(" .")
    if "-" in key:
        key = _HYPHEN_IN_WORDS.sub(" ", key)
    for mark in ",;:/(":
        if mark in key:
            key = key.replace(f" {mark}", mark).replace(f"{mark} ", mark)
    return key or folded


def words(text: str) -> list[str]:
    """The informative words of a text, in lower case. Scripts without spaces give overlapping character pairs."""
    found: list[str] = []
    for run, word in _WORD.findall(_TAG.sub(" ", fold(text))):
        if run:
            found.extend(run[start : start + 2] for start in range(max(1, len(run) - 1)))
        elif word not in _UNINFORMATIVE and (len(word) > 1 or not word.isascii() or word.isdigit()):
            found.append(word)
    return found
