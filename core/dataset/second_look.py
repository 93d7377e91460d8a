"""When a reviewed article comes back to the queue: its revision could change what it reports."""

import re
from datetime import date

from nightdesk.core.codebook import Codebook
from nightdesk.core.codebook.dates import MONTHS, read_dates
from nightdesk.core.dataset.base import BaseDataset
from nightdesk.core.records import Article, PartialDate, Report, Review
from nightdesk.core.store.articles import get_article
from nightdesk.core.store.reviews import standing_reviews


def needs_second_look(dataset: BaseDataset, article_id: int) -> bool:
    """Whether a standing review saw a version that differs in a way that matters.

    It is worked out and never logged, so it follows undo, and a decision that comes late.
    """
    store = dataset.store
    current = get_article(store, article_id)
    outdated = [
        review
        for name, review in standing_reviews(store, article_id).items()
        if name in dataset.codebooks
        and review.how != "carried"
        and review.version != current.version
    ]
    seen = {each.version: get_article(store, article_id, each.version) for each in outdated}
    return any(words_matter(version, current) for version in seen.values()) or any(
        _is_misdated(dataset.codebooks[review.codebook], review, seen[review.version], current)
        for review in outdated
    )


def words_matter(seen: Article, current: Article) -> bool:
    """Whether a number, negation, date or name has changed, or the story has come or gone."""
    if seen.text != current.text and not (seen.whole_text and current.whole_text):
        return True
    pairs = (seen.title, current.title), (seen.text or "", current.text or "")
    from nightdesk.core.similarity.diff import diff_articles  # 14 ms, which few commands need

    return any(old != new and diff_articles(old, new).changes_that_matter for old, new in pairs)


def _is_misdated(codebook: Codebook, review: Review, seen: Article, current: Article) -> bool:
    if review.how == "imported" and not seen.published:
        return False  # whoever coded it never saw the day of our crawl
    return any(dates_in_doubt(codebook, report, seen, current) for report in review.reports)


def dates_in_doubt(
    codebook: Codebook, report: Report, seen: Article, current: Article
) -> dict[str, PartialDate | None]:
    """The fields that were counted from a publication date that has since changed.

    Each has what its words come to when counted from the new one, if they can be read.
    """
    old, new = (each.published or each.crawled for each in (seen, current))
    if old == new or not (old and new):
        return {}
    text, planned = seen.text or "", codebook.status(report.values) == "planned"
    doubted: dict[str, PartialDate | None] = {}
    for name, value in report.values.items():
        if isinstance(value, PartialDate):
            span = report.spans.get(name)
            words = text[span.start : span.end] if span else ""
            before, after = (read_dates(words, day, planned)[:1] for day in (old, new))
            if before == [value] and after:
                doubted |= {name: after[0]} if after != before else {}
            elif not _is_spelt_out(value, words or text, old, new):
                doubted[name] = None
    return doubted


def _is_spelt_out(value: PartialDate, text: str, old: date, new: date) -> bool:
    """Whether the text gives the date in words that mean the same on either day of publication."""
    has_year = value.year is None or str(value.year) in text
    if not value.month or value.month > len(MONTHS):
        return has_year
    name = MONTHS[value.month - 1].title()
    month, day = rf"(?:{name}|{name[:3]})\b\.?", rf"{value.day}(?:st|nd|rd|th)?"
    words = rf"\b(?:{month} {day}\b|{day} (?:of )?{month})" if value.day else rf"\b{month}"
    return (has_year or old.year == new.year) and re.search(words, text) is not None
