"""What a search provider is asked."""

from webseam._contract.model import Model
from webseam._contract.values import (
    Count,
    Domains,
    Language,
    Names,
    Query,
    SafeSearch,
    TimeRange,
)

MAX_RESULTS = 50

FILTERS = ("page", "language", "time_range", "safe_search", "categories", "engines")
"""The filters that a provider must declare. The seam applies the domain ones itself."""

# With one of these values, a filter leaves the search as wide as it was.
_NOT_NARROWING = (None, (), 1, "all", "off")


class WebSearchRequest(Model):
    """One search as a provider gets it: checked, and completed from the settings.

    Attributes:
        query: The text to search for.
        max_results: How many hits are wanted. A provider may give more or fewer.
        page: The provider's own page, from 1. The seam joins the pages, and asks for
            each with the same `max_results`.
        language: A tag such as `de` or `de-AT`, `all` for no preference, or None for
            the provider's default.
        time_range: How recent the hits must be.
        safe_search: How strictly to keep out adult content.
        categories: The categories to search in.
        engines: The engines to search with.
        include_domains: The only domains wanted. The seam removes other hits, so a
            provider passes these on only to get better ones.
        exclude_domains: The domains not wanted. The seam removes their hits.
        may_be_short: True if nobody asked for `max_results`, so that no further
            request need be made to reach it. This is set only for a provider with
            `has_exact_pages`, which hands it on to `ctx.web.search`.
    """

    query: Query
    max_results: Count = 10
    page: Count = 1
    language: Language | None = None
    time_range: TimeRange | None = None
    safe_search: SafeSearch | None = None
    categories: Names = ()
    engines: Names = ()
    include_domains: Domains = ()
    exclude_domains: Domains = ()
    may_be_short: bool = False

    @property
    def filters(self) -> list[str]:
        """The names of the filters that narrow this search."""
        return [name for name in FILTERS if getattr(self, name) not in _NOT_NARROWING]

    @property
    def language_code(self) -> str | None:
        """The language without its region: `de` for `de-AT`."""
        if self.language is None or self.language == "all":
            return None
        return self.language.partition("-")[0]

    @property
    def region(self) -> str | None:
        """The region of the language: `AT` for `de-AT`."""
        if self.language is None:
            return None
        return self.language.partition("-")[2] or None

    @property
    def sites(self) -> str:
        """`include_domains` as `site:` words, ready to be appended to the query."""
        return " OR".join(f" site:{domain}" for domain in self.include_domains)
