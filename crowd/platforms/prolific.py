"""Runs a batch as a Prolific study. Prolific recruits and pays; the hosted pages ask."""

from functools import partial
from math import ceil

from django.conf import settings
from django.db.models import Q

from crowd import fees, questions, workers
from crowd.models import Batch, Payment, Study, locked, settings_of
from crowd.platforms import prolific_bonuses, prolific_visits
from crowd.platforms.base import Marketplace, PlatformError
from crowd.platforms.prolific_client import ABANDONED, SUBMITTED, WORKING, Client
from foundation.templatetags.display import money


class Prolific(Marketplace):
    def __init__(self, batch: Batch) -> None:
        super().__init__(batch)
        self.client = Client()
        self.study = Study.objects.filter(batch=batch).first()

    def disconnect(self) -> None:
        self.client.close()

    def offer(self) -> bool:
        study = self.study = self.study or self._quote()
        lacking = list(questions.shortfalls(self.batch).values())
        visits = self.batch.visits.exclude(status__in=[*ABANDONED, "REJECTED"])
        used = visits.filter(Q(finished=True) | ~Q(status__in=WORKING)).count()
        at_work = visits.filter(finished=False, status__in=WORKING).exists()
        # While people are at work they may yet give what is lacking, so places wait for them.
        if study.posted == study.places and lacking and not at_work:
            needed = max(ceil(sum(lacking) / study.questions), *lacking)
            affordable = int(self.batch.budget_cents / fees.TOP_UP_ROOM) // study.place_cents
            study.places = max(study.places, min(used + needed, affordable))
            study.save(update_fields=["places"])
        if not study.places:
            raise PlatformError(
                f"Prolific quotes {money(study.place_cents, self.batch.currency)} a session, "
                "which the budget does not cover. Raise the budget, or cancel the batch."
            )
        if study.posted < study.places:
            self._post(study)
        return self.batch.stale or study.places > used or visits.filter(status__in=WORKING).exists()

    def _quote(self) -> Study:
        batch = self.batch
        count = fees.session_questions(batch.size)
        reward = fees.session_reward(count, batch.pay_cents, batch.currency)
        quote = self.client.call(
            "POST", "study-cost-calculator/", {"reward": reward, "total_available_places": 1}
        )
        return Study.objects.create(
            batch=batch,
            questions=count,
            reward_cents=reward,
            place_cents=ceil(quote["total_cost"]),
            places=0,
        )

    def _post(self, study: Study) -> None:
        key = f"places:{self.batch.reference}:{study.places}"
        if not self.was_tried(key):
            self._check_balance((study.places - study.posted) * study.place_cents)
        if not study.outside_id:
            create = partial(self._create, study, self._blocked_group())
            study.outside_id = self.once(f"study:{self.batch.reference}", create, self._find)
            study.save(update_fields=["outside_id"])
        if study.posted:
            places = {"total_available_places": study.places}
            self.once(key, partial(self.client.call, "PATCH", self._path(), places))
        else:
            self.once(key, partial(self._transition, "PUBLISH"), self._find_published)
        study.posted = study.places
        study.save(update_fields=["posted"])

    def _check_balance(self, needed: int) -> None:
        balance = self.client.call("GET", f"workspaces/{settings.PROLIFIC_WORKSPACE}/balance/")
        currency = self.batch.currency
        if balance["currency_code"] != currency:
            raise PlatformError(
                f"The Prolific workspace pays in {balance['currency_code']}, and this batch was "
                f"priced in {currency}. Cancel it, and change the project’s currency."
            )
        if balance["available_balance"] < needed:
            raise PlatformError(
                f"The Prolific workspace holds {money(balance['available_balance'], currency)}, "
                f"and the next places need {money(needed, currency)}. They open once it has been "
                "topped up."
            )

    def _create(self, study: Study, blocked_group: str) -> str:
        batch = self.batch
        fields = {
            "name": "Check product terms",
            "internal_name": f"tagshelf {batch.reference}",
            "description": f"Answer up to {study.questions} one-line questions about shopping "
            "terms, such as whether a word is a brand. Please read each one before answering.",
            "external_study_url": prolific_visits.entrance(batch),
            "prolific_id_option": "url_parameters",
            "reward": study.reward_cents,
            "total_available_places": study.places,
            "estimated_completion_time": fees.session_minutes(study.questions),
            "completion_codes": [
                {
                    "code": workers.completion_code(batch),
                    "code_type": "COMPLETED",
                    "actions": [{"action": "MANUALLY_REVIEW"}],
                }
            ],
            "filters": [
                {"filter_id": "participant_group_blocklist", "selected_values": [blocked_group]}
            ],
        }
        if settings.PROLIFIC_PROJECT:
            fields["project"] = settings.PROLIFIC_PROJECT
        return str(self.client.call("POST", "studies/", fields)["id"])

    def _find(self) -> str | None:
        name = f"tagshelf {self.batch.reference}"
        listed = self.client.pages("studies/")
        return next((each["id"] for each in listed if each.get("internal_name") == name), None)

    def _path(self) -> str:
        assert self.study is not None
        return f"studies/{self.study.outside_id}/"

    def _status(self) -> str:
        return str(self.client.call("GET", self._path())["status"])

    def _find_published(self) -> str | None:
        return None if self._status() == "UNPUBLISHED" else "done"

    def _transition(self, action: str) -> None:
        self.client.call("POST", f"{self._path()}transition/", {"action": action})

    def _blocked_group(self) -> str:
        name = f"tagshelf {settings_of(self.batch.project_id).reference} blocked"
        workspace = settings.PROLIFIC_WORKSPACE

        def create() -> str:
            fields = {"workspace_id": workspace, "name": name}
            return str(self.client.call("POST", "participant-groups/", fields)["id"])

        def find() -> str | None:
            listed = self.client.pages("participant-groups/", workspace_id=workspace)
            return next((group["id"] for group in listed if group["name"] == name), None)

        return self.once(f"group:prolific:{workspace}", create, find)

    def pass_on_blocks(self) -> None:
        for key, worker in self.changed_blocks():
            path = f"participant-groups/{self._blocked_group()}/participants/"
            method = "POST" if worker.blocked_at else "DELETE"
            self.once(
                key, partial(self.client.call, method, path, {"participant_ids": [worker.name]})
            )

    def collect(self) -> None:
        if not (self.study and self.study.outside_id):
            return
        known = dict(self.batch.visits.values_list("outside_id", "status"))
        for row in self.client.pages(
            "submissions/", study=self.study.outside_id, ordering="started_at"
        ):
            # Someone who holds a place may be on our pages before Prolific calls them active.
            status = "ACTIVE" if row["status"] in WORKING else row["status"]
            if known.get(row["id"]) != status:
                with locked(self.batch.project_id):
                    prolific_visits.store(self.study, row, status)

    def pay(self, payment: Payment) -> str:
        if payment.bonus:
            return prolific_bonuses.pay(self, self.client, payment)
        return self._decide(payment, "APPROVED", {"action": "APPROVE"})

    def reject(self, payment: Payment) -> str:
        rejection = {"action": "REJECT", "message": payment.note, "rejection_category": "OTHER"}
        return self._decide(payment, "REJECTED", rejection)

    def _decide(self, payment: Payment, status: str, transition: dict[str, str]) -> str:
        path = f"submissions/{payment.work}/"

        def decide() -> str:
            self.client.call("POST", f"{path}transition/", transition)
            return status

        def find() -> str | None:
            now = self.client.call("GET", path)["status"]
            return None if now in ("AWAITING REVIEW", *WORKING) else str(now)

        ended = self.once(f"{transition['action']}:{payment.work}", decide, find)
        return SUBMITTED.get(ended, Payment.State.REJECTED)  # or the participant has returned it

    def close(self) -> bool:
        study = self.study
        if not (study and study.outside_id):
            return True
        running = ("SCHEDULED", "PUBLISHING", "ACTIVE", "PAUSED")
        self.once(
            f"stop:{self.batch.reference}",
            lambda: self._transition("STOP") if self._status() in running else None,
        )
        self.collect()
        if self.batch.visits.filter(status__in=WORKING).exists():
            return False
        with locked(self.batch.project_id):
            prolific_bonuses.owe(study)
        return True
