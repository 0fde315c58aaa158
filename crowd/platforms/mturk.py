"""Runs a batch on Amazon Mechanical Turk."""

import hashlib
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import partial
from random import Random
from typing import Any

from django.utils import timezone

from crowd import fees, wakeups, workers
from crowd.models import Answer, Batch, Hit, Payment, Platform, Worker, locked, settings_of
from crowd.platforms import mturk_hits
from crowd.platforms.base import Marketplace, PlatformError
from crowd.platforms.mturk_client import Client, question_xml, read_levels
from foundation.templatetags.display import money

TIME_TO_WORK = timedelta(minutes=20)
AUTO_APPROVAL = timedelta(days=7)  # MTurk pays by itself if this server stays down
LONG_AGO = datetime(2015, 1, 1, tzinfo=UTC)
STATES = {"Approved": Payment.State.PAID, "Rejected": Payment.State.REJECTED}


class MTurk(Marketplace):
    def __init__(self, batch: Batch) -> None:
        super().__init__(batch)
        self.client = Client(batch.sandbox)

    def disconnect(self) -> None:
        self.client.close()

    def offer(self) -> bool:
        affordable = mturk_hits.plan(self.batch)
        out = list(self.batch.hits.filter(done=False).order_by("pk"))
        if unposted := [hit for hit in out if hit.posted < hit.assignments]:
            self._check_balance(unposted)
        for hit in unposted:
            if not Batch.objects.filter(pk=self.batch.pk, state=Batch.State.OPEN).exists():
                break
            (self._extend if hit.outside_id else self._create)(hit)
        return affordable or bool(out)

    def _check_balance(self, hits: list[Hit]) -> None:
        """A HIT whose posting was tried may have been charged already, so it is left out."""
        needed = sum(
            (hit.assignments - hit.posted) * fees.with_fee("mturk", hit.reward_cents)
            for hit in hits
            if not self.was_tried(_posting_key(hit))
        )
        balance = int(100 * Decimal(self.client.call("get_account_balance")["AvailableBalance"]))
        if balance < needed:
            raise PlatformError(
                f"The MTurk account holds {money(balance)}, and the next HITs need "
                f"{money(needed)}. They are posted once it has been topped up."
            )

    def _create(self, hit: Hit) -> None:
        hit_type = self._hit_type(hit)
        questions = list(hit.questions.order_by("pk"))
        Random(hit.reference).shuffle(questions)
        assert self.batch.closes_at is not None
        lifetime = (self.batch.closes_at - timezone.now()).total_seconds()

        def create() -> str:
            created = self.client.call(
                "create_hit_with_hit_type",
                HITTypeId=hit_type,
                MaxAssignments=hit.assignments,
                LifetimeInSeconds=max(30, int(lifetime)),
                Question=question_xml(questions),
                RequesterAnnotation=hit.reference,
                UniqueRequestToken=hit.reference,
            )
            return str(created["HIT"]["HITId"])

        hit.outside_id = self.once(_posting_key(hit), create, partial(self._find, hit))
        hit.posted = hit.assignments
        hit.save(update_fields=["outside_id", "posted"])

    def _find(self, hit: Hit) -> str | None:
        """The request token guards against a second copy for a day only; this does for good."""
        listed = self.client.pages("list_hits", "HITs")
        return next(
            (h["HITId"] for h in listed if h.get("RequesterAnnotation") == hit.reference), None
        )

    def _extend(self, hit: Hit) -> None:
        extend = partial(
            self.client.call,
            "create_additional_assignments_for_hit",
            HITId=hit.outside_id,
            NumberOfAdditionalAssignments=hit.assignments - hit.posted,
            UniqueRequestToken=f"{hit.reference}-{hit.assignments}",
        )

        def find() -> str | None:
            return "done" if self._read(hit)["MaxAssignments"] >= hit.assignments else None

        self.once(_posting_key(hit), extend, find)
        hit.posted = hit.assignments
        hit.save(update_fields=["posted"])

    def _read(self, hit: Hit) -> dict[str, Any]:
        return dict(self.client.call("get_hit", HITId=hit.outside_id)["HIT"])

    def _hit_type(self, hit: Hit) -> str:
        barring = [self._blocked_group()]
        if hit.barred:
            digest = hashlib.sha256(" ".join(hit.barred).encode()).hexdigest()[:16]
            group = self._group(digest, "Has answered some of these questions already.")
            for name in hit.barred:
                self.once(f"bar:{group}:{name}", partial(self._add_to, group, name))
            barring.append(group)
        count = hit.reward_cents // self.batch.pay_cents

        def create() -> str:
            created = self.client.call(
                "create_hit_type",
                Title=f"Check {count} product term{'s' * (count != 1)}",
                Description="Say whether a word or phrase is the kind of shopping term it seems.",
                Keywords="products, shopping, classification, quick",
                Reward=f"{Decimal(hit.reward_cents) / 100:.2f}",
                AssignmentDurationInSeconds=int(TIME_TO_WORK.total_seconds()),
                AutoApprovalDelayInSeconds=int(AUTO_APPROVAL.total_seconds()),
                QualificationRequirements=[
                    {
                        "QualificationTypeId": group,
                        "Comparator": "DoesNotExist",
                        "ActionsGuarded": "DiscoverPreviewAndAccept",
                    }
                    for group in barring
                ],
            )
            return str(created["HITTypeId"])

        return self.once(f"type:{self.batch.reference}:{count}:{barring[-1]}", create)

    def _blocked_group(self) -> str:
        return self._group("rest", "Has done enough of these tasks.")

    def _group(self, label: str, description: str) -> str:
        """A qualification that keeps its holders from a HIT. Workers can read its name."""
        name = f"tagshelf {settings_of(self.batch.project_id).reference} {label}"

        def create() -> str:
            created = self.client.call(
                "create_qualification_type",
                Name=name,
                Description=description,
                QualificationTypeStatus="Active",
            )
            return str(created["QualificationType"]["QualificationTypeId"])

        def find() -> str | None:
            listed = self.client.pages(
                "list_qualification_types",
                "QualificationTypes",
                Query=name,
                MustBeRequestable=False,
                MustBeOwnedByCaller=True,
            )
            return next((q["QualificationTypeId"] for q in listed if q["Name"] == name), None)

        return self.once(f"group:{self.batch.sandbox}:{label}", create, find)

    def _add_to(self, group: str, name: str) -> None:
        self.client.call(
            "associate_qualification_with_worker",
            QualificationTypeId=group,
            WorkerId=name,
            IntegerValue=1,
            SendNotification=False,
        )

    def collect(self) -> None:
        for hit in self.batch.hits.filter(done=False).exclude(outside_id=""):
            try:
                self._collect(hit)
            except PlatformError as error:
                if not error.refused or self._find(hit):
                    raise
                # Someone has deleted it on MTurk, which is possible once all its work is decided.
                self.batch.hits.filter(pk=hit.pk).update(done=True, outside_id="")

    def _collect(self, hit: Hit) -> None:
        known = set(hit.payments.values_list("work", flat=True))
        for work in self.client.pages(
            "list_assignments_for_hit", "Assignments", HITId=hit.outside_id
        ):
            if work["AssignmentId"] not in known:
                known.add(work["AssignmentId"])
                self._store(hit, work)
        if len(known) >= hit.assignments:
            self.batch.hits.filter(pk=hit.pk).update(done=True)

    def _store(self, hit: Hit, work: dict[str, Any]) -> None:
        batch = self.batch
        ids = list(hit.questions.values_list("pk", flat=True))
        levels = read_levels(work.get("Answer", ""), ids)
        seconds = (work["SubmitTime"] - work["AcceptTime"]).total_seconds() / len(ids)
        with locked(batch.project_id):
            worker, _ = Worker.objects.get_or_create(
                project=batch.project, platform=Platform.MTURK, name=work["WorkerId"]
            )
            answers = [
                Answer(batch=batch, question_id=pk, worker=worker, level=level, seconds=seconds)
                for pk, level in levels.items()
            ]
            Answer.objects.bulk_create(answers, ignore_conflicts=True)
            hit.payments.create(
                batch=batch,
                worker=worker,
                work=work["AssignmentId"],
                cents=hit.reward_cents,
                fee_cents=fees.fee("mturk", hit.reward_cents),
                state=STATES.get(work["AssignmentStatus"], Payment.State.DUE),
            )
            if not levels and not worker.pardoned:
                workers.block(
                    worker, "Sent back a HIT with no valid answer, which its form forbids."
                )
            wakeups.mark_stale(batch)

    def pay(self, payment: Payment) -> str:
        return self._decide(payment, "Approved", "approve_assignment")

    def reject(self, payment: Payment) -> str:
        return self._decide(
            payment, "Rejected", "reject_assignment", RequesterFeedback=payment.note
        )

    def _decide(self, payment: Payment, status: str, operation: str, **parameters: str) -> str:
        def decide() -> str:
            self.client.call(operation, AssignmentId=payment.work, **parameters)
            return status

        def find() -> str | None:
            work = self.client.call("get_assignment", AssignmentId=payment.work)["Assignment"]
            return work["AssignmentStatus"] if work["AssignmentStatus"] in STATES else None

        return STATES[self.once(f"{operation}:{payment.work}", decide, find)]

    def pass_on_blocks(self) -> None:
        for key, worker in self.changed_blocks():
            self.once(key, partial(self._set_block, self._blocked_group(), worker))

    def _set_block(self, group: str, worker: Worker) -> None:
        if worker.blocked_at:
            self._add_to(group, worker.name)
            if worker.hard_block:
                reason = "Your answers to our product term questions were not usable."
                self.client.call("create_worker_block", WorkerId=worker.name, Reason=reason)
            return
        self.client.call("delete_worker_block", WorkerId=worker.name)
        # Taking away a qualification that is not held is an error, and a repeat must not fail.
        self._add_to(group, worker.name)
        self.client.call(
            "disassociate_qualification_from_worker",
            QualificationTypeId=group,
            WorkerId=worker.name,
        )

    def close(self) -> bool:
        for hit in self.batch.hits.filter(done=False):
            if not hit.outside_id and self.was_tried(_posting_key(hit)):
                hit.outside_id = self._find(hit) or ""
                hit.save(update_fields=["outside_id"])
            if hit.outside_id:
                expire = partial(
                    self.client.call,
                    "update_expiration_for_hit",
                    HITId=hit.outside_id,
                    ExpireAt=LONG_AGO,
                )
                self.once(f"expire:{hit.reference}", expire)
                # Whoever accepted it before it expired may still send it in.
                if self._read(hit).get("NumberOfAssignmentsPending"):
                    continue
                self._collect(hit)
            self.batch.hits.filter(pk=hit.pk).update(done=True)
        return not self.batch.hits.filter(done=False).exists()


def _posting_key(hit: Hit) -> str:
    return f"post:{hit.reference}:{hit.assignments}"
