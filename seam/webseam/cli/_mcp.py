"""`webseam mcp`."""

import asyncio
import logging
import os
import signal
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from webseam import missing_extra
from webseam._serving.access import read_token, server_names
from webseam._serving.listener import DEFAULT_HOST, DEFAULT_PORT, listen, url_of
from webseam.cli._base import Command, Session, pass_session
from webseam.cli._listener import listener_options
from webseam.tools import Tools

if TYPE_CHECKING:
    from mcp.server.lowlevel import Server

_TOKEN_VARIABLE = "WEBSEAM_MCP_TOKEN"


@click.command(cls=Command)
@click.option("--http", is_flag=True, help="Serve streamable HTTP at /mcp, not stdio.")
@listener_options(_TOKEN_VARIABLE)
@click.option("--structured", is_flag=True, help="Add the JSON result to the text.")
@pass_session
def mcp(
    session: Session,
    /,
    http: bool,
    host: str | None,
    port: int | None,
    other_names: tuple[str, ...],
    structured: bool,
) -> None:
    """Serve web_search and web_fetch over the Model Context Protocol."""
    try:
        from webseam.mcp import create_server
    except ImportError as error:
        raise missing_extra("webseam mcp", "mcp") from error

    # A result's notes go to the model here, so the operator needs the store's warnings.
    logging.getLogger("webseam.store").setLevel(logging.WARNING)

    def make_server() -> "Server[Any]":
        return create_server(Tools(session.web), structured=structured)

    if http or host or port is not None:
        host = host or DEFAULT_HOST
        port = DEFAULT_PORT if port is None else port
        _run_on_http(make_server(), host, port, other_names)
    else:
        _run_on_stdio(make_server)


def _run_on_stdio(make_server: Callable[[], "Server[Any]"]) -> None:
    from webseam.mcp import serve_stdio

    # The SDK reads stdin in a thread that can't be cancelled, so Python's own handler
    # for Ctrl-C would wait for the client's next line.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        asyncio.run(serve_stdio(make_server))
    finally:
        # The SDK has given stdout back, but a plugin may yet print as Python exits.
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())


def _run_on_http(
    server: "Server[Any]", host: str, port: int, other_names: Sequence[str]
) -> None:
    from webseam._serving.runner import run
    from webseam.mcp import create_app

    token = read_token(_TOKEN_VARIABLE, host, other_names)
    names = server_names(host, other_names)
    app = create_app(server, hosts=names, token=token)
    with listen(host, port) as listener:
        click.echo(f"Serving MCP at {url_of(listener, host)}/mcp", err=True)
        run(app, listener)
