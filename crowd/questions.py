"""Turns candidate terms into questions, and decided ones into gold questions."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import Count, F, Q, QuerySet
from django.utils.text import Truncator

from annotation.codes import NO_INDUSTRY
from annotation.models import Product, Project, TermType
from crowd.models import Batch, Question, Rule, locked
from crowd.quality import asking
from termbase import candidates
from termbase.matcher import Matcher
from termbase.models import Term

LOADED_AT_ONCE = 200
TITLE_CONTEXT = 120  # characters on either side of the term
NEW_GOLD = 40

# A type that a term of each type plainly is not. It makes gold questions whose answer is no.
UNLIKE = {"PI": "ME", "PF": "ME", "PC": "BN", "BN": "PF", "PL": "OF", "ME": "PF", "OF": "BN"}


def askable(project: Project) -> QuerySet[Term]:
    """The candidates, best first, but for those that the crowd was unable to decide.

    A term that a person has just made a candidate again waits until its batch has let go of it.
    """
    states = [Question.State.UNSURE, Question.State.OPEN]
    held = Question.objects.filter(project=project, kind="term", state__in=states)
    return candidates.ranked(project).exclude(pk__in=held.exclude(term=None).values("term"))


def shortfalls(batch: Batch) -> dict[int, int]:
    """How many answers that count each open question still lacks."""
    counts = Q(answers__level__isnull=False, answers__worker__blocked_at=None)
    asked = batch.questions.filter(state=Question.State.OPEN)
    lacking = asked.annotate(lacks=F("wanted") - Count("answers", filter=counts))
    return dict(lacking.filter(lacks__gt=0).values_list("pk", "lacks"))


def first_answers(batch: Batch) -> int:
    return asking.PAPER_ANSWERS if batch.rule == Rule.PAPER else asking.FIRST_ANSWERS


def compose(project: Project, terms: Sequence[Term]) -> list[Question]:
    """Unsaved questions about these terms."""
    types = {kind.code: kind for kind in project.term_types.all()}
    industries = industry_names(project)
    shown = examples(project, terms)
    composed = []
    for term in terms:
        question = Question(project=project, term=term, text=term.text, type=term.type)
        if term.interest:
            question.claim, question.hint = interest_wording(term.interest)
        else:
            kind = types.get(term.type) or TermType(name=term.type)
            question.claim, question.hint = type_wording(kind, industries.get(term.industry, ""))
            if term.pk in shown:
                question.title_before, question.title_term, question.title_after = shown[term.pk]
        composed.append(question)
    return composed


def industry_names(project: Project) -> dict[str, str]:
    return dict(project.industries.exclude(code=NO_INDUSTRY).values_list("code", "name"))


def interest_wording(interest: str) -> tuple[str, str]:
    hint = "Say yes to a kind of product that a shop could sell for this, and no to anything else."
    return f"something to buy for {interest}", hint


def type_wording(kind: TermType, industry: str = "") -> tuple[str, str]:
    claim = f"{'an' if kind.name[:1].lower() in 'aeiou' else 'a'} {kind.name}"
    if industry:
        claim += f" in the {industry} industry"
    hint = Truncator(kind.definition).chars(240)
    if kind.examples:
        hint += f" Examples: {Truncator(kind.examples).chars(120)}."
    return claim, hint.strip()


def examples(project: Project, terms: Sequence[Term]) -> dict[int, tuple[str, str, str]]:
    """A title for each term that has one, cut as `in_title` does.

    A shop's titles often leave out the brand and the category, so these are then put around it.
    """
    seen = candidates.examples(project, terms, limit=1)
    items = {term: seen[term.pk][0] for term in terms if seen[term.pk] and not term.interest}
    products = Product.objects.filter(item__in=items.values())
    named = defaultdict(list)
    for item_id, brand, category in products.values_list("item", "brand", "category").distinct():
        named[item_id].append((brand, category))
    found = {}
    for term, item in items.items():
        titles = [item.text, *(_in_full(item.text, *each) for each in named[item.pk])]
        cuts = (in_title(term.text, title) for title in titles)
        found[term.pk] = next((cut for cut in cuts if cut[1]), in_title(term.text, item.text))
    return found


def _in_full(title: str, brand: str, category: str) -> str:
    name = title if brand.lower() in title.lower() else f"{brand} {title}"
    return f"{name} ({category})" if category.lower() not in name.lower() else name


def in_title(term: str, title: str) -> tuple[str, str, str]:
    """What comes before the term in a title, the term as it is written there, and what follows."""
    found = Matcher([(term, "")]).find(title)
    start, end = (found[0].start, found[0].end) if found else (0, 0)
    before = "…" * (start > TITLE_CONTEXT) + title[:start][-TITLE_CONTEXT:]
    return before, title[start:end], Truncator(title[end:]).chars(TITLE_CONTEXT)


def load(batch: Batch) -> int:
    """Give the next few of an open batch's terms their questions, and return how many."""
    with locked(batch.project_id):
        batch.refresh_from_db()
        if batch.state != Batch.State.OPEN or not batch.unloaded:
            return 0
        best = list(askable(batch.project)[: min(batch.unloaded, LOADED_AT_ONCE)])
        taken = set(candidates.mark_asked(term.pk for term in best))
        withdrawn = Question.objects.filter(
            project=batch.project, kind="term", state=Question.State.WITHDRAWN, term__in=taken
        )
        earlier = {(each.term_id, each.text, each.claim): each.pk for each in withdrawn}
        new, resumed = [], []
        for question in compose(batch.project, [term for term in best if term.pk in taken]):
            question.batch, question.wanted = batch, first_answers(batch)
            if pk := earlier.get((question.term_id, question.text, question.claim)):
                resumed.append(pk)
            else:
                new.append(question)
        Question.objects.bulk_create(new)
        Question.objects.filter(pk__in=resumed).update(
            batch=batch, state=Question.State.OPEN, wanted=first_answers(batch), decided_on=0
        )
        if best:
            batch.unloaded -= len(taken)
        else:
            batch.size, batch.unloaded = batch.size - batch.unloaded, 0
        batch.changes += bool(resumed)
        batch.save(update_fields=["size", "unloaded", "changes"])
        return len(taken)


def gold_of(batch: Batch) -> QuerySet[Question]:
    """The paper's rule has no use for gold questions."""
    if batch.rule == Rule.PAPER:
        return Question.objects.none()
    return Question.objects.filter(project=batch.project_id, kind="gold", state="open")


def renew_gold(project: Project) -> None:
    """Make gold questions from terms on which the crowd and then a person agreed."""
    own = Question.objects.filter(project=project)
    agreed = Q(state="accepted", term__state=Term.State.ACCEPTED, term__type=F("type"))
    agreed |= Q(state="rejected", term__state=Term.State.REJECTED)
    settled = own.filter(agreed, kind="term", term__decided_by__isnull=False)
    outdated = own.filter(kind="gold").exclude(term__in=settled.values("term"))
    outdated.filter(state="open").update(state=Question.State.WITHDRAWN)

    used = own.filter(kind="gold").exclude(term=None).values("term")
    sources = settled.exclude(term__in=used).select_related("term").order_by("-pk")
    types = {kind.code: kind for kind in project.term_types.all()}
    industries = industry_names(project)
    gold = list(sources[:NEW_GOLD])
    for position, question in enumerate(gold):
        question.truth = question.state == Question.State.ACCEPTED
        unlike = types.get(UNLIKE.get(question.type, ""))
        assert question.term is not None
        if question.truth and position % 2 and unlike and not question.term.interest:
            industry = industries.get(question.term.industry, "")
            question.truth, question.type = False, unlike.code
            question.claim, question.hint = type_wording(unlike, industry)
        question.pk = question.batch = question.yes_chance = None
        question.kind, question.state = Question.Kind.GOLD, Question.State.OPEN
    Question.objects.bulk_create(gold)
