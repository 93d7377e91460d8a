"""Which of an article's figures count a protest's crowd, and not its arrests or the police."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import log10

from nightdesk.core.codebook.sizes import specificity
from nightdesk.core.records import Report
from nightdesk.core.suggest.asking import Answer
from nightdesk.core.suggest.judges import Candidate, Head, log_odds
from nightdesk.core.suggest.mentions.sizes import SizeMention
from nightdesk.core.suggest.protests.labels import attendance_of
from nightdesk.core.suggest.protests.scenes import Scenes
from nightdesk.core.suggest.protests.story import Story

_FORCES = r"police|officers|troops|soldiers|[Gg]uard|deputies|agents"
_BEFORE = {
    "crowd of": r"\b(?:crowds?|group|turnout|attendance|numbered|numbering|estimate\w*|peak"
    r"|swell\w+|grew|put the)\b.{0,30}$",
    "drew": r"\b(?:drew|draw\w*|attract\w+|brought|joined|attended by|among|expect\w*|with)"
    r"(?: \w+)? $",
    "harmed": r"\b(?:arrest\w*|detain\w+|kill\w+|injur\w+|wound\w+|charged|left|shot)(?: \w+)? $",
    "opens": r"^\W*$|[,—–”-] $|\b(?:as|when|where|after|while|said|that|but|and) $",
    "is an estimate": r"\b(?:[Pp]olice|[Oo]rgani[sz]ers?|[Oo]fficials|[Aa]uthorities|They)\b"
    r".{0,40}\b(?:said|say|estimate\w*|put|claim\w*|counted)\b.{0,30}$",
    "is a label": r"[A-Z][a-z]+\.?,? $",
}
_AFTER = {
    "protesters": r"(?: [\w'’-]+){0,3}? (?:protest[eo]rs|demonstrators|marchers|activists)",
    "people": r"(?: [\w'’-]+){0,3}? (?:people|students|workers|residents|supporters|women|teachers"
    r"|members|employees|parents|others|nurses|participants|attendees|strong|men|advocates|[a-z]+ers"
    r"|[A-Z]\w+(?:ans|ers|is))\b",
    "gathered": r"[^.;]{0,90}?\b(?:gather|march(?!ers)|rall[yi]|protest(?:ed|ing|\b)|took|staged"
    r"|demonstrat(?:ed|ing|e\b)|turn(?:ed)? (?:out|up)|walk|attend|show(?:ed)? up|packed|filled"
    r"|chant|converg|descend|block|stood|flood|join|participat|throng|stream|lined|came|picket)",
    "harmed after": r".{0,40}?\b(?:arrest|detain|kill|injur|wound|charged|dead|died|custody|shot)",
    "forces": rf"(?: of)?(?: (?!protest|demonstr|people)[\w-]+){{0,2}}? (?:{_FORCES})",
    "online": r".{0,60}?\b(?:Facebook|signed|signatures|RSVP|followers|petition)",
    "everywhere": r".{0,90}?\b(?:across the|nationwide|around the|worldwide|cities)",
    "is an age": r",",
}


@dataclass(frozen=True)
class Figure:
    mention: SizeMention
    paragraph: int


def _counts_a_crowd(figure: Figure, reports: Sequence[Report]) -> bool | None:
    """A rival figure in a cited paragraph may count the same crowd, so it teaches nothing."""
    number = figure.mention.size.number or 0
    cited = [each for each in reports if not each.evidence or figure.paragraph in each.evidence]
    if any(attendance_of(each.values) == number for each in cited):
        return True
    sizes = filter(None, (attendance_of(each.values) for each in reports))
    is_rival = number >= 20 and any(size / 10 <= number <= size * 10 for size in sizes)
    return None if is_rival or not reports else False


COUNTS_A_CROWD = Head("figure", _counts_a_crowd, c=1.0)


def figure_candidates(
    story: Story, scenes: Scenes, answer: Answer | None
) -> list[Candidate[Figure]]:
    return [
        Candidate(
            Figure(each, story.paragraph(each.sentence)), _features(story, scenes, answer, each)
        )
        for each in story.sizes
    ]


def _features(
    story: Story, scenes: Scenes, answer: Answer | None, mention: SizeMention
) -> dict[str, float]:
    before, after = story.around(mention.sentence, mention.span)
    cues = {name for name, words in _BEFORE.items() if re.search(words, before[-90:])}
    cues |= {name for name, words in _AFTER.items() if re.match(words, after)}
    number, phrase = mention.size.number or 0, mention.size.phrase or ""
    words = (phrase.split()[0], phrase.split()[-1])
    return {
        **dict.fromkeys(cues, 1.0),
        "scene": log_odds(scenes[mention.sentence]),
        "scene before": scenes.get(mention.sentence - 1, 0),
        "old news": story.is_old_news(mention.sentence),
        "vague": specificity(mention.size) < 3,
        "hedged": " " in phrase and phrase[0].isalpha(),
        "tiny": number < 10,
        "round": number % 10 == 0,
        "huge": number >= 1_000_000,
        "magnitude": log10(1 + number) / 3,
        "early": 1 / (1 + max(0, mention.sentence) / 4),
        "bygone": "bygone" in story.wording[mention.sentence],
        "answer": max(answer.log_chance("size", word) for word in words) / 5 if answer else -3,
    }
