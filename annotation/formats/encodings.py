"""The encodings that a user may choose for a text file."""

import codecs
from contextlib import suppress
from typing import NamedTuple

from foundation.errors import Refused


class Encoding(NamedTuple):
    """`codec` may be a superset of the encoding, where Windows writes that under the same name."""

    codec: str
    languages: str


ENCODINGS = {
    "UTF-8": Encoding("utf-8", "Unicode"),
    "UTF-16LE": Encoding("utf-16-le", "Unicode"),
    "UTF-16BE": Encoding("utf-16-be", "Unicode"),
    "Windows-1256": Encoding("cp1256", "Arabic"),
    "Windows-1257": Encoding("cp1257", "Baltic"),
    "Windows-1250": Encoding("cp1250", "Central European"),
    "ISO-8859-2": Encoding("iso8859-2", "Central European"),
    "GBK": Encoding("gb18030", "Chinese, simplified"),
    "Big5": Encoding("cp950", "Chinese, traditional"),
    "Windows-1251": Encoding("cp1251", "Cyrillic"),
    "KOI8-R": Encoding("koi8-r", "Cyrillic"),
    "Windows-1253": Encoding("cp1253", "Greek"),
    "Windows-1255": Encoding("cp1255", "Hebrew"),
    "Shift-JIS": Encoding("cp932", "Japanese"),
    "EUC-JP": Encoding("euc_jp", "Japanese"),
    "EUC-KR": Encoding("cp949", "Korean"),
    "Windows-874": Encoding("cp874", "Thai"),
    "Windows-1254": Encoding("cp1254", "Turkish"),
    "Windows-1258": Encoding("cp1258", "Vietnamese"),
    "Windows-1252": Encoding("cp1252", "Western"),
    "ISO-8859-1": Encoding("iso8859-1", "Western"),
    "ISO-8859-15": Encoding("iso8859-15", "Western"),
    "Macintosh": Encoding("mac-roman", "Western"),
    "IBM850": Encoding("cp850", "Western"),
}


def named(name: str) -> str:
    """The key in ENCODINGS for any of an encoding's names, such as cp1251 or sjis."""
    for key, encoding in ENCODINGS.items():
        if _canonical(name) in (_canonical(key), encoding.codec):
            return key
    raise Refused(f"The encoding “{name[:40]}” is unknown. Use one of {', '.join(ENCODINGS)}.")


def _canonical(name: str) -> str:
    with suppress(LookupError, ValueError):
        return codecs.lookup(name).name
    return name.lower()
