"""Adding, changing and merging terms, and the block list."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.utils import timezone

from annotation.codes import NO_INDUSTRY
from annotation.models import Project
from foundation.bulk import insert, write_batches
from foundation.errors import Conflict, Refused
from termbase import decisions, history
from termbase.columns import Codes
from termbase.dictionaries import KEYS_PER_QUERY, changed, dictionary_of, spelled
from termbase.linker.insertion import is_web_url
from termbase.models import BlockedWord, Dictionary, Evidence, Term

State = Term.State

MAX_URL_LENGTH = 2000


class NewTerm(NamedTuple):
    text: str
    type: str
    industry: str = NO_INDUSTRY
    url: str = ""


def check_url(url: str) -> str:
    if url and (not is_web_url(url) or len(url) > MAX_URL_LENGTH):
        raise Refused(
            f"“{url[:60]}” cannot be a link's target: it must start with http:// or https:// "
            f"and have at most {MAX_URL_LENGTH:,} characters."
        )
    return url


def type_codes(project: Project) -> Codes:
    return Codes("type", dict(project.term_types.values_list("code", "name")))


def industry_codes(project: Project) -> Codes:
    names = dict(project.industries.values_list("code", "name"))
    return Codes("industry", {NO_INDUSTRY: "none"} | names)


def checker(project: Project) -> Callable[[NewTerm], NewTerm]:
    """A function that gives a term with the project's own codes, or says what is wrong with it."""
    types, industries = type_codes(project), industry_codes(project)

    def check(term: NewTerm) -> NewTerm:
        industry = industries.read(term.industry or NO_INDUSTRY)
        return NewTerm(term.text, types.read(term.type), industry, check_url(term.url))

    return check


def add_terms(
    project: Project, terms: Iterable[NewTerm], user: User | None, source: str = Term.Source.PERSON
) -> int:
    """Put terms straight into the dictionary, and return how many entered it.

    Waiting candidates among them are accepted, and a given URL replaces the stored one. What a
    person has rejected, retired or blocked stays out.
    """
    dictionary, check = dictionary_of(project), checker(project)
    added = 0
    for some in write_batches(map(check, terms), KEYS_PER_QUERY):
        spellings = [spelled(term.text) for term in some]
        with transaction.atomic():
            changed(dictionary)
            added += _add(
                project, dictionary, list(zip(some, spellings, strict=True)), user, source
            )
    return added


def _add(
    project: Project,
    dictionary: Dictionary,
    terms: list[tuple[NewTerm, dict[str, str]]],
    user: User | None,
    source: str,
) -> int:
    keys = {spelling["key"] for _, spelling in terms}
    blocked = set(dictionary.blocked.filter(key__in=keys).values_list("key", flat=True))
    fields = ("key", "type", "industry", "interest", "pk", "url", "decided_at")
    known = {
        row[:4]: row
        for row in dictionary.terms.filter(key__in=keys).values_list(*fields, named=True)
    }
    new: dict[tuple[str, ...], tuple[NewTerm, dict[str, str]]] = {}
    undecided = []
    for term, spelling in terms:
        identity = (spelling["key"], term.type, term.industry, "")
        if spelling["key"] in blocked:
            continue
        if (stored := known.get(identity)) is None:
            new.setdefault(identity, (term, spelling))
            continue
        if stored.decided_at is None:
            undecided.append(stored.pk)
        if term.url and term.url != stored.url:
            Term.objects.filter(pk=stored.pk).update(url=term.url)
            history.note([stored.pk], f"URL set to {term.url}", user)
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    same = {
        **dict.fromkeys(["decided_at", "accepted_at", "created"], now),
        **dict.fromkeys(["interest", "earlier_state"], ""),
        "dictionary_id": dictionary.pk,
        "state": State.ACCEPTED.value,
        "source": str(source),
        "quantity": 0,
        "decided_by_id": user and user.pk,
    }
    insert(
        Term,
        ["text", "key", "head", "variant", "type", "industry", "url", *same],
        ((*spelling.values(), *term[1:], *same.values()) for term, spelling in new.values()),
    )
    decisions.announce(project, [term for term, _ in new.values()])
    return len(new) + (decisions.accept(project, undecided, user) if undecided else 0)


def add_term(project: Project, new: NewTerm, user: User) -> Term:
    """Add one term on purpose, even if it was once rejected or retired."""
    new, key = checker(project)(new), spelled(new.text)["key"]
    dictionary = dictionary_of(project)
    with transaction.atomic():
        changed(dictionary)
        _refuse_blocked(dictionary, key, new.text)
        same = dictionary.terms.filter(key=key, type=new.type, industry=new.industry, interest="")
        if same.filter(state__in=[State.ACCEPTED, State.MERGED]).exists():
            raise Conflict(f"The dictionary has “{new.text}” as {new.type} already.")
        add_terms(project, [new], user)
        decisions.accept(project, [same.get().pk], user)
        return same.get()


def edit(
    project: Project,
    term: Term,
    user: User | None,
    *,
    text: str | None = None,
    type: str | None = None,
    industry: str | None = None,
    url: str | None = None,
) -> Term:
    """Change a term, and return the one that now stands for it.

    That is another term if a waiting candidate turns out to be one that exists: the two merge.
    """
    dictionary = dictionary_of(project)
    with transaction.atomic():
        changed(dictionary)
        term = dictionary.terms.get(pk=term.pk)
        old = NewTerm(term.text, term.type, term.industry, term.url)
        given = {"text": text, "type": type, "industry": industry, "url": url}
        new = checker(project)(old._replace(**{k: v for k, v in given.items() if v is not None}))
        fields = new._asdict() | spelled(new.text)
        if fields["key"] == term.key:
            del fields["variant"]
        else:
            _refuse_blocked(dictionary, fields["key"], new.text)
        twins = dictionary.terms.filter(
            key=fields["key"], type=new.type, industry=new.industry, interest=term.interest
        )
        if twin := twins.exclude(pk=term.pk).first():
            return _yield_to(twin, term, user)
        Term.objects.filter(pk=term.pk).update(**fields)
        for name, before in old._asdict().items():
            if fields[name] != before:
                label = "URL" if name == "url" else name.capitalize()
                history.note(
                    [term.pk], f"{label} changed from “{before}” to “{fields[name]}”", user
                )
        if (new.type, new.industry) != (old.type, old.industry):
            _carry_spellings(term, new)
        return dictionary.terms.get(pk=term.pk)


def _yield_to(twin: Term, term: Term, user: User | None) -> Term:
    if term.state in (State.ACCEPTED, State.MERGED):
        raise Conflict(
            f"There is already a term “{twin.text}” of type {twin.type} in that industry "
            f"({twin.get_state_display().lower()}). Merge the two, or retire this one."
        )
    # As it stood, the candidate was wrong. Keeping it as rejected stops it from coming back.
    _take_over_evidence(twin, [term.pk])
    Term.objects.filter(pk=term.pk).update(
        earlier_state=term.state, state=State.REJECTED, decided_by=user, decided_at=timezone.now()
    )
    history.note([term.pk], f"Corrected to “{twin.text}” ({twin.type}), which existed", user)
    return twin


def _carry_spellings(term: Term, new: NewTerm) -> None:
    """A term's merged spellings follow its type and industry, unless that place is taken."""
    for spelling in term.variants.filter(state=State.MERGED):
        place = {"type": new.type, "industry": new.industry}
        if not term.dictionary.terms.filter(key=spelling.key, interest="", **place).exists():
            Term.objects.filter(pk=spelling.pk).update(**place)


def _take_over_evidence(term: Term, others: Sequence[int]) -> None:
    rows = Evidence.objects.filter(term__in=others).values_list("item", "confidence")
    insert(Evidence, ["term_id", "item_id", "confidence"], [(term.pk, *row) for row in rows])


def merge(project: Project, term: Term, other_ids: Iterable[int], user: User) -> int:
    """Make other terms spellings of this one. They go on matching for as long as it does."""
    dictionary = dictionary_of(project)
    with transaction.atomic():
        changed(dictionary)
        plain = dictionary.terms.filter(interest="")
        if not plain.filter(pk=term.pk, state=State.ACCEPTED).exists():
            raise Refused(
                f"“{term.text}” is not in the dictionary. Accept it before merging into it."
            )
        others = list(plain.filter(pk__in=other_ids).exclude(pk=term.pk))
        for other in others:
            if other.type != term.type:
                raise Refused(
                    f"“{other.text}” is of type {other.type}, not {term.type}. "
                    "Only terms of one type merge."
                )
        ids = [other.pk for other in others]
        Term.objects.filter(merged_into__in=ids).update(merged_into=term)
        Term.objects.filter(pk__in=ids).update(
            state=State.MERGED, merged_into=term, decided_by=user, decided_at=timezone.now()
        )
        _take_over_evidence(term, ids)
        history.note(ids, f"Merged into “{term.text}”", user)
        for other in others:
            history.note([term.pk], f"Took in the spelling “{other.text}”", user)
        return len(ids)


def unmerge(project: Project, term_ids: Iterable[int], user: User) -> int:
    """Make merged spellings terms of their own again."""
    dictionary = dictionary_of(project)
    with transaction.atomic():
        changed(dictionary)
        rows = dictionary.terms.filter(pk__in=term_ids, state=State.MERGED)
        history.note(rows.values_list("pk", flat=True), "Made a term of its own again", user)
        rows.filter(accepted_at=None).update(accepted_at=timezone.now())
        return rows.update(state=State.ACCEPTED, merged_into=None, earlier_state="")


def keep_apart(project: Project, term_ids: Iterable[int], user: User) -> int:
    """Stop suggesting that these terms are spellings of one another."""
    terms = list(dictionary_of(project).terms.filter(pk__in=term_ids))
    for term in terms:
        term.variant = f" {term.key}"  # no other text's variant key starts with a space
    with transaction.atomic():
        history.note([term.pk for term in terms], "Kept apart from similar spellings", user)
        return Term.objects.bulk_update(terms, ["variant"])


def block(project: Project, texts: Iterable[str]) -> int:
    """Keep texts out of candidates and matches. Their terms come back if the block is lifted."""
    dictionary = dictionary_of(project)
    rows = [(dictionary.pk, each["text"], each["key"]) for each in map(spelled, texts)]
    with transaction.atomic():
        changed(dictionary)
        before = dictionary.blocked.count()
        insert(BlockedWord, ["dictionary_id", "text", "key"], rows)
        return dictionary.blocked.count() - before


def unblock(word: BlockedWord) -> None:
    with transaction.atomic():
        changed(word.dictionary)
        word.delete()


def _refuse_blocked(dictionary: Dictionary, key: str, text: str) -> None:
    if dictionary.blocked.filter(key=key).exists():
        raise Refused(f"“{text}” is on the block list. Take it off the list first.")
