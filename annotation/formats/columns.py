"""Which column holds what, and how a cell becomes a field of a row."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from annotation.codes import INDUSTRIES
from annotation.formats import limits
from annotation.formats.rows import TitleRow
from annotation.formats.tables import Aliases, find_column, key, list_names, whole_number
from foundation.errors import Refused


def _names(listed: str) -> list[str]:
    return listed.split(", ")


# The best name comes first. Shops write their headers in their own language.
FIELDS: Aliases = {
    "title": _names(
        "title, product title, item title, listing title, product name, item name, text, name, "
        "titles, titel, titre, título, titolo, produktname, artikelname, nom, nombre, nome, naam, "
        "nazwa, namn, navn, имя, 名前, 商品名, 名称"
    ),
    "id": _names(
        "source id, product id, item id, offer id, id, sku, variant sku, handle, url handle, asin, "
        "book id, article id, listing id, gtin, ean, upc, barcode, isbn, artikelnummer"
    ),
    "url": _names("url, link, product url, product link, permalink"),
    "brand": _names(
        "brand, brands, brand name, vendor, manufacturer, marke, marken, hersteller, marque, "
        "marques, marca, marcas, marchi, merk, merken"
    ),
    "category": _names(
        "category, categories, category label, category name, product type, product category, "
        "google product category, kategorie, kategorien, catégorie, catégories, categoría, "
        "categorías, categoria, categorias, categorie, categorieën"
    ),
    "industry": _names("industry, industry code"),
    "quantity": _names("clicks, click count, klicks, clics, views, quantity, qty"),
}
# A labelling tool's `id` numbers its own tasks, not a shop's products.
TOOL_FIELDS: Aliases = {**FIELDS, "id": [name for name in FIELDS["id"] if name != "id"]}
KNOWN_KEYS = frozenset(key(name) for names in FIELDS.values() for name in names)
TITLE_KEYS = frozenset(map(key, FIELDS["title"]))

# tagshelf calls clicks "quantity". Beside any of these words, a quantity is a shop's stock.
_QUANTITIES = ("quantity", "qty")
_STOCK_LIST = re.compile(
    r"price|preis|precio|preço|prezzo|prix|prijs|cost|msrp|stock|inventory|availab|warehouse|supplier|vendor"
    r"|weight|condition|sku|handle|barcode|gtin|asin$|^(?:ean|upc|isbn)\d*$|artikelnummer"
)
_OTHER_TITLES = frozenset(
    _names("meta, seo, page, sub, variant, option, image, review, category, brand, id, length, tag")
)
_INDUSTRY_CODES = {key(name): code for code, full in INDUSTRIES.items() for name in (code, full)}
_NO_NUMBER = frozenset({"-", "–", "n/a", "#n/a", "na", "nan", "none", "null"})
# PostgreSQL stores neither of these, and they only come from damaged files.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class UnclearColumns(Refused):
    """No column is plainly the title, so the user has to choose one from `header`."""

    def __init__(self, header: Sequence[str], remark: str = "") -> None:
        message = (
            f"It is unclear which column holds the titles: {list_names(header)}. "
            "Choose one, or call it “title”. If each line is a title, save the file as .txt."
        )
        super().__init__(f"{message} {remark}".strip())
        self.header = list(header)


def choose(
    header: Sequence[str], chosen: Mapping[str, str], fields: Aliases = FIELDS
) -> dict[str, int]:
    """Find each field's column. What the user chose comes before any guess."""
    columns = {}
    for name, column in chosen.items():
        if name not in FIELDS:
            raise Refused(f"“{name}” is not a field. Use one of {', '.join(FIELDS)}.")
        if column:
            position = header.index(column) if column in header else find_column(header, [column])
            if position is None:
                raise Refused(f"There is no column “{column}”, only {list_names(header)}.")
            columns[name] = position
    sign = _sign_of_stock(header)
    for name, names in fields.items():
        if sign and name == "quantity":
            names = [each for each in names if each not in _QUANTITIES]
        position = None if name in chosen else find_column(header, names)
        if position is not None and position not in columns.values():
            columns[name] = position
    if "title" not in chosen and "title" not in columns:
        likely = [i for i, name in enumerate(header) if may_be_title(name)]
        if len(likely) == 1:
            columns["title"] = likely[0]
    # Beside a name, a text is as often the description.
    is_text = "title" in columns and key(header[columns["title"]]) == "text"
    if is_text and "title" not in chosen and "name" in map(key, header):
        raise UnclearColumns(header)
    if "title" not in columns and not {"id", "quantity"} <= columns.keys():
        remarks = quantity_remarks(header, chosen, columns) if "id" in columns else []
        raise UnclearColumns(header, *remarks)
    return columns


def _sign_of_stock(header: Sequence[str]) -> str | None:
    return next((name for name in header if _STOCK_LIST.search(key(name))), None)


def quantity_remarks(
    header: Sequence[str], chosen: Mapping[str, str], columns: Mapping[str, int]
) -> list[str]:
    """Say what was made of a column called "quantity", if that was a guess."""
    name = next((name for name in header if key(name) in _QUANTITIES), None)
    if name is None or "quantity" in chosen:
        return []
    if "quantity" in columns:
        is_taken = header[columns["quantity"]] == name
        return [f"“{name}” is read as clicks, not as stock."] if is_taken else []
    sign = _sign_of_stock(header)
    beside = f", as it stands beside “{sign[:40]}”" if sign else ""
    return [f"“{name}” is taken for stock and left out{beside}. If it holds clicks, choose it."]


def may_be_title(name: str) -> bool:
    """Such as post_title or "Title (EN)", but neither "Meta Title" nor "Title Boxing Gloves"."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    return "title" in words and len(words) <= 2 and _OTHER_TITLES.isdisjoint(words)


def with_text_as_title(header: Sequence[str], chosen: Mapping[str, str]) -> Mapping[str, str]:
    """In labelled data the offsets refer to `text`, even where a `title` stands beside it."""
    return {"title": "text", **chosen} if "text" in map(key, header) else chosen


def title_row(line: int, text: str, cells: Mapping[str, Any] | None = None) -> TitleRow:
    """Check a title and the other fields' cells. Only a click log's row may lack the title."""
    if len(text) > limits.MAX_TITLE_CHARACTERS or not text.isprintable():
        checked_text(text, "title", limits.MAX_TITLE_CHARACTERS)
    row = TitleRow(line, text)
    if cells:
        _fill(row, cells)
    if not text.strip():
        is_click = cells and "title" not in cells and row.source_id and row.quantity is not None
        if not is_click:
            raise Refused("The title is empty.")
    return row


def _fill(row: TitleRow, cells: Mapping[str, Any]) -> None:
    for name, cell in cells.items():
        if name == "title" or not (value := _as_text(cell)):
            continue
        if name == "quantity":
            row.quantity = _quantity(value)
        elif name == "industry":
            row.industry = industry_code(checked_text(value, name))
        elif name == "id":
            row.source_id = checked_text(value, name)
        elif name == "url":
            row.url = checked_text(value, "URL", limits.MAX_URL_CHARACTERS)
        elif name == "brand":
            row.brand = checked_text(value, name)
        else:
            row.category = checked_text(value, name)


def _quantity(value: str) -> int | None:
    if value.lower() in _NO_NUMBER:
        return None
    quantity = whole_number(value)
    if quantity > limits.MAX_QUANTITY:
        raise Refused(f"The quantity {value} is above {limits.MAX_QUANTITY:,}.")
    return quantity


def _as_text(cell: Any) -> str:
    """JSON gives numbers, lists of categories and objects such as {"name": "Acme"}."""
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, list):
        cell = cell[0] if cell else None
    if isinstance(cell, dict):
        cell = cell.get("name")
    return str(cell).strip() if isinstance(cell, str | int | float) else ""


def industry_code(value: str) -> str:
    """A standard industry's code, from its code or name. Other values stay as written."""
    return value if value in INDUSTRIES else _INDUSTRY_CODES.get(key(value), value)


def checked_text(value: str, what: str, limit: int = limits.MAX_NAME_CHARACTERS) -> str:
    """Refuse text that is too long, or that a database cannot store."""
    if len(value) > limit:
        raise Refused(f"The {what} has {len(value):,} characters; the limit is {limit:,}.")
    if _UNSTORABLE.search(value):
        raise Refused(f"The {what} holds a NUL character or half of an emoji. Remove it.")
    return value
