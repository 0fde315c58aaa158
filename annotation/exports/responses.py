"""Downloads that are sent while they are being written."""

from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from annotation.formats.writers import Cell, csv_chunks, xlsx_chunks

_MEDIA_TYPES = {
    ".csv": "text/csv; charset=utf-8",
    ".json": "application/json",
    ".jsonl": "application/x-ndjson",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".zip": "application/zip",
}


def download(chunks: Iterable[bytes], filename: str) -> StreamingHttpResponse:
    media_type = _MEDIA_TYPES.get(PurePosixPath(filename).suffix, "text/plain; charset=utf-8")
    disposition = content_disposition_header(True, " ".join(filename.split()))
    return StreamingHttpResponse(
        filter(None, chunks), content_type=media_type, headers={"Content-Disposition": disposition}
    )


def table_download(
    header: Sequence[str], rows: Iterable[Sequence[Cell]], filename: str
) -> StreamingHttpResponse:
    """An xlsx file if the name ends so, or else CSV that Excel opens as UTF-8."""
    if filename.endswith(".xlsx"):
        return download(xlsx_chunks(header, rows), filename)
    return download(csv_chunks(header, rows, bom=True), filename)
