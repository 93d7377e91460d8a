"""Which of an article's figures count a protest's crowd, and which event each belongs to."""

import re
from nightdesk.core.suggest.protests.events import Lineup
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import log1p, log10

from nightdesk.core.codebook.sizes import specificity
from nightdesk.core.records import Report
from nightdesk.core.suggest.asking import Answer
from nightdesk.core.suggest.judges import Candidate, Head, log_odds
from nightdesk.core.suggest.mentions.sizes import SizeMention
from nightdesk.core.suggest.protests.days import Occasion, ties
from nightdesk.core.suggest.protests.labels import attendance_of, date_of, reports_on
from nightdesk.core.suggest.protests.scenes import Scenes
from nightdesk.core.suggest.protests.story import Story

_MOST_FIGURES = 12
_FORCES = r"police|officers|troops|soldiers|[Gg]uard|deputies|agents"
_BEFORE = {
    "crowd of": r"\b(?:crowds?|group|turnout|attendance|numbered|numbering|estimate\w*|peak"
    r"|swell\w+|grew|put the)\b.{0,30}$",
    "drew": r"\b(?:drew|draw\w*|attract\w+|brought|joined|attended by|among|expect\w*|with)"
    r"(?: \w+)? $",
    "harmed": r"\b(?:arrest\w*|detain\w+|kill\w+|injur\w+|wound\w+|charged|left|shot)(?: \w+)? $",
    "opens": r"^\W*$|[,—–”-] $|\b(?:as|when|where|after|while|said|that|but|and) $",
    "is a label": r"[A-Z][a-z]+\.?,? $",
}
_AFTER = {
    "protesters": r"(?: [\w'’-]+){0,3}? (?:protest[eo]rs|demonstrators|marchers|activists)",
    "people": r"(?: [\w'’-]+){0,3}? (?:people|students|workers|residents|supporters|women|teachers"
    r"|members|employees|parents|others|nurses|participants|attendees|strong|men|advocates"
    r"|[A-Z]\w+(?:ans|ers|is))\b",
    "gathered": r"[^.;]{0,90}?\b(?:gather|march(?!ers)|rall[yi]|protest(?:ed|ing|\b)|took|staged"
    r"|demonstrat(?:ed|ing|e\b)|turn(?:ed)? (?:out|up)|walk|attend|show(?:ed)? up|packed"
    r"|filled|chant"
    r"|converg|descend|block|stood|flood|join|participat|throng|stream|lined|came|picket|crowded)",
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


@dataclass(frozen=True, eq=False)
class Crowd:
    occasion: Occasion
    mention: SizeMention
    is_towns_first: bool


def _counts_a_crowd(figure: Figure, reports: Sequence[Report]) -> bool | None:
    """A rival figure in a cited paragraph may count the same crowd, so it teaches nothing."""
    number = figure.mention.size.number or 0
    cited = [each for each in reports if not each.evidence or figure.paragraph in each.evidence]
    if any(attendance_of(each.values) == number for each in cited):
        return True
    sizes = filter(None, (attendance_of(each.values) for each in reports))
    is_rival = number >= 20 and any(size / 10 <= number <= size * 10 for size in sizes)
    return None if is_rival or not reports else False


def _is_attendance(crowd: Crowd, reports: Sequence[Report]) -> bool | None:
    found = reports_on(crowd.occasion.town.place, crowd.occasion.date, reports)
    numbers = [
        attendance_of(report.values)
        for report in found
        if crowd.is_towns_first or date_of(report.values) == crowd.occasion.date
    ]
    return crowd.mention.size.number in numbers if numbers else None


COUNTS_A_CROWD = Head("figure", _counts_a_crowd, c=1.0)
IS_ATTENDANCE = Head("size", _is_attendance, c=0.5)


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
    cues = {name for name, words in _BEFORE.items() if re.search(words, before[-50:])}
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


def crowd_candidates(
    story: Story, figures: dict[Figure, float], lineup: Lineup
) -> list[Candidate[Crowd]]:
    """For each occasion, one for each number: the mention that belongs to it most."""
    occasions = list(lineup.chances)
    best = sorted(figures, key=lambda figure: -figures[figure])[:_MOST_FIGURES]
    chances = {figure.mention: figures[figure] for figure in best}
    rows = {(o, m): ties(story, o, occasions, m.sentence) for o in occasions for m in chances}
    pulls = {(o, m): _pull(row) * (1 if o in lineup.suggested else 0.1) for (o, m), row in rows.items()}
    candidates = []
    for occasion in occasions:
        shares = {
            m: pulls[occasion, m] / (0.1 + sum(pulls[o, m] for o in occasions)) for m in chances
        }
        tied = {
            m: shares[m] * chances[m]
            for m in sorted(chances, key=lambda m: -shares[m] * chances[m])
        }
        by_number = defaultdict(list)
        for mention in tied:
            by_number[mention.size.number].append(mention)
        plausible = [m for m in tied if tied[m] > max(0.1, 0.4 * max(tied.values()))]
        by_rule = min(plausible, key=lambda m: (-specificity(m.size), m.size.number), default=None)
        for number, mentions in by_number.items():
            mention = mentions[0]
            features = rows[occasion, mention] | {
                "figure": log_odds(chances[mention]),
                "share": 2 * shares[mention],
                "tied": log_odds(tied[mention]),
                "tied, behind": 2 * (tied[mention] - max(tied.values())),
                "repeated": log1p(len(mentions) - 1),
                "exact": specificity(mention.size) / 3,
                "by rule": by_rule is not None and by_rule.size.number == number,
                "rivals": log1p(len({m.size.number for m in plausible} - {number})),
                "several towns": len({each.town for each in occasions}) > 1,
            }
            candidates.append(Candidate(Crowd(occasion, mention, bool(features["town's main day"])), features))
    return candidates


def _pull(tie: dict[str, float]) -> float:
    """Roughly how strongly an occasion draws a sentence's figures from the other occasions."""
    town = 0.1 + 0.9 * tie["there"] + 2 * tie["names the town"]
    day = (
        0.3 + 3 * tie["names the day"] + 0.7 * tie["follows the day"] + 0.7 * tie["town's main day"]
    )
    return town * day * (0.3 if tie["another day"] else 1) * (0.3 if tie["counter, unlike"] else 1)
