"""Spotting a result that is not the page itself, for callers that can't judge that.

A model reads a fetch's status and notes. A pipeline that takes in whole pages would
store an error page or an empty shell as if it were the content.
"""

from http import HTTPStatus

from webseam._contract.errors import ErrorCode, WebError
from webseam._contract.results import WebFetchResult
from webseam._fetch.fetch import NEEDS_JAVASCRIPT
from webseam.tools._page_facts import status_error

_NO_TEXT = "The page has no text"


def stand_in_error(page: WebFetchResult) -> WebError | None:
    """Make the error for a status that isn't 2xx, an app's shell or an empty page."""
    if page.status_code >= HTTPStatus.MULTIPLE_CHOICES:
        return status_error(page) or WebError(
            ErrorCode.WEB_PROVIDER_ERROR,
            f"The server answered HTTP {page.status_code}, and led nowhere",
            "Check the address.",
            provider=page.provider,
            status=page.status_code,
        )
    for note in page.notes:
        if note.startswith(NEEDS_JAVASCRIPT):
            hint = note.removeprefix(f"{NEEDS_JAVASCRIPT}.").strip()
            return _unreadable(page, NEEDS_JAVASCRIPT, hint or "Use another source.")
    if not page.content.strip():
        # The notes may give the reason, such as that a PDF is a scan.
        reasons = [note for note in page.notes if note != f"{_NO_TEXT}."]
        return _unreadable(page, _NO_TEXT, " ".join([*reasons, "Use another source."]))
    return None


def _unreadable(page: WebFetchResult, message: str, hint: str) -> WebError:
    return WebError(
        ErrorCode.WEB_UNSUPPORTED_CONTENT_TYPE,
        message,
        hint,
        provider=page.provider,
        status=page.status_code,
    )
