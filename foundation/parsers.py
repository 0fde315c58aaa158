"""How the REST API reads a request and chooses its answer's format."""

from collections.abc import Mapping
from typing import IO, Any

import orjson
from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from rest_framework import exceptions
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import JSONParser


class AlwaysJSON(DefaultContentNegotiation):
    """Answer in JSON whatever is asked for, which also leaves `?format=` to the exports."""

    def select_renderer(self, request: Any, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


class BoundedJSONParser(JSONParser):
    """Takes only what both databases can store. orjson refuses half a character, and infinity."""

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        size = (parser_context or {})["request"].META.get("CONTENT_LENGTH") or 0
        if int(size) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            raise RequestDataTooBig
        body = stream.read()
        if rb"\u0000" in body.replace(rb"\\", b""):
            raise exceptions.ParseError("Null characters are not allowed.")
        try:
            return orjson.loads(body)
        except orjson.JSONDecodeError as error:
            raise exceptions.ParseError(f"The body is not valid JSON in UTF-8: {error}") from error
