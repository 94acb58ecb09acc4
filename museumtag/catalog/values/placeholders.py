"""Cells that only say that nobody knows. `Untitled`, `Anonymous` and `none` are findings, so they are not here."""

import re

from museumtag.catalog.values.spelling import fold, without_doubt

_TOLD = (
    "(?:known|recorded|identified|determined|specified|stated|given|available|applicable|assigned|dated|found|entered|"
    "catalogu?ed|provided|supplied|listed|indicated|noted|set|defined|selected|documented|classified|established)"
)
_NOT_KNOWN = (
    "unknown|unkown|unidentified|undetermined|indeterminate|unspecified|unrecorded|unavailable|unassigned|"
    "unclassified|undated|uncertain|undefined|undocumented|uncatalogu?ed|uncategori[sz]ed|indet|missing|pending|"
    f"(?:not|none|nothing) (?:yet |currently )?{_TOLD}|to be (?:{_TOLD}|confirmed|added|researched|completed)|"
    "non (?:disponib(?:le|ile)|applicab(?:le|ile)|connue?|indicat[oa]|pervenut[oa]|not[oa]|definit[oa]|rilevabile)|"
    "non (?:sp[ée]cifi|indiqu|document|communiqu)[ée]e?s?|[àa] (?:d[ée]terminer|pr[ée]ciser|compl[ée]ter)|"
    "nicht (?:verfügbar|zutreffend|angegeben|bestimmbar|ermittelbar|dokumentiert|überliefert|festgelegt)|ungeklärt|"
    "niet (?:beschikbaar|opgegeben|vermeld|bepaald|ingevuld|vastgesteld)|da (?:definire|determinare)|"
    "no (?:disponibles?|aplica(?:ble)?|procede|se sabe|(?:especificad|registrad|indicad|definid|conocid)[oa])|"
    "(?:sin|por) (?:especificar|definir|clasificar|determinar|identificar)|"
    "n[ãa]o (?:dispon[íi]vel|se aplica|aplic[áa]vel|consta|(?:informad|especificad)[oa])|"
    "ej (?:angive[nt]|känd|känt|tillämpligt)|uppgift saknas|ikke (?:oppgitt|angitt|angivet|oplyst)|nie dotyczy|"
    "neuvedeno|не (?:указан|определ[её]н|известн)[оа]?|"
    "unbek|onb|undet|not (?:avail|appl|on file)|awaiting (?:identification|catalogu?ing|research)|nicht vorhanden|"
    "nieustalon[yae]|nezjištěno|ei tiedossa|未確認|未确认|未記入|未入力|"
    "inconnue?s?|ind[ée]termin[ée]e?s?|non (?:dat|identifi|renseign|pr[ée]cis|d[ée]termin)[ée]e?s?|"
    "unbekannt(?:e[rs]?)?|unbestimmt|undatiert|nicht (?:bekannt|bestimmt|datiert|ermittelt|erfasst)|"
    "onbekende?|onbepaald|ongedateerd|niet (?:bekend|gedateerd|van toepassing)|"
    "desconocid[oa]s?|indeterminad[oa]|no (?:consta|identificad[oa]|determinad[oa])|"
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
    "no (?:date|data|information|info|value|entry)|"
    f"(?:no (?:{_FIELD}|data|information|info|value|entry|details)|data not|information not)(?: is)? {_TOLD}|"
    "no (?:medium|materials?|technique|subjects?|keywords?|tags?|classification|category)|kein eintrag|sine anno|"
    "sin (?:dato|informaci[óo]n)|sem (?:dados|informa[çc][ãa]o)|geen (?:gegevens|informatie|datum|opgave)|entfällt|"
    "keine (?:daten|informationen?)|aucune (?:information|donnée)|nessun dato|ei tietoa|暂无|暫無|待考|待定|該当なし|"
    "sans (?:date|objet)|ohne (?:jahr|datum|ort|angaben?)|keine angaben?|"
    "zonder (?:datum|jaar)|sin (?:fecha|datos)|senza data|sem data|brak danych|без даты|нет данных|"
    r"unkn?|tb[acd]|null|blank|empty|\\n|#?n ?/ ?a|[ns]/[dk]|s/[fin]|#nv|#name|#value!|#ref!|xxx+|0+|0000-00-00|-?9999|"
    # With their full stops only: ND and SD are the Dakotas.
    r"n\. ?[abdknpr]|n\. ?d\. ?[ag]|b\. ?d|s\. ?[adfln]|o\. ?[ajd]|k\. ?a|z\. ?[jd]|n\.?v\.?t|б\. ?[гд]"
)
_ONE = rf"(?:(?:{_FIELD})(?: of \w+)?:? ?)?(?:{_NOT_KNOWN})(?: (?:{_FIELD}))?|{_NOTHING_GIVEN}"
_PLACEHOLDER = re.compile(rf"(?:{_ONE})(?:(?: ?/ ?| or )(?:{_ONE}))?|[-?¿؟.*/|;,()\[\] ]*")
_IN_THIS_CASE_ONLY = {"nd", "nda", "na", "NA", "nan", "NaN"}  # Nan is a province of Thailand
_LONGEST = 60


def is_placeholder(text: str) -> bool:
    """Whether a cell is empty or stands in for a missing value: `unknown`, `n.d.`, `?`, `[title not known]`."""
    if len(text.strip()) > _LONGEST:
        return False
    bare = without_doubt(fold(text)).replace("_", " ").strip(" .()[]<>{}*-")
    return _PLACEHOLDER.fullmatch(bare) is not None or text.strip() in _IN_THIS_CASE_ONLY
