"""Files as bytes with a name: loading, unpacking and decoding, all within limits."""

import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import IO

from annotation.formats import limits
from annotation.formats.encodings import ENCODINGS
from annotation.formats.limits import MEGABYTE
from foundation.errors import Refused

WESTERN = "windows-1252"

_GZIP = b"\x1f\x8b"
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
# What zipfile and gzip raise for cut, corrupt or encrypted archives.
DAMAGED = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)


class NotWestern(Refused):
    """A text file is in none of the encodings that are read unasked."""


@dataclass(frozen=True)
class Source:
    """A file's content. The name is only ever shown and matched, never opened."""

    name: str
    data: bytes
    encoding: str = ""  # one of ENCODINGS, if the user chose one

    @cached_property
    def decoded(self) -> tuple[str, str]:
        """The text, and the encoding that it was read in."""
        if not self.encoding:
            return _decoded(self.data)
        try:
            return _decoded_as(self.data, self.encoding, "strict"), self.encoding
        except UnicodeDecodeError as error:
            before = _decoded_as(self.data[: error.start], self.encoding, "replace")
            line = sum(1 for _ in lines(before + "?"))
            raise Refused(
                f"{self.name}, line {line:,}: a character is not {self.encoding}. "
                "Correct that line, or choose another encoding."
            ) from None

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def is_workbook(self) -> bool:
        return self.data.startswith(_ZIP) and "xl/workbook.xml" in _open_zip(self).namelist()


def check_size(name: str, size: int) -> None:
    if size > limits.MAX_FILE_BYTES:
        raise Refused(
            f"{name} is larger than {limits.MAX_FILE_BYTES // MEGABYTE:,} MB. "
            "Split it into several files."
        )


def load(file: Path | Source) -> Source:
    if isinstance(file, Source):
        return file
    check_size(file.name, file.stat().st_size)
    with file.open("rb") as stream:
        # A pipe has no size to ask for.
        data = stream.read() if file.is_file() else _read_at_most(stream, limits.MAX_FILE_BYTES)
    check_size(file.name, len(data))
    return Source(file.name, data)


def _decoded(data: bytes) -> tuple[str, str]:
    """The text and its encoding: UTF-8, anything with a byte-order mark, or Windows-1252."""
    from bs4 import UnicodeDammit

    read = UnicodeDammit(data, user_encodings=["utf-8", WESTERN])
    is_whole = not read.contains_replacement_characters
    return read.unicode_markup or "", (read.original_encoding or "") if is_whole else ""


def _decoded_as(data: bytes, encoding: str, errors: str) -> str:
    return data.decode(ENCODINGS[encoding].codec, errors).removeprefix("\ufeff")


def decode(data: bytes, encoding: str = "") -> str:
    """Unchecked text, for a look at a file's start."""
    return _decoded_as(data, encoding, "replace") if encoding else _decoded(data)[0]


def text_of(source: Source) -> str:
    text, encoding = source.decoded
    if text.count("\0", 0, 1000) > 2:  # a stray one costs only its row
        raise Refused(
            f"{source.name} is not a text file, or is UTF-16 without a byte-order mark. "
            "Save it as UTF-8 text, CSV or xlsx."
        )
    if text and not source.encoding and not encoding.startswith(("utf", WESTERN)):
        raise _not_utf8(source)
    return text


def _not_utf8(source: Source) -> Refused:
    numbered = enumerate(lines(source.data.decode(errors="surrogateescape")), 1)
    line = next(number for number, each in numbered if re.search("[\udc80-\udcff]", each))
    return NotWestern(
        f"{source.name}, line {line:,}: a character is not UTF-8, and the file is not Western "
        "(Windows-1252) text either. Correct that line, or save the file as UTF-8 or xlsx."
    )


def lines(text: str) -> Iterator[str]:
    """Lines with their ends. `splitlines` would copy the text, and cut titles at U+2028."""
    return map(re.Match.group, _LINE.finditer(text))


class Allowance:
    """How many bytes an archive may still unpack to, archives inside it included."""

    def __init__(self, archive: Source) -> None:
        self.name = archive.name
        by_ratio = max(limits.ALWAYS_UNPACKED_BYTES, len(archive.data) * limits.MAX_PACKING_RATIO)
        self.total = self.left = min(limits.MAX_UNPACKED_BYTES, by_ratio)

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise Refused(
                f"{self.name} unpacks to more than {self.total // MEGABYTE:,} MB, the limit for "
                "an archive of its size. Unpack it yourself and import the files."
            )


def unpack(source: Source) -> Iterator[Source]:
    """The files in a gzip or zip archive, or the file itself. Nothing is written to disk."""
    return _unpack(source, Allowance(source), depth=0)


def _unpack(source: Source, allowance: Allowance, depth: int) -> Iterator[Source]:
    if not source.data.startswith((_GZIP, *_ZIP)):
        yield source
    elif source.is_workbook:
        _members(_open_zip(source), source.name, allowance)
        yield source
    elif depth == limits.MAX_ARCHIVE_DEPTH:
        raise Refused(f"{source.name} is an archive inside {depth} others. Unpack it first.")
    else:
        for inner in _contents(source, allowance):
            yield from _unpack(inner, allowance, depth + 1)


def _contents(source: Source, allowance: Allowance) -> Iterator[Source]:
    try:
        if source.data.startswith(_GZIP):
            with gzip.open(BytesIO(source.data)) as stream:
                data = _read_at_most(stream, min(allowance.left, limits.MAX_FILE_BYTES))
            allowance.spend(len(data))
            check_size(source.name, len(data))
            yield Source(re.sub(r"(?i)\.gz(ip)?$", "", source.name), data)
            return
        archive = _open_zip(source)
        for member in _members(archive, source.name, allowance):
            check_size(member.filename, member.file_size)
            with archive.open(member) as packed:
                data = _read_at_most(packed, member.file_size)
            yield Source(f"{source.name}/{member.filename}", data)
    except DAMAGED as error:
        raise _damaged(source) from error


def _members(archive: zipfile.ZipFile, name: str, allowance: Allowance) -> list[zipfile.ZipInfo]:
    """List a zip's files and charge their stated sizes, past which zipfile never reads."""
    members = archive.infolist()
    if len(members) > limits.MAX_ARCHIVE_FILES:
        raise Refused(f"{name} holds more than {limits.MAX_ARCHIVE_FILES:,} files. Split it.")
    # zipfile unpacks bzip2 and LZMA without a bound on memory.
    if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        raise Refused(f"{name} is not packed with Deflate. Pack it again as an ordinary zip.")
    allowance.spend(sum(member.file_size for member in members))
    return [m for m in members if not m.filename.endswith("/") and not is_clutter(m.filename)]


def is_clutter(path: str) -> bool:
    """Files that an operating system adds to folders and archives unasked."""
    parts = PurePosixPath(path).parts
    return (
        not parts
        or "__MACOSX" in parts
        or parts[-1].startswith((".", "~$"))
        or parts[-1] in ("Thumbs.db", "desktop.ini")
    )


def _read_at_most(stream: IO[bytes] | gzip.GzipFile, limit: int) -> bytes:
    """Stop a little past the limit, so that the caller can tell that it was passed."""
    buffer = BytesIO()
    while buffer.tell() <= limit and (block := stream.read(MEGABYTE)):
        buffer.write(block)
    return buffer.getvalue()


def _open_zip(source: Source) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(BytesIO(source.data))
    except DAMAGED as error:
        raise _damaged(source) from error


def _damaged(source: Source) -> Refused:
    return Refused(f"{source.name} is damaged, cut short or locked with a password.")
