"""From the label names in a file to a project's term types."""

from collections.abc import Iterable, Mapping

from annotation.formats.tables import key
from annotation.models import Project
from foundation.errors import Refused

_SYNONYMS = {
    "PI": "identifier, model number, mpn, part number, sku",
    "PF": "feature, attribute, color, colour, size, material, flavor, flavour, capacity, gender",
    "PC": "category, product type",
    "BN": "brand name, manufacturer, fashion brand",
    "PL": "line, series",
    "ME": "seller, shop, store, retailer",
    "OF": "offer",
    "FT": "function word",
}
_MOST_NAMES = 200


class LabelMapping:
    """The user's choices first, then a type's code or name, then a few plain synonyms."""

    def __init__(self, project: Project, chosen: Mapping[str, str]) -> None:
        names = dict(project.term_types.values_list("code", "name"))
        self.codes = list(names)
        self._by_key = {
            key(word): code
            for code in names
            for word in _SYNONYMS.get(code, "").split(", ")
            if word
        }
        self._by_key |= {key(name): code for code, name in names.items()}
        self._by_key |= {key(code): code for code in names}
        self._by_key |= {key(name): code for name, code in chosen.items()}
        self._chosen = chosen
        self.seen: dict[str, str | None] = {}

    def guess(self, name: str) -> str | None:
        """The type's code; "" if the label is to be left out; None if it is unknown."""
        if name in self.seen:
            return self.seen[name]
        code = self._chosen.get(name, self._by_key.get(key(name)))
        if len(self.seen) < _MOST_NAMES:
            self.seen[name] = code
        return code

    def code(self, name: str) -> str:
        code = self.guess(name)
        if code is None:
            raise Refused(
                f"The label “{name}” is not a type of this project. "
                f"Map it to one of {', '.join(self.codes)}, or leave it out."
            )
        return code

    def covers(self, names: Iterable[str]) -> list[str] | None:
        """The types among `names`, or None if that is all of them."""
        found = {self.guess(name) for name in names}
        covered = [code for code in self.codes if code in found]
        return covered if 0 < len(covered) < len(self.codes) else None
