"""Whole pages, for clients that can't ask for the rest of one."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from http import HTTPStatus
from typing import TypeVar

from webseam import AsyncWeb, ErrorCode, WebError, WebFetchResult, in_daemon_thread
from webseam.pages import is_verbatim
from webseam.server.markup import link_targets, plain_text
from webseam.server.statuses import SETUP_FAULTS
from webseam.tools._page_facts import status_error

ResultT = TypeVar("ResultT")

# The rest of a client's time is for the reply to reach it.
_SHARE_FOR_WORK = 0.9
# Each thread takes time from the event loop's own.
_PARSING_THREADS = 2


def deadline_for(seconds: float) -> float:
    """Give the time by which to answer a client that waits for so many seconds."""
    return asyncio.get_running_loop().time() + seconds * _SHARE_FOR_WORK


class PageReader:
    """Fetches pages for the operations, and writes them as text.

    Args:
        web: What to fetch with.
        max_chars: The most characters of one page.
        max_at_once: The most pages to fetch at once, for all requests together.
    """

    def __init__(self, web: AsyncWeb, max_chars: int, max_at_once: int) -> None:
        self.max_chars = max_chars
        self._web = web
        self._fetching = asyncio.Semaphore(max_at_once)
        self._parsing = asyncio.Semaphore(_PARSING_THREADS)

    async def fetch(
        self,
        url: str,
        deadline: float,
        *,
        whole: bool = False,
        query: str | None = None,
        max_chars: int | None = None,
    ) -> WebFetchResult:
        """Fetch a page from its start, or else its best passages for a query.

        Returns:
            The page. It may be an error page.

        Raises:
            WebError: The fetch failed, the deadline came first, or there is no text.
        """
        try:
            async with asyncio.timeout_at(deadline), self._fetching:
                page = await self._web.fetch(
                    url,
                    query=query,
                    offset=0,  # Without it, a fragment would skip the page's start.
                    max_chars=min(max_chars or self.max_chars, self.max_chars),
                    whole=whole,
                )
        except TimeoutError:
            raise _too_late() from None
        if not page.content.strip() and not status_error(page):
            raise _without_text(page)
        return page

    async def fetch_each(
        self,
        urls: Iterable[str],
        deadline: float,
        *,
        whole: bool = False,
        query: str | None = None,
        max_chars: int | None = None,
    ) -> dict[str, WebFetchResult | WebError]:
        """Fetch several pages together. A slow or bad one costs only itself.

        Returns:
            The page or the error for each address, as it was given. An error page
            counts as an error, since these clients would take it for the content.

        Raises:
            WebError: The settings are broken, which is no fault of any one page.
        """

        async def fetch_one(url: str) -> WebFetchResult | WebError:
            try:
                page = await self.fetch(
                    url, deadline, whole=whole, query=query, max_chars=max_chars
                )
            except WebError as error:
                return error
            return status_error(page) or page

        distinct_urls = list(dict.fromkeys(urls))
        outcomes = await asyncio.gather(*map(fetch_one, distinct_urls))
        for outcome in outcomes:
            if isinstance(outcome, WebError) and outcome.code in SETUP_FAULTS:
                raise outcome
        return dict(zip(distinct_urls, outcomes, strict=True))

    async def without_markup(self, markdown: str, page: WebFetchResult) -> str:
        """Turn a stretch of a page into plain text."""
        if is_verbatim(page.content_type or ""):
            return markdown
        return await self._parse(plain_text, markdown)

    async def links(self, page: WebFetchResult) -> list[str]:
        """List where the links in a page's content lead, each address once."""
        if is_verbatim(page.content_type or ""):
            return []
        return await self._parse(link_targets, page.content)

    async def _parse(self, parse: Callable[[str], ResultT], markdown: str) -> ResultT:
        async with self._parsing:
            return await in_daemon_thread(parse, markdown)


def notes_on(page: WebFetchResult) -> list[str]:
    """List what a reader of a page's content should know, a cut included."""
    notes = list(page.notes)
    if page.status_code >= HTTPStatus.MULTIPLE_CHOICES:
        notes.insert(0, f"The site answered HTTP {page.status_code}, not the page.")
    if page.next_offset:
        notes.append(
            f"The page is cut here, after {page.next_offset:,} "
            f"of its {page.total_chars:,} characters."
        )
    return notes


def with_notes(text: str, notes: Sequence[str]) -> str:
    """Put notes at the end of a text, which is all that most of these clients read."""
    if not notes:
        return text
    lines = [f"[Note: {note}]" for note in notes]
    return "\n\n".join([text.rstrip(), *lines]).lstrip("\n")


def _too_late() -> WebError:
    return WebError(
        ErrorCode.WEB_FETCH_TIMEOUT,
        "The page wasn't read within the request's time",
        "Give the request a longer timeout, or use another source.",
        retryable=True,
    )


def _without_text(page: WebFetchResult) -> WebError:
    return WebError(
        ErrorCode.WEB_UNSUPPORTED_CONTENT_TYPE,
        " ".join(notes_on(page)).removesuffix(".") or "The page has no text",
        "Look for the same content at another address.",
        provider=page.provider,
    )
