"""Every article here is fiction."""

from datetime import date

import pytest

from nightdesk.core.codebook import load_codebooks
from nightdesk.core.records import Article
from nightdesk.core.suggest.heads import SHIPPED, heads_in

STORIES = {
    "arrest": (
        "Police arrest journalist who covered land protests",
        "Police in Kampala arrested journalist Amina Okello on Tuesday, days after she reported "
        "on protests against land evictions in Uganda.",
        "Ms Okello, 34, was taken from her home and is being held without charge. She has not "
        "been allowed to see a lawyer.",
        '"This is an attack on press freedom," said Peter Lwanga, a spokesman for the editors.',
    ),
    "killing": (
        "Gunmen kill union leader in Colombia",
        "Trade union leader Hernán Ortega was shot dead by gunmen in Cali on March 3, the third "
        "unionist murdered in Colombia this year.",
        "Ortega, who led the sugar workers' union, had received death threats from an armed "
        "group. He was killed outside his home.",
    ),
    "group": (
        "Twelve activists detained in Minsk",
        "Riot police detained 12 activists in Minsk on Friday as they gathered to demand the "
        "release of political prisoners in Belarus, a human rights group said.",
        "The activists were beaten in custody, and none has been named.",
    ),
    "march": (
        "Teachers march for school funding",
        "Hundreds of teachers marched to the Statehouse in Columbus on Friday, asking lawmakers "
        "to restore the education budget.",
        '"Our classes are too big," said Dana Whitfield, who teaches in Dayton.',
    ),
    "sport": (
        "Hawks' attack kills off Dayton",
        "The Columbus Hawks beat Dayton 4-0 on Saturday, after striker Leo Marsh shot twice from "
        "close range. The defenders had a quiet afternoon, their coach said.",
    ),
}


@pytest.fixture(scope="session")
def attacks():
    return load_codebooks()["attacks"]


@pytest.fixture(scope="session")
def shipped():
    return heads_in(SHIPPED)["attacks"]


@pytest.fixture(scope="session")
def readings(reader):
    articles = [
        Article(title, "\n\n".join(paragraphs), published=date(2026, 3, 14))
        for title, *paragraphs in STORIES.values()
    ]
    return dict(zip(STORIES, reader.read(articles), strict=True))
