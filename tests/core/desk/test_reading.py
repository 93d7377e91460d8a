"""What is folded, what never is, and what is in colour."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nightdesk.core.dataset.decisions import decide
from nightdesk.core.dataset.digests import Hidden, hidden_by_digests
from nightdesk.core.desk.edits import without_events
from nightdesk.core.desk.sitting import Sitting
from nightdesk.core.records import Guess, Span, SuggestedReport
from tests.core.desk.coding import ATTACKS, LATER, LEAD, PLAN, ROUND_UP, span_of, type_in
from tests.making import DAYTON, article, attack, decision, protest, suggest

DIGEST = (span_of(LEAD), span_of(PLAN))


def texts(sheet):
    return [block.text for block in sheet.reading.blocks]


def marked(sheet):
    return {
        (block.text[mark.start : mark.end], mark.role)
        for block in sheet.reading.blocks
        for mark in sheet.reading.marks(block)
    }


def test_an_article_opens_as_its_digest_with_the_gaps_counted(on_desk):
    sheet = on_desk(ROUND_UP, protest(), digest=DIGEST)
    assert texts(sheet) == [LEAD, "⋯ 12 paragraphs ⋯", PLAN]
    assert sheet.reading.words_shown == len(f"{LEAD} {PLAN}".split())
    sheet.unfold_all()
    assert "\n\n".join(texts(sheet)) == ROUND_UP
    sheet.unfold_all()
    assert len(texts(sheet)) == 3


def test_a_gap_within_a_paragraph_counts_sentences(on_desk):
    sheet = on_desk(ROUND_UP, digest=(span_of(LEAD), Span(ROUND_UP.index("This"), len(ROUND_UP))))
    assert texts(sheet)[:2] == [LEAD, "⋯ 1 sentence ⋯"]


def test_evidence_unfolds_its_sentence_and_an_edit_never_folds_it_again(on_desk):
    sheet = on_desk(ROUND_UP, protest(), digest=DIGEST)
    type_in(sheet, "size", "700")
    sheet.edit(without_events(sheet.form))
    assert texts(sheet) == [LEAD, "⋯ 6 paragraphs ⋯", LATER, "⋯ 5 paragraphs ⋯", PLAN]


def test_an_unfolded_gap_comes_back_with_the_draft(dataset, on_desk):
    sheet = on_desk(ROUND_UP, protest(), digest=DIGEST)
    type_in(sheet, "size", "700")
    sheet.unfold(sheet.reading.blocks[3].folded)
    assert sum(block.is_gap for block in sheet.reading.blocks) == 1
    assert texts(Sitting(dataset, "ana").sheet) == texts(sheet)


@pytest.mark.parametrize("why", ["short", "unread", "no model", "one codebook unread"])
def test_it_is_shown_whole_with_its_keywords_marked(dataset, why):
    text = ROUND_UP[:400] if why == "short" else ROUND_UP
    article_id = article(dataset, text=text)
    books = {"no model": [], "one codebook unread": ["attacks"]}.get(why, dataset.codebooks)
    for name in books:
        unread = "not in English" if why == "unread" else None
        suggest(dataset, article_id, codebook=name, digest=DIGEST[:1], unread=unread)
    sheet = Sitting(dataset, "ana").sheet
    assert not sheet.reading.has_gaps
    assert ("marched", "keyword") in marked(sheet)


def test_each_kind_of_value_has_its_colour(on_desk):
    protests = marked(on_desk(ROUND_UP, protest(), digest=DIGEST))
    assert {("Friday", "date"), ("Columbus", "place"), ("two dozen", "size")} <= protests
    assert ("marched", "keyword") not in protests
    attacks = marked(on_desk(ATTACKS, attack("Bo Renner"), codebook="attacks"))
    assert {("Bo Renner", "people"), ("killed", "harm"), ("killed", "evidence")} <= attacks


def test_events_are_in_the_articles_order_and_numbered_in_the_margin(on_desk):
    sheet = on_desk(ROUND_UP, {"place": DAYTON}, protest(), digest=DIGEST)
    assert [entry.values["place"].city for entry in sheet.form.entries] == ["Columbus", "Dayton"]
    margins = [[n for _, n in sheet.reading.margin(block)] for block in sheet.reading.blocks]
    assert margins == [[1], [], [2]]


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.integers(0, len(ROUND_UP) + 9), st.integers(1, 200)), max_size=6))
def test_every_letter_is_either_shown_or_in_a_counted_gap(dataset, on_desk, unfolded):
    sheet = Sitting(dataset, "ana").sheet or on_desk(ROUND_UP, digest=DIGEST)
    sheet.reading.unfold(Span(start, start + length) for start, length in unfolded)
    parts = [b.folded.of(ROUND_UP) if b.is_gap else b.text for b in sheet.reading.blocks]
    assert "".join("".join(parts).split()) == "".join(ROUND_UP.split())


def test_the_share_with_no_prefill_counts_what_digests_would_have_hidden(dataset):
    for sample in ("blank", None):
        article_id = article(dataset, text=ROUND_UP)
        suggest(dataset, article_id, digest=DIGEST[:1])
        reports = protest(700), protest(None, place=DAYTON)
        decide(dataset, "ana", decision(dataset, "ana", article_id, *reports, sample=sample))
    assert hidden_by_digests(dataset) == Hidden(1, 2, 1, 5, 2)


def test_a_guess_is_quoted_from_the_digest_if_that_has_the_same_words(on_desk):
    text = f"{ROUND_UP}\n\nOur newsroom is in Columbus."
    guess = Guess(0.9, True, Span(len(text) - 9, len(text) - 1))
    sheet = on_desk(text, SuggestedReport(protest(), {"place": guess}), digest=DIGEST)
    assert texts(sheet) == [LEAD, "⋯ 12 paragraphs ⋯", PLAN, "⋯ 1 paragraph ⋯"]
