"""The options of the commands that listen for HTTP requests."""

from collections.abc import Callable

import click

from webseam._serving.listener import DEFAULT_HOST, DEFAULT_PORT
from webseam.cli._base import FunctionT


def listener_options(token_variable: str) -> Callable[[FunctionT], FunctionT]:
    """Make a decorator that adds `--host`, `--port` and `--allow-host` to a command.

    Its function gets them as `host` and `port`, which may be None, and `other_names`.
    """
    host_option = click.option(
        "--host",
        help=f"Listen on this address; {DEFAULT_HOST} by default. "
        f"Any other than loopback needs {token_variable}.",
    )
    port_option = click.option(
        "--port",
        type=click.IntRange(0, 65535),
        help=f"Listen on this port; {DEFAULT_PORT} by default.",
    )
    names_option = click.option(
        "--allow-host",
        "other_names",
        metavar="NAME",
        multiple=True,
        help="Accept requests that reach the server by this name. May be repeated. "
        f"Any other than loopback needs {token_variable}.",
    )

    def add_options(function: FunctionT) -> FunctionT:
        return host_option(port_option(names_option(function)))

    return add_options
