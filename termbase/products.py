"""The brands and categories of imported products, as candidates and as pre-labels."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from annotation.models import Item, Product, Project
from annotation.spans import Span
from foundation.batching import batches
from foundation.bulk import write_batches
from termbase.candidates import Sighting, add_candidates
from termbase.dictionaries import KEYS_PER_QUERY, dictionary_of
from termbase.matcher import MAX_TERM_LENGTH, Matcher, fold
from termbase.models import Term
from termbase.spelling import number_forms
from termbase.things import is_thing

ItemTerms = Mapping[int, set[tuple[str, str]]]  # the (text, type) terms of each item's products

_LEVELS = re.compile(r"\s*(?:>|»|›|\s/\s)\s*")
_PLACEHOLDERS = frozenset(
    map(fold, ["n/a", "none", "null", "unknown", "unbranded", "generic", "other", "uncategorized"])
)


@lru_cache(maxsize=10_000)
def terms_of_product(brand: str, category: str) -> tuple[tuple[str, str], ...]:
    """Its brand, and the kind of product in each category path."""
    # WooCommerce lists several paths with commas. Google's names hold commas, but also an "&".
    paths = [category] if "&" in category else re.split(r"(?<!\\)[,|]", category)
    named = [(brand, "BN"), *((_kind(path), "PC") for path in paths)]
    return tuple(
        (text.replace("\\,", ",").strip(), label)
        for text, label in named
        if any(map(str.isalpha, text) if label == "PC" else map(str.isalnum, text))
        and len(text) <= MAX_TERM_LENGTH
        and fold(text) not in _PLACEHOLDERS
    )


def _kind(path: str) -> str:
    """The last level that names one: Hoodies, of "Clothing > Hoodies > Women"."""
    levels = reversed(_LEVELS.split(path))
    return next((level for level in levels if level.strip() and is_thing(level.lower())), "")


def propose_from_products(project: Project) -> int:
    """Make candidates of them, and return how many are new."""
    added = add_candidates(project, _sightings(project), Term.Source.PRODUCTS)
    _drop_orphans(project)
    return added


def _drop_orphans(project: Project) -> None:
    """After an import is undone, nobody should be paid to judge its brands."""
    dictionary = dictionary_of(project)
    users = [dictionary.owner_id, *dictionary.sharings.values_list("project", flat=True)]
    products = Product.objects.filter(project__in=users, item__state__in=Item.VISIBLE)
    held = {
        (fold(text), label)
        for brand, category in products.values_list("brand", "category").distinct()
        for text, label in terms_of_product(brand, category)
    }
    untouched = dictionary.terms.filter(
        state=Term.State.CANDIDATE, source=Term.Source.PRODUCTS, confidence=None, events=None
    )
    rows = untouched.values_list("pk", "key", "type")
    for ids in write_batches([pk for pk, *term in rows if tuple(term) not in held], 500):
        untouched.filter(pk__in=ids).delete()


def _sightings(project: Project) -> Iterator[Sighting]:
    types = set(project.term_types.values_list("code", flat=True))
    products = Product.objects.filter(project=project, item__state__in=Item.VISIBLE)
    rows = products.exclude(brand="", category="").values_list(
        "brand", "category", "item", "item__industry", "item__quantity", "item__text"
    )
    for brand, category, item, industry, quantity, title in rows.iterator(5000):
        for text, label in terms_of_product(brand, category):
            if label in types:
                # Only a title that holds the term goes back to annotators if the crowd rejects it.
                confidence = 1.0 if text.lower() in title.lower() else 0.5
                yield Sighting(text, label, industry, item, confidence, quantity)


def terms_of_items(items: Iterable[Item]) -> ItemTerms:
    terms: defaultdict[int, set[tuple[str, str]]] = defaultdict(set)
    for ids in batches((item.pk for item in items), KEYS_PER_QUERY):
        products = Product.objects.filter(item__in=ids)
        for item_id, brand, category in products.values_list("item", "brand", "category"):
            terms[item_id].update(terms_of_product(brand, category))
    return terms


def product_spans(items: Iterable[Item], terms: ItemTerms) -> dict[int, list[Span]]:
    """Where each title holds the brand or the category of one of its own products."""
    found: dict[int, list[Span]] = {}
    for item in items:
        own = terms.get(item.pk)
        if own and (matches := _matcher(frozenset(own)).find(item.text)):
            found[item.pk] = [Span(each.start, each.end, each.types[0]) for each in matches]
    return found


@lru_cache(maxsize=10_000)
def _matcher(terms: frozenset[tuple[str, str]]) -> Matcher:
    """A shop files "Custom Snowboard" under "Snowboards", so categories match in either number."""
    return Matcher(
        (form, label)
        for text, label in sorted(terms, key=lambda term: term[1])
        for form in (number_forms(text) if label == "PC" else [text])
    )
