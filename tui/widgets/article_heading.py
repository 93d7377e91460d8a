"""What stands above an article's text: its source, its title, and what to know first."""

from collections.abc import Iterator

from textual.content import Content

from nightdesk.core.dataset.articles import differences
from nightdesk.core.desk.near_copy import NearCopy
from nightdesk.core.desk.opening import Opened
from nightdesk.core.records import Review
from nightdesk.core.similarity.diff import WordChange
from nightdesk.core.text import counted
from nightdesk.tui.text import joined, when, wrap
from nightdesk.tui.themes import ADDED, REMOVED, STRONG, UNSURE

_SAMPLES = {
    "double": "Coded by both of you, unseen by each other.",
    "blank": "No pre-fill on this one, to measure how much they sway.",
}


def source_line(opened: Opened) -> Content:
    article = opened.article
    day = f"{article.published:%a %Y-%m-%d}" if article.published else ""
    crawled = f"crawled {article.crawled:%a %Y-%m-%d}" if article.crawled else ""
    host = (article.url or "").partition("//")[2].partition("/")[0].removeprefix("www.")
    return joined(
        " · ", (f"#{article.id}", day or crawled, article.outlet or host, article.town or "")
    )


def title_and_notes(opened: Opened, width: int) -> list[Content]:
    article = opened.article
    lines = wrap((article.title or article.url or "Untitled", STRONG), width)[:3]
    for note in _notes(opened):
        lines += wrap((note, UNSURE), width)[:3]
    if copy := opened.near_copy:
        lines += wrap((_likeness(copy), UNSURE), width)
        if distinct := list({(each.old, each.new): each for each in copy.changes}.values()):
            lines += wrap(joined(" · ", map(_change, distinct[:12])), width)[:2]
    return lines


def _change(change: WordChange) -> Content:
    old, new = change.old and f"[-{change.old}-]", change.new and f"{{+{change.new}+}}"
    return joined(" ", [(old, REMOVED), (new, ADDED)])


def _notes(opened: Opened) -> Iterator[str]:
    for question in opened.questions:
        if question.kind == "question":
            yield f"{question.coder} asks: {question.note or 'please have a look'}"
        else:
            first = next(iter(opened.standing.values()), None)
            first_coder = first.coder if first else "nobody"
            yield f"To settle: at each stop, 1 is {first_coder}'s and 2 is {question.coder}'s."
    if opened.article.partial:
        yield "Only a part of its text is here, such as a teaser."
    if opened.is_newer_than_draft:
        yield "It has been revised since this form was filled in."
    for why in dict.fromkeys(s.fallback for s in opened.suggestions.values() if s.fallback):
        yield f"The default engine stood in for the large model: {why}."
    for why in dict.fromkeys(each.unread for each in opened.suggestions.values() if each.unread):
        yield f"The model cannot read this article ({why}), so nothing is pre-filled."
    if opened.look_again:
        yield f"{_revised(opened)} after it was reviewed. Have another look."
    elif opened.awaited and not opened.questions:
        coded = (f"{name} {review.how}" for name, review in opened.standing.items())
        yield f"It waits for its {' and '.join(opened.awaited)} ({', '.join(coded)})."
    elif opened.standing and not opened.questions:
        yield _standing(next(iter(opened.standing.values())))
    elif opened.sample:
        yield _SAMPLES[opened.sample]


def _revised(opened: Opened) -> str:
    seen = next((each.source for each in opened.revisions.values()), opened.article)
    if opened.article.text and not seen.text:
        return "Its text arrived"
    return f"Its {' and '.join(differences(seen, opened.article)) or 'text'} changed"


def _standing(review: Review) -> str:
    how = {
        "confirmed": f"Confirmed by {review.coder}",
        "carried": f"Carried over from #{review.source_article_id}",
        "title": f"Skipped on its title by {review.coder}",
        "imported": f"Imported as {review.coder}'s",
    }
    return f"{how[review.how]} ({when(review.made)}). Confirming now corrects that."


def _likeness(copy: NearCopy) -> str:
    review = next(iter(copy.reviews.values()))
    changes = counted(len(copy.changes), "change that matters", "changes that matter")
    if (overlap := copy.likeness) is None:
        return f"Against the version that {review.coder} read ({when(review.made)}) · {changes}"
    share = (
        f"{int(overlap.jaccard * 100)}% like"
        if overlap.jaccard >= 0.5
        else f"{int(overlap.containment * 100)}% overlap with"
    )
    dates = "" if copy.same_days else " · from another day"
    return f"{share} #{copy.source.id} ({review.coder}, {when(review.made)}) · {changes}{dates}"
