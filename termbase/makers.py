"""Tell a brand from a model's name, by who a shop says makes the product.

Many shops leave the maker out of the title. "Recon Mitt" by Oakley then reads as the brand Recon.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

from annotation.models import Product, Project
from foundation.batching import batches
from termbase.dictionaries import KEYS_PER_QUERY
from termbase.matcher import fold
from termbase.products import terms_of_product

_SAMPLE = 20_000  # products


def makers_of(project: Project) -> frozenset[str]:
    """The folded brands of its products. A name on most of them may be the shop's own."""
    brands = project.products.order_by("source_id").values_list("brand", flat=True)[:_SAMPLE]
    counts = Counter(key for brand in brands for key in _keys(brand))
    most = counts.total() / 2
    return frozenset(key for key, count in counts.items() if count <= most)


def stated_brands(item_ids: Iterable[int]) -> dict[int, set[str]]:
    """The folded brands of each item's products."""
    stated = defaultdict(set)
    for ids in batches(item_ids, KEYS_PER_QUERY):
        for item_id, brand in Product.objects.filter(item__in=ids).values_list("item", "brand"):
            stated[item_id].update(_keys(brand))
    return stated


def is_model_name(name: str, title: str, stated: set[str], makers: frozenset[str]) -> bool:
    """Whether `name`, which reads like a brand, only stands where the title leaves the maker out.

    One shared word counts as naming the maker: "K2 Sports" is in "K2 Mindbender".
    """
    if stated.isdisjoint(makers) or fold(name) in makers:
        return False
    words = {word for word in fold(title).split() if word.isalnum()}
    return all(words.isdisjoint(maker.split()) for maker in stated)


def _keys(brand: str) -> list[str]:
    return [fold(text) for text, _ in terms_of_product(brand, "")]
