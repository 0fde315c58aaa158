"""Candidate terms, from their first sighting to the crowd's verdict."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from heapq import nlargest
from itertools import chain, zip_longest
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, Q, QuerySet

from annotation import queue
from annotation.codes import NO_INDUSTRY
from annotation.labels import spans_of
from annotation.models import Item, Project, Reason
from foundation.batching import batches
from foundation.bulk import insert, write_batches
from foundation.errors import Refused
from termbase import history
from termbase.dictionaries import KEYS_PER_QUERY, dictionary_of, lock, spelled
from termbase.matcher import fold
from termbase.models import BatchCost, Dictionary, Evidence, Term

State = Term.State

EVIDENCE_KEPT = 20
_BATCH = 300


class Sighting(NamedTuple):
    text: str
    type: str
    industry: str
    item_id: int
    confidence: float
    quantity: int
    interest: str = ""


class Verdict(NamedTuple):
    term_id: int
    accepted: bool
    confidence: float
    answers: Sequence[tuple[str, str]] = ()


class _Identity(NamedTuple):
    key: str
    type: str
    industry: str
    interest: str


_Groups = Mapping[_Identity, Collection[Sighting]]  # of all industries, so with a blank one


def add_candidates(project: Project, sightings: Iterable[Sighting], source: str = "model") -> int:
    """Store what the dictionary neither has, had nor blocks, and return how much of it is new.

    A waiting candidate gets its quantity from this call alone, so a repeat changes nothing.
    """
    groups: defaultdict[_Identity, dict[int, Sighting]] = defaultdict(dict)
    for each in sightings:
        identity = _Identity(fold(each.text), each.type, "", each.interest)
        groups[identity][each.item_id] = each
    dictionary = dictionary_of(project)
    added = 0
    for identities in write_batches(groups, _BATCH):
        with transaction.atomic():
            lock(dictionary)
            added += _store(
                dictionary, {each: groups[each].values() for each in identities}, source
            )
    return added


def _store(dictionary: Dictionary, groups: _Groups, source: str) -> int:
    keys = {identity.key for identity in groups}
    blocked = set(dictionary.blocked.filter(key__in=keys).values_list("key", flat=True))
    known = {
        _Identity(term.key, term.type, term.industry, term.interest): term
        for term in dictionary.terms.filter(key__in=keys).select_for_update().order_by("pk")
    }
    industries, undecided = defaultdict(set), defaultdict(set)
    for identity, term in known.items():
        if term.state in (State.ACCEPTED, State.MERGED):
            industries[identity._replace(industry="")].add(identity.industry)
        elif term.state in Term.WAITING:
            undecided[identity._replace(industry="")].add(identity.industry)
    new: list[tuple[Term, Collection[Sighting]]] = []
    waiting: list[tuple[Term, Collection[Sighting]]] = []
    for identity, seen in _by_industry(groups, undecided):
        # A term without an industry stands for all of them.
        has = industries[identity._replace(industry="")]
        if identity.key in blocked or (has and NO_INDUSTRY in {*has, identity.industry}):
            continue
        if identity not in known:
            try:
                spelling = spelled(Counter(each.text for each in seen).most_common(1)[0][0])
            except Refused:
                continue
            fields = identity._asdict() | spelling
            known[identity] = Term(dictionary=dictionary, source=source, **fields)
        term = known[identity]
        if term.state in Term.WAITING:
            term.quantity = min(sum(max(each.quantity, 1) for each in seen), 2**62)
            if source != Term.Source.PRODUCTS:  # a shop's word comes with no confidence
                term.confidence = sum(each.confidence for each in seen) / len(seen)
            (waiting if term.pk else new).append((term, seen))
    Term.objects.bulk_create([term for term, _ in new])
    Term.objects.bulk_update([term for term, _ in waiting], ["quantity", "confidence"])
    insert(
        Evidence,
        ["term_id", "item_id", "confidence"],
        (
            (term.pk, each.item_id, each.confidence)
            for term, seen in chain(new, waiting)
            for each in nlargest(EVIDENCE_KEPT, seen, key=lambda s: (s.confidence, s.quantity))
        ),
    )
    return len(new)


def _by_industry(
    groups: _Groups, undecided: Mapping[_Identity, set[str]]
) -> Iterator[tuple[_Identity, list[Sighting]]]:
    """Nobody should judge one term twice because only some of its titles have an industry."""
    for identity, seen in groups.items():
        waiting = undecided.get(identity, set())
        known = Counter([*(each.industry for each in seen), *sorted(waiting)])
        del known[NO_INDUSTRY]
        usual = max(known, key=known.__getitem__, default=NO_INDUSTRY)
        split = defaultdict(list)
        for each in seen:
            if NO_INDUSTRY in waiting:
                split[each.industry if each.industry in waiting else NO_INDUSTRY].append(each)
            else:
                split[usual if each.industry == NO_INDUSTRY else each.industry].append(each)
        for industry, some in split.items():
            yield identity._replace(industry=industry), some


def ranked(project: Project) -> QuerySet[Term]:
    """The candidates that nobody has been asked about, the most clicked first."""
    dictionary = dictionary_of(project)
    candidates = dictionary.terms.filter(state=State.CANDIDATE)
    return candidates.exclude(key__in=dictionary.blocked.values("key")).order_by("-quantity", "pk")


def quantity_unit(project: Project) -> str:
    """What a term's quantity counts. Until clicks are imported, each title counts as one."""
    clicked = Item.everything.filter(project=project, quantity__gt=1).exists()
    return "click" if clicked else "title"


def counts(project: Project) -> dict[str, int]:
    rows = dictionary_of(project).terms.values_list("state").annotate(count=Count("*"))
    return dict.fromkeys(State.values, 0) | dict(rows)


def evidence_in(project: Project, term_ids: Iterable[int]) -> QuerySet[Evidence]:
    """The surest sightings first. A shared dictionary never shows another project's items."""
    own = Evidence.objects.filter(item__project=project, item__state__in=Item.VISIBLE)
    best_first = own.filter(term__in=term_ids).order_by("-confidence", "-item__quantity", "pk")
    return best_first.select_related("item")


def examples(project: Project, terms: Iterable[Term], limit: int = 3) -> dict[int, list[Item]]:
    found: dict[int, list[Item]] = {term.pk: [] for term in terms}
    for ids in batches(found, KEYS_PER_QUERY):
        for evidence in evidence_in(project, ids):
            if len(found[evidence.term_id]) < limit:
                found[evidence.term_id].append(evidence.item)
    return found


def mark_asked(term_ids: Iterable[int]) -> list[int]:
    """Hand candidates to the crowd, and return those that nobody else had taken."""
    return _move(term_ids, Q(state=State.CANDIDATE), State.ASKED, "Sent to the crowd")


def release(term_ids: Iterable[int]) -> None:
    _move(term_ids, Q(state=State.ASKED), State.CANDIDATE, "Came back without a verdict")


def withdraw_verdicts(term_ids: Iterable[int]) -> None:
    by_crowd = Q(state__in=[State.REVIEW, State.REJECTED], decided_at=None)
    text = "The verdict was withdrawn, because answers were discarded"
    _move(term_ids, by_crowd, State.ASKED, text, crowd_answers=None, crowd_confidence=None)


def _move(term_ids: Iterable[int], allowed: Q, state: str, text: str, **fields: None) -> list[int]:
    moved = []
    for ids in write_batches(term_ids, KEYS_PER_QUERY):
        with transaction.atomic():
            rows = Term.objects.filter(allowed, pk__in=ids).select_for_update().order_by("pk")
            taken = set(rows.values_list("pk", flat=True))
            Term.objects.filter(pk__in=taken).update(state=state, **fields)
            history.note(taken, text)
        moved += [pk for pk in ids if pk in taken]
    return moved


def record_verdicts(
    project: Project,
    verdicts: Iterable[Verdict],
    cost: BatchCost | None = None,
    return_limit: int | None = 100,
) -> int:
    """Apply the crowd's verdicts, and return how many items went back to the annotators."""
    returned: set[int] = set()
    for some in write_batches(verdicts, _BATCH):
        with transaction.atomic():
            rejected = _apply({verdict.term_id: verdict for verdict in some}, cost)
            _return_items(project, rejected, returned, return_limit)
    return len(returned)


def _apply(verdicts: Mapping[int, Verdict], cost: BatchCost | None) -> list[Term]:
    rejected = []
    for term in Term.objects.filter(pk__in=verdicts).select_for_update().order_by("pk"):
        verdict = verdicts[term.pk]
        if term.state == State.CANDIDATE and term.crowd_confidence is not None:
            continue  # reopened since this verdict
        state = State.REVIEW if verdict.accepted else State.REJECTED
        if term.decided_at is None and term.state != state:
            term.state = state
            history.note([term.pk], f"The crowd said {'yes' if verdict.accepted else 'no'}")
            if not verdict.accepted:
                rejected.append(term)
        term.crowd_confidence, term.crowd_answers = verdict.confidence, list(verdict.answers)
        term.cost = cost or term.cost
        term.save(update_fields=["state", "crowd_confidence", "crowd_answers", "cost"])
    return rejected


def _return_items(
    project: Project, rejected: list[Term], returned: set[int], limit: int | None
) -> None:
    """One item for each term before a second for any, so that a limit is spread over mistakes."""
    terms = {term.pk: term for term in sorted(rejected, key=lambda term: -term.quantity)}
    holders: dict[int, list[Evidence]] = {pk: [] for pk in terms}
    for evidence in evidence_in(project, terms).select_related("item__label"):
        if evidence.confidence > 0.5 and _needs_a_look(evidence.item, terms[evidence.term_id]):
            holders[evidence.term_id].append(evidence)
    names = dict(project.term_types.values_list("code", "name"))
    for evidence in filter(None, chain.from_iterable(zip_longest(*holders.values()))):
        if limit is not None and len(returned) >= limit:
            return
        if evidence.item_id not in returned:
            term = terms[evidence.term_id]
            role = (
                f"something to buy for {term.interest}" if term.interest else names.get(term.type)
            )
            detail = f"“{term.text}” as {role or term.type}."
            queue.offer([evidence.item_id], Reason.CROWD_REJECTED, queue.CROWD_REJECTED, detail)
            returned.add(evidence.item_id)


def _needs_a_look(item: Item, term: Term) -> bool:
    """Not if the item is gold, or if a person has since labelled the title without the term."""
    if item.gold:
        return False
    if item.label is None or term.interest:
        return True
    spans = spans_of(item.label.value)
    return any(s.label == term.type and fold(item.text[s.start : s.end]) == term.key for s in spans)
