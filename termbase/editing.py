"""Adding terms, and changing them."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.utils import timezone

from annotation.codes import NO_INDUSTRY
from annotation.formats.limits import MAX_URL_CHARACTERS
from annotation.models import Project
from foundation.bulk import insert, write_batches
from foundation.errors import Conflict, Refused
from termbase import decisions, history
from termbase.blocking import refuse_blocked
from termbase.columns import Codes
from termbase.dictionaries import KEYS_PER_QUERY, changed, dictionary_of, lock, spelled
from termbase.linker.insertion import is_web_url
from termbase.merging import take_over_evidence
from termbase.models import Dictionary, Term

State = Term.State


class NewTerm(NamedTuple):
    text: str
    type: str
    industry: str = NO_INDUSTRY
    url: str = ""


def check_url(url: str) -> str:
    if url and (not is_web_url(url) or len(url) > MAX_URL_CHARACTERS):
        raise Refused(
            f"“{url[:60]}” cannot be a link's target: it must start with http:// or https:// "
            f"and have at most {MAX_URL_CHARACTERS:,} characters."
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
            lock(dictionary)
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
    if new:
        changed(dictionary)
    decisions.announce(project, [term for term, _ in new.values()])
    return len(new) + (decisions.accept(project, undecided, user) if undecided else 0)


def add_term(project: Project, new: NewTerm, user: User) -> Term:
    """Add one term on purpose, even if it was once rejected or retired."""
    new, key = checker(project)(new), spelled(new.text)["key"]
    dictionary = dictionary_of(project)
    with transaction.atomic():
        lock(dictionary)
        refuse_blocked(dictionary, key, new.text)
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
        lock(dictionary)
        term = dictionary.terms.get(pk=term.pk)
        old = NewTerm(term.text, term.type, term.industry, term.url)
        given = {"text": text, "type": type, "industry": industry, "url": url}
        new = checker(project)(old._replace(**{k: v for k, v in given.items() if v is not None}))
        fields = new._asdict() | spelled(new.text)
        if fields["key"] == term.key:
            del fields["variant"]
        else:
            refuse_blocked(dictionary, fields["key"], new.text)
        twins = dictionary.terms.filter(
            key=fields["key"], type=new.type, industry=new.industry, interest=term.interest
        )
        if twin := twins.exclude(pk=term.pk).first():
            return _yield_to(twin, term, user)
        Term.objects.filter(pk=term.pk).update(**fields)
        is_matched = term.state in (State.ACCEPTED, State.MERGED)
        if is_matched and (fields["key"], new.type) != (term.key, term.type):
            changed(dictionary)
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
    take_over_evidence(twin, [term.pk])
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
