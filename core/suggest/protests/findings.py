"""Puts each question to the judge in turn. Later questions build on earlier answers."""

from collections.abc import Sequence
from dataclasses import dataclass

from nightdesk.core.suggest.judges import Judge
from nightdesk.core.suggest.protests.article import HAS_EVENT, article_candidate, score_of
from nightdesk.core.suggest.protests.crowds import IS_ATTENDANCE, Crowd, crowd_candidates
from nightdesk.core.suggest.protests.datings import DATES_A_PROTEST, dating_candidates
from nightdesk.core.suggest.protests.days import IS_THE_DAY, Occasion, day_candidates
from nightdesk.core.suggest.protests.events import IS_EVENT, Lineup, line_up, slot_candidates
from nightdesk.core.suggest.protests.figures import COUNTS_A_CROWD, figure_candidates
from nightdesk.core.suggest.protests.hosts import HAS_PROTEST, town_candidates
from nightdesk.core.suggest.protests.precedents import Subject, subject_of
from nightdesk.core.suggest.protests.question import ask_about
from nightdesk.core.suggest.protests.scenes import IS_SCENE, Scenes, sentence_candidates
from nightdesk.core.suggest.protests.status import IS_PLANNED, status_candidates
from nightdesk.core.suggest.protests.story import Story, story_of
from nightdesk.core.suggest.protests.towns import Town, leaning_home
from nightdesk.core.suggest.protests.venues import IS_VENUE, Venue, venue_candidates
from nightdesk.core.suggest.reader import Reader
from nightdesk.core.suggest.reading import Reading


@dataclass(frozen=True, eq=False)
class Findings:
    """The chance of everything that one article may report."""

    story: Story
    scenes: Scenes
    subject: Subject
    score: float
    towns: dict[Town, float]
    days: dict[Occasion, float]
    lineup: Lineup
    crowds: dict[Crowd, float]
    venues: dict[Venue, float]
    planned: dict[Occasion, float]


def find(readings: Sequence[Reading], reader: Reader, judge: Judge) -> list[Findings]:
    stories = [story_of(reading) for reading in readings]
    answers = ask_about(stories, reader)
    lines = judge.weigh(IS_SCENE, list(map(sentence_candidates, stories)))
    scenes = [{line.number: chance for line, chance in each.items()} for each in lines]
    read = (stories, scenes, answers)

    hosts = judge.weigh(HAS_PROTEST, list(map(town_candidates, *read)))
    towns = list(map(leaning_home, stories, hosts))
    datings = judge.weigh(DATES_A_PROTEST, list(map(dating_candidates, *read)))
    days = judge.weigh(IS_THE_DAY, list(map(day_candidates, stories, scenes, datings, towns)))

    articles = [[each] for each in map(article_candidate, *read, towns, days)]
    chances = [each[None] for each in judge.weigh(HAS_EVENT, articles)]
    scores = list(map(score_of, stories, answers, chances))
    slots = judge.weigh(IS_EVENT, list(map(slot_candidates, stories, scenes, towns, days)))
    lineups = list(map(line_up, scores, slots))

    figures = judge.weigh(COUNTS_A_CROWD, list(map(figure_candidates, *read)))
    crowds = judge.weigh(IS_ATTENDANCE, list(map(crowd_candidates, stories, figures, lineups)))
    venues = judge.weigh(IS_VENUE, list(map(venue_candidates, *read, lineups)))
    planned = judge.weigh(IS_PLANNED, list(map(status_candidates, *read, lineups)))
    subjects = map(subject_of, *read)
    columns = (stories, scenes, subjects, scores, towns, days, lineups, crowds, venues, planned)
    return list(map(Findings, *columns))
