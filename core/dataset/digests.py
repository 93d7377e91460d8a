"""When an article opens as its digest, and what digests would have hidden from the coders."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

from nightdesk.core.codebook import Codebook, Context
from nightdesk.core.dataset import Dataset
from nightdesk.core.records import Article, Record, Report, Span, Suggestion, Value
from nightdesk.core.store.articles import get_article
from nightdesk.core.store.reviews import blank_sample
from nightdesk.core.store.suggestions import suggestions_for
from nightdesk.core.text import count_words, paragraph_spans

FEWEST_WORDS_TO_FOLD = 150
LATEST_REVIEWS = 100


class Hidden(Record, frozen=True):
    """Of what was coded from whole texts with no pre-fill, how much their digests lack."""

    articles: int = 0
    events: int = 0
    hidden_events: int = 0
    """Those whose town or victims the text gives, and its title and digest do not."""
    values: int = 0
    """The dates, places, sizes and people that the text gives in so many words."""
    hidden_values: int = 0


def digest_of(
    article: Article, suggestions: Mapping[str, Suggestion], codebooks: Iterable[str]
) -> tuple[Span, ...]:
    """Empty for the whole text: it is short, or no model has read it for all these codebooks."""
    is_read = suggestions.keys() >= set(codebooks) and all(
        each.digest and not each.unread for each in suggestions.values()
    )
    if not is_read or count_words(article.text or "") < FEWEST_WORDS_TO_FOLD:
        return ()
    return tuple(dict.fromkeys(span for each in suggestions.values() for span in each.digest))


def hidden_by_digests(dataset: Dataset) -> Hidden:
    """Over the latest reviews of the share with no pre-fill, whose digests nobody saw."""
    articles, events, values = set[int](), list[bool](), list[bool]()
    samples = (blank_sample(dataset.store, name, LATEST_REVIEWS) for name in dataset.codebooks)
    for review in chain.from_iterable(samples):
        codebook = dataset.codebooks[review.codebook]
        suggestions = suggestions_for(dataset.store, review.article_id, review.version)
        if review.codebook not in suggestions:
            continue
        articles.add(review.article_id)
        if not review.reports:
            continue
        article = get_article(dataset.store, review.article_id, review.version)
        digest = digest_of(article, suggestions, ()) or (Span(0, len(article.text or "")),)
        for report in review.reports:
            events.append(is_hidden(codebook, report, article, digest))
            values += (hidden for _, hidden in hidden_values(codebook, report, article, digest))
    return Hidden(len(articles), len(events), sum(events), len(values), sum(values))


def is_hidden(codebook: Codebook, report: Report, article: Article, shown: Iterable[Span]) -> bool:
    """By what the event hangs on or, if the text does not give that, by all of its evidence."""
    shown = list(shown)
    found = list(hidden_values(codebook, report, article, shown))
    if anchors := [hidden for name, hidden in found if name == codebook.anchor]:
        return all(anchors)
    paragraphs = enumerate(paragraph_spans(article.text or ""), 1)
    evidence = [*report.spans.values(), *(span for n, span in paragraphs if n in report.evidence)]
    is_seen = 0 in report.evidence or any(a.overlaps(b) for a in evidence for b in shown)
    return bool(evidence) and not is_seen


def hidden_values(
    codebook: Codebook, report: Report, article: Article, shown: Iterable[Span]
) -> Iterator[tuple[str, bool]]:
    """For each value or person that the text states: its field, and whether it is out of sight."""
    shown, context = list(shown), Context(today=article.published or article.crawled)
    for field in codebook.fields:
        if not field.kind.is_stated or field.name not in report.values:
            continue
        people = codebook.people(report.values) if field.fields else ()
        rows: list[Value] = [(row,) for row in people]
        for value in rows or [report.values[field.name]]:
            if spans := field.kind.find(value, article.text or "", context):
                is_seen = any(a.overlaps(b) for a in spans for b in shown)
                yield field.name, not (is_seen or field.kind.find(value, article.title, context))
