"""The term types and industries that a new project starts with (Melli 2014)."""

from typing import NamedTuple


class TypeDefinition(NamedTuple):
    code: str
    name: str
    color: str
    definition: str
    examples: str


TERM_TYPES = (
    TypeDefinition(
        "PI",
        "product identifier",
        "#E69F00",
        "Picks out one product: a model number, a part code, or the name of a book or film.",
        "WH-1000XM5, DCD771C2, The Name of the Wind",
    ),
    TypeDefinition(
        "PF",
        "product feature",
        "#56B4E9",
        "A property of the product, such as its size, colour, capacity, material or flavour.",
        "stainless steel, 256GB, navy, women's",
    ),
    TypeDefinition(
        "PC",
        "product category",
        "#009E73",
        "A kind of product, narrow enough that one could stand in for another.",
        "cordless drill, trail running shoes, cat litter",
    ),
    TypeDefinition(
        "BN",
        "brand",
        "#F0E442",
        "The company that makes the product.",
        "Makita, Le Creuset, Patagonia",
    ),
    TypeDefinition(
        "PL",
        "product line",
        "#0072B2",
        "A family of products within a brand, or a series. The brand's name fits in front of it.",
        "ThinkPad, Air Zoom, Discworld",
    ),
    TypeDefinition(
        "ME",
        "merchant",
        "#D55E00",
        "The shop that sells the product, or a firm that supplies something bundled with it.",
        "Harbor Outlet, toolbarn.example",
    ),
    TypeDefinition(
        "OF",
        "offering feature",
        "#CC79A7",
        "What sets this offer apart from other offers of the same product: terms, deals, praise.",
        "free shipping, 2-year warranty, gorgeous",
    ),
    TypeDefinition(
        "FT",
        "functional term",
        "#999999",
        "A small word that joins the other terms.",
        "for, with, and, by",
    ),
)

NO_INDUSTRY = "na"

INDUSTRIES = {
    "CE": "Electronics",
    "BK": "Books",
    "HG": "Home and garden",
    "CM": "Phones and mobile",
    "HO": "Hobbies and toys",
    "JW": "Jewelry",
    "HB": "Health and beauty",
    "FS": "Fashion",
    "AU": "Automotive",
    "AE": "Arts and entertainment",
    "GM": "Gaming",
    "CP": "Camera and photo",
    "SF": "Sports and fitness",
    "FD": "Food",
    "FB": "Families",
    "MM": "Musicians",
    "PT": "Pets",
    "OT": "Other",
    NO_INDUSTRY: "Not available",
}
