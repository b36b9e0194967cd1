"""What a caller passes to `search` and `fetch`, before and after it is checked."""

from collections.abc import Mapping, Sequence
from typing import Annotated, TypedDict, TypeVar

from pydantic import AfterValidator, ConfigDict, Field, ValidationError

from webseam._contract.errors import ErrorCode, WebError, suggest
from webseam._contract.model import Model
from webseam._contract.signal import AbortSignal
from webseam._contract.text import one_line
from webseam._contract.values import (
    Count,
    Domains,
    Language,
    Names,
    Query,
    SafeSearch,
    TimeRange,
    complaint,
)

MAX_QUERIES = 20
READ_CHARS = 4000
FETCH_CHARS = 8000
MAX_TEXTS = 2000
MAX_TEXTS_CHARS = 5_000_000


class SearchOptions(TypedDict, total=False):
    """The keyword arguments of `search`, as given. None leaves one to the settings."""

    max_results: int | None
    page: int | None
    language: str | None
    time_range: str | None
    safe_search: str | None
    categories: str | Sequence[str] | None
    engines: str | Sequence[str] | None
    include_domains: str | Sequence[str] | None
    exclude_domains: str | Sequence[str] | None
    may_be_short: bool | None  # Only `ctx.web.search` takes this one.
    provider: str | Sequence[str] | None
    mode: str | None
    read: bool | None
    max_chars: int | None
    signal: AbortSignal | None


class FetchOptions(TypedDict, total=False):
    """The keyword arguments of `fetch`, as given."""

    query: str | None
    offset: int | None
    max_chars: int | None
    whole: bool | None
    provider: str | None
    signal: AbortSignal | None


class Arguments(Model):
    """The checked arguments that every call has."""

    model_config = ConfigDict(extra="forbid", arbitrary_types_allowed=True)

    provider: Names = ()
    signal: AbortSignal | None = None


class SearchArguments(Arguments):
    """The checked arguments of one search. What is None is left to the settings."""

    query: Query
    max_results: Count | None = None
    page: Count = 1
    language: Language | None = None
    time_range: TimeRange | None = None
    safe_search: SafeSearch | None = None
    categories: Names = ()
    engines: Names = ()
    include_domains: Domains = ()
    exclude_domains: Domains = ()
    may_be_short: bool = False
    mode: str | None = None
    read: bool = False
    max_chars: Count = READ_CHARS


class FetchArguments(Arguments):
    """The checked arguments of one fetch."""

    url: str
    query: Query | None = None
    offset: Annotated[int, Field(ge=0)] | None = None
    max_chars: Count = FETCH_CHARS
    whole: bool = False


def _check_total_length(texts: list[str]) -> list[str]:
    if sum(map(len, texts)) > MAX_TEXTS_CHARS:
        raise ValueError(f"should have at most {MAX_TEXTS_CHARS:,} characters in all")
    return texts


class RankArguments(Arguments):
    """The checked arguments of `rank`."""

    query: Query
    texts: Annotated[
        list[str], Field(max_length=MAX_TEXTS), AfterValidator(_check_total_length)
    ]


ArgumentsT = TypeVar("ArgumentsT", bound=Arguments)


def check_arguments(model: type[ArgumentsT], given: Mapping[str, object]) -> ArgumentsT:
    """Check a call's arguments. One that is None counts as left out.

    Raises:
        WebError: `WEB_REQUEST_INVALID`, which names the first bad argument.
    """
    present = {name: value for name, value in given.items() if value is not None}
    try:
        return model.model_validate(present)
    except ValidationError as error:
        problem = error.errors()[0]
        name = one_line(str(problem["loc"][0]), 60)
        if problem["type"] == "extra_forbidden":
            message = f"There is no argument {name}"
            hint = suggest(name, model.model_fields)
        else:
            message = f"{name} {complaint(problem['msg'])}"
            hint = f"Correct {name} and call again."
        raise WebError(ErrorCode.WEB_REQUEST_INVALID, message, hint) from error
