"""An index that narrows a search to a few candidates, alike on SQLite and PostgreSQL.

It is a bit-sliced signature file. Every three bytes of an item's case-folded text hash to one of
BUCKETS, and a slice holds one bucket's bit for each id of a block. The items that can hold a word
are those whose bit is set in all of the word's buckets. A periodic job indexes full blocks, so
imports pay nothing, and the ids past the last indexed block are simply read. An item's text never
changes, so a block is never indexed again.
"""

from collections.abc import Callable, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Max

from annotation.lookups import HasWords
from annotation.models import Item, Project, SearchSlice
from foundation.bulk import insert, write_batches

BLOCK = 4096
BUCKETS = 1024
MOST_BUCKETS = 6
# Words with more candidates are so common that reading items in order soon fills a page.
MOST_CANDIDATES = 2000
MOST_UNINDEXED = 4 * BLOCK


def _bucket(first: Any, second: Any, third: Any) -> Any:
    """Hash three bytes, or three arrays of them."""
    return ((first << 16 | second << 8 | third) * 2654435761 >> 22) % BUCKETS


def _folded(text: str) -> bytes:
    return text.casefold().encode()


def _indexed_blocks() -> int:
    last = SearchSlice.objects.filter(bucket=0).aggregate(last=Max("block"))["last"]
    return 0 if last is None else last + 1


def newest_id() -> int:
    return Item.everything.aggregate(newest=Max("pk"))["newest"] or 0


def missing_blocks(newest: int) -> range:
    """The blocks that are not indexed yet, and lie wholly below the id `newest`."""
    return range(_indexed_blocks(), newest // BLOCK)


def forget_past(newest: int) -> None:
    """Drop the blocks from the id `newest` on. A restored database may give those ids out again."""
    if _indexed_blocks() > newest // BLOCK:
        SearchSlice.objects.filter(block__gte=newest // BLOCK).delete()


def index(newest: int, progress: Callable[[float], None] = lambda share: None) -> None:
    blocks = missing_blocks(newest)
    for (block,) in write_batches(blocks, 1):
        progress((block - blocks.start) / len(blocks))
        slices = _slices(block)
        with transaction.atomic():
            rows = ((bucket, block, bits) for bucket, bits in enumerate(slices))
            insert(SearchSlice, ["bucket", "block", "bits"], rows)


def _slices(block: int) -> list[bytes]:
    import numpy as np

    items = Item.everything.filter(pk__gte=block * BLOCK, pk__lt=(block + 1) * BLOCK)
    texts = {pk % BLOCK: _folded(text) for pk, text in items.values_list("pk", "text")}
    data = np.frombuffer(b"".join(texts.values()), np.uint8).astype(np.int64)
    owners = np.repeat(np.array(list(texts), int), np.array(list(map(len, texts.values())), int))
    bits = np.zeros((BUCKETS, BLOCK), bool)
    bits[_bucket(data[:-2], data[1:-1], data[2:]), owners[:-2]] = True
    return [row.tobytes() for row in np.packbits(bits, axis=1, bitorder="little")]


def _buckets(words: Sequence[str]) -> list[int]:
    """A few of the words' buckets, spread evenly, since neighbouring trigrams say much the same."""
    every = [
        _bucket(*data[i : i + 3]) for data in map(_folded, words) for i in range(len(data) - 2)
    ]
    if len(every) > MOST_BUCKETS:
        every = [every[i * (len(every) - 1) // (MOST_BUCKETS - 1)] for i in range(MOST_BUCKETS)]
    return every


def candidates(project: Project, words: Sequence[str]) -> list[int] | None:
    """Ids among which are all of the project's items that hold every word.

    None if the index cannot narrow them to a few.
    """
    slices = SearchSlice.objects.filter(bucket__in=_buckets(words))
    blocks: dict[int, int] = {}
    for block, packed in slices.values_list("block", "bits"):
        blocks[block] = blocks.get(block, -1) & int.from_bytes(packed, "little")
    if not blocks or sum(bits.bit_count() for bits in blocks.values()) > MOST_CANDIDATES:
        return None
    indexed = len(blocks) * BLOCK
    unindexed = Item.everything.filter(project=project, pk__gte=indexed).values_list(
        "pk", flat=True
    )
    if unindexed.filter(pk__gte=indexed + MOST_UNINDEXED).exists():
        return None
    found = list(unindexed.filter(*(HasWords("text", word) for word in words)))
    for block, bits in blocks.items():
        while bits:
            position = bits.bit_length() - 1
            found.append(block * BLOCK + position)
            bits ^= 1 << position
    return found
