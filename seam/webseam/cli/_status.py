"""The exit statuses of the command line."""

from webseam import ErrorCode, WebError
from webseam._contract.errors import SETUP_FAULTS

EXIT_SUCCESS = 0
EXIT_FAILURE = 1
EXIT_BAD_USAGE_OR_SETTINGS = 2
EXIT_INTERRUPTED = 130

_BAD_USAGE_OR_SETTINGS = {
    ErrorCode.WEB_REQUEST_INVALID,
    ErrorCode.WEB_INVALID_URL,
    *SETUP_FAULTS,
}


def exit_status(error: WebError) -> int:
    """Return the status with which a command exits after this error."""
    if error.code in _BAD_USAGE_OR_SETTINGS:
        return EXIT_BAD_USAGE_OR_SETTINGS
    return EXIT_FAILURE
