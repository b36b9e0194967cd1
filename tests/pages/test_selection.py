"""Content that looks like furniture stays, and furniture that looks like prose goes."""

import pytest

from webseam.pages import Document, convert


def paragraphs(topic: str, count: int) -> str:
    return "".join(
        f"<p>Part {number} of {topic} tells how the harbour silted up in three "
        "winters, and what the skippers who use it mean to do about that.</p>"
        for number in range(count)
    )


def cards(template: str, count: int = 8) -> str:
    summary = (
        "A summary of another page, which is long enough to pass for a paragraph of "
        "the article itself."
    )
    return "".join(
        template.format(
            href=f"/{number}", title=f"Another story {number}", text=summary
        )
        for number in range(count)
    )


def read(body: str, url: str = "https://site.test/a", whole: bool = False) -> Document:
    html = f"<title>The harbour</title><nav><a href=/>Home</a></nav>{body}"
    return convert(html.encode(), "text/html; charset=utf-8", url, whole=whole)


HEADLINE = "<h1>The harbour</h1>"
OPENING = paragraphs("the opening", 3)
ENDING = paragraphs("the ending", 2)
KEPT = "Never use vinegar."
CARDS = [
    "<article><h3><a href={href}>{title}</a></h3><p>{text}</p></article>",
    "<div class=x1><a href={href}><h3>{title}</h3><p>{text}</p></a></div>",
    "<a href={href}><div>{title}</div><div>{text}</div></a>",
    "<div><a href={href}>{title}</a><p>{text}</p></div>",
]


@pytest.mark.parametrize(
    "layout",
    [
        "<div class=chunk>{}</div><div class=ad>Advertisement</div>"
        "<div class=chunk>{}</div>",
        "<div class='body body-1'>{}</div><div class='body body-2'>{}</div>",
        "<div class=top><div class=text>{}</div></div>"
        "<div class=rest><div class=text>{}</div></div>",
        "<div>{}</div><figure></figure><div>{}</div>",
        "<section>{}</section><section>{}</section>",
        "<div class=free>{}</div><div class=continued>{}</div>",
    ],
)
@pytest.mark.parametrize(("first", "second"), [(20, 1), (1, 20)])
def test_article_in_several_boxes_is_read_whole(layout, first, second):
    parts = layout.format(paragraphs("one", first), paragraphs("two", second))
    text = read(f"<article>{HEADLINE}<div>{parts}</div></article>").text
    assert text.count("tells how") == first + second


@pytest.mark.parametrize(
    "layout",
    [
        "{headline}<div role=main><div class=question>{question}</div>"
        "<div id=answers>{replies}</div></div>",
        "<div class=topic>{headline}<div>{question}</div></div>"
        "<div class=replies>{replies}</div>",
        "<div class=topic>{headline}{question}</div><main>{replies}</main>",
        "<div itemscope itemtype='https://schema.org/QAPage'><article>{headline}"
        "{question}</article><div class=comments>{replies}</div></div>",
        "<meta name=generator content='Discourse 3'>{headline}<div>{question}</div>"
        "<div class=comment-list>{replies}</div>",
    ],
)
@pytest.mark.parametrize("question", [paragraphs("it", 2), "<p>Can it be saved?</p>"])
def test_thread_keeps_its_question_and_its_replies(layout, question):
    replies = f"<div class=reply>{paragraphs('a reply', 6)}</div>" * 4
    text = read(
        layout.format(headline=HEADLINE, question=question, replies=replies)
    ).text
    assert read(question).text in text
    assert text.count("a reply") == 24


def test_comments_are_replies_at_the_address_of_a_thread():
    body = f"{HEADLINE}{OPENING}<div id=comments>{paragraphs('a reply', 2)}</div>"
    assert "a reply" in read(body, "https://site.test/forums/silt/12").text
    assert "a reply" not in read(body, "https://site.test/news/silt").text


@pytest.mark.parametrize(
    "block",
    [
        "<aside aria-label=Caution class=starlight-aside><p>{}</p></aside>",
        "<aside class='admonition warning'>{}</aside>",
        "<aside role=note>{}</aside>",
        "<aside><p>{}</p></aside>",
        "<div class=wrapper><aside class=x7>{}</aside></div>",
        "<aside role=doc-endnotes><ol><li>{}</ol></aside>",
        "<footer class=footnotes><ol><li>{}</ol></footer>",
        "<footer><section data-footnotes><ol><li>{}</ol></section></footer>",
        "<div class=footnote-footer>{}</div>",
        "<div class=share-price-summary><h2>Share price</h2><p>{}</p></div>",
        "<div class=related-party-transactions><p>{}</p></div>",
        "<section id=social-care><p>{}</p></section>",
        "<div class=cookie-recipe><p>{}</p></div>",
    ],
)
@pytest.mark.parametrize("ending", [ENDING, ""], ids=["middle", "end"])
def test_notes_and_sections_with_suspect_names_stay(block, ending):
    body = f"<article>{HEADLINE}{OPENING}{block.format(KEPT)}{ending}</article>"
    assert KEPT in read(body).text


@pytest.mark.parametrize(
    "notes",
    [
        "<aside class=footnotes><ol><li id=n1>{}</ol></aside>",
        "<footer><ol><li id=n1>{}</ol></footer>",
        "<div><p id=n1>{}</p></div>",
    ],
)
def test_footnotes_outside_the_article_stay(notes):
    text = f"{paragraphs('it', 12)}<p>It paid.<sup><a href=#n1>1</a></sup></p>"
    assert KEPT in read(f"<article>{HEADLINE}{text}</article>{notes.format(KEPT)}").text


@pytest.mark.parametrize(
    "extra",
    [
        "<div class=share-buttons><a href=/mail>Extra by mail</a></div>",
        "<div class=newsletter><p>Extra news daily.</p><form><input></form></div>",
        "<aside><h2>Extra</h2><a href=/b>Another story about the harbour</a></aside>",
        "<p>Read more: <a href=/b>Extra story about the harbour wall</a></p>",
    ],
)
def test_extras_between_paragraphs_go(extra):
    assert "Extra" not in read(f"<article>{HEADLINE}{OPENING}{extra}{ENDING}").text


def test_long_comments_give_way_to_a_short_article_and_a_note():
    comments = f"<div id=comments>{paragraphs('a comment', 30)}</div>"
    body = f"<article>{HEADLINE}{paragraphs('the story', 1)}</article>{comments}"
    document = read(body)
    assert "the story" in document.text
    assert "a comment" not in document.text
    assert "`whole`" in document.notes[0]

    whole_document = read(body, whole=True)
    assert whole_document.text.count("a comment") == 30
    assert "Home" in whole_document.text
    assert not whole_document.notes


def test_ordinary_page_has_no_note():
    footer = f"<footer>{paragraphs('the terms', 30)}</footer>"
    assert not read(f"<article>{HEADLINE}{OPENING}</article>{footer}").notes


@pytest.mark.parametrize("card", CARDS)
def test_other_stories_around_a_short_article_go(card):
    others = f"<div><h2>Elsewhere</h2><div>{cards(card)}</div></div>"
    text = read(f"{others}<div>{HEADLINE}{OPENING}</div>{others}").text
    assert text == read(HEADLINE + OPENING).text


@pytest.mark.parametrize("card", CARDS)
@pytest.mark.parametrize("introduction", ["", paragraphs("it", 1)])
def test_grid_of_cards_is_the_content_of_a_listing(card, introduction):
    text = read(f"<div>{HEADLINE}{introduction}</div><div>{cards(card)}</div>").text
    assert text.count("A summary") == 8


@pytest.mark.parametrize("wrapper", ["sidebar-layout", "modal", "comments", "promo"])
def test_headline_is_never_all_that_is_read(wrapper):
    assert "the opening" in read(f"{HEADLINE}<div class={wrapper}>{OPENING}</div>").text


@pytest.mark.parametrize(
    "caption",
    ["Figure 1", "Seen from the air, a bank of silt by the wall"],
)
def test_picture_is_described_once(caption):
    picture = "<img src=a.png alt='A bank of silt by the wall'>"
    figure = f"<figure>{picture}<figcaption>{caption}</figcaption></figure>"
    assert read(HEADLINE + OPENING + figure).text.count("bank of silt") == 1


def test_long_section_with_a_suspect_name_and_a_link_stays():
    section = f"<div class=toc_taxes>{paragraphs('the tax', 6)}<a href=/b>Law</a></div>"
    body = f"<article>{HEADLINE}{paragraphs('it', 20)}{section}</article>"
    assert read(body).text.count("the tax") == 6


def test_posts_that_can_be_voted_up_make_a_thread():
    reply = f"<li><button aria-label='Upvote'></button>{paragraphs('a reply', 1)}</li>"
    body = f"{HEADLINE}{OPENING}<ul class=comments>{reply * 3}</ul>"
    assert read(body).text.count("a reply") == 3


def test_listing_whose_entries_are_all_lists_of_links_is_read():
    entry = "<div><a href=//shop.test/{0}>An oak chair with arms {0}</a> £90</div>"
    entries = "".join(entry.format(number) for number in range(30))
    text = read(f"<main>{HEADLINE}{paragraphs('it', 1)}{entries}</main>").text
    assert text.count("oak chair") == 30


@pytest.mark.parametrize("name", ["promo-tile", "recirc-grid-cell", "cartButton"])
def test_cards_with_a_suspect_name_are_the_content_of_a_listing(name):
    card = f"<div class={name}><a href={{href}}><h3>{{title}}</h3>{{text}}</a></div>"
    listing = f"<main>{HEADLINE}{paragraphs('it', 1)}{cards(card)}</main>"
    assert read(listing).text.count("A summary") == 8
    story = f"<main>{HEADLINE}{paragraphs('it', 14)}{cards(card, 20)}</main>"
    assert "A summary" not in read(story).text


def test_many_cards_that_are_over_twice_their_introduction_are_the_content():
    introduction = f"<div>{HEADLINE}{paragraphs('it', 5)}</div>"
    text = read(f"{introduction}<div>{cards(CARDS[0], 16)}</div>").text
    assert text.count("A summary") == 16


def test_short_posts_stay_below_long_ones():
    long_post = f"<article><h3><a href=/a>The first story</a></h3>{paragraphs('it', 9)}"
    body = f"{HEADLINE}<div>{long_post}</article>{cards(CARDS[0])}</div>"
    assert read(body).text.count("A summary") == 8


def test_cards_in_the_middle_of_a_text_stay():
    chapters = f"<div>{cards(CARDS[0], 4)}</div>"
    body = f"<main>{HEADLINE}{OPENING}{chapters}{ENDING}</main>"
    assert read(body).text.count("A summary") == 4


def test_introduction_above_a_landmark_of_links_stays():
    links = "".join(f"<p><a href=/{number}>Story {number}</a>" for number in range(45))
    body = f"<div>{HEADLINE}{OPENING}</div><main>{links}</main>"
    assert read(body).text.count("the opening") == 3


@pytest.mark.parametrize(
    "facts",
    ["<div>£90</div>", f"<ul>{'<li>Seat of oak, 45 cm from the floor' * 15}</ul>"],
    ids=["price", "list"],
)
def test_facts_above_a_long_description_stay(facts):
    description = f"<div class=about>{paragraphs('it', 30)}</div>"
    text = read(f"<main><div>{HEADLINE}{facts}</div>{description}</main>").text
    assert read(facts).text in text


def test_name_stays_above_a_subtitle_that_repeats_the_title():
    name = "<div><h1>Petrel</h1><h2>The harbour</h2></div>"
    text = read(f"{name}<div class=about>{paragraphs('it', 9)}</div>").text
    assert text.startswith("# Petrel\n\n## The harbour")


@pytest.mark.parametrize(
    "price",
    [
        "<span aria-hidden=true>£4.99</span>",
        "<span class=sr-only>£4.99</span><span aria-hidden=true>£4<sup>99</sup></span>",
        "<span aria-hidden=true>£4.99</span><span class=a-offscreen>£4.99</span>",
        "<span aria-hidden=true>£4.99</span><span>£4.99</span>",
        "<span aria-hidden=true>star</span><span>£4.99</span>",
    ],
)
def test_price_that_is_hidden_from_screen_readers_is_given_once(price):
    text = read(f"{HEADLINE}<div>{price}</div>{OPENING}").text
    assert text.startswith("# The harbour\n\n£4.99\n\nPart 0")


def test_page_behind_an_article_is_left_out():
    backdrop = f"<div aria-hidden=true>{paragraphs('the front page', 40)}</div>"
    text = read(f"{backdrop}<div>{HEADLINE}{paragraphs('the story', 14)}</div>").text
    assert text.count("the story") == 14
    assert "the front page" not in text


@pytest.mark.parametrize("name", ["navAnchor", "hero-footer-copy"])
def test_section_that_is_named_like_a_control_stays(name):
    section = f"<div class={name}>{paragraphs('the tax', 3)}<a href=/b>Law</a></div>"
    body = f"<main>{HEADLINE}{paragraphs('it', 20)}{section}</main>"
    assert read(body).text.count("the tax") == 3


def test_caption_of_a_gallery_stays():
    caption = f"<div class=slideshow-description>{paragraphs('the view', 1)}</div>"
    assert "the view" in read(f"<article>{HEADLINE}{caption}{OPENING}</article>").text
