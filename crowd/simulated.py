"""Fills a hosted batch with simulated workers, for the demo and the benchmarks."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from random import Random

from annotation.models import Project
from crowd import advancing, batches, serving
from crowd.models import Answer, Batch, Platform, Question, Worker
from crowd.quality import simulation
from crowd.quality.simulation import Profile
from foundation.errors import Refused

DEMO_CROWD = (*[simulation.CAREFUL] * 3, Profile(0.85, 0.8), Profile(0.9, 0.7), simulation.RANDOM)
TURN = 25  # answers that each worker gives before the batch is weighed again


def allow(project: Project) -> None:
    """Show the button for this on a project's batches. Made-up verdicts would harm a real one."""
    batches.change_settings(project, simulation_allowed=True)


def likely_truth(question: Question) -> bool:
    """A made-up truth that follows the parser's confidence, and is the same for every worker."""
    confidence = question.term.confidence if question.term else None
    return Random(question.text).random() < 0.85 * (confidence or 0.9)


def fill(
    batch: Batch,
    truth: Callable[[Question], bool] = likely_truth,
    profiles: Sequence[Profile] = DEMO_CROWD,
    seed: int = 0,
    progress: Callable[[float], None] = lambda share: None,
) -> int:
    """Answer until the batch ends or these workers can do no more; return how many answers."""
    batch.refresh_from_db()
    if batch.platform != Platform.HOSTED or batch.state != Batch.State.OPEN:
        raise Refused("Simulated workers can answer only an open batch on the hosted pages.")
    Batch.objects.filter(pk=batch.pk).update(simulated=True)
    crowd = [(_worker(batch.project, n), profile) for n, profile in enumerate(profiles, 1)]
    rng = Random(seed)
    given = 0
    while True:
        advancing.advance(batch)
        before = given
        for _ in range(TURN):
            for worker, profile in rng.sample(crowd, len(crowd)):
                given += _answer(worker, profile, truth, rng)
        if given == before:
            return given
        progress(batch.questions.exclude(state=Question.State.OPEN).count() / batch.size)


def _worker(project: Project, number: int) -> Worker:
    return Worker.objects.get_or_create(
        project=project, name=f"Simulated {number}", simulated=True, defaults={"qualified": True}
    )[0]


def _answer(
    worker: Worker, profile: Profile, truth: Callable[[Question], bool], rng: Random
) -> bool:
    lease = serving.take(worker)
    if lease is None:
        return False
    question = lease.question
    level = profile.answer(truth(question) if question.truth is None else question.truth, rng)
    thought = timedelta(seconds=profile.seconds * rng.uniform(0.6, 1.6))
    Answer.objects.filter(pk=lease.pk).update(asked_at=lease.asked_at - thought)
    serving.submit(worker, question.pk, level)
    return True
