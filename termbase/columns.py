"""What people call the columns and codes in their tables of terms."""

from collections.abc import Mapping

from foundation.errors import Refused

COLUMNS = {
    "term": ["text", "pattern", "keyword", "phrase"],
    "type": ["label", "term type"],
    "industry": [],
    "url": ["link", "href", "target"],
    "spelling_of": [],
}


class Codes:
    """Reads a code, or its name, in any letter case."""

    def __init__(self, kind: str, names: Mapping[str, str]) -> None:
        self.kind = kind
        self.listed = ", ".join(names)
        self._codes = {name.casefold(): code for code, name in names.items()}
        self._codes |= {code.casefold(): code for code in names}

    def read(self, cell: str) -> str:
        try:
            return self._codes[cell.strip().casefold()]
        except KeyError:
            problem = f"“{cell[:40]}” is unknown" if cell else "is missing"
            raise Refused(f"The {self.kind} {problem}. Use one of {self.listed}.") from None
