"""The pages of crowd workers, who have no account: a secret in the address says who they are."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from secrets import token_urlsafe
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from rest_framework import serializers

from accounts import secrets
from crowd import platforms, practice, serving, workers
from crowd.models import Answer, CrowdSettings, Platform, Question, Worker
from crowd.platforms.base import PlatformError
from crowd.quality.levels import Level
from crowd.traces import Visitor
from crowd.web import limits
from foundation.api import error_body
from foundation.errors import Conflict, Refused
from foundation.templatetags.display import money

View = Callable[..., HttpResponseBase]

LARGEST_BODY = 2000
BROWSER_COOKIE = "crowd_browser"  # it tells a browser again, and opens nothing
REMEMBERED_SECONDS = 365 * 24 * 3600
PROLIFIC_EXIT = "https://app.prolific.com/submissions/complete?cc="


class TurnedAway(Exception):
    """Turns the visitor away, with an HTTP status and a sentence."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def public(view: View) -> View:
    """No cookie grants anything here, so a forged request has nothing to ride on."""

    @wraps(view)
    def page(request: HttpRequest, token: str) -> HttpResponseBase:
        try:
            _limit("address", limits.address_of(request), limits.FROM_AN_ADDRESS)
            if int(request.META.get("CONTENT_LENGTH") or 0) > LARGEST_BODY:
                raise TurnedAway(413, "That is more than this page ever sends.")
            response = view(request, token)
        except TurnedAway as away:
            response = _notice(request, away.status, str(away))
        except Refused as refusal:
            response = _notice(request, 403, str(refusal))
        if BROWSER_COOKIE not in request.COOKIES:
            _remember(request, response, BROWSER_COOKIE, token_urlsafe(16), "/crowd/")
        response["X-Robots-Tag"] = "noindex"
        response["Referrer-Policy"] = "no-referrer"
        return response

    return csrf_exempt(never_cache(page))


def _remember(
    request: HttpRequest, response: HttpResponseBase, cookie: str, value: str, path: str
) -> None:
    response.set_cookie(
        cookie,
        value,
        max_age=REMEMBERED_SECONDS,
        path=path,
        secure=request.is_secure(),
        httponly=True,
        samesite="Lax",
    )


def _visitor(request: HttpRequest) -> Visitor:
    return Visitor(limits.address_of(request), request.COOKIES.get(BROWSER_COOKIE, ""))


def _notice(request: HttpRequest, status: int, message: str) -> HttpResponse:
    if request.content_type == "application/json":
        response: HttpResponse = JsonResponse(error_body("refused", message), status=status)
    else:
        response = render(request, "crowd/notice.html", {"message": message}, status=status)
    if status == 429:
        response["Retry-After"] = "60"
    return response


def _limit(what: str, who: object, limit: int) -> None:
    if limits.exceeded(what, who, limit):
        raise TurnedAway(429, "Too many requests. Wait a minute, and try again.")


def _wrong_link(request: HttpRequest) -> TurnedAway:
    _limit("wrong", limits.address_of(request), limits.WRONG_LINKS)
    return TurnedAway(404, "This link is incomplete or has been replaced. Ask for a new one.")


def _worker(request: HttpRequest, token: str) -> Worker:
    worker = workers.by_token(token)
    if worker is None:
        raise _wrong_link(request)
    _limit("worker", worker.pk, limits.BY_A_WORKER)
    workers.note_visit(worker, _visitor(request))
    return worker


@public
@require_safe
def work(request: HttpRequest, token: str) -> HttpResponse:
    worker = _worker(request, token)
    context = {
        "worker": worker,
        "token": token,
        "batch": serving.first_batch(worker),
        "levels": list(Level),
        "examples": practice.examples(worker.project),
        "begun": worker.answers.exclude(level=None).exists(),
    }
    return render(request, "crowd/work.html", context)


class StepSerializer(serializers.Serializer):
    question = serializers.IntegerField(min_value=1, max_value=2**62)
    level = serializers.ChoiceField([level.value for level in Level])


@public
@require_POST
def step(request: HttpRequest, token: str) -> HttpResponse:
    """Take an answer, if one is sent, and reply with the next thing to do."""
    worker = _worker(request, token)
    reply: dict[str, Any] = {}
    if sent := _sent_answer(request):
        try:
            answer = serving.submit(worker, sent["question"], Level(sent["level"]))
        except Conflict as conflict:
            reply["note"] = str(conflict)
        else:
            if answer.question.kind == Question.Kind.PRACTICE:
                # No question is reserved while they read this, so that it does not count as time.
                return JsonResponse({"feedback": _feedback(answer, worker)})
    return JsonResponse(reply | _describe(serving.next_turn(worker), worker))


def _sent_answer(request: HttpRequest) -> dict[str, int]:
    with suppress(ValueError, RecursionError):
        body = json.loads(request.body or "{}")
        if body == {}:
            return {}
        if (checked := StepSerializer(data=body)).is_valid():
            return dict(checked.validated_data)
    raise TurnedAway(400, "An answer needs a question's number, and a level from 0 to 4.")


def _feedback(answer: Answer, worker: Worker) -> dict[str, Any]:
    question = answer.question
    assert answer.level is not None
    worker.refresh_from_db()
    return {
        "right": Level(answer.level).is_yes == question.truth,
        "text": f"“{question.text}” is {'' if question.truth else 'not '}{question.claim}.",
        "qualified": worker.qualified,
    }


def _describe(turn: serving.Turn, worker: Worker) -> dict[str, Any]:
    batch, question = turn.batch, turn.question
    reply: dict[str, Any] = {"done": turn.done, "total": turn.total}
    if batch and (payment := batch.payments.filter(worker=worker, state="earned").first()):
        reply["earned"] = money(payment.cents, batch.currency) if payment.cents else ""
    if question:
        reply["practice"] = question.kind == Question.Kind.PRACTICE
        reply["question"] = {
            "id": question.pk,
            "text": question.text,
            "claim": question.claim,
            "hint": question.hint,
            "title": [question.title_before, question.title_term, question.title_after],
        }
        return reply
    reply["blocked"] = bool(worker.blocked_at)
    if batch:
        on_prolific = worker.platform == Platform.PROLIFIC
        reply["code"] = workers.completion_code(batch, None if on_prolific else worker)
        reply["exit"] = PROLIFIC_EXIT + reply["code"] if on_prolific else ""
    reply["weighing"] = serving.weigh_now(worker)
    return reply


class JoinSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=60, allow_blank=True, default="")


@public
@require_http_methods(["GET", "HEAD", "POST"])
def join(request: HttpRequest, token: str) -> HttpResponse:
    """The shared link. Only its button makes a worker, so that link previews make none."""
    crowd = CrowdSettings.objects.filter(shared_link=secrets.digest_of(token)).first()
    if crowd is None:
        raise _wrong_link(request)
    cookie = f"crowd{crowd.project_id}"
    own = request.COOKIES.get(cookie, "")
    if own and workers.by_token(own):
        return redirect("crowd:work", own)
    if request.method != "POST":
        workers.check_stranger(crowd.project, _visitor(request))
        return render(request, "crowd/join.html")
    if not (form := JoinSerializer(data=request.POST)).is_valid():
        raise TurnedAway(400, "A name may have up to 60 characters. Go back and shorten it.")
    own = workers.join(crowd.project, form.validated_data["name"], _visitor(request))
    response = redirect("crowd:work", own)
    _remember(request, response, cookie, own, "/crowd/join/")
    return response


@public
@require_safe
def prolific(request: HttpRequest, token: str) -> HttpResponse:
    """Where a study sends its participants."""
    from crowd.platforms import prolific_visits

    study = prolific_visits.study_by_token(token)
    if study is None or platforms.missing_setup(Platform.PROLIFIC):
        raise _wrong_link(request)
    _limit("prolific", limits.address_of(request), limits.PROLIFIC_ARRIVALS)
    participant, submission = (request.GET.get(name, "") for name in ("PROLIFIC_PID", "SESSION_ID"))
    try:
        return redirect("crowd:work", prolific_visits.admit(study, participant, submission))
    except PlatformError:
        raise TurnedAway(
            503, "Prolific could not confirm your visit. Reload in a moment."
        ) from None
