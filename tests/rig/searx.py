"""A real search server for tests: Debian's searx, with engines on loopback only.

`python -m tests.rig.searx PORT` runs it until it is told to stop.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import yaml

from tests.rig.manuals import MANUALS, serve_manuals

TOKEN = "rig+token/1"
"""Unlocks the private engines, `safe` and `blocked`."""

_START_SECONDS = 60
_SETTINGS = """
general:
  debug: false
  instance_name: test
  contact_url: false
  enable_stats: false
brand:
  git_url: ""
  git_branch: ""
  issue_url: ""
  docs_url: ""
  public_instances: ""
  wiki_url: ""
  twitter_url: ""
search:
  safe_search: 0
  autocomplete: ""
  default_lang: ""
  ban_time_on_fail: 0
  max_ban_time_on_fail: 0
  prefer_configured_language: false
server:
  bind_address: 127.0.0.1
  secret_key: test-only
  base_url: false
  image_proxy: false
  http_protocol_version: '1.1'
  method: GET
  default_http_headers: {}
ui:
  autofocus: true
  archive_today: false
  static_path: /usr/share/python3-searx/static
  templates_path: /usr/share/python3-searx/templates
  default_theme: oscar
  default_locale: ""
  theme_args:
    oscar_style: logicodev
outgoing:
  request_timeout: 10.0
  useragent_suffix: ""
  pool_connections: 100
  pool_maxsize: 10
locales:
  en: English
doi_resolvers:
  doi.org: https://doi.org/
default_doi_resolver: doi.org
"""


@dataclass(frozen=True)
class Searx:
    """A running searx.

    Attributes:
        url: Its address.
        pages_url: The address of the server that has the manuals and the engines.
        queries: What the engines were asked, in order.
    """

    url: str
    pages_url: str
    queries: list[str]


def missing() -> str | None:
    """Give the command that installs what the rig lacks, or None if it can start."""
    has_manuals = all((root / "index.html").exists() for root in MANUALS.values())
    if has_manuals and shutil.which("searx-run"):
        return None
    packages = "searx python3.11-doc postgresql-doc-15 git-doc"
    return f"apt-get install --no-install-recommends {packages}"


@contextmanager
def start_searx(port: int | None = None) -> Iterator[Searx]:
    """Run searx and its engines for a `with` block, on `port` or on any free one."""
    port = _free_port(port or 0)
    with (
        serve_manuals() as manuals,
        tempfile.TemporaryDirectory(prefix="webseam-searx-") as folder,
    ):
        log = Path(folder, "log")
        settings = Path(folder, "settings.yml")
        settings.write_text(_settings(port, manuals.url))
        # It inherits nothing else: a proxy variable would take requests off loopback.
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": folder,
            "SEARX_SETTINGS_PATH": str(settings),
        }
        with log.open("w") as output:
            child = subprocess.Popen(
                ["searx-run"],
                env=environment,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        try:
            if not _comes_up(child, port):
                raise RuntimeError(f"searx did not start:\n{log.read_text()}")
            yield Searx(f"http://127.0.0.1:{port}", manuals.url, manuals.queries)
        finally:
            child.kill()
            child.wait()


def _settings(port: int, pages_url: str) -> str:
    settings = yaml.safe_load(_SETTINGS)
    settings["server"]["port"] = port
    settings["engines"] = [
        _engine(name, pages_url) for name in ("manuals", "echo", "denied")
    ]
    settings["engines"] += [
        _engine("safe", pages_url) | {"tokens": [TOKEN], "safesearch": True},
        _engine("blocked", pages_url) | {"tokens": [TOKEN]},
        _engine("news", pages_url)
        | {"categories": "news", "disabled": False, "time_range_support": True},
        _image_engine(pages_url),
    ]
    return yaml.safe_dump(settings)


def _engine(name: str, pages_url: str) -> dict[str, object]:
    """Describe an engine to searx. Only `manuals` is on unasked, and has pages."""
    is_main = name == "manuals"
    search_url = f"{pages_url}/engine/{name}?q={{query}}"
    if is_main:
        search_url += "&page={pageno}"
    return {
        "name": name,
        "shortcut": name[:3],
        "engine": "json_engine",
        "categories": "general",
        "disabled": not is_main,
        "paging": is_main,
        "enable_http": True,
        "search_url": search_url,
        "results_query": "hits",
        "url_query": "url",
        "title_query": "title",
        "content_query": "content",
    }


def _image_engine(pages_url: str) -> dict[str, object]:
    """Describe an engine for images. `json_engine` has none, so it speaks Unsplash."""
    return {
        "name": "pictures",
        "shortcut": "pic",
        "engine": "unsplash",
        "categories": "images",
        "enable_http": True,
        "search_url": f"{pages_url}/pictures?",
    }


def _free_port(wanted: int) -> int:
    """Check that a port is free, so that no other server is mistaken for ours."""
    with socket.create_server(("127.0.0.1", wanted)) as probe:
        return probe.getsockname()[1]


def _comes_up(child: subprocess.Popen[bytes], port: int) -> bool:
    deadline = time.monotonic() + _START_SECONDS
    while child.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True
        time.sleep(0.05)
    return False


if __name__ == "__main__":
    install_command = missing()
    if install_command:
        sys.exit(f"First run: {install_command}")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), start_searx(int(sys.argv[1])) as searx:
        print(f"searx is at {searx.url}, the manuals at {searx.pages_url}", flush=True)
        signal.pause()
