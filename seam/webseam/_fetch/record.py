"""Telling the observers of each fetch, however it ends."""

import re
import time
from collections.abc import Sequence
from types import TracebackType
from typing import Self

from webseam._contract.attempts import Attempt
from webseam._contract.errors import WebError
from webseam._contract.records import FetchRecord, FetchVia
from webseam._contract.results import WebFetchResult
from webseam._contract.sections import WebSettings
from webseam._contract.text import one_line, redact
from webseam._contract.values import MAX_QUERY_CHARS
from webseam._fetch.recent import Page
from webseam._http.target import fetchable
from webseam._observers import Observers
from webseam._routing.errors import code_of
from webseam._routing.scope import CallScope

_MAX_RECORDED_URL_CHARS = 2000
_MASK = "***"
_SCHEME = re.compile(r"\s*[a-z][a-z0-9+.-]*://", re.IGNORECASE)
# These are the parameters of signed and tokenized addresses, such as `access_token`.
_SECRET_PARAMETER = re.compile(
    r"""
    (?P<name>[?&;\#][\w.-]{0,40}?
      (?:token|key|secret|password|passwd|pwd|auth|sig|signature|credential)s?=)
    (?P<value>[^&\#]+)
    """,
    re.IGNORECASE | re.VERBOSE,
)


class FetchRecording:
    """An `async with` block around one fetch. At its end, the observers get a record.

    Args:
        observers: Whom to tell.
        settings: The `web` section that they go by.
        url: The address as the caller gave it, which may be anything, of any size.
        query: Likewise, the query.
        via: What asked for the page.

    Attributes:
        scope: The fetch's own scope, unless the settings are broken.
        page: What was fetched. The block sets it, unless the fetch fails.
        provider: Who gave the page, if no attempt of `scope` did.
    """

    def __init__(
        self,
        observers: Observers,
        settings: WebSettings,
        url: object,
        query: object,
        via: FetchVia,
    ) -> None:
        self.scope: CallScope | None = None
        self.page: Page | WebFetchResult | None = None
        self.provider: str | None = None
        self._observers = observers
        self._settings = settings
        self._url = _as_text(url)
        self._query = query[:MAX_QUERY_CHARS] if isinstance(query, str) else ""
        self._via = via
        self._started_at = time.time()
        self._clock_at_start = time.perf_counter()

    @classmethod
    def within(
        cls, scope: CallScope, url: object, query: object, via: FetchVia
    ) -> Self:
        """Make the recording of a fetch whose attempts are those of `scope`."""
        observers = scope.web_resources.plugins.observers
        recording = cls(observers, scope.settings, url, query, via)
        recording.scope = scope
        return recording

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(
        self,
        error_type: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        # Within another call, waiting for an observer would use up that call's time.
        await self._observers.fetch_finished(
            self._record(error), self._settings, wait=self._via == "fetch"
        )

    def _record(self, error: BaseException | None) -> FetchRecord:
        url, secrets = _without_credentials(self._url)
        attempts = self.scope.attempts if self.scope else ()
        final_url = None
        status_code = None
        if self.page:
            final_url, _ = _without_credentials(self.page.url)
            status_code = self.page.status_code
        if isinstance(error, WebError):
            attempts = error.attempts or attempts
            status_code = error.status
        answered = [attempt.provider for attempt in attempts if attempt.outcome == "ok"]
        return FetchRecord(
            url=url,
            query=one_line(self._query, MAX_QUERY_CHARS) or None,
            via=self._via,
            started_at=self._started_at,
            duration=time.perf_counter() - self._clock_at_start,
            provider=answered[-1] if answered else self.provider,
            error_code=code_of(error),
            attempts=tuple(_redacted(attempt, secrets) for attempt in attempts),
            final_url=final_url,
            status_code=status_code,
        )


def _as_text(url: object) -> str:
    """Spell a URL. Another object could show credentials, so give only its type."""
    if isinstance(url, bytes | bytearray):
        return url.decode(errors="replace")
    return url if isinstance(url, str) else f"<{type(url).__name__}>"


def _without_credentials(url: str) -> tuple[str, list[str]]:
    """Mask a URL's user, password and secret parameters.

    Returns:
        The URL as one line of bounded length, and the pieces that were masked.
    """
    secrets = [found["value"] for found in _SECRET_PARAMETER.finditer(url)]
    if "@" in url and not _is_fetchable(url):
        # A password may hold a / or an @, so all before the last @ may be part of it.
        found = _SCHEME.match(url)
        scheme = found[0] if found else ""
        credentials, _, rest = url.removeprefix(scheme).rpartition("@")
        secrets += [credentials, *credentials.split(":", 1)]
        url = f"{scheme}{_MASK}@{rest}"
    url = _SECRET_PARAMETER.sub(rf"\g<name>{_MASK}", url)
    longest_first = sorted(set(secrets) - {""}, key=len, reverse=True)
    return one_line(url, _MAX_RECORDED_URL_CHARS), longest_first


def _is_fetchable(url: str) -> bool:
    try:
        fetchable(url)
    except WebError:
        return False
    return True


def _redacted(attempt: Attempt, secrets: Sequence[str]) -> Attempt:
    """Mask the secrets in an attempt's error, since a provider may quote the URL."""
    if attempt.error is None or not secrets:
        return attempt
    message = redact(attempt.error.message, secrets)
    hint = redact(attempt.error.hint, secrets)
    return attempt.replace(error=attempt.error.replace(message=message, hint=hint))
