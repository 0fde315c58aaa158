"""MTurk's API through boto3, and its question and answer XML."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from defusedxml import DefusedXmlException, ElementTree
from django.conf import settings
from django.template.loader import render_to_string

from crowd import practice
from crowd.models import Question
from crowd.platforms.base import PlatformError
from crowd.quality.levels import Level

LIVE = "https://mturk-requester.us-east-1.amazonaws.com"
SANDBOX = "https://mturk-requester-sandbox.us-east-1.amazonaws.com"
SCHEMAS = "http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas/"
ANSWERS = f"{{{SCHEMAS}2005-10-01/QuestionFormAnswers.xsd}}"
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
ATTEMPTS = 5


def endpoint(sandbox: bool) -> str:
    return settings.MTURK_ENDPOINT or (SANDBOX if sandbox else LIVE)


class Client:
    def __init__(self, sandbox: bool) -> None:
        # With explicit keys, boto3 never searches the machine or its network for others.
        self._boto = boto3.client(
            "mturk",
            region_name="us-east-1",
            endpoint_url=endpoint(sandbox),
            aws_access_key_id=settings.MTURK_KEY_ID,
            aws_secret_access_key=settings.MTURK_SECRET,
            config=Config(
                connect_timeout=10,
                read_timeout=30,
                retries={"mode": "standard", "total_max_attempts": ATTEMPTS},
            ),
        )

    def close(self) -> None:
        self._boto.close()

    def call(self, operation: str, **parameters: Any) -> dict[str, Any]:
        try:
            return dict(getattr(self._boto, operation)(**parameters))
        except ClientError as error:
            problem = error.response["Error"]
            message = problem.get("Message") or problem.get("Code", "")
            for secret in (settings.MTURK_KEY_ID, settings.MTURK_SECRET):
                message = message.replace(secret, "…")
            refused = problem.get("Code") == "RequestError"
            raise PlatformError(f"MTurk said: {message[:500]}", refused) from None
        except BotoCoreError as error:
            raise PlatformError(f"MTurk did not answer ({type(error).__name__}).") from None

    def pages(self, operation: str, rows: str, **parameters: Any) -> Iterator[dict[str, Any]]:
        while True:
            page = self.call(operation, MaxResults=100, **parameters)
            yield from page.get(rows, [])
            if not page.get("NextToken"):
                return
            parameters["NextToken"] = page["NextToken"]


def question_xml(questions: Sequence[Question]) -> str:
    context = {
        "questions": questions,
        "levels": list(Level),
        "examples": practice.examples(questions[0].project),
    }
    page = NOT_IN_XML.sub("", render_to_string("crowd/mturk.html", context))
    content = page.replace("]]>", "]]]]><![CDATA[>")
    return (
        f'<HTMLQuestion xmlns="{SCHEMAS}2011-11-11/HTMLQuestion.xsd">'
        f"<HTMLContent><![CDATA[{content}]]></HTMLContent><FrameHeight>0</FrameHeight>"
        "</HTMLQuestion>"
    )


def read_levels(xml: str, question_ids: Sequence[int]) -> dict[int, Level]:
    """Workers control what the form sends, so anything but a level for our question is dropped."""
    try:
        answers = ElementTree.fromstring(xml).findall(f"{ANSWERS}Answer")
    except (ElementTree.ParseError, DefusedXmlException):
        return {}
    sent = {
        answer.findtext(f"{ANSWERS}QuestionIdentifier"): answer.findtext(f"{ANSWERS}FreeText")
        for answer in answers
    }
    levels = {level.label: level for level in Level}
    return {pk: levels[sent[f"q{pk}"]] for pk in question_ids if sent.get(f"q{pk}") in levels}
