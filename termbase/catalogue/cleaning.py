"""Turn a list item into product types: "3. Water bottle - 1 litre is good" is "water bottle"."""

import re

from termbase import english
from termbase.english import words
from termbase.matcher import fold
from termbase.spelling import variant_key

_MAX_TEXT = 300
_MAX_WORDS = 5
_BRACKETS = re.compile(r"\([^)]*\)?|\[[^\]]*\]?")
_BULLET = re.compile(r"^[\W_]*(?:(?:step |no\. ?)?\d{1,3} ?(?:[.):](?!\d)|[–—-] )\s*)?", re.I)
_RANGE = re.compile(r"(?<![\w.-])\d+(?:[–—-]| to )(?=\d)")
_HEADING = re.compile(
    r"^(?:[^:–—(]* \d+|best [^:–—]*|optional|recommended|required|tip|note|bonus)"
    r"\s*(?:[:–—]|- )\s*(?=[a-z])",
    re.I,
)
_REMARK = re.compile(
    r"\s-|-\s(?!or |and )|[–—:;!?*|…=]|--|(?<=[A-Za-z]{3})(?<![Pp]kg) ?\.(?:\s|$)"
    r"|(?<!\d-in)-(?=\d)|\s\$"
)
_CLAUSE = re.compile(
    r"""\s(?:for|with|without|w/|to|that|which|who|if|when|while|in|on|at|from|by|as|such|like
    |including|is|are|was|will|may|can(?=\s(?:be|help|make)\b)|no|not|but|aka|keeps?|helps?|should|you|so|because|depending|per|e\.g\.?|i\.e\.?|etc
    |especially|preferably|ideally|about|during|(?<!ly\s)used|of\s(?:your\s)?choice|designed|made|suitable|suited|appropriate|providing|containing|depend|must|either|unless)\b(?!-)""",
    re.I | re.X,
)
_LIST = re.compile(
    r"(?:\s*,\s*|\s*[&+/]\s+|(?<=[a-z]{3})/(?=[a-z]{3})|\s(?:and|or|plus)(?=[\s/])/?)+", re.I
)
_MEASURE = re.compile(
    r"""(?<![\w-])(?:\#?\d[\d.,/x×-]*+\s?(?:\+?\s?page\b|["”″](?:\sinch\b)?|['′%+]|(?:oz|ml|l|mm|cm|m|kg|g|lbs?|ft|inch(?:es)?|ct|pk|pcs?|count|x
    |grams?|ounces?|size|lit(?:er|re)s?|gallons?|quarts?|foot|feet|packs?|pieces?)\b\.?)|x\s?\d+\b|\#\d+|spf\s?\d+\+?
    |[a-z]+[\s-]sized?(?=\s[a-z]))""",
    re.I | re.X,
)
_CONTAINER = re.compile(
    r"""^(?:\S+\s){0,3}?(?:pairs?|sets?|packs?|packages?|pkgs?\.?|packets?|box(?:es)?|rolls?|bottles?|reams?|bags?|cans?
    |tubes?|containers?|pieces?|changes?|lots?|plenty|couple|variety|kinds?|types?|sorts?|forms?
    |assortment|selection|supply|bars?|jars?|cop(?:y|ies))\sof\s""",
    re.I | re.X,
)
# Supply lists drop the "of". A count and two more words tell "1 box facial tissues" from a cutter.
_COUNTED_CONTAINER = re.compile(
    r"""^(?:\d+\s(?:large\s|small\s)?)?(?:boxes|bottles|containers|packs|packages|rolls|reams|tubes)\s(?!of\s)
    |^\d+\s(?:large\s|small\s)?(?:box|bottle|container|package|roll|ream|tube)\s(?!of\s)(?=\S+[\s/]\S)""",
    re.I | re.X,
)
# They also put a counted thing's make after a comma: "4 markers, fine tip".
_COUNTED_MAKE = re.compile(r"^(\d[^,]+), \w+ (?:colou?rs?|sizes?|styles?|tip|point)$", re.I)
_FILLER = english.DETERMINERS | words(
    """one two three four five six ten dozen other various assorted different sized extra spare
    additional optional best good great nice decent proper right perfect quality high-quality
    good-quality new favorite favourite own basic essential simple comfortable comfy sturdy durable
    reliable cheap inexpensive small little large big medium appropriate suitable enough
    recommended required very lightweight bring buy get use wear take consider choose pair pairs
    pkg pkgs and or of plus exact complete personal mens womens men's women's there"""
)
_TRAILING = words(
    "optional required recommended necessary needed only each or and left mounted mixed"
)
_COLOURS = words("black white blue red green yellow pink purple grey gray silver brown")
# These describe a product and are none, so in "wool or fleece socks" they share the last noun.
_MODIFIERS = _COLOURS | words(
    """plastic metal wood wooden glass rubber leather wool cotton fleece nylon synthetic
    woolen woollen steel foam canvas silicone hot cold warm dry wet long short
    hard soft light heavy electric manual digital gas indoor outdoor front rear left right upper
    lower hand foot arm leg knee elbow shin wrist ankle shoulder neck head eye ear face hair body
    lip nail skin trash garbage rain sun snow bath beach kitchen safety sports athletic travel
    day night emergency art craft credit debit liquid waterproof thermal flat"""
)
_KEPT_WHOLE = re.compile(
    r"\b(?:all|plug|leave|walk|clip|roll|slip|stick|press|iron|sit) (?:in|on)\b(?= \w)", re.I
)
_SYNONYMS = {
    variant_key(fold(other)): variant_key(fold(group[0]))
    for group in (
        ("sunscreen", "sunblock", "sun cream", "suntan lotion", "sun lotion"),
        ("insect repellent", "bug spray", "bug repellent", "insect repellant", "insect spray"),
        ("headlamp", "head torch"),
        ("backpack", "rucksack", "knapsack"),
        ("swimsuit", "bathing suit", "swimming costume", "swimwear"),
        ("trash bag", "garbage bag", "bin bag", "bin liner", "rubbish bag"),
        ("trash can", "garbage can", "rubbish bin", "wastebasket"),
        ("trekking pole", "hiking pole", "walking pole"),
        ("rain jacket", "raincoat", "waterproof jacket"),
        ("life jacket", "life vest", "personal flotation device", "pfd"),
        ("mobile phone", "cell phone", "smartphone"),
        ("power bank", "portable charger"),
        ("lip balm", "chapstick"),
        ("toilet paper", "toilet roll"),
        ("hand sanitizer", "hand sanitiser"),
        ("first aid kit", "medical kit"),
        ("sleeping pad", "sleeping mat"),
        ("jump rope", "skipping rope"),
        ("tape measure", "measuring tape"),
        ("shin guard", "shin pad"),
        ("mouth guard", "gum shield"),
        ("dish soap", "dishwashing liquid", "washing-up liquid"),
        ("refrigerator", "fridge"),
        ("diaper", "nappy"),
        ("sneakers", "trainers"),
        ("clothes", "clothing"),
    )
    for other in group[1:]
}


def type_key(name: str) -> str:
    """The same for a product type's plurals, spellings and near synonyms."""
    key = variant_key(fold(name))
    return _SYNONYMS.get(key, key)


def product_types(text: str) -> list[str]:
    """The product types that a node names, in lower case. Prose with no clear one gives none."""
    text = text[:_MAX_TEXT].replace("’", "'").replace("®", "").replace("™", "")
    text = _BULLET.sub("", " ".join(_BRACKETS.sub(" ", text).split()))
    text = _COUNTED_MAKE.sub(r"\1", _RANGE.sub("", _HEADING.sub("", text)))
    text = re.sub(r" (?='s\b|-(?:sleeve|free|proof|based))", "", text)
    text = _KEPT_WHOLE.sub(lambda match: match[0].replace(" ", "-"), text)
    first, *rest = _REMARK.split(text)
    if (
        rest and first.isupper() and " - " in text and _is_name(first.split()[0])
    ):  # "VICTAS - V-49 - WRIST BAND"
        first = rest[-1]
    text = _MEASURE.sub(" ", first)
    text = _CLAUSE.split(" ".join(text.split()), maxsplit=1)[0]
    pieces = _LIST.split(_drop_leading_adjectives(text))
    phrases = [phrase for piece in pieces if (phrase := _noun_phrase(piece))]
    names = [" ".join(phrase) for phrase in _share_heads(phrases) if len(phrase) <= _MAX_WORDS]
    return list(dict.fromkeys(names))


def _drop_leading_adjectives(text: str) -> str:
    """In "Waterproof, insulated ski pants" the comma makes no list."""
    first, comma, rest = text.partition(", ")
    if comma and (first.lower() in _FILLER or (" " not in first and _is_modifier(first.lower()))):
        return _drop_leading_adjectives(rest)
    return text


def _noun_phrase(piece: str) -> list[str]:
    piece = _CONTAINER.sub("", _COUNTED_CONTAINER.sub("", piece.strip()))
    tokens = [token.strip(".,\"“”'-_~") for token in piece.split()]
    tokens = [token for token in tokens if any(map(str.isalpha, token))]
    while len(tokens) > 1 and tokens[0].lower() in _FILLER:
        tokens.pop(0)
    while len(tokens) > 1 and tokens[-1].lower() in _TRAILING:
        tokens.pop()
    if not tokens or tokens[0].lower() in _FILLER or tokens[0].lower() in english.PRONOUNS - {"it"}:
        return []
    return [token.lower() for token in _without_brand(tokens)]


def _without_brand(tokens: list[str]) -> list[str]:
    """Of a product's own name, "Tifosi Optics Aethon Sunglasses", keep the kind of product."""
    while len(tokens) > 3 and (len(tokens[-1]) == 1 or tokens[-1].lower() in _COLOURS):
        tokens = tokens[:-1]
    names = [i for i, token in enumerate(tokens[:-1]) if _is_name(token)]
    if names and len(tokens) > 2 and not _is_name(tokens[-1]):
        kind = tokens[names[-1] + 1 :]
    elif len(tokens) > 4 and tokens[0][0].isupper():
        kind = tokens
    elif len(tokens) > 2 and _starts_with_brand(tokens):
        kind = tokens[1:]
    else:
        return tokens
    return kind[-3:] if kind[-1].lower() in ("set", "kit") else kind[-2:]


def _starts_with_brand(tokens: list[str]) -> bool:
    first = tokens[0]
    if first.isupper():
        return len(first) > 4 and not tokens[1].isupper()
    rare = first.isalpha() and not english.is_everyday(first.lower())
    return len(tokens) > 3 and first[0].isupper() and rare and not _is_modifier(first.lower())


def _is_name(token: str) -> bool:
    if not token[0].isupper() or (token.isupper() and len(token) <= 4):
        return False
    if token.endswith("ing"):  # the word list lacks many: dishwashing, wicking
        return False
    return not all(map(english.is_known, token.lower().removesuffix("'s").split("-")))


def _share_heads(phrases: list[list[str]]) -> list[list[str]]:
    shared: list[list[str]] = []
    for phrase in reversed(phrases):
        if _is_modifier(phrase[-1]):
            if shared and len(shared[-1]) > 1:
                phrase = [*phrase, shared[-1][-1]]
            elif not shared and len(phrases) > 1 and _is_adjective(phrase[-1]):
                continue  # a description after a comma: "markers, water-based"
        shared.append(phrase)
    return shared[::-1]


def _is_modifier(word: str) -> bool:
    return word in _MODIFIERS or _is_adjective(word) or english.is_latin_adjective(word)


def _is_adjective(word: str) -> bool:
    if word.endswith(("table", "cable", "seed", "feed", "sled", "weed")):
        return word in ("adjustable", "inflatable", "portable")
    return word in _COLOURS or (len(word) > 5 and word.endswith(("ed", "able", "proof", "-in")))
