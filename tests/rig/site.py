"""A small site for a `StubServer`, with a page for each thing that can happen."""

from webseam.testing import Response

ARTICLE = """
<html lang="en">
<title>Spring tides</title>
<meta name="description" content="Why some tides are higher.">
<meta property="og:site_name" content="Harbour Notes">
<meta property="article:published_time" content="2026-03-14">
<nav><a href="/shop">Visit our shop</a></nav>
<main>
  <h1>Spring tides</h1>
  <p>A <b>spring tide</b> comes at the new moon and at the full moon, when the sun and
  the moon pull in line. See the <a href="/tables">tide tables</a> for your harbour.</p>
  <h2 id="neap">Neap tides</h2>
  <p>A neap tide comes a week later, and its range is the smallest of the month.</p>
</main>
"""
LONG_PAGE = "".join(
    f"<p>Paragraph {number} tells of the sea, of its waves and of its weather.</p>"
    for number in range(1, 1001)
)

_PAGES = {
    "/article": Response(ARTICLE),
    "/moved": Response("", 301, {"location": "/article"}),
    "/long": Response(LONG_PAGE),
    "/slow": Response(ARTICLE, delay=60),
    "/shell": Response(
        "<noscript>You need to enable JavaScript to run this app.</noscript>"
        '<div id="root"></div><script src="/app.js"></script>'
    ),
    "/data": Response({"pattern": "**/*.py", "name": "__init__"}),
    "/image": Response(
        b"\x89PNG\r\n\x1a\n\0\0\0", headers={"content-type": "image/png"}
    ),
}


def answer(request):
    """Give the page at a request's path, or a 404."""
    return _PAGES.get(request.path, Response("<p>We looked everywhere.</p>", 404))
