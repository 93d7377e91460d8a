"""Whether an article reports an attack at all, judged before any costly question is asked."""

from collections import Counter
from collections.abc import Sequence

from nightdesk.core.codebook import Codebook
from nightdesk.core.records import Report
from nightdesk.core.suggest.attacks.case import topic_of
from nightdesk.core.suggest.attacks.words import ACTORS, HARMS, ROLES
from nightdesk.core.suggest.judges import Candidate, Head, Judge
from nightdesk.core.suggest.reading import Reading
from nightdesk.core.suggest.scoring import is_attack

_LEAD_SENTENCES = 5
_SENTENCES_READ = 150


def has_attack(reports: Sequence[Report], codebook: Codebook) -> bool | None:
    """None for HRDsAttack's "unknown", whose other values are noise."""
    return (is_attack(codebook, reports[0].values) or None) if reports else False


def screen(readings: Sequence[Reading], codebook: Codebook, judge: Judge) -> list[float]:
    head: Head[None] = Head("attack", lambda _, reports: has_attack(reports, codebook), c=1)
    weighed = judge.weigh(head, [[_candidate(reading)] for reading in readings])
    return [each[None] for each in weighed]


def _candidate(reading: Reading) -> Candidate[None]:
    """Shares of sentences rather than counts, since length says nothing."""
    texts = [reading.article.title, *(s.text for s in reading.sentences[:_SENTENCES_READ])]
    topics = list(map(_topics, texts))
    features = {
        f"{topic} in {part}": scale * (count / (len(sentences) + 2)) ** 0.5
        for part, sentences, scale in (
            ("lead", topics[: _LEAD_SENTENCES + 1], 2),
            ("text", topics, 3),
        )
        for topic, count in Counter(topic for each in sentences for topic in each).items()
    }
    return Candidate(None, features, 3 * topic_of(reading))


def _topics(sentence: str) -> set[str]:
    harms, roles = HARMS.count(sentence), ROLES.count(sentence)
    topics = {*harms, *roles, *ACTORS.count(sentence)}
    if harms:
        topics |= {"harm", *(f"harm and {role}" for role in roles)}
    return topics
