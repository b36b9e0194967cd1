"""A small real web on loopback: three manuals, and a plain search engine over them.

The engine is untuned on purpose, and shares no code with webseam, which it is there to
test.
"""

import hashlib
import json
import os
import re
import sqlite3
import tempfile
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

import lxml.html

MANUALS = {
    "python": Path("/usr/share/doc/python3.11/html"),
    "postgresql": Path("/usr/share/doc/postgresql-doc-15/html"),
    "git": Path("/usr/share/doc/git-doc"),
}
HITS_A_PAGE = 20
_SCHEMA = """
    CREATE VIRTUAL TABLE pages
    USING fts5(path UNINDEXED, title, text, tokenize='porter unicode61')
"""
_SEARCH = """
    SELECT path, title, snippet(pages, 2, '', '', '…', 32) FROM pages
    WHERE pages MATCH ? ORDER BY rank LIMIT ? OFFSET ?
"""


class Manuals(ThreadingHTTPServer):
    """Serves the manuals' pages, and engines for searx's `json_engine`.

    A page is at `/<manual>/<page>.html`, and an engine at `/engine/<name>?q=&page=`.
    The engine `manuals` searches the pages, `echo`, `news` and `safe` give the query
    back as a title, `blocked` gets itself suspended, and any other fails. `/pictures`
    has one image for any query.
    """

    request_queue_size = 128

    def __init__(self) -> None:
        self.pages = {
            f"/{name}/{file.relative_to(root)}": file
            for name, root in MANUALS.items()
            for file in sorted(root.rglob("*.html"))
        }
        self.index = _cached_index(self.pages)
        self.queries: list[str] = []
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"

    def search(self, query: str, page: int = 1) -> list[dict[str, str]]:
        """Give one page of the hits for any of the query's words, the best first."""
        words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))
        if not words:
            return []
        offset = (page - 1) * HITS_A_PAGE
        with closing(sqlite3.connect(self.index)) as database:
            rows = database.execute(_SEARCH, (words, HITS_A_PAGE, offset)).fetchall()
        return [
            {"url": self.url + path, "title": title, "content": text}
            for path, title, text in rows
        ]


class _Handler(BaseHTTPRequestHandler):
    server: Manuals

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        file = self.server.pages.get(unquote(url.path))
        if url.path.startswith("/engine/"):
            self._answer(url.path.removeprefix("/engine/"), parse_qs(url.query))
        elif url.path == "/pictures":
            self._answer_with_picture()
        elif file:
            self._send(200, "text/html", file.read_bytes())
        else:
            self._send(404, "text/plain", b"Not found")

    def _answer(self, engine: str, params: dict[str, list[str]]) -> None:
        query = params.get("q", [""])[0]
        self.server.queries.append(query)
        if engine == "manuals":
            hits = self.server.search(query, int(params.get("page", ["1"])[0]))
        elif engine in ("echo", "news", "safe"):
            url = f"{self.server.url}/{engine}"
            hits = [{"url": url, "title": query, "content": ""}]
        elif engine == "blocked":
            self._send(403, "text/plain", b"Blocked")
            return
        else:
            # After a 403, searx 1.1 would suspend the engine, and from then on skip it
            # without reporting it.
            self._send(500, "text/plain", b"Denied")
            return
        self._send(200, "application/json", json.dumps({"hits": hits}).encode())

    def _answer_with_picture(self) -> None:
        url = self.server.url
        picture = {
            "description": "A picture",
            "links": {"html": f"{url}/gallery"},
            "urls": {"raw": f"{url}/picture.png", "thumb": f"{url}/thumbnail.png"},
        }
        self._send(200, "application/json", json.dumps({"results": [picture]}).encode())

    def _send(self, status: int, content_type: str, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


def _cached_index(pages: dict[str, Path]) -> Path:
    """Give the path of the pages' index, and build it unless an earlier run has."""
    sizes = [(path, file.stat().st_size) for path, file in pages.items()]
    contents = repr([_SCHEMA, os.getuid(), sizes])
    digest = hashlib.sha256(contents.encode()).hexdigest()[:12]
    index = Path(tempfile.gettempdir(), f"webseam-manuals-{digest}.db")
    if index.exists():
        return index

    # Another test run may be building it too, so each has a draft of its own.
    draft = index.with_suffix(f".{os.getpid()}")
    with closing(sqlite3.connect(draft)) as database:
        database.execute(_SCHEMA)
        rows = ((path, *_title_and_text(file)) for path, file in pages.items())
        database.executemany("INSERT INTO pages VALUES (?, ?, ?)", rows)
        database.commit()
    draft.replace(index)
    return index


def _title_and_text(file: Path) -> tuple[str, str]:
    parser = lxml.html.HTMLParser(encoding="utf-8")
    page = lxml.html.document_fromstring(file.read_bytes(), parser)
    title = page.findtext(".//title", file.stem)
    text = " ".join(page.xpath("//body//text()[not(parent::script or parent::style)]"))
    return " ".join(title.split()), " ".join(text.split())


@contextmanager
def serve_manuals() -> Iterator[Manuals]:
    """Run the server for the length of a `with` block."""
    with Manuals() as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
