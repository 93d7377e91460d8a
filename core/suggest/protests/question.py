"""The one question that the large model is asked, about the few sentences that matter."""

from collections.abc import Sequence

from nightdesk.core.codebook.dates import WEEKDAYS
from nightdesk.core.suggest.asking import Answer, Question
from nightdesk.core.suggest.protests.story import TITLE, Story
from nightdesk.core.suggest.protests.wording import GATHERING, SCENE, may_tell_of_protest
from nightdesk.core.suggest.reader import Reader

EXCERPT_CHARACTERS = 1400
_LONGEST_SENTENCE = 400
_PLAIN = str.maketrans("‘’“”—–", "''\"\"--")
_QUESTION = Question(
    cues={
        "whether": "",
        "town": "Yes, they protested in the city of",
        "venue": "Yes, they gathered at the",
        "day": "Yes, the protest was on",
        "size": "Yes, the number of protesters was",
        "cause": "Yes, they were protesting against",
        "tense": "Yes, the protest",
    },
    words=("Yes", "yes", "No", "no", "will", "is", "was", "took", *map(str.title, WEEKDAYS)),
)


def ask_about(stories: Sequence[Story], reader: Reader) -> list[Answer | None]:
    """None for a story that has no word for a gathering, and so costs nothing."""
    prompts = [prompt_for(story) for story in stories]
    answers = iter(_QUESTION.ask(reader, [prompt for prompt in prompts if prompt]))
    return [next(answers) if prompt else None for prompt in prompts]


def prompt_for(story: Story) -> str | None:
    """Rules choose the excerpt, so that a refit finds every answer in the cache."""
    if not may_tell_of_protest(frozenset().union(*story.wording)):
        return None
    room, chosen = EXCERPT_CHARACTERS, {}
    for number in sorted(story.numbers, key=lambda number: -_promise(story, number)):
        text = story.texts[number][:_LONGEST_SENTENCE]
        if len(text) <= room and text not in chosen and _promise(story, number) > 1:
            chosen[text] = number
            room -= len(text)
    title, *body = sorted(chosen, key=chosen.__getitem__)
    excerpt = f"{title}. {' '.join(body)}".translate(_PLAIN)
    return (
        f"{excerpt}\n\nBased on the article, are people holding a protest, strike or "
        "demonstration for a cause? Yes or no?"
    )


def _promise(story: Story, number: int) -> float:
    """How much a sentence is likely to tell about a protest. Above 1, it is worth its tokens."""
    if number == TITLE:
        return 100
    wording = story.wording[number]
    scene = 2 * bool(wording & GATHERING) + 0.5 * min(3, len(wording & SCENE))
    facts = bool(story.towns_in[number]) + bool(story.dates_in[number])
    facts_count = (facts + 0.5 * bool(story.sizes_in[number])) * (1 if scene >= 1 else 0.3)
    is_lead = 4 / (1 + number) if len(story.texts[number]) > 60 else 0
    return scene + facts_count + is_lead - 0.5 * len(wording & {"bygone", "caption", "opinion"})
