"""Telling the observers of each search, however it ends."""

import time
from collections.abc import Sequence
from types import TracebackType
from typing import Self

from webseam._contract.arguments import MAX_QUERIES
from webseam._contract.attempts import Attempt
from webseam._contract.errors import WebError
from webseam._contract.records import SearchRecord
from webseam._contract.results import WebSearchResult
from webseam._contract.sections import WebSettings
from webseam._contract.text import one_line
from webseam._contract.values import MAX_QUERY_CHARS
from webseam._observers import Observers
from webseam._routing.errors import code_of
from webseam._routing.scope import CallScope
from webseam._settings.live import Settings


class SearchRecording:
    """An `async with` block around one search. At its end, the observers get a record.

    Attributes:
        scope: The call's scope. The block sets it, unless the settings are broken.
        result: The call's result. The block sets it, unless the call fails.
    """

    def __init__(
        self, observers: Observers, settings: Settings, queries: Sequence[object]
    ) -> None:
        self.scope: CallScope | None = None
        self.result = WebSearchResult()
        self._observers = observers
        self._settings = settings
        self._queries = queries
        self._started_at = time.time()
        self._clock_at_start = time.perf_counter()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(
        self,
        error_type: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        await self._observers.search_finished(self._record(error), self._web_settings())

    def _record(self, error: BaseException | None) -> SearchRecord:
        result = self.result
        attempts = self._attempts(error)
        outages = [
            engine
            for attempt in attempts
            if attempt.error
            for engine in attempt.error.unresponsive_engines
        ]
        engines = [name for source in result.sources for name in source.engines or ()]
        return SearchRecord(
            query=_one_query_a_line(self._queries),
            started_at=self._started_at,
            duration=time.perf_counter() - self._clock_at_start,
            provider=result.provider,
            error_code=code_of(error),
            attempts=attempts,
            count=len(result.sources),
            engines=tuple(dict.fromkeys(engines)),
            engine_timings=result.details.engine_timings,
            unresponsive_engines=(*outages, *result.details.unresponsive_engines),
        )

    def _attempts(self, error: BaseException | None) -> tuple[Attempt, ...]:
        if isinstance(error, WebError) and error.attempts:
            return error.attempts
        return self.scope.attempts if self.scope else ()

    def _web_settings(self) -> WebSettings:
        return self.scope.settings if self.scope else last_good(self._settings)


def last_good(settings: Settings) -> WebSettings:
    """Give the `web` section that observers go by while the settings are broken."""
    snapshot = settings.last_good
    return snapshot.web_settings if snapshot else WebSettings()


def _one_query_a_line(queries: Sequence[object]) -> str:
    """The queries are as the caller gave them, so they may be anything, of any size."""
    starts = [str(query)[:MAX_QUERY_CHARS] for query in queries[:MAX_QUERIES]]
    return "\n".join(one_line(start, MAX_QUERY_CHARS) for start in starts)
