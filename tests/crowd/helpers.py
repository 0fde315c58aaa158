"""Candidates whose truth is in their name, and workers who answer them."""

import json
from itertools import count

from crowd import advancing, batches, serving, workers
from crowd.models import Question
from crowd.quality.levels import Level
from termbase import candidates
from termbase.models import Term
from tests.factories import add_title

_numbers = count(1)


def add_candidates(project, good=4, bad=2):
    """Brands called Good1 or Bad2, each in a title of its own, evenly mixed."""
    places = [(n / good, "Good") for n in range(good)] + [(n / bad, "Bad") for n in range(bad)]
    sightings = []
    for rank, (_, word) in enumerate(sorted(places)):
        text = f"{word}{next(_numbers)}"
        item = add_title(project, f"New {text} kettle", industry="HG")
        sightings.append(candidates.Sighting(text, "BN", "HG", item.pk, 0.8, 10_000 - rank))
    candidates.add_candidates(project, sightings)


def open_batch(project, user=None, **options):
    batch = batches.draft(project, **{"qualifying": False} | options)
    batches.confirm(batch, user)
    advancing.advance(batch)
    return batch


def truth_of(question):
    return question.text.startswith("Good") if question.truth is None else question.truth


def honest(question):
    return Level.DEFINITELY if truth_of(question) else Level.NO


def contrary(question):
    return Level.NO if truth_of(question) else Level.DEFINITELY


def always_yes(question):
    return Level.DEFINITELY


def hire(project, *names):
    return [workers.invite(project, name)[0] for name in names]


def work(worker, answer=honest, most=10_000):
    """Answer what is offered, and return the questions."""
    answered = []
    while len(answered) < most and (lease := serving.take(worker)):
        lease.asked_at -= serving.LEASE / 100
        lease.save()
        serving.submit(worker, lease.question_id, answer(lease.question))
        answered.append(lease.question)
    return answered


def work_by_http(client, url, answer=honest, most=10_000):
    """The same through a worker's page. Returns the last reply."""

    def step(**body):
        response = client.post(f"{url}step/", json.dumps(body), content_type="application/json")
        assert response.status_code == 200
        return response.json()

    reply = step()
    while most and ("question" in reply or "feedback" in reply):
        if "feedback" in reply:
            reply = step()
        else:
            question = Question.objects.get(pk=reply["question"]["id"])
            reply, most = step(question=question.pk, level=answer(question)), most - 1
    return reply


def states():
    """How the terms of each truth have ended up, as {"Good": {"review"}, ...}."""
    found = {}
    for text, state in Term.objects.values_list("text", "state"):
        found.setdefault(text.rstrip("0123456789"), set()).add(state)
    return found


SORTED_OUT = {"Good": {"review"}, "Bad": {"rejected"}}


class Killed(BaseException):
    """Stands for the death of the worker process: no code handles it or runs after it."""


def kill_at_every_call(monkeypatch, client):
    """Die once before each distinct outside call and once after it. Returns an `advance`."""
    real, deaths = client.call, set()

    def call(self, *args, **named):
        identity = repr((args, {k: v for k, v in named.items() if k != "LifetimeInSeconds"}))
        if (identity, "before") not in deaths:
            deaths.add((identity, "before"))
            raise Killed
        result = real(self, *args, **named)
        if (identity, "after") not in deaths:
            deaths.add((identity, "after"))
            raise Killed
        return result

    def advance(batch):
        with monkeypatch.context() as patch:
            patch.setattr(client, "call", call)
            while True:
                try:
                    return advancing.advance(type(batch).objects.get(pk=batch.pk))
                except Killed:
                    continue
                finally:
                    batch.refresh_from_db()

    return advance
