import gzip
import io
import zipfile

import pytest

from annotation.formats import limits
from annotation.formats.sources import Source, load, unpack
from foundation.errors import Refused


def zipped(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def test_archives_are_unpacked_without_what_the_operating_system_added():
    files = {"a.txt": b"A", "in/b.txt.gz": gzip.compress(b"B"), "__MACOSX/._a.txt": b"", ".x": b""}
    found = list(unpack(Source("all.zip", zipped(files))))
    assert found == [Source("all.zip/a.txt", b"A"), Source("all.zip/in/b.txt", b"B")]


def test_a_name_that_climbs_out_of_its_archive_writes_nothing(tmp_path, monkeypatch):
    (tmp_path / "in").mkdir()
    monkeypatch.chdir(tmp_path / "in")
    [source] = unpack(Source("a.zip", zipped({"../out.txt": b"Mug"})))
    assert source.data == b"Mug"
    assert [path.name for path in tmp_path.rglob("*")] == ["in"]


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        lambda data: zipped({"a.txt": data}),
        lambda data: zipped({"xl/workbook.xml": data}),
        lambda data: zipped({f"{n}.gz": gzip.compress(data[: len(data) // 4]) for n in range(4)}),
    ],
)
def test_an_archive_that_explodes_is_refused(pack, monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", limits.MEGABYTE)
    with pytest.raises(Refused, match="unpacks to more than"):
        list(unpack(Source("bomb", pack(b"0" * 3 * limits.MEGABYTE))))


def test_packing_whose_memory_cannot_be_bounded_is_refused():
    with pytest.raises(Refused, match="Deflate"):
        list(unpack(Source("a.zip", zipped({"a.txt": b"A"}, zipfile.ZIP_BZIP2))))


def test_archives_nested_three_deep_are_refused():
    with pytest.raises(Refused, match="inside 2 others"):
        list(unpack(Source("a.gz", gzip.compress(gzip.compress(gzip.compress(b"A"))))))


@pytest.mark.parametrize(
    "data",
    [gzip.compress(b"Mug\n" * 99), zipped({"a.txt": b"Mug\n" * 99})],
    ids=["gzip", "zip"],  # the bytes hold the time, and test processes must agree on the names
)
def test_an_archive_cut_short_is_refused(data):
    with pytest.raises(Refused, match="damaged"):
        list(unpack(Source("a", data[:-12])))


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    path = tmp_path / "huge.csv"
    with path.open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    with pytest.raises(Refused, match="larger than 1,024 MB"):
        load(path)
