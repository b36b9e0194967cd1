"""What a request must pass before any work is done for it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http import HTTPStatus

from starlette.requests import ClientDisconnect, Request
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from webseam import ErrorCode, WebError
from webseam._serving.access import Access
from webseam._serving.disconnect import run_while_client_waits
from webseam._serving.refusal import Refusal
from webseam.server.api import Api
from webseam.server.log import log_failure
from webseam.server.responses import error_response
from webseam.server.transfer import paced, receive_body, replay

_RETRY_SECONDS = 1


class Admission:
    """Checks each request's access, finds it a place, and receives its body.

    Args:
        access: Who may use the server.
        max_concurrency: How many places there are.
    """

    def __init__(self, access: Access, max_concurrency: int) -> None:
        self._access = access
        self._max_concurrency = max_concurrency
        self._running = 0

    def route(self, path: str, app: ASGIApp, api: Api) -> Route:
        """Make a route that lies behind the checks, with errors in `api`'s shape."""
        return Route(path, _Guarded(self, path, app, api))

    async def admit(self, app: ASGIApp, request: Request, send: Send) -> None:
        """Let an application answer a request, if that passes the checks.

        Raises:
            WebError: It doesn't, or the application raised this.
        """
        self._access.require(request.scope["headers"])
        with self._place():
            body = await receive_body(request)
            receive = replay(body, request.receive)
            await run_while_client_waits(app, request.scope, receive, paced(send))

    @contextmanager
    def _place(self) -> Iterator[None]:
        """Take a place. There is no queue, which would only turn a 429 into a wait."""
        if self._running >= self._max_concurrency:
            raise Refusal(
                ErrorCode.WEB_SERVER_BUSY,
                f"The server is at its limit of {self._max_concurrency} requests",
                "Try again shortly, or ask the operator to raise --max-concurrency.",
                status=HTTPStatus.TOO_MANY_REQUESTS,
                retryable=True,
                retry_after=_RETRY_SECONDS,
            )
        self._running += 1
        try:
            yield
        finally:
            self._running -= 1


@dataclass(frozen=True)
class _Guarded:
    """The ASGI application of one of `Admission`'s routes."""

    admission: Admission
    path_pattern: str
    app: ASGIApp
    api: Api

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self.admission.admit(self.app, Request(scope, receive), send)
        except ClientDisconnect:
            pass  # No one is left to answer.
        except WebError as error:
            log_failure(error, self.path_pattern)
            await error_response(error, self.api)(scope, receive, send)
