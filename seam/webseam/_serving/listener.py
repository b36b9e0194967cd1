"""The listening socket, and the server that runs on it."""

import signal
import socket
import sys
from typing import TYPE_CHECKING

from webseam._contract.errors import ErrorCode, WebError

if TYPE_CHECKING:
    from starlette.types import ASGIApp

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8000

_DRAIN_SECONDS = 60
# Load balancers keep an idle connection for a minute. If we closed it first, a request
# that was just then on its way would fail.
_KEEP_ALIVE_SECONDS = 75
# macOS allows no more.
_OPEN_FILES = 10_240


def listen(host: str, port: int) -> socket.socket:
    """Open the listening socket. Port 0 picks a free port.

    Raises:
        WebError: The port is taken, or the address is not one of this machine's.
    """
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise WebError(
            ErrorCode.WEB_SETTINGS_INVALID,
            f"Can't listen on {host}, port {port}: {error.strerror}",
            "Choose another --host or --port.",
        ) from error
    # Without this, small replies are delayed. asyncio sets it only on its own sockets.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket, host: str) -> str:
    """Return the address of a listener, with the port that it really got."""
    port = listener.getsockname()[1]
    return f"http://{host_in_url(host)}:{port}"


def run(app: "ASGIApp", listener: socket.socket) -> None:
    """Serve until a signal comes, and then let the requests under way finish."""
    import uvicorn

    _allow_many_open_files()
    # After it has drained, uvicorn sends itself the signal again. That is a clean exit.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        ws="none",
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_DRAIN_SECONDS,
    )
    uvicorn.Server(config).run([listener])


def _allow_many_open_files() -> None:
    """Raise the usual limit of 1,024, as each client and each page takes a socket."""
    if sys.platform != "win32":
        import resource

        current, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES
        if most != resource.RLIM_INFINITY:
            wanted = min(wanted, most)
        if current != resource.RLIM_INFINITY and current < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))


def host_in_url(host: str) -> str:
    """Put an IPv6 address in brackets. A name with one colon has a port instead."""
    is_bare_ipv6 = host.count(":") > 1 and not host.startswith("[")
    return f"[{host}]" if is_bare_ipv6 else host
