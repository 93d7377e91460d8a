"""The one question about an article as a whole, put on the sentences that matter."""

import re
from collections.abc import Sequence

from nightdesk.core.suggest.asking import Question
from nightdesk.core.suggest.attacks.words import HARMS, ROLES
from nightdesk.core.suggest.reading import Sentence

DIGEST_WORDS = 190
_FRAGMENT_WORDS = 8  # anything shorter is a byline, a caption or a heading
_TIME = re.compile(
    r"\b(?:(?:19|20)\d\d|\w+day|Jan|Feb|March|April|May|June|July|Aug|Sep|Oct|Nov|Dec)"
)

STORY = Question(
    cues={
        "victim": "The victim was",
        "group": "The victims were a group of",
        "harm": "What happened: they were",
        "perpetrator": "The perpetrators were the",
        "city": "It happened in the city of",
        "place": "It happened in",
        "year": "It happened in the year",
        "month": "It happened in the month of",
        "day": "It happened on",
    },
    words=(
        *("arrested", "jailed", "killed", "kidnapped", "tortured", "disappeared", "attacked"),
        *("harassed", "threatened", "police", "government", "army", "militants", "company"),
        *("men", "women", "children", "journalists", "activists", "workers", "protesters"),
    ),
)


def story_prompt(title: str, sentences: Sequence[Sentence]) -> str:
    """The title, the lead, and then the sentences that say most about harm, in their order."""
    whole = [s.text for s in sentences if len(s.text.split()) >= _FRAGMENT_WORDS]
    whole = list(dict.fromkeys(whole or [sentence.text for sentence in sentences]))
    chosen, room = [], DIGEST_WORDS
    for number in sorted(range(len(whole)), key=lambda n: -_weight(whole[n], n)):
        if (words := len(whole[number].split())) <= room:
            chosen.append(number)
            room -= words
        if room < 2 * _FRAGMENT_WORDS:
            break
    digest = " ".join(whole[number] for number in sorted(chosen))
    return f"Article: {title[:200]}. {digest} Who was harmed, how, by whom, where and when?"


def _weight(sentence: str, position: int) -> float:
    harms = min(2, len(HARMS.count(sentence)))
    detail = bool(_TIME.search(sentence)) + 0.3 * bool(ROLES.count(sentence))
    return (harms + 1 + detail if harms else 0) + 6 / (1 + position / 2) - position / 20
