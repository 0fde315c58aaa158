"""WebPT's layout (Li et al., 2023): meta.csv, csv/<file_id>.csv and split-<n>.json."""

import csv
import io
import json
import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from bs4 import UnicodeDammit

from annotation.dom import MAX_BYTES, MAX_DEPTH, MAX_NODES
from annotation.trees import Node, Page
from foundation.errors import Refused

NODE_COLUMNS = ("node_id", "parent_id", "tag", "text")
SPLITS = 5

_YES = frozenset({"y", "yes", "1", "true"})
_NO = frozenset({"n", "no", "0", "false", ""})
_FILE_ID = re.compile(r"\w[\w.-]{0,99}")
_NODE_ID = re.compile(r"([0-9]{1,9})(?:[.,]0+)?")  # pandas writes ids beside blanks as 4.0
# A leading dash is a common bullet, so it is quoted only where a call could follow.
_FORMULA = re.compile(r"'*(?:=|[+@-].*[(|])", re.DOTALL)


class Entry(NamedTuple):
    file_id: str
    url: str
    page: Page


class Split(NamedTuple):
    train: list[Page]
    valid: list[Page]
    test: list[Page]


def is_folder(path: Path) -> bool:
    return (path / "meta.csv").is_file() and (path / "csv").is_dir()


def is_node_csv(path: Path) -> bool:
    with path.open("rb") as file:
        return _find_header(_decode(file.read(4096)), ("node_id", "parent_id")) is not None


def read_page(path: Path, interest: str = "") -> Page:
    """Read a node CSV. It is unlabelled if its label column is missing or blank."""
    nodes: dict[int, Node] = {}
    positives, labelled = set(), False
    for where, row in _rows(path, NODE_COLUMNS):
        parent = _node_id(row["parent_id"], where) if row["parent_id"] not in ("", "-1") else None
        text = row["text"]
        if text.startswith("'") and _FORMULA.match(text):
            text = text[1:]
        node = Node(_node_id(row["node_id"], where), parent, row["tag"], text)
        label = row.get("label", "").casefold()
        if label not in _YES | _NO:
            raise Refused(f"{where}: the label is {row['label'][:40]!r}, but must be y or n.")
        if node.id in nodes:
            raise Refused(f"{where}: node {node.id} appears twice. Give each node its own id.")
        if len(nodes) == MAX_NODES:
            raise Refused(f"{path} has over {MAX_NODES:,} nodes. Split it into smaller pages.")
        nodes[node.id] = node
        labelled |= bool(label)
        if label in _YES:
            positives.add(node.id)
    return Page(
        _in_document_order(nodes, path), interest, frozenset(positives) if labelled else None
    )


def read_folder(folder: Path) -> Iterator[Entry]:
    if not is_folder(folder):
        raise Refused(f"{folder} is not a WebPT folder: it needs meta.csv and a csv folder.")
    for where, row in _rows(folder / "meta.csv", ("file_id", "concept")):
        path = folder / "csv" / f"{row['file_id']}.csv"
        if not _FILE_ID.fullmatch(row["file_id"]) or not path.is_file():
            raise Refused(f"{where}: there is no {row['file_id'][:100]}.csv in {folder / 'csv'}.")
        yield Entry(row["file_id"], row.get("url", ""), read_page(path, row["concept"]))


def read_split(folder: Path, number: int) -> Split:
    """The labelled pages of one split, which deals whole interests to its three parts."""
    pages = [entry.page for entry in read_folder(folder) if entry.page.positives is not None]
    path = folder / f"split-{number}.json"
    if not path.is_file():
        known = ", ".join(
            sorted(p.stem.removeprefix("split-") for p in folder.glob("split-*.json"))
        )
        raise Refused(f"{folder} has no {path.name}. Its splits are: {known or 'none'}.")
    try:
        listed = json.loads(path.read_bytes())
        parts = [set(listed[part]) for part in Split._fields]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise Refused(f"{path} must hold lists of interests: train, valid and test.") from None
    if twice := parts[0] & parts[1] | (parts[0] | parts[1]) & parts[2]:
        raise Refused(f"{path} has {twice.pop()!r} in two parts. Keep each interest in one.")
    return Split(*([page for page in pages if page.interest in part] for part in parts))


def files(entries: Iterable[Entry]) -> Iterator[tuple[str, str]]:
    """Yield (relative path, text) for each file of the layout, one page at a time."""
    meta = [("file_id", "concept", "url")]
    interests = set()
    for file_id, url, page in entries:
        if not _FILE_ID.fullmatch(file_id):
            raise Refused(f"{file_id[:100]!r} cannot name a file. Use letters, digits and dashes.")
        meta.append((file_id, page.interest, url))
        if page.positives is not None:
            interests.add(page.interest)
        yield f"csv/{file_id}.csv", _csv([(*NODE_COLUMNS, "label"), *_node_rows(page)])
    yield "meta.csv", _csv(meta)
    if len(interests) >= len(Split._fields):
        for number in range(SPLITS):
            yield f"split-{number}.json", json.dumps(_deal(interests, number), indent=2) + "\n"


def write_folder(entries: Iterable[Entry], folder: Path) -> None:
    (folder / "csv").mkdir(parents=True, exist_ok=True)
    for name, text in files(entries):
        (folder / name).write_text(text, encoding="utf-8", newline="")


def _deal(interests: set[str], seed: int) -> dict[str, list[str]]:
    """The paper's shares: 75% to train, 10% to validate and 15% to test."""
    order = random.Random(seed).sample(sorted(interests), len(interests))
    valid, test = (max(1, round(share * len(order))) for share in (0.10, 0.15))
    parts = order[valid + test :], order[:valid], order[valid : valid + test]
    return {name: sorted(part) for name, part in zip(Split._fields, parts, strict=True)}


def _node_rows(page: Page) -> Iterator[tuple[object, ...]]:
    for node in page.nodes:
        label = "" if page.positives is None else "y" if node.id in page.positives else "n"
        yield node.id, node.parent, node.tag, node.text, label


def _csv(rows: Iterable[Sequence[object]]) -> str:
    out = io.StringIO()
    csv.writer(out).writerows(
        [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
        for row in rows
    )
    return out.getvalue()


def _decode(data: bytes) -> str:
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def _column(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def _find_header(text: str, columns: Sequence[str]) -> tuple[int, str] | None:
    """The number of lines above the header, and the separator that it uses."""
    for above, line in enumerate(islice(io.StringIO(text, newline=""), 20)):
        for separator in ",;\t|":
            if set(columns) <= {_column(c.strip('" \r\n')) for c in line[:1000].split(separator)}:
                return above, separator
    return None


def _rows(path: Path, columns: Sequence[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield each row that has a value, after the words that say where it is."""
    if path.stat().st_size > MAX_BYTES:
        raise Refused(f"{path} is over {MAX_BYTES // 10**6} MB. Split it into smaller files.")
    text = _decode(path.read_bytes())
    found = _find_header(text, columns)
    if found is None:
        raise Refused(f"{path} needs a header with the columns {', '.join(columns)}.")
    above, separator = found
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
    lines = islice(io.StringIO(text, newline=""), above, None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        header = [_column(name) for name in next(reader)]
        for cells in reader:
            where = f"{path}, line {above + reader.line_num}"
            cells = [cell.strip() for cell in cells]
            if any(cells[len(header) :]):
                raise Refused(f"{where} has more cells than the header. Put its text in quotes.")
            if any(cells):
                yield where, dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))
    except csv.Error as error:
        raise Refused(
            f"{path}, line {above + reader.line_num} is not valid CSV: {error}."
        ) from None


def _node_id(cell: str, where: str) -> int:
    if not (match := _NODE_ID.fullmatch(cell)):
        raise Refused(f"{where}: {cell[:40]!r} is not a node id. Ids are whole numbers.")
    return int(match[1])


def _in_document_order(nodes: dict[int, Node], path: Path) -> list[Node]:
    """Ids rise through a document, so rows that were sorted another way are put back."""
    children = defaultdict(list)
    for node in sorted(nodes.values(), key=lambda node: -node.id):
        if node.parent is not None and node.parent not in nodes:
            raise Refused(f"{path}: node {node.id} has the parent {node.parent}, which is missing.")
        children[node.parent].append(node)
    if len(children[None]) != 1:
        raise Refused(f"{path} needs one node with no parent_id, but has {len(children[None])}.")
    ordered, stack = [], [(children[None][0], 0)]
    while stack:
        node, depth = stack.pop()
        if depth > MAX_DEPTH:
            raise Refused(f"{path} nests nodes over {MAX_DEPTH:,} deep. Check its parent ids.")
        ordered.append(node)
        stack.extend((child, depth + 1) for child in children[node.id])
    if lost := nodes.keys() - {node.id for node in ordered}:
        raise Refused(f"{path}: the parents of node {min(lost)} run in a circle. Fix their ids.")
    return ordered
