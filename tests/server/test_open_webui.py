"""The requests that Open WebUI 0.12.4 sends, read as its source reads the replies."""

import httpx

from tests.rig.stubs import hits, outage
from webseam.testing import Response


def post(url, /, **body):
    # It sends the header even when it has no key. HTTP drops the space at the end.
    return httpx.post(url, json=body, headers={"Authorization": "Bearer"}, timeout=60)


def test_a_question_goes_from_search_to_pages_to_scores(searx_api):
    question = "asyncio wait_for timeout"
    found = post(f"{searx_api}/open-webui/search", query=question, count=3).json()
    links = [hit["link"] for hit in found]
    pages = post(f"{searx_api}/open-webui/load", urls=links).json()
    chunks = [line for page in pages for line in page["page_content"].split("\n\n")][
        :900
    ]
    ranked = post(
        f"{searx_api}/v1/rerank",
        model="reranker",
        query=question,
        documents=chunks,
        top_n=len(chunks),
    ).json()["results"]

    assert len(found) == 3
    assert all(hit["title"] and hit["snippet"] for hit in found)
    assert [page["metadata"]["source"] for page in pages] == links
    assert sorted(result["index"] for result in ranked) == list(range(len(chunks)))
    assert "wait_for" in chunks[ranked[0]["index"]]


def test_no_snippet_is_null(api, server):
    server.response = Response({"results": [{"url": "https://a.example/"}]})
    found = post(f"{api}/open-webui/search", query="tides", count=3).json()
    assert found == [{"link": "https://a.example/", "title": None, "snippet": ""}]


def test_an_outage_is_an_error_and_the_log_says_so(api, server, caplog):
    server.response = outage()
    assert post(f"{api}/open-webui/search", query="tides", count=3).status_code == 502
    [line] = caplog.messages
    assert line.startswith("/open-webui/search: WEB_PROVIDER_ERROR from searxng")
    assert "startpage (Suspended: CAPTCHA)" in line


def test_a_fallback_is_logged_with_its_fix(start_api, server, caplog):
    server.response = Response("Forbidden", 403)
    api = start_api({"web.searchProvider": "searxng,local"})
    assert post(f"{api}/open-webui/search", query="proxy").json()
    [line] = caplog.messages
    assert line.startswith("Fell back to local after WEB_PROVIDER_ERROR from searxng")
    assert "json" in line


def test_a_failed_page_is_left_out_and_a_moved_one_keeps_its_source(api, site, caplog):
    urls = [f"{site.url}/gone", f"{site.url}/moved", f"{site.url}/shell"]
    response = post(f"{api}/open-webui/load", urls=urls)

    [page] = response.json()
    assert page["page_content"].startswith("# Spring tides")
    assert page["metadata"] == {
        "source": f"{site.url}/moved",
        "title": "Spring tides",
        "description": "Why some tides are higher.",
        "language": "en",
    }
    assert caplog.text.count("A page was left out") == 2


def test_a_cut_says_so_in_the_text(start_api, site):
    api = start_api(max_page_chars=1000)
    [page] = post(f"{api}/open-webui/load", urls=[f"{site.url}/long"]).json()
    assert "[Note: The page is cut here" in page["page_content"]
    assert page["metadata"] == {"source": f"{site.url}/long"}


def test_its_tavily_engine_and_loader(api, server, site):
    url = f"{site.url}/article"
    server.response = hits(url)
    found = post(f"{api}/search", query="tides", max_results=3, search_depth="basic")
    loaded = post(f"{api}/extract", urls=url, extract_depth="basic")

    assert [hit["url"] for hit in found.json()["results"]] == [url]
    assert "Spring tides" in loaded.json()["results"][0]["raw_content"]


def test_its_firecrawl_engine_and_loader(api, server, site):
    url = f"{site.url}/article"
    server.response = hits(url)
    found = post(
        f"{api}/v2/search", query="tides", limit=3, timeout=9000, ignoreInvalidURLs=True
    )
    loaded = post(
        f"{api}/v2/scrape",
        url=url,
        formats=["markdown"],
        skipTlsVerification=False,
        removeBase64Images=True,
    )

    [hit] = found.json()["data"]["web"]
    assert (hit["url"], hit["title"], hit["description"]) == (url, "Title 1", "Text 1")
    assert "Spring tides" in loaded.json()["data"]["markdown"]
