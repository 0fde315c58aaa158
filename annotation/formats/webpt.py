"""WebPT's layout (Li et al., 2023): meta.csv, csv/<file_id>.csv and split-<n>.json."""

import json
import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from annotation.dom import MAX_DEPTH, MAX_NODES, ROOT
from annotation.formats.sources import Source, decode, load
from annotation.formats.tables import read_table
from annotation.formats.writers import Cell, csv_chunks
from annotation.trees import Node, Page
from foundation.errors import Refused

NODE_COLUMNS = ("node_id", "parent_id", "tag", "text")
SPLITS = 5

_YES = frozenset({"y", "yes", "1", "true"})
_NO = frozenset({"n", "no", "0", "false", ""})
_FILE_ID = re.compile(r"\w[\w.-]{0,99}")
_NODE_ID = re.compile(r"([0-9]{1,9})(?:[.,]0+)?")  # pandas writes ids beside blanks as 4.0
_HEADER = re.compile(r"^[^<\n]*\bnode[ _-]?id\b[^<\n]*$", re.IGNORECASE | re.MULTILINE)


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


def is_node_csv(file: Path | Source) -> bool:
    head = decode(load(file).data[:2048])
    return any("parent" in line.casefold() for line in _HEADER.findall(head.replace("\r", "\n")))


def read_page(file: Path | Source, interest: str = "") -> Page:
    """Read a node CSV. It is unlabelled if its label column is missing or blank."""
    nodes: dict[int, Node] = {}
    positives, labelled = set(), False
    for line, row in read_table(file, dict.fromkeys(NODE_COLUMNS, ()), {"label": ()}):
        where = f"{file.name}, line {line}"
        parent = _node_id(row["parent_id"], where) if row["parent_id"] not in ("", "-1") else None
        tag = ROOT if row["tag"].upper() == ROOT else row["tag"].lower()
        node = Node(_node_id(row["node_id"], where), parent, tag, row["text"])
        label = row["label"].casefold()
        if label not in _YES | _NO:
            raise Refused(f"{where}: the label is {row['label'][:40]!r}, but must be y or n.")
        if node.id in nodes:
            raise Refused(f"{where}: node {node.id} appears twice. Give each node its own id.")
        if len(nodes) == MAX_NODES:
            raise Refused(f"{file.name} has over {MAX_NODES:,} nodes. Split it into smaller pages.")
        nodes[node.id] = node
        labelled |= bool(label)
        if label in _YES:
            positives.add(node.id)
    return Page(
        in_document_order(nodes, file.name), interest, frozenset(positives) if labelled else None
    )


def read_folder(folder: Path) -> Iterator[Entry]:
    if not is_folder(folder):
        raise Refused(f"{folder} is not a WebPT folder: it needs meta.csv and a csv folder.")
    columns = {"file_id": (), "concept": ("interest",)}
    for line, row in read_table(folder / "meta.csv", columns, {"url": ()}):
        where = f"meta.csv, line {line}"
        path = folder / "csv" / f"{row['file_id']}.csv"
        if not _FILE_ID.fullmatch(row["file_id"]) or not path.is_file():
            raise Refused(f"{where}: there is no {row['file_id'][:100]}.csv in {folder / 'csv'}.")
        yield Entry(row["file_id"], row["url"], read_page(path, row["concept"]))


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
    meta = []
    interests = set()
    for file_id, url, page in entries:
        if not _FILE_ID.fullmatch(file_id):
            raise Refused(f"{file_id[:100]!r} cannot name a file. Use letters, digits and dashes.")
        meta.append((file_id, page.interest, url))
        if page.positives is not None:
            interests.add(page.interest)
        yield f"csv/{file_id}.csv", _csv((*NODE_COLUMNS, "label"), _node_rows(page))
    yield "meta.csv", _csv(("file_id", "concept", "url"), meta)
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


def _node_rows(page: Page) -> Iterator[tuple[Cell, ...]]:
    for node in page.nodes:
        label = "" if page.positives is None else "y" if node.id in page.positives else "n"
        yield node.id, node.parent, node.tag, node.text, label


def _csv(header: tuple[str, ...], rows: Iterable[tuple[Cell, ...]]) -> str:
    return b"".join(csv_chunks(header, rows)).decode()


def _node_id(cell: str, where: str) -> int:
    if not (match := _NODE_ID.fullmatch(cell)):
        raise Refused(f"{where}: {cell[:40]!r} is not a node id. Ids are whole numbers.")
    return int(match[1])


def in_document_order(nodes: dict[int, Node], name: str) -> list[Node]:
    """Ids rise through a document, so rows that were sorted another way are put back."""
    children = defaultdict(list)
    for node in sorted(nodes.values(), key=lambda node: -node.id):
        if node.parent is not None and node.parent not in nodes:
            raise Refused(f"{name}: node {node.id} has the parent {node.parent}, which is missing.")
        children[node.parent].append(node)
    if len(children[None]) != 1:
        raise Refused(f"{name} needs one node with no parent_id, but has {len(children[None])}.")
    ordered, stack = [], [(children[None][0], 0)]
    while stack:
        node, depth = stack.pop()
        if depth > MAX_DEPTH:
            raise Refused(f"{name} nests nodes over {MAX_DEPTH:,} deep. Check its parent ids.")
        ordered.append(node)
        stack.extend((child, depth + 1) for child in children[node.id])
    if lost := nodes.keys() - {node.id for node in ordered}:
        raise Refused(f"{name}: the parents of node {min(lost)} run in a circle. Fix their ids.")
    return ordered
