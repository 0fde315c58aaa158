import pytest

from annotation.models import SearchSlice
from foundation import bulk


@pytest.mark.parametrize("count", [3, bulk.COPY_FROM])
def test_rows_are_inserted_in_order_and_known_ones_passed_over(db, count):
    rows = [(n, 0, b"\\N\t\n\0%d" % n) for n in range(count, 0, -1)]
    columns = ["bucket", "block", "bits"]
    bulk.insert(SearchSlice, columns, rows[:1])
    for _ in range(2):
        bulk.insert(SearchSlice, columns, [*rows, (1, 0, b"again")])
    stored = SearchSlice.objects.order_by("pk").values_list(*columns)
    assert [(bucket, block, bytes(bits)) for bucket, block, bits in stored] == rows
