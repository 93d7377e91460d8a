import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightdesk.core.formats.entries import FileEntry
from nightdesk.core.pipeline.intake.strip_markup import plain, with_plain_text
from nightdesk.core.records import Article, Report, Review, Span
from nightdesk.core.text import clean_text


@pytest.mark.parametrize(
    "marked",
    [
        "<p>It&#8217;s\nfiction.</p><script>a < b</script><P>Pay &amp; <b>hours</b></P>",
        "It’s fiction.<br><br>Pay &amp; hours",
        'It’s <a href="x">fiction</a>.\n\nPay & hours<img src="y">',
        "&lt;p&gt;It’s fiction.&lt;/p&gt;&lt;p&gt;Pay &amp;amp; hours&lt;/p&gt;",
        "It&rsquo;s fiction.\n\nPay &amp; hours",
    ],
)
def test_markup_becomes_paragraphs(marked):
    assert plain(marked) == "It’s fiction.\n\nPay & hours"


@pytest.mark.parametrize(
    "text",
    [
        "Fewer than 40 (<40) came, and a<b but b>c.",
        "R&D; Q&A; see a.example/?x=1&copy=2&reg=3",
        "Barge Rail <BR> and Ports Co <P> said so.\nWrite to <ada@gazette.example>.",
        "She typed the <p> tag.",
    ],
)
def test_text_that_is_no_markup_stays(text):
    assert plain(text) == text


def moved(text, span, evidence=()):
    report = Report({}, evidence, {"size": Span(*span)})
    entry = FileEntry("", Article(text=text), (Review("protests", "ana", "imported", (report,)),))
    after = with_plain_text(entry)
    (report,), stored = after.reviews[0].reports, clean_text(after.article.text)
    return [stored[s.start : s.end] for s in report.spans.values()], report.evidence


PIECES = ["<p>", "</p>", "<b>", "</b>", "&amp;", "\r\n", "\n\n", "  ", "e\u0301", "\u200b", "450 x"]


@given(*[st.lists(st.sampled_from(PIECES), max_size=12).map("".join)] * 2)
def test_a_span_follows_its_words(before, after):
    text = f"{before}About 451 marched{after}"
    at = len(before) + len("About ")
    assert moved(text, (at, at + 3))[0] == ["451"]


@pytest.mark.parametrize("span", [(1, 12), (10, 99), (0, 9)])
def test_a_span_that_covers_no_stored_words_is_dropped(span):
    assert moved("<p id=a1>About 450 marched.</p>", span)[0] == []


def test_evidence_follows_its_paragraphs():
    text = "<img src=a>\n\n<p>One.</p><p>Two.</p>\r\n\r\n<p>Three.</p>"
    assert [moved(text, (0, 0), (n,))[1] for n in range(5)] == [(0,), (), (1, 2), (3,), ()]
    assert moved("<p>One.</p><p>Two.</p>", (0, 0), (2, 3))[1] == (2,)
