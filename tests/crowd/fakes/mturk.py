"""MTurk as its API reference describes it. Pages hold two rows, so that paging is exercised."""

import re
import time
from decimal import ROUND_UP, Decimal
from itertools import count
from xml.etree import ElementTree

from tests.crowd.fakes.server import Failure, FakeServer

SCHEMAS = "http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas/"
PAGE = 2
CENT = Decimal("0.01")


def refuse(message, code="AWS.MechanicalTurk.InvalidParameterValue"):
    raise Failure(400, {"__type": "RequestError", "Message": message, "TurkErrorCode": code})


def paged(name, rows, request):
    start = int(request.get("NextToken", 0))
    page = rows[start : start + PAGE]
    return {name: page, "NumResults": len(page)} | (
        {"NextToken": str(start + PAGE)} if page else {}
    )


class FakeMTurk(FakeServer):
    THROTTLED = Failure(400, {"__type": "ThrottlingException", "Message": "Rate exceeded"})

    def __init__(self):
        super().__init__()
        self.balance = Decimal(100)
        self.types, self.hits, self.assignments, self.qualifications = {}, {}, {}, {}
        self.tokens, self.blocked, self.paid = {}, set(), []
        self._ids = count(1)

    def route(self, request, body):
        operation = request.headers["X-Amz-Target"].removeprefix("MTurkRequesterServiceV20170117.")
        return operation, lambda: getattr(self, operation)(body)

    def _new_id(self):
        return f"3{next(self._ids):029X}"

    def _use(self, token, made, code):
        if token in self.tokens:
            refuse(f"The token was used for {self.tokens[token]}.", code)
        self.tokens[token] = made

    def GetAccountBalance(self, request):
        return {"AvailableBalance": f"{self.balance:.2f}"}

    def CreateHITType(self, request):
        assert re.fullmatch(r"\d+\.\d\d", request["Reward"])
        same = next((key for key, kind in self.types.items() if kind == request), self._new_id())
        self.types[same] = request
        return {"HITTypeId": same}

    def CreateHITWithHITType(self, request):
        if len(request["Question"].encode()) > 65535:
            refuse("The question is too long.")
        question = ElementTree.fromstring(request["Question"])
        hit_id = self._new_id()
        self._use(request["UniqueRequestToken"], hit_id, "AWS.MechanicalTurk.HitAlreadyExists")
        self.hits[hit_id] = {
            "HITId": hit_id,
            "HITTypeId": request["HITTypeId"],
            "MaxAssignments": request["MaxAssignments"],
            "RequesterAnnotation": request["RequesterAnnotation"],
            "Expiration": time.time() + request["LifetimeInSeconds"],
            "NumberOfAssignmentsPending": 0,
            "Question": question.findtext(f"{{{SCHEMAS}2011-11-11/HTMLQuestion.xsd}}HTMLContent"),
        }
        return {"HIT": self.hits[hit_id]}

    def GetHIT(self, request):
        return {"HIT": self.hits[request["HITId"]]}

    def ListHITs(self, request):
        return paged("HITs", list(self.hits.values()), request)

    def CreateAdditionalAssignmentsForHIT(self, request):
        hit = self.hits[request["HITId"]]
        total = hit["MaxAssignments"] + request["NumberOfAdditionalAssignments"]
        if total >= 10:
            refuse("Too many.", "AWS.MechanicalTurk.InvalidMaximumAssignmentsIncrease")
        self._use(
            request["UniqueRequestToken"], hit["HITId"], "AWS.MechanicalTurk.DuplicateRequest"
        )
        hit["MaxAssignments"] = total

    def UpdateExpirationForHIT(self, request):
        self.hits[request["HITId"]]["Expiration"] = request["ExpireAt"]

    def ListAssignmentsForHIT(self, request):
        if request["HITId"] not in self.hits:
            refuse("That HIT does not exist.", "AWS.MechanicalTurk.HITDoesNotExist")
        return paged("Assignments", self.work_on(request["HITId"]), request)

    def GetAssignment(self, request):
        return {"Assignment": self.assignments[request["AssignmentId"]]}

    def _submitted(self, request):
        work = self.assignments[request["AssignmentId"]]
        if work["AssignmentStatus"] != "Submitted":
            refuse("This operation can be called with a status of: Submitted")
        return work

    def ApproveAssignment(self, request):
        work = self._submitted(request)
        reward = Decimal(self.types[self.hits[work["HITId"]]["HITTypeId"]]["Reward"])
        cost = reward + (reward / 5).quantize(CENT, ROUND_UP)
        if cost > self.balance:
            refuse("This Requester has insufficient funds.", "AWS.MechanicalTurk.InsufficientFunds")
        self.balance -= cost
        self.paid.append((work["AssignmentId"], int(cost / CENT)))
        work["AssignmentStatus"] = "Approved"

    def RejectAssignment(self, request):
        feedback = request["RequesterFeedback"]
        self._submitted(request).update(AssignmentStatus="Rejected", RequesterFeedback=feedback)

    def CreateQualificationType(self, request):
        if any(each["Name"] == request["Name"] for each in self.qualifications.values()):
            refuse("That name is taken.", "AWS.MechanicalTurk.QualificationTypeAlreadyExists")
        new = self._new_id()
        self.qualifications[new] = {"QualificationTypeId": new, "Name": request["Name"], "by": []}
        return {"QualificationType": self.qualifications[new]}

    def ListQualificationTypes(self, request):
        return paged("QualificationTypes", list(self.qualifications.values()), request)

    def AssociateQualificationWithWorker(self, request):
        assert request["SendNotification"] is False
        holders = self.qualifications[request["QualificationTypeId"]]["by"]
        holders[:] = {*holders, request["WorkerId"]}

    def DisassociateQualificationFromWorker(self, request):
        holders = self.qualifications[request["QualificationTypeId"]]["by"]
        if request["WorkerId"] not in holders:
            refuse("The worker does not hold it.", "AWS.MechanicalTurk.QualificationDoesNotExist")
        holders.remove(request["WorkerId"])

    def CreateWorkerBlock(self, request):
        self.blocked.add(request["WorkerId"])

    def DeleteWorkerBlock(self, request):
        self.blocked.discard(request["WorkerId"])

    # What workers do.

    def work_on(self, hit_id):
        return [work for work in self.assignments.values() if work["HITId"] == hit_id]

    def open_to(self, worker):
        def is_open(hit):
            done = [work["WorkerId"] for work in self.work_on(hit["HITId"])]
            barred = any(
                worker in self.qualifications[needed["QualificationTypeId"]]["by"]
                for needed in self.types[hit["HITTypeId"]]["QualificationRequirements"]
            )
            has_room = len(done) < hit["MaxAssignments"] and hit["Expiration"] > time.time()
            return has_room and not barred and worker not in {*done, *self.blocked}

        return list(filter(is_open, self.hits.values()))

    def fields_of(self, hit):
        return list(dict.fromkeys(re.findall(r'name="(q\d+)"', hit["Question"])))

    def submit(self, hit, worker, answer):
        """`answer(question id)` is the value that the worker's form sends."""
        root = ElementTree.Element(
            "QuestionFormAnswers", xmlns=f"{SCHEMAS}2005-10-01/QuestionFormAnswers.xsd"
        )
        for field in self.fields_of(hit):
            element = ElementTree.SubElement(root, "Answer")
            ElementTree.SubElement(element, "QuestionIdentifier").text = field
            ElementTree.SubElement(element, "FreeText").text = answer(int(field[1:]))
        new = self._new_id()
        self.assignments[new] = {
            "AssignmentId": new,
            "WorkerId": worker,
            "HITId": hit["HITId"],
            "AssignmentStatus": "Submitted",
            "AcceptTime": time.time() - 45,
            "SubmitTime": time.time(),
            "Answer": ElementTree.tostring(root, encoding="unicode"),
        }
        return self.assignments[new]
