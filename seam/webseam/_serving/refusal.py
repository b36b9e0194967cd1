"""The error with which a server turns a request away."""

import math
from http import HTTPStatus

from webseam._contract.errors import WebError


class Refusal(WebError):
    """The server's own answer to a request.

    Its `status` is the one to send. That of any other `WebError` was received.
    """

    status: int


def headers_for(error: WebError) -> dict[str, str]:
    """Return the headers that belong in the response for an error."""
    headers = {}
    if isinstance(error, Refusal) and error.status == HTTPStatus.UNAUTHORIZED:
        headers["WWW-Authenticate"] = "Bearer"
    if isinstance(error, Refusal) and error.status == HTTPStatus.METHOD_NOT_ALLOWED:
        headers["Allow"] = "POST"
    if error.retry_after is not None:
        headers["Retry-After"] = str(math.ceil(error.retry_after))
    return headers
