"""Find the imported products that best match a phrase."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from itertools import islice
from typing import NamedTuple

from annotation.models import Item, Product, Project
from foundation.batching import batches
from foundation.bulk import write_batches
from termbase.dictionaries import KEYS_PER_QUERY
from termbase.english import words
from termbase.linker.insertion import is_web_url
from termbase.matcher import fold
from termbase.models import LinkSettings, OfferWord
from termbase.spelling import stem

_LOOKED_AT = 24  # of the products that hold all the words, the most clicked
_PURPOSE = words("for fit compatible")
_JOINERS = words("with and in by")


class Shop(NamedTuple):
    """A project with products. `origin` completes their URLs: Shopify exports only the path."""

    project: Project
    origin: str


class Offer(NamedTuple):
    title: str
    url: str
    brand: str

    @property
    def name(self) -> str:
        return (
            self.title if self.brand.lower() in self.title.lower() else f"{self.brand} {self.title}"
        )


class Wanted(NamedTuple):
    """An offer holds all of `required`. `category` says what it is; `extras` break ties."""

    required: str
    category: str = ""
    extras: str = ""


_cached_stem = lru_cache(maxsize=100_000)(stem)


def _stems(text: str) -> list[str]:
    return [_cached_stem(word)[:40] for word in fold(text).split() if word != "-"]


def _words(text: str) -> set[str]:
    return {word for word in _stems(text) if word[0].isalnum()}


def _filed_word(category: str) -> list[str]:
    """The index's word for what a product is filed as: "Snowboard Boots" are boots."""
    return [f"={word[:39]}" for word in _stems(category)[-1:]]


def shop_of(project: Project) -> Shop:
    address = (
        LinkSettings.objects.filter(project=project).values_list("shop_url", flat=True).first()
    )
    return Shop(project, "/".join((address or "").split("/")[:3]))


def index_products(
    project: Project, progress: Callable[[float], None] = lambda share: None
) -> None:
    """Rebuild the project's lists of products by word. The old ones serve until replaced."""
    products = Product.objects.filter(project=project, item__state__in=Item.VISIBLE)
    total = products.count()
    rows = products.order_by("-item__quantity", "pk").values_list(
        "pk", "item__text", "brand", "category"
    )
    lists: defaultdict[str, array[int]] = defaultdict(partial(array, "q"))
    # Read first: on SQLite an open cursor cannot turn into a writer once others have written.
    for number, (pk, title, brand, category) in enumerate(list(rows)):
        if number % 50_000 == 0:
            progress(number / total)
        for word in (*_words(f"{title} {brand} {category}"), *_filed_word(category)):
            lists[word].append(pk)
    for some in write_batches(lists.items(), 500):
        OfferWord.objects.bulk_create(
            [OfferWord(project=project, word=word, products=ids.tobytes()) for word, ids in some],
            update_conflicts=True,
            unique_fields=["project", "word"],
            update_fields=["products"],
        )
    stored = OfferWord.objects.filter(project=project)
    gone = [word for word in stored.values_list("word", flat=True) if word not in lists]
    for old in write_batches(gone, KEYS_PER_QUERY):
        stored.filter(word__in=old).delete()


def find_offers(shop: Shop, wanted: Wanted, limit: int, linkable: bool = False) -> list[Offer]:
    """The best matches, one for each title. `linkable` leaves out those with no web address."""
    required = _words(wanted.required)
    extras, filed = _words(wanted.extras), set(_filed_word(wanted.category))
    lists = _lists(shop.project, required | extras | filed)
    if not required or not required <= lists.keys():
        return []
    # Accessories may outnumber the product itself, so narrower searches add their own best.
    searches = {frozenset(required | (more & lists.keys())) for more in (set(), extras, filed)}
    ids = {pk for search in searches for pk in _common([lists[word] for word in search])}
    rows = Product.objects.filter(pk__in=ids, item__state__in=Item.VISIBLE).values_list(
        "item__text", "url", "brand", "category", "item__quantity"
    )
    scored = {}
    for title, url, brand, category, quantity in rows.order_by("-pk"):
        url = shop.origin + url if url.startswith("/") and not url.startswith("//") else url
        offer = Offer(title, url if is_web_url(url) else "", brand)
        if (offer.url or not linkable) and (fit := _fit(wanted, offer, category)):
            scored[title] = ((*fit, quantity, -len(title)), offer)
    return [offer for _, offer in sorted(scored.values(), reverse=True)[:limit]]


def _lists(project: Project, wanted: Iterable[str]) -> Mapping[str, Sequence[int]]:
    return {
        word: memoryview(bytes(ids)).cast("q")
        for some in batches(wanted, KEYS_PER_QUERY)
        for word, ids in OfferWord.objects.filter(project=project, word__in=some).values_list(
            "word", "products"
        )
    }


def _common(lists: list[Sequence[int]]) -> list[int]:
    shortest, *others = sorted(lists, key=len)
    if not others:
        return list(shortest[:_LOOKED_AT])
    shared = set(shortest).intersection(*others)
    return list(islice(filter(shared.__contains__, shortest), _LOOKED_AT))


def _fit(wanted: Wanted, offer: Offer, category: str) -> tuple[int, ...] | None:
    """How well a product fits, or None if it is another thing: a blade *for* a table saw."""
    title = _stems(offer.title)
    itself = title[: next((i for i, w in enumerate(title) if i and w in _PURPOSE), len(title))]
    required, kind, filed_under = _words(wanted.required), _stems(wanted.category), _stems(category)
    if required & _PURPOSE:
        itself = title
    if not required <= {*itself, *_stems(offer.brand), *filed_under}:
        return None
    filed = bool(kind) and filed_under[-len(kind) :] == kind
    if kind and "with" in itself[1:] and "with" not in kind:  # a drill with a battery is no battery
        itself = itself[: itself.index("with", 1)]
    after = _after(kind or _stems(wanted.required), itself)
    if kind and after is None and not filed:
        return None
    ends_phrase = after is not None and (not after.isalpha() or after in _JOINERS)
    if kind and filed_under and not ends_phrase and kind[-1] not in filed_under:
        return None  # a jacket called "Pole Cat" is no pole
    return filed or ends_phrase, len(_words(wanted.extras).intersection(title)), ends_phrase


def _after(phrase: list[str], title: list[str]) -> str | None:
    """The word that follows the phrase: "" at the title's end, None if the title lacks it."""
    for i in reversed(range(len(title) - len(phrase) + 1)):
        if title[i : i + len(phrase)] == phrase:
            return "".join(title[i + len(phrase) : i + len(phrase) + 1])
    return None
