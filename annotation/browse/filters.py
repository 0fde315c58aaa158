"""The data browser's filters. Lists, bulk actions and exports all choose their items here."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db import connection
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.expressions import RawSQL
from django.db.models.functions import Coalesce
from django.db.models.lookups import Exact, GreaterThanOrEqual, IsNull, LessThanOrEqual
from rest_framework import serializers

from annotation.browse import search
from annotation.imports.options import clean_interest
from annotation.lookups import HasSpan, HasWords, unindexed
from annotation.models import Annotation, Assignment, Comment, Item, Project, Reason
from annotation.models.items import SHARED
from foundation.api import IdField
from foundation.errors import Refused


class Sort(NamedTuple):
    """An order that an index serves. Items without the `key` are left out."""

    words: str
    key: str
    descending: bool


SORTS = {
    "newest": Sort("Newest first", "id", True),
    "oldest": Sort("Oldest first", "id", False),
    "clicks": Sort("Most clicks", "quantity", True),
    "unsure": Sort("Least sure pre-labels", "confidence", False),
    "sure": Sort("Surest pre-labels", "confidence", True),
    "labelled": Sort("Latest labels", "label_id", True),
}
NEEDS = {"confidence": "with a pre-label", "label_id": "with a label"}
STATES = {state.value: state.label for state in (*Item.VISIBLE, Item.State.DELETED)}
MARKS = {
    "flagged": "Flagged",
    "disagreed": "Annotators disagreed",
    "skipped": "Skipped",
    "gold": "Gold",
}


def _text(help_text: str, most: int = 200) -> serializers.CharField:
    return serializers.CharField(required=False, max_length=most, help_text=help_text)


class ItemFilterSerializer(serializers.Serializer):
    q = _text("Words that the text holds, in any order and letter case.")
    state = serializers.ChoiceField(list(STATES), required=False)
    type = _text("A term type's code that the label has, or the pre-label until then.", 12)
    term = _text("A whole term of the label, or of the pre-label until then.")
    industry = _text("An industry's code.", 12)
    interest = _text("A page's interest.")
    annotator = IdField(required=False, help_text="A user's id.")
    min_confidence = serializers.FloatField(required=False, min_value=0, max_value=1)
    max_confidence = serializers.FloatField(required=False, min_value=0, max_value=1)
    reason = serializers.ChoiceField(Reason.choices, required=False)
    flagged = serializers.BooleanField(required=False, help_text="Has a flag that is still up.")
    disagreed = serializers.BooleanField(required=False, help_text="Is or was disputed.")
    skipped = serializers.BooleanField(required=False)
    gold = serializers.BooleanField(required=False)
    sort = serializers.ChoiceField(list(SORTS), required=False)

    def validate_interest(self, interest: str) -> str:
        return clean_interest(interest)


def parse(params: Mapping[str, Any]) -> dict[str, Any]:
    """The filters that `params` set. Empty values and other keys are passed over."""
    names = ItemFilterSerializer._declared_fields
    given = {name: params[name] for name in names if str(params.get(name, "")).strip()}
    if not given:
        return {}
    checked = ItemFilterSerializer(data=given)
    if not checked.is_valid():
        name, errors = next(iter(checked.errors.items()))
        raise Refused(f"The filter “{name}” cannot be used. {errors[0]}")
    return dict(checked.validated_data)


class Selection(NamedTuple):
    """The items that filters choose, in two steps, so that a list can bound its reading.

    An index finds the `base`. The `tests` have to read each item of it.
    """

    base: QuerySet[Item]
    tests: list[Any]
    is_small: bool
    sort: Sort

    @property
    def items(self) -> QuerySet[Item]:
        return self.base.filter(*self.tests)


def select(project: Project, filters: Mapping[str, Any]) -> Selection:
    """Leave the database one index to start from: a short list's, or else the order's."""
    sort = SORTS[filters.get("sort", "newest")]
    if short_lists := _short_lists(project, filters):
        # PostgreSQL would take the hidden column for a selective one, and read the whole table.
        owner = unindexed("project") if connection.vendor == "sqlite" else F("project")
        base = Item.everything.filter(Exact(owner, project.pk), *short_lists)
        key: Any = unindexed(sort.key)
    else:
        base, key = Item.everything.filter(project=project), F(sort.key)
    if sort.key in NEEDS:
        base = base.filter(IsNull(key, False))
    return Selection(base, _tests(project, filters, sort), bool(short_lists), sort)


def _words(filters: Mapping[str, Any]) -> list[str]:
    words = filters.get("q", "").split()
    return [*words, filters["term"]] if "term" in filters else words


def _short_lists(project: Project, filters: Mapping[str, Any]) -> list[Q]:
    """The filters that start from a short list: of flags, of disputes, of search candidates."""
    lists = [marked(project) for name, marked in _LISTS.items() if filters.get(name)]
    if (words := _words(filters)) and (ids := search.candidates(project, words)) is not None:
        # Thousands of parameters would cost more than the query.
        lists.append(Q(pk__in=RawSQL(",".join(map(str, ids)) or "0", [])))
    if filters.get("state") == Item.State.DISPUTED:
        lists.append(_among(project, Q(state=Item.State.DISPUTED)))
    if filters.get("disagreed"):
        lists.append(_among(project, SHARED))
    return lists


def _among(project: Project, indexed: Q) -> Q:
    return Q(pk__in=Item.everything.filter(indexed, project=project).values("pk"))


def _flagged(project: Project) -> Q:
    flags = Comment.objects.filter(project=project, is_flag=True, resolved=False)
    return Q(pk__in=flags.values("item"))


def _skipped(project: Project) -> Q:
    skips = Assignment.objects.filter(project=project, state=Assignment.State.SKIPPED)
    return Q(pk__in=skips.values("item"))


def _gold(project: Project) -> Q:
    return _among(project, Q(gold=True))


_PLAIN = ("industry", "interest", "reason")
_LISTS = {"flagged": _flagged, "skipped": _skipped, "gold": _gold}


def _tests(project: Project, filters: Mapping[str, Any], sort: Sort) -> list[Any]:
    tests: list[Any] = [_in_state(filters.get("state"), sort)]
    tests += [Q(**{name: filters[name]}) for name in _PLAIN if name in filters]
    confidence = F("confidence") if sort.key == "confidence" else unindexed("confidence")
    bounds = {"min_confidence": GreaterThanOrEqual, "max_confidence": LessThanOrEqual}
    tests += [bound(confidence, filters[name]) for name, bound in bounds.items() if name in filters]
    tests += [HasWords("text", word) for word in _words(filters)]
    if "annotator" in filters:
        theirs = Exact(unindexed("author"), filters["annotator"])
        tests.append(Exists(Annotation.objects.filter(theirs, item=OuterRef("pk"))))
    tests += [~marked(project) for name, marked in _LISTS.items() if filters.get(name) is False]
    if "disagreed" in filters:
        tests.append(_disagreed() if filters["disagreed"] else ~_disagreed())
    if "type" in filters or "term" in filters:
        shown = Coalesce("label__value", "suggestion")
        tests.append(HasSpan(shown, filters.get("type", ""), "text", filters.get("term", "")))
    return tests


def _in_state(state: str | None, sort: Sort) -> Q:
    if state and sort.key == "id":
        return Q(state=state)
    # Put as a negation, it cannot tempt the database away from the order's index.
    return ~Q(state__in=[other for other in STATES if other != state] if state else ["deleted"])


def _disagreed() -> Exists:
    answers = Annotation.objects.filter(kind=Annotation.Kind.ANSWER)
    others = answers.filter(item=OuterRef("item"), round=OuterRef("round"))
    differing = others.exclude(author=OuterRef("author")).exclude(value=OuterRef("value"))
    return Exists(answers.filter(Exists(differing), item=OuterRef("pk")))


def filter_items(project: Project, params: Mapping[str, Any]) -> QuerySet[Item]:
    """The items that a query string of the data browser chooses, in no order."""
    filters = parse(params)
    key = SORTS[filters.pop("sort", "newest")].key
    items = select(project, filters).items
    return items.filter(IsNull(unindexed(key), False)) if key in NEEDS else items


def describe(params: Mapping[str, Any]) -> str:
    """The filters in words, or nothing if there are none."""
    filters = parse(params)
    annotator = (
        User.objects.filter(pk=filters["annotator"]).first() if "annotator" in filters else None
    )
    phrases = {
        "q": "holding “{}”",
        "state": STATES.get(filters.get("state", ""), "").lower(),
        "type": "with a {} term",
        "term": "with the term “{}”",
        "industry": "in industry {}",
        "interest": "about “{}”",
        "annotator": f"worked on by {annotator or 'nobody'}",
        "min_confidence": "with a confidence of {:.0%} or more",
        "max_confidence": "with a confidence of {:.0%} or less",
        "reason": "queued for the reason “{}”",
        **{name: ("" if filters.get(name) else "not ") + name for name in MARKS},
    }
    parts = [phrase.format(filters[name]) for name, phrase in phrases.items() if name in filters]
    if need := NEEDS.get(SORTS[filters.get("sort", "newest")].key):
        parts.append(need)
    return ", ".join(parts)
