"""Prolific as its API specification describes it. Pages hold two rows."""

import re
from datetime import UTC, datetime, timedelta
from itertools import count
from urllib.parse import parse_qsl, urlsplit

from tests.crowd.fakes.server import Failure, FakeServer

PAGE = 2
TOKEN = "prolific-secret-token"
TAKEN = ("ACTIVE", "AWAITING REVIEW", "APPROVED")
ROUTES = {
    "GET workspaces/(\\w+)/balance": "read_balance",
    "POST study-cost-calculator": "quote",
    "GET studies": "list_studies",
    "POST studies": "create_study",
    "GET studies/(\\w+)": "read_study",
    "PATCH studies/(\\w+)": "add_places",
    "POST studies/(\\w+)/transition": "move_study",
    "GET submissions": "list_submissions",
    "GET submissions/(\\w+)": "read_submission",
    "POST submissions/(\\w+)/transition": "move_submission",
    "GET participant-groups": "list_groups",
    "POST participant-groups": "create_group",
    "POST participant-groups/(\\w+)/participants": "add_to_group",
    "DELETE participant-groups/(\\w+)/participants": "remove_from_group",
    "POST submissions/bonus-payments": "order_bonus",
    "POST bulk-bonus-payments/(\\w+)/pay": "pay_bonus",
}


def refuse(detail, status=400):
    raise Failure(status, {"error": {"status": status, "error_code": 140007, "detail": detail}})


def paged(rows, query):
    start = (int(query["page"]) - 1) * PAGE
    if start and start >= len(rows):
        refuse("Invalid page.", 404)
    following = "https://elsewhere.invalid/next" if start + PAGE < len(rows) else None
    return {"results": rows[start : start + PAGE], "_links": {"next": {"href": following}}}


class FakeProlific(FakeServer):
    THROTTLED = Failure(429, {"message": "Too many requests", "detail": None})

    def __init__(self):
        super().__init__()
        self.balance, self.currency, self.fee = 100_00, "USD", 0.428
        self.studies, self.submissions, self.groups, self.orders = {}, {}, {}, {}
        self.bonuses = []
        self._ids = count(1)

    def route(self, request, body):
        if request.headers["Authorization"] != f"Token {TOKEN}":
            refuse(f"Invalid: {request.headers['Authorization']}", 401)
        url = urlsplit(request.path)
        line = f"{request.command} {url.path.removeprefix('/api/v1/')}"
        for pattern, name in ROUTES.items():
            if match := re.fullmatch(f"{pattern}/", line):
                given = body or dict(parse_qsl(url.query))
                return name, lambda: getattr(self, name)(*match.groups(), given)  # noqa: B023
        refuse("Not found.", 404)

    def _add(self, table, row):
        row["id"] = f"{next(self._ids):024x}"
        table[row["id"]] = row
        return row

    def read_balance(self, workspace, query):
        return {"available_balance": self.balance, "currency_code": self.currency}

    def quote(self, body):
        return {"total_cost": body["reward"] * body["total_available_places"] * (1 + self.fee)}

    def list_studies(self, query):
        return paged(list(self.studies.values()), query)

    def create_study(self, body):
        least = {"USD": 800, "GBP": 600}[self.currency]
        if body["reward"] * 60 < least * body["estimated_completion_time"]:
            refuse({"reward": ["It is under the minimum hourly pay."]})
        assert body["prolific_id_option"] == "url_parameters" and body["completion_codes"]
        return self._add(self.studies, body | {"status": "UNPUBLISHED"})

    def read_study(self, study, query):
        return self.studies[study]

    def add_places(self, study, body):
        if body["total_available_places"] < self.studies[study]["total_available_places"]:
            refuse("Places can only go up.")
        self.studies[study] |= body | {"status": "ACTIVE"}

    def move_study(self, study, body):
        before, after = {"PUBLISH": ("UNPUBLISHED", "ACTIVE"), "STOP": ("ACTIVE", "COMPLETED")}[
            body["action"]
        ]
        if self.studies[study]["status"] != before:
            refuse("That transition is not allowed.")
        self.studies[study]["status"] = after

    def list_submissions(self, query):
        rows = [row for row in self.submissions.values() if row["study"] == query["study"]]
        return paged(rows, query)

    def read_submission(self, submission, query):
        row = self.submissions.get(submission) or refuse("Not found.", 404)
        names = {"participant": "participant_id", "study_id": "study", "status": "status"}
        return {name: row[ours] for name, ours in names.items()}

    def move_submission(self, submission, body):
        row = self.submissions[submission]
        after = {"APPROVE": "APPROVED", "REJECT": "REJECTED"}[body["action"]]
        if row["status"] not in ("AWAITING REVIEW", after):
            refuse("The submission is not awaiting review.")
        if after == "REJECTED" and (len(body["message"]) < 100 or not body["rejection_category"]):
            refuse("The message is too short.")
        row["status"] = after

    def list_groups(self, query):
        return paged(list(self.groups.values()), query)

    def create_group(self, body):
        return self._add(self.groups, body | {"members": []})

    def add_to_group(self, group, body):
        members = self.groups[group]["members"]
        members[:] = {*members, *body["participant_ids"]}

    def remove_from_group(self, group, body):
        members = self.groups[group]["members"]
        members[:] = set(members) - set(body["participant_ids"])

    def order_bonus(self, body):
        return self._add(self.orders, body)

    def pay_bonus(self, order, body):
        self.bonuses.append(self.orders[order]["csv_bonuses"])

    # What participants do.

    @property
    def study(self):
        return list(self.studies.values())[-1]

    def start(self, participant):
        """The participant's submission and the address that they are sent to, if they may come."""
        study = self.study
        rows = [row for row in self.submissions.values() if row["study"] == study["id"]]
        barred = [*self.groups[study["filters"][0]["selected_values"][0]]["members"]]
        barred += [row["participant_id"] for row in rows]
        full = sum(row["status"] in TAKEN for row in rows) >= study["total_available_places"]
        if study["status"] != "ACTIVE" or full or participant in barred:
            return None
        row = {"study": study["id"], "participant_id": participant, "status": "ACTIVE"}
        self._add(self.submissions, row | {"started_at": datetime.now(UTC).isoformat()})
        row = list(self.submissions.values())[-1]
        url = study["external_study_url"]
        values = {"PROLIFIC_PID": participant, "STUDY_ID": study["id"], "SESSION_ID": row["id"]}
        for name, value in values.items():
            url = url.replace("{{%" + name + "%}}", value)
        return row, url

    def finish(self, row, seconds=60):
        end = datetime.fromisoformat(row["started_at"]) + timedelta(seconds=seconds)
        row |= {"status": "AWAITING REVIEW", "completed_at": end.isoformat()}
