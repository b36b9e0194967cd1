"""Turning a `WebError` into a response, and into a line in the operator's log."""

import json
import logging
from collections.abc import Mapping
from http import HTTPStatus

from starlette.responses import Response

from webseam import ErrorCode, WebError, one_line
from webseam._serving.refusal import headers_for
from webseam.server.api import Api
from webseam.server.statuses import SETUP_FAULTS, status_of

_ABOUT_THE_REQUEST = (ErrorCode.WEB_REQUEST_INVALID, ErrorCode.WEB_ACCESS_DENIED)
_MAX_LINE_CHARS = 1000

_logger = logging.getLogger("webseam.server")


def json_response(
    content: object, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    """Make a JSON response. A lone surrogate in it becomes its JSON escape."""
    text = json.dumps(content, ensure_ascii=False, separators=(",", ":"))
    body = text.encode(errors="backslashreplace")
    return Response(body, status, headers, media_type="application/json")


def error_response(error: WebError, api: Api) -> Response:
    """Make the response for an error, as the clients of one format expect it."""
    status = status_of(error)
    status = api.statuses.get(status, status)
    return json_response(api.error_body(error), status, headers_for(error))


def log_failure(error: WebError, route: str) -> None:
    """Tell the operator, since some clients show any failure as "no results".

    No line holds a query or a page's address. A provider's message could quote either,
    so only our own words on the settings and on the request's form are logged in full.
    """
    if status_of(error) == HTTPStatus.TOO_MANY_REQUESTS:
        return  # A line for each would add to the load.
    is_about_request = error.code in _ABOUT_THE_REQUEST
    if error.code in SETUP_FAULTS or (is_about_request and not error.provider):
        line = f"{error.code}: {error.message}. {error.hint}"
    elif is_about_request or error.code == ErrorCode.WEB_NOT_SUPPORTED:
        line = f"{error.code}: {error.hint}"
    elif error.provider:
        line = f"{error.code} from {error.provider}"
    else:
        line = error.code
    _logger.warning("%s: %s", route, one_line(line, _MAX_LINE_CHARS))
