"""The question about one named person, put on the words that say what became of them."""

import re

from nightdesk.core.suggest.asking import Question
from nightdesk.core.suggest.attacks.context import MENTIONS_READ, words_after, words_before
from nightdesk.core.suggest.attacks.people import Mention, Named
from nightdesk.core.suggest.attacks.words import HARMS
from nightdesk.core.suggest.reading import Reading

_WORDS_EACH_SIDE = 24
_ENOUGH_WORDS = 40
_CARRIES_ON = re.compile(r"\W*(?:He|She|His|Her|They|The)\b")

FATE = Question(
    cues={"answer": "", "harm": "This person was", "job": "This person is a"},
    words=(
        *("yes", "no", "Yes", "No", "victim", "perpetrator", "commentator"),
        *("arrested", "killed", "kidnapped", "journalist", "activist", "human", "union", "suspect"),
    ),
)


def fate_prompt(reading: Reading, person: Named) -> str:
    """The introduction, and the mention that says most about harm."""

    def around(mention: Mention) -> str:
        before = words_before(reading, mention, _WORDS_EACH_SIDE)
        return before + mention.text + words_after(reading, mention, _WORDS_EACH_SIDE)

    first = person.introduction
    passage = around(first)
    others = [around(m) for m in person.mentions[:MENTIONS_READ] if m.sentence != first.sentence]
    following = reading.sentences[first.sentence + 1 : first.sentence + 2]
    others += [_opening(s.text) for s in following if _CARRIES_ON.match(s.text)]
    gravest = max(others, key=lambda text: len(HARMS.count(text)), default="")
    if HARMS.count(gravest) and (len(passage.split()) < _ENOUGH_WORDS or not HARMS.count(passage)):
        passage += f" {gravest}"
    return f"{passage} Question: Was {person.name} arrested, killed or harmed? Answer yes or no."


def _opening(sentence: str) -> str:
    return " ".join(sentence.split()[:_WORDS_EACH_SIDE])
