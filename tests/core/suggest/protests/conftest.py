"""A few stories, all fiction. Each costs a pass of the large model, so the tests share them."""

from datetime import date

import pytest

from nightdesk.core.codebook import load_codebooks
from nightdesk.core.records import Article
from nightdesk.core.suggest.heads import SHIPPED, heads_in

STORIES = {
    "march": (
        "Protesters march against police shooting",
        "DAYTON, Ohio — About 400 protesters marched to City Hall on Friday, demanding charges "
        "against an officer who shot a Black man.\n\nPolice arrested 12 people.",
    ),
    "planned": (
        "Climate protest planned",
        "Activists will hold a protest against climate change in Denver on Tuesday.",
    ),
    "round-up": (
        "Protests over immigration raids spread",
        "Protests against immigration raids spread on Friday.\n\nIn Boston, hundreds of protesters "
        "marched downtown.\n\nIn Seattle, about 50 demonstrators blocked a street.",
    ),
    "no town": (
        "Nurses picket for higher pay",
        "Dozens of nurses picketed outside the hospital on Thursday, demanding higher wages.",
    ),
    "cancelled": (
        "Organizers cancel protest",
        "A protest against the gun law planned for Sunday in Tulsa was canceled, organizers said.",
    ),
    "market": (
        "Stocks rally in March",
        "Shares rallied in New York on Friday as bond prices rose.",
    ),
    "sport": (
        "Hawks rally to win",
        "The Hawks rallied in the ninth inning to beat Toledo on Friday.",
    ),
}


@pytest.fixture(scope="session")
def stories():
    return {name: Article(*story, published=date(2026, 3, 14)) for name, story in STORIES.items()}


@pytest.fixture(scope="session")
def codebook():
    return load_codebooks()["protests"]


@pytest.fixture(scope="session")
def shipped():
    return heads_in(SHIPPED)["protests"]
