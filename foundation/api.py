"""What every REST endpoint shares: paging, checked input and one error shape."""

import logging
from collections.abc import Iterator, Mapping
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from rest_framework import exceptions, serializers
from rest_framework.pagination import PageNumberPagination
from rest_framework.response import Response
from rest_framework.views import exception_handler

from foundation import faults
from foundation.errors import Conflict, Refused

logger = logging.getLogger(__name__)

LARGEST_ID = 2**63 - 1


class IdField(serializers.IntegerField):
    def __init__(self, min_value: int = 1, **options: Any) -> None:
        super().__init__(min_value=min_value, max_value=LARGEST_ID, **options)


class Pages(PageNumberPagination):
    page_size = 50
    page_size_query_param = "page_size"
    max_page_size = 1000


def validated(serializer: type[serializers.BaseSerializer], data: Any, **options: Any) -> Any:
    """Return `data` as checked by `serializer`, or answer 400."""
    checked = serializer(data=data, **options)
    try:
        checked.is_valid(raise_exception=True)
    except RecursionError as error:
        raise exceptions.ParseError("The JSON is nested too deeply.") from error
    return checked.validated_data


def error_body(code: str, message: str, fields: Mapping[str, str] | None = None) -> dict[str, Any]:
    return {"error": {"code": code, "message": message, "fields": fields or {}}}


def error_response(error: Exception, context: dict[str, Any]) -> Response | None:
    """Give every failure the shape `{"error": {"code", "message", "fields"}}`."""
    if isinstance(error, Conflict):
        return Response(error_body("conflict", str(error)), 409)
    if isinstance(error, Refused):
        return Response(error_body("refused", str(error)), 400)
    if isinstance(error, RequestDataTooBig):
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 2**20
        return Response(error_body("too_large", f"A request may hold {limit} MB at most."), 413)
    if message := faults.explain(error):
        logger.error(message, exc_info=error)
        return Response(error_body("unavailable", message), 503)
    response = exception_handler(error, context)
    if response is None:
        return None
    if isinstance(error, exceptions.ValidationError):
        fields = dict(_field_errors(error.detail))
        message = " ".join(f"{name}: {text}" if name else text for name, text in fields.items())
        response.data = error_body("invalid", message, fields)
    else:
        detail = response.data["detail"]
        response.data = error_body(detail.code, str(detail))
    return response


def _field_errors(detail: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    if isinstance(detail, str):
        yield ".".join(path), str(detail)
        return
    for key, inner in detail.items() if isinstance(detail, dict) else enumerate(detail):
        unnamed = key == "non_field_errors" or (isinstance(key, int) and isinstance(inner, str))
        yield from _field_errors(inner, path if unnamed else (*path, str(key)))
