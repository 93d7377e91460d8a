"""The candidates for a field with options: a flag, a status, one choice or several."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from math import log1p

from nightdesk.core.codebook import ChoiceKind, Field, FlagKind, StatusKind
from nightdesk.core.codebook.dates import as_date
from nightdesk.core.codebook.kinds.base import Option
from nightdesk.core.codebook.phrases import looks_ahead
from nightdesk.core.records import PartialDate, Value
from nightdesk.core.suggest.drafts import Answer, Candidate, Draft, Odds
from nightdesk.core.suggest.mentions.dates import DateMention
from nightdesk.core.suggest.mentions.words import CANCELLED, EVENT
from nightdesk.core.suggest.passes import Array
from nightdesk.core.suggest.person_anchors import MENTIONS_READ
from nightdesk.core.suggest.ranking import Features
from nightdesk.core.suggest.reading import TITLE
from nightdesk.core.suggest.weighing import Design, log_odds, terms_of

IS_OPTION = Design(
    {
        "bias": 3,
        "options": -2.2,
        "words about it": 2.5,
        "words anywhere": 1.5,
        "likeness": 1,
        "likest": 1.2,
        "precedents": 1.5,
        "held: bias": 4,
        "planned: after today": 6,
        "planned: told ahead": 2,
    },
    stiffness=3,
)
_CANCELLED = 0.55
IS_STATUS = Design(IS_OPTION.first_day, IS_OPTION.stiffness, trees=60)
_MOST_COMBINED = 7
_MOST_CHOSEN = 3
_REACH = 400  # characters after a name in which a word may describe the person


def options_of(field: Field) -> Sequence[Option]:
    """A flag has the one option "yes", which its label describes."""
    if isinstance(field.kind, FlagKind):
        return [Option("yes", field.label, field.definition)]
    return field.kind.options


def option_candidates(
    draft: Draft,
    field: Field,
    path: str,
    meanings: Array,
    precedents: Mapping[tuple[str, ...], float],
) -> list[Candidate]:
    """Each value, with the sum of what speaks for its options. `meanings` embeds the options."""
    names = [option.name for option in options_of(field)]
    keys = [path if isinstance(field.kind, FlagKind) else f"{path}.{name}" for name in names]
    likeness = _likeness(draft, meanings)
    firsts = Counter(_first_words(draft, keys))
    setting = _setting(draft, field, path)
    signs = {}
    for name, key, like in zip(names, keys, likeness, strict=True):
        shared = _signs(draft, path, key) | {
            "options": 1,
            "first word": log1p(firsts[key]),
            "precedents": 2 * sum(votes for terms, votes in precedents.items() if name in terms),
        }
        if not draft.story.has_mark(key):
            shared |= {
                "likeness": 4 * (like - 0.3),
                "likest": len(names) > 1 and like == max(likeness),
            }
        own = {**shared, **setting, "bias": 1}
        signs[name] = shared | {f"{name}: {sign}": value for sign, value in own.items()}
    candidates = []
    for value in _values(field, signs):
        chosen = terms_of(value)
        features: Counter[str] = Counter({"bias": 1, f"exactly {' + '.join(chosen)}": 1})
        for name in chosen:
            features.update(signs[name])
        words = [
            word for name in chosen for word in draft.story.words.get(keys[names.index(name)], ())
        ]
        words.sort(key=lambda word: -draft.anchor.closeness(word.sentence))
        candidates.append(Candidate(value, features, words[:3]))
    return candidates


def _values(field: Field, signs: Mapping[str, Features]) -> Sequence[Value | None]:
    match field.kind:
        case FlagKind():
            return [True, False]
        case StatusKind():
            return list(signs)
        case ChoiceKind():
            return [*signs, None]

    def lead(name: str) -> float:
        return sum(signs[name].get(sign, 0) for sign in ("mark", "words anywhere", "likeness"))

    likely = set(sorted(signs, key=lead, reverse=True)[:_MOST_COMBINED])
    ordered = [name for name in signs if name in likely]
    sizes = range(1, _MOST_CHOSEN + 1)
    return [*(each for size in sizes for each in combinations(ordered, size)), None]


def _signs(draft: Draft, path: str, key: str) -> dict[str, float]:
    """What the marks and the words say of one option."""
    anchor, story = draft.anchor, draft.story
    words = story.words.get(key, ())
    mentions = anchor.mentions[:MENTIONS_READ]
    about = [word.sentence for word in words if word.sentence in anchor.sentences]
    answer = anchor.answers.get(path, Answer())
    signs = {
        "words about it": log1p(len(about)),
        "words in its telling": 2 * max((story.told[number] for number in about), default=0),
        "words in its key sentence": anchor.key_sentence in about,
        "words anywhere": log1p(len(words)) / 2,
        "words in the opening": log1p(sum(word.sentence < 6 for word in words)),
        "words in title": key in story.words_in[TITLE],
        "words before it": log1p(sum(key in story.words_near(m, 25, 0) for m in mentions)),
        "words after it": log1p(sum(key in story.words_near(m, 0, 60) for m in mentions)),
        "words in answer": 2 * answer.exists * max(map(answer.chance_of, words), default=0),
    }
    if story.has_mark(key) and anchor.somebody:
        marks = [story.mark(key, mention) for mention in mentions]
        signs |= {"mark": log_odds(sum(marks) / len(marks)), "best mark": log_odds(max(marks))}
        others = {r: r.chance * story.mark(key, r.mentions[0]) for r in anchor.rivals}
        signs["others' mark"] = 2 * sum(others.values()) / (0.5 + sum(r.chance for r in others))
    if story.has_mark(key) and "." not in path:
        weights = {number: story.told[number] ** 2 + 1e-4 for number in anchor.sentences}
        told = sum(w * story.mark(key, story.reading.whole(n)) for n, w in weights.items())
        signs["sentences' mark"] = log_odds(told / sum(weights.values()))
        best = max(story.told[n] * story.mark(key, story.reading.whole(n)) for n in weights)
        signs["best sentence's mark"] = log_odds(best)
        opening = [story.mark(key, story.reading.whole(n)) for n in story.reading.numbers[:12]]
        signs["opening's mark"] = log_odds(sum(opening) / len(opening))
    return signs


def _first_words(draft: Draft, keys: Sequence[str]) -> Iterator[str]:
    """After each mention of a person, the option whose word comes first, before another name."""
    story, somebody = draft.story, draft.anchor.somebody
    if not somebody:
        return
    words = sorted(
        [(m.span.start, key) for key in keys for m in story.words.get(key, ()) if m.sentence >= 0]
        + [
            (m.span.start, "")
            for other in story.people
            if other.is_named and other is not somebody
            for m in other.mentions
        ]
    )
    for mention in somebody.mentions[:MENTIONS_READ]:
        end = mention.span.end
        yield next((key for start, key in words if end <= start < end + _REACH), "")


def _likeness(draft: Draft, meanings: Array) -> list[float]:
    """Of each option to the likest sentence about the anchor."""
    reading = draft.story.reading
    numbers = [number for number in draft.anchor.sentences if number != TITLE] or [0]
    return list((reading.embeddings[numbers] @ meanings.T).max(axis=0).tolist())


def _setting(draft: Draft, field: Field, path: str) -> dict[str, float]:
    """What bears on every option: who the anchor is, and the fields that are already weighed."""
    story, somebody = draft.story, draft.anchor.somebody
    setting: dict[str, float] = {}
    if somebody:
        setting["group"] = not somebody.is_named and somebody.size != 1
        setting["mentions"] = log1p(len(somebody.mentions)) / 2
    for other in story.codebook.fields if "." not in path else ():
        if other.kind.options and other.name in draft.odds:
            for value, chance in draft.odds[other.name].chances.items():
                for term in terms_of(value):
                    name = f"{other.name}.{term}"
                    setting[name] = setting.get(name, 0) + chance
    return setting | (_tense(draft) if isinstance(field.kind, StatusKind) else {})


def with_cancellation(draft: Draft, odds: Odds) -> Odds:
    """Too few reviewed events are cancelled to learn from, so the opening words decide."""
    story, opening = draft.story, sorted(draft.anchor.sentences)[:2]
    words = [
        word
        for word in story.words.get(CANCELLED, ())
        if word.sentence in opening and EVENT in story.words_near(word, 70, 25)
    ]
    if not words:
        return odds
    others = {value: chance * (1 - _CANCELLED) for value, chance in odds.chances.items()}
    return Odds(others | {"cancelled": _CANCELLED}, {**odds.mentions, "cancelled": words})


def _tense(draft: Draft) -> dict[str, float]:
    story, field = draft.story, draft.story.codebook.date_field
    odds = draft.odds.get(field.name) if field else None
    day = as_date(odds.best) if odds and isinstance(odds.best, PartialDate) else None
    dates = (
        [m for m in odds.mentions.get(odds.best, ()) if isinstance(m, DateMention)] if odds else []
    )
    weights = {number: story.told[number] ** 2 for number in draft.anchor.sentences}
    ahead = sum(w for number, w in weights.items() if looks_ahead(story.reading.texts[number]))
    return {
        "after today": bool(day and story.today and day > story.today),
        "before today": bool(day and story.today and day < story.today),
        "date ahead": 2 * sum(each.ahead for each in dates) / max(1, len(dates)),
        "told ahead": 2 * ahead / (0.1 + sum(weights.values())),
    }
