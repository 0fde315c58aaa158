"""Plans HITs for the answers that a batch lacks, within its budget. It calls nothing outside."""

from collections import defaultdict

from django.db.models import Count, Max

from crowd import budgets, fees, questions
from crowd.models import Answer, Batch, Hit, Payment, Question, locked
from foundation.batching import batches
from foundation.bulk import write_batches

MOST_ASSIGNMENTS = 9  # a HIT that starts with fewer than ten can never reach ten


def reserved(batch: Batch) -> int:
    """What the assignments that have not come back yet will cost."""
    hits = batch.hits.filter(done=False).annotate(received=Count("payments"))
    return sum(
        max(0, assignments - received) * fees.with_fee("mturk", reward)
        for assignments, received, reward in hits.values_list(
            "assignments", "received", "reward_cents"
        )
    )


def plan(batch: Batch) -> bool:
    """Store HITs for the questions that no HIT is working on. False if money ran short."""
    busy = Question.objects.filter(hits__batch=batch, hits__done=False)
    taken = set(busy.values_list("pk", flat=True))
    lacking = {pk: count for pk, count in questions.shortfalls(batch).items() if pk not in taken}
    left = batch.budget_cents - budgets.spent(batch) - reserved(batch)
    for hit, covered, more in _extendable(batch, lacking):
        cost = more * fees.with_fee("mturk", hit.reward_cents)
        if cost <= left:
            left -= cost
            batch.hits.filter(pk=hit.pk).update(assignments=hit.assignments + more, done=False)
            for pk in covered:
                del lacking[pk]

    met = _workers_met(batch)
    gold = _unused_gold(batch)
    by_count = defaultdict(list)
    # Questions that the same workers have met go together, so that few workers are barred.
    for pk in sorted(lacking, key=lambda pk: (sorted(met[pk]), pk)):
        by_count[lacking[pk]].append(pk)
    size = fees.QUESTIONS_PER_HIT - bool(gold)
    bundles = [(count, ids) for count, pks in by_count.items() for ids in batches(pks, size)]
    for some in write_batches(bundles, 20):
        with locked(batch.project_id):
            for count, ids in some:
                if len(ids) < size and taken:
                    continue  # the HITs that are out may yet fill it, and a full one costs less
                barred = set().union(*(met[pk] for pk in ids))
                ids += [gold.pop()] if gold else []
                reward = len(ids) * batch.pay_cents
                left -= count * fees.with_fee("mturk", reward)
                if left < 0:
                    return False
                hit = batch.hits.create(
                    reward_cents=reward, assignments=count, barred=sorted(barred | met[ids[-1]])
                )
                hit.questions.set(ids)
    return True


def _extendable(batch: Batch, lacking: dict[int, int]) -> list[tuple[Hit, list[int], int]]:
    """Finished HITs whose every question lacks an answer, as after a block.

    MTurk gives nobody the same HIT twice, so these need only more assignments.
    """
    asked = batch.questions.filter(hits__batch=batch).annotate(latest=Max("hits"))
    latest = dict(asked.values_list("pk", "latest"))
    found = []
    for hit in batch.hits.filter(pk__in={latest[pk] for pk in lacking if pk in latest}):
        covered = list(hit.questions.filter(kind="term").values_list("pk", flat=True))
        more = min(lacking.get(pk, 0) if latest.get(pk) == hit.pk else 0 for pk in covered)
        if more and hit.outside_id and hit.assignments + more <= MOST_ASSIGNMENTS:
            found.append((hit, covered, more))
    return found


def _workers_met(batch: Batch) -> dict[int, set[str]]:
    """The MTurk workers, not blocked, who have answered each open or gold question."""
    met = defaultdict(set)
    answers = Answer.objects.filter(worker__platform="mturk", worker__blocked_at=None)
    asked = answers.filter(question__batch=batch, question__state="open")
    for pk, name in asked.values_list("question", "worker__name"):
        met[pk].add(name)
    # A gold question repeats the one that it was made from.
    gold = questions.gold_of(batch).filter(hits=None)
    gold_ids = {(term, claim): pk for pk, term, claim in gold.values_list("pk", "term", "claim")}
    alike = answers.filter(question__term__in=gold.values("term"))
    for term, claim, name in alike.values_list("question__term", "question__claim", "worker__name"):
        if (term, claim) in gold_ids:
            met[gold_ids[term, claim]].add(name)
    # So too those who sent a HIT back with that question left blank.
    paid = Payment.objects.filter(
        batch=batch, hit__questions__state="open", worker__blocked_at=None
    )
    for pk, name in paid.values_list("hit__questions", "worker__name"):
        met[pk].add(name)
    return met


def _unused_gold(batch: Batch) -> list[int]:
    """A gold question goes into one HIT only, so that nobody meets it twice."""
    return list(questions.gold_of(batch).filter(hits=None).values_list("pk", flat=True))
