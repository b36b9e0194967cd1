"""What the operator is told, since some clients show any failure as "no results".

No line holds a query or a page's address. An error's message may quote either, and the
hint for a page may name its host.
"""

import logging
from http import HTTPStatus

from webseam import ErrorCode, WebError, WebSearchResult, one_line
from webseam._contract.errors import SETUP_FAULTS
from webseam._serving.refusal import Refusal
from webseam.server.statuses import status_of

_ROUTES_FOR_ONE_PAGE = ("/api/fetch", "/v2/scrape")
_MAX_LINE_CHARS = 1000

logger = logging.getLogger("webseam.server")


def log_failure(error: WebError, route: str) -> None:
    """Log a failed request, under its route's pattern."""
    if status_of(error) == HTTPStatus.TOO_MANY_REQUESTS:
        return  # A line for each would add to the load.
    if _is_in_our_own_words(error):
        line = f"{error.code}: {error.message}. {error.hint}"
    elif route.endswith(_ROUTES_FOR_ONE_PAGE):
        line = error.code
    else:
        line = _without_message(error)
    logger.warning("%s: %s", route, one_line(line, _MAX_LINE_CHARS))


def log_fallback(result: WebSearchResult) -> None:
    """Log each provider that failed before another one answered."""
    errors = {attempt.provider: attempt.error for attempt in result.attempts}
    for provider, error in errors.items():
        if error and provider != result.provider:
            line = one_line(_without_message(error), _MAX_LINE_CHARS)
            logger.warning("Fell back to %s after %s", result.provider, line)


def _is_in_our_own_words(error: WebError) -> bool:
    if isinstance(error, Refusal):
        return error.code != ErrorCode.WEB_NOT_SUPPORTED  # That one quotes the path.
    return error.code in SETUP_FAULTS


def _without_message(error: WebError) -> str:
    line = error.code
    if error.provider:
        line += f" from {error.provider}"
    if error.unresponsive_engines:
        line += f" ({', '.join(map(str, error.unresponsive_engines))})"
    return f"{line}: {error.hint}"
