"""Tell a brand from a model's name, by who a shop says makes the product.

Many shops leave the maker out of the title. "Recon Mitt" by Oakley then reads as the brand Recon.
"""

from collections import Counter
from collections.abc import Iterable

from annotation.models import Project
from termbase.matcher import fold
from termbase.products import terms_of_product

_SAMPLE = 20_000  # products


def makers_of(project: Project) -> frozenset[str]:
    """The folded brands of its products. A name on most of them may be the shop's own."""
    brands = project.products.order_by("source_id").values_list("brand", flat=True)[:_SAMPLE]
    counts = Counter(key for brand in brands for key in brands_among(terms_of_product(brand, "")))
    most = counts.total() / 2
    return frozenset(key for key, count in counts.items() if count <= most)


def brands_among(terms: Iterable[tuple[str, str]]) -> set[str]:
    return {fold(text) for text, label in terms if label == "BN"}


def is_model_name(name: str, title: str, stated: set[str], makers: frozenset[str]) -> bool:
    """Whether `name`, which reads like a brand, only stands where the title leaves the maker out.

    One shared word counts as naming the maker: "K2 Sports" is in "K2 Mindbender".
    """
    if stated.isdisjoint(makers) or fold(name) in makers:
        return False
    words = {word for word in fold(title).split() if word.isalnum()}
    return all(words.isdisjoint(maker.split()) for maker in stated)
