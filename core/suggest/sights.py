"""What the default engine wants in a digest: each possible event, and its possible values."""

from collections.abc import Iterable, Iterator, Sequence

from nightdesk.core.records import Span
from nightdesk.core.suggest.digest import Sight, digest
from nightdesk.core.suggest.events import Findings
from nightdesk.core.suggest.grouping import Event
from nightdesk.core.suggest.mentions.words import EVENT
from nightdesk.core.suggest.reading import TITLE, Mention
from nightdesk.core.suggest.story import Story

_WHY_TAKEN = 0.15
"""Even an article with nothing in it shows a word for which the crawl took it."""


def digest_of(findings: Sequence[Findings]) -> tuple[Span, ...]:
    """From one article's findings under each codebook."""
    sights = (sight for each in findings for sight in _sights(each))
    return digest(findings[0].story.reading.sentences, sights)


def _sights(findings: Findings) -> Iterator[Sight]:
    story = findings.story
    words = story.words.get(EVENT, ())
    yield Sight(
        _WHY_TAKEN, {word.sentence: 0.7 + 0.3 * story.told[word.sentence] for word in words}
    )
    for event in findings.events:
        yield from _of_event(event)
    if story.marks:
        yield from _marked(story, findings.score)


def _of_event(event: Event) -> Iterator[Sight]:
    story, anchor = event.story, event.drafts[0].anchor
    chance = event.chance**0.7  # a doubtful event is the one that a coder must read
    about = {n: story.told[n] * (0.9 if n in anchor.named_in else 0.6) for n in anchor.sentences}
    yield Sight(1.5 * chance, about | {anchor.key_sentence: 0.8})
    if anchor.place:
        yield _any_of(story, chance, anchor.mentions)
    for draft, listed in event.rows.items():
        somebody = draft.anchor.somebody
        if somebody and somebody.is_named:
            whole = [m for m in somebody.mentions if story.reading.words_at(m) == somebody.words]
            yield _any_of(story, chance * listed, whole)
    for field in story.codebook.fields:
        odds = event.odds.get(field.name)
        is_stated = field.kind.is_stated and not field.fields
        if odds and is_stated and field.name != story.codebook.anchor:
            for value in odds.ranked[:4]:
                mentions = odds.mentions.get(value, ())[:3]
                shows = {
                    m.sentence: 0.85 / (1 + rank) for rank, m in reversed(list(enumerate(mentions)))
                }
                yield Sight(chance * odds.chances.get(value, 0), shows)


def _marked(story: Story, score: float) -> Iterator[Sight]:
    """Whatever the marks point to, in case the heads have passed over it."""
    towns = [each for each in story.places if each.level == "city"]
    fields = story.codebook.date_field, story.codebook.size_field, story.codebook.place_field
    found: tuple[Sequence[Mention], ...] = story.dates, story.sizes, towns
    for field, mentions in zip(fields, found, strict=True):
        if field:
            by_words: dict[str, list[Mention]] = {}
            for mention in mentions:
                by_words.setdefault(story.reading.words_at(mention), []).append(mention)
            for same in by_words.values():
                marked = max(story.mark(field.name, mention) for mention in same)
                yield _any_of(story, 0.4 * marked * score**0.5, same)
    for number in range(len(story.reading.sentences)):
        yield Sight(0.08 * story.told[number] * score**0.5, {number: 1})


def _any_of(story: Story, chance: float, mentions: Iterable[Mention]) -> Sight:
    """The title is always in sight."""
    numbers = {mention.sentence for mention in mentions}
    return Sight(0 if TITLE in numbers else chance, dict.fromkeys(numbers, 1.0))
