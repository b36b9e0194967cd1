"""Writing a reply or an error as a response."""

import json
from collections.abc import Mapping

from starlette.responses import Response

from webseam import WebError
from webseam._serving.refusal import headers_for
from webseam.server.api import Api
from webseam.server.statuses import status_of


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
