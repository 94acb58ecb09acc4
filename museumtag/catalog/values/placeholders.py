"""Cells that only say that nobody knows. `Untitled`, `Anonymous` and `none` are findings, so they are not here."""

import re

from museumtag.catalog.values.spelling import fold, without_doubt

_NOT_KNOWN = (
    "unknown|unkown|unidentified|undetermined|indeterminate|unspecified|unrecorded|unavailable|unassigned|"
    "unclassified|undated|uncertain|"
    "not (?:yet )?(?:known|recorded|identified|determined|specified|stated|given|available|applicable|assigned|"
    "dated|found|entered|catalogu?ed)|to be (?:determined|confirmed|added|identified|catalogu?ed)|"
    "inconnue?s?|ind[ée]termin[ée]e?s?|non (?:dat|identifi|renseign|pr[ée]cis|d[ée]termin)[ée]e?s?|"
    "unbekannt(?:e[rs]?)?|unbestimmt|undatiert|nicht (?:bekannt|bestimmt|datiert|ermittelt|erfasst)|"
    "onbekende?|onbepaald|ongedateerd|niet (?:bekend|gedateerd|van toepassing)|"
    "desconocid[oa]s?|indeterminad[oa]|no (?:consta|identificad[oa]|determinad[oa])|sin (?:determinar|identificar)|"
    "sconosciut[oaie]|ignot[oa]|non (?:identificat|determinat|rilevat|datat|specificat)[oa]|"
    "desconhecid[oa]|não (?:identificad|determinad|datad)[oa]|desconegu(?:t|da)|"
    "okän[dt]|odaterad|ukjent|ukendt|udatert|udateret|tuntematon|nieznan[yae]|neznám[ýáéo]|ismeretlen|"
    "неизвест(?:но|ен|на|ный)|не установлен[оа]?|невідомо|άγνωστ(?:οσ?|η)|bilinmiyor|"
    "غير معروف|مجهول|نامعلوم|לא ידוע|अज्ञात|不明|不詳|不详|未詳|未详|未知|미상|불명"
)
# `Unknown maker` is a placeholder; `Unknown woman` is a subject.
_FIELD = (
    "(?:artist|maker|author|creator|photographer|manufacturer|designer|date|year|period|title|place|location|origin|"
    "provenance|country|culture|material|medium|technique|type|object|subject|dimension|measurement|source)s?|"
    "auteur|artiste|lieu|origine|matériau|époque|künstler(?:in)?|hersteller|datum|datierung|ort|herkunft|"
    "kunstenaar|vervaardiger|plaats|materiaal|autore?|artista|fecha|lugar|origen|data|luogo|materiale|"
    "автор|дата|художник|作者|年代|時代|产地|產地|材質|작가|연대|시대"
)
_NOTHING_GIVEN = (
    "no (?:date|data|information|value|entry)|sans (?:date|objet)|ohne (?:jahr|datum|ort|angaben?)|keine angaben?|"
    "zonder (?:datum|jaar)|sin (?:fecha|datos)|senza data|sem data|brak danych|без даты|нет данных|"
    "unk|tb[acd]|null|#?n/a|n/[dk]|#value!|#ref!|xxx+|0+|0000-00-00|-?9999|"
    # With their full stops only: ND and SD are the Dakotas.
    r"n\. ?[adk]|s\. ?[adfln]|o\. ?[ajd]|k\. ?a|z\. ?[jd]|n\.?v\.?t|б\. ?[гд]"
)
_PLACEHOLDER = re.compile(
    rf"(?:(?:{_FIELD})(?: of \w+)?:? ?)?(?:{_NOT_KNOWN})(?: (?:{_FIELD}))?|{_NOTHING_GIVEN}|[-_?¿؟.*/|;,()\[\] ]*"
)
_IN_THIS_CASE_ONLY = {"nd", "na", "NA", "nan", "NaN"}  # Nan is a province of Thailand
_LONGEST = 60


def is_placeholder(text: str) -> bool:
    """Whether a cell is empty or stands in for a missing value: `unknown`, `n.d.`, `?`, `[title not known]`."""
    if len(text.strip()) > _LONGEST:
        return False
    bare = without_doubt(fold(text)).strip(" .()[]<>")
    return _PLACEHOLDER.fullmatch(bare) is not None or text.strip() in _IN_THIS_CASE_ONLY
