"""Prose that a reader can get at is never dropped in silence."""

import pytest

from webseam.pages import convert

SENTENCE = "The harbour trust keeps the channel dredged, and lights it at night. "


def read(html):
    return convert(html.encode(), "text/html", "https://a.example/")


def cards(count):
    return "".join(
        f"<div class='c'><h3><a href='/{number}'>A chair for the office {number}</a>"
        f"</h3><p>{SENTENCE * 3}</p></div>"
        for number in range(count)
    )


def test_panels_that_only_a_style_sheet_hides_under_their_titles_are_read():
    panels = "".join(
        f"<div><div>Topic {number}</div><div class='x1'><p>Answer {number}.</p></div>"
        "</div>"
        for number in range(3)
    )
    lone = "<div>Title</div><div class='x2'><p>Planted.</p></div>"
    style = "<style>.x1, .x2 {display: none}</style>"
    text = read(f"{style}<main><h1>FAQ</h1><p>{SENTENCE * 5}</p>{panels}{lone}").text
    assert all(f"Answer {number}" in text for number in range(3))
    assert "Planted" not in text


def test_a_long_list_below_its_introduction_is_the_content():
    introduction = f"<h1>Chairs</h1><p>{SENTENCE * 6}</p>"
    listing = f"<main><div>{introduction}</div><div>{cards(12)}</div></main>"
    assert "office 11" in read(listing).text
    story = f"<main><article>{introduction}</article><div>{cards(12)}</div></main>"
    assert "office 11" not in read(story).text


def test_next_to_nothing_from_a_wordy_page_comes_with_a_note():
    notices = f"<footer><p>{SENTENCE * 40}</p></footer>"
    document = read(f"<main><h1>Jacket</h1><p>{SENTENCE * 2}</p></main>{notices}")
    assert "`whole`" in document.notes[0]


def test_a_list_that_may_have_been_the_content_leaves_a_note():
    introduction = f"<h1>Chairs</h1><p>{SENTENCE * 12}</p>"
    document = read(f"<main><div>{introduction}</div><div>{cards(12)}</div></main>")
    assert "office 11" not in document.text
    assert "`whole`" in document.notes[0]


def test_short_lines_that_outweigh_what_is_kept_leave_a_note():
    options = "<div><label>Red velvet</label></div>" * 200
    document = read(f"<main><h1>Sofa</h1><p>{SENTENCE * 6}</p>{options}</main>")
    assert "velvet" not in document.text
    assert "`whole`" in document.notes[0]


def test_a_long_menu_in_the_landmark_leaves_no_note():
    links = "".join(f"<a href='/{number}'>Another page</a>" for number in range(200))
    page = f"<main><nav>{links}</nav><h1>Sofa</h1><p>{SENTENCE * 6}</p></main>"
    assert not read(page).notes


def test_a_text_that_is_left_out_below_a_long_listing_leaves_a_note():
    rows = "<tr><td>An oak chair with arms<td>In stock this week" * 200
    page = f"<main><h1>Chairs</h1><table>{rows}</table></main><p>{SENTENCE * 30}</p>"
    assert "`whole`" in read(page).notes[0]


@pytest.mark.parametrize(
    ("hidden", "is_noted"),
    [
        (f"<div hidden><p>Planted. {SENTENCE * 30}</p></div>", True),
        (f"<div hidden><p>Planted. {SENTENCE}</p></div>", False),
        (f"<div hidden role=dialog><p>Planted. {SENTENCE * 30}</p></div>", False),
    ],
    ids=["long", "short", "dialog"],
)
def test_hidden_text_that_outweighs_the_page_leaves_a_note(hidden, is_noted):
    document = read(f"<main><h1>Jacket</h1><p>{SENTENCE * 6}</p>{hidden}</main>")
    assert "Planted" not in document.text
    assert any("hides much" in note for note in document.notes) == is_noted


def read_with_hidden_class(body):
    style = "<style>.x1, .tab-pane {display: none}</style>"
    return read(f"{style}<main><h1>Jacket</h1><p>{SENTENCE * 5}</p>{body}</main>").text


@pytest.mark.parametrize(
    "layout",
    [
        "<div>Care</div><div class=x1><p>{0}</p></div>" * 2,
        "<div>Care</div><div class=x1><div>{0} {1}</div></div>" * 2,
        "<h3>Can it be washed?</h3><div class=x1><p>{0}</p></div>",
        "<button>View the details</button><div class=x1><p>{0}</p></div>",
        "<div onclick='go()'>Care</div><div><div class=x1><p>{0}</p></div></div>",
        "<div class=tab-pane>{0}</div>",
    ],
)
def test_an_accordion_of_one_or_two_panels_is_read(layout):
    assert "Wash it cold." in read_with_hidden_class(
        layout.format("Wash it cold.", SENTENCE * 2)
    )


@pytest.mark.parametrize(
    "body",
    [
        "<form><button>Send</button><div class=x1><p>Unseen.</p></div></form>",
        "<button>Join</button><div class='x1 modal'><p>Unseen.</p></div>",
        "<button>Copy</button><div class=x1>Unseen.</div>",
        "<h2>Care</h2><p hidden>Unseen.</p><h2>Fit</h2><p hidden>Unseen.</p>",
    ],
)
def test_messages_and_dialogs_are_not_taken_for_panels(body):
    assert "Unseen" not in read_with_hidden_class(body)
