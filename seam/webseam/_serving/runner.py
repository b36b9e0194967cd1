"""Running an application under uvicorn, from its start to a clean end."""

import signal
import socket
import sys
from types import FrameType

import uvicorn
from starlette.types import ASGIApp

_DRAIN_SECONDS = 60
# Load balancers keep an idle connection for a minute. If we closed it first, a request
# that was just then on its way would fail.
_KEEP_ALIVE_SECONDS = 75
# macOS allows no more.
_OPEN_FILES = 10_240


class _DrainingServer(uvicorn.Server):
    """Says why it doesn't exit at once, and lets a second Ctrl-C make it."""

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        super().handle_exit(sig, frame)
        # uvicorn's own answer to a second one is a traceback for each request.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        if self.server_state.tasks:
            print(
                "Finishing the requests under way. Ctrl-C ends them.", file=sys.stderr
            )


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Serve until a signal comes, and then let the requests under way finish."""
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
    _DrainingServer(config).run([listener])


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
