"""Every article here is fiction."""

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightdesk.core.records import Span, Suggestion
from nightdesk.core.suggest.digest import MOST_SHOWN, DigestItem, digest
from nightdesk.core.suggest.reading.reader import Sentence

FILLER = [
    f"The council's report on {topic} runs to many pages, and its members will go on discussing "
    "it over the coming months, as they have done with every such report."
    for topic in ("drains", "parking", "libraries", "bus routes", "street trees", "the budget")
]


def test_an_event_far_down_a_long_article_is_shown_and_the_rest_is_folded(suggest):
    event = "On Friday, about 250 tenants marched to City Hall in Toledo to protest rent rises."
    paragraphs = ["The council had a busy week, with three long meetings.", *FILLER, event, *FILLER]
    text = "\n\n".join(paragraphs)
    shown = " ".join(
        text[s.start : s.end] for s in suggest("protests", "Council notes", *paragraphs).digest
    )
    assert shown == f"{paragraphs[0]} {event}"


def test_an_article_with_nothing_in_it_shows_why_the_crawl_took_it(suggest):
    month = "The next one is due in March."
    paragraphs = [*FILLER, month, *FILLER]
    found = suggest("protests", "Council notes", *paragraphs)
    assert found.reports == ()
    assert month in ["\n\n".join(paragraphs)[span.start : span.end] for span in found.digest]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("", "no text"),
        ("Los vecinos de la ciudad marcharon en contra de los recortes.", "not in English"),
    ],
)
def test_an_article_that_cannot_be_read_says_so_and_is_never_skipped(suggest, text, why):
    found = suggest("protests", "Marcha", text)
    assert (found.unread, found.digest, found.count_sure, found.skippable) == (
        why,
        (),
        False,
        False,
    )


def test_a_suggestion_stored_by_the_first_release_still_decodes():
    stored = b'{"codebook": "protests", "model": "default", "score": 0.2}'
    suggestion = msgspec.json.decode(stored, type=Suggestion)
    assert (suggestion.digest, suggestion.unread) == ((), None)


@given(st.lists(st.tuples(st.integers(1, 60), st.floats(0, 1)), min_size=1, max_size=40))
def test_a_digest_is_whole_sentences_in_order_within_its_room(drawn):
    texts = [" ".join(["word"] * length) for length, _ in drawn]
    starts = [sum(len(each) + 1 for each in texts[:number]) for number in range(len(texts))]
    sentences = [Sentence(t, Span(s, s + len(t)), 1) for t, s in zip(texts, starts, strict=True)]
    spans = digest(sentences, [DigestItem(chance, {n: 1}) for n, (_, chance) in enumerate(drawn)])
    edges = [edge for span in spans for edge in (span.start, span.end)]
    assert edges == sorted(set(edges)) and {span.start for span in spans} <= set(starts)
    shown = sum(len(" ".join(texts)[span.start : span.end].split()) for span in spans)
    assert 0 < shown <= max(60, MOST_SHOWN * sum(length for length, _ in drawn))
