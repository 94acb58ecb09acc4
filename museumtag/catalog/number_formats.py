"""The number formats that change what a cell says: only so can 75.40 be told from 75.4, or 0012 from 12."""

import re
from collections.abc import Callable

Spelling = Callable[[str], str]  # from a value's plain text to the text that is shown
_LITERAL = r'(?:"[^"]*"|\\.|[-/ ])*'
_PADDED = re.compile(rf"({_LITERAL})[#,]*(0+)(?:\.(0+)#*)?({_LITERAL})")


def spelling(code: str) -> Spelling | None:
    """For an Excel format such as 0.00, "A"0000 or yyyy. Other formats leave the plain text as it is."""
    code = code.partition(";")[0]
    if code.lower() == "yyyy":
        return lambda text: text[:4]
    if code == "0" or not (parts := _PADDED.fullmatch(code)):
        return None
    before, whole_places, decimal_places, after = (re.sub(r'["\\]', "", part) for part in parts.groups(""))

    def spell(text: str) -> str:
        # Zeros are added, but nothing is rounded away: that could make two identifiers one.
        whole, _, decimals = text.partition(".")
        decimals = decimals.ljust(len(decimal_places), "0")
        return before + whole.zfill(len(whole_places)) + ("." if decimals else "") + decimals + after

    return spell
