"""Fictional articles and codings for tests."""

from datetime import date
from uuid import uuid4

from nightdesk.core.dataset.articles import add_article
from nightdesk.core.dataset.decisions import Decision, decide
from nightdesk.core.dataset.reviews import reviews_of
from nightdesk.core.records import (
    Article,
    PartialDate,
    Person,
    Place,
    Report,
    Review,
    Size,
    SuggestedReport,
    Suggestion,
)
from nightdesk.core.store.events import all_events
from nightdesk.core.store.suggestions import save_suggestion

SATURDAY = date(2026, 3, 14)
FRIDAY = PartialDate(2026, 3, 13)
COLUMBUS = Place(city="Columbus", region="OH", country="US", latitude=39.96, longitude=-83.0)
DAYTON = Place(city="Dayton", region="OH", country="US", latitude=39.76, longitude=-84.19)
SCHOOLS = ("Education", "For greater funding")
FILLER = "\n\n".join(
    f"This is fiction, paragraph {word}, in which the teachers and the lawmakers go on talking "
    f"about the {word} budget until the lights are put out."
    for word in ("alpha", "bravo", "charlie", "delta", "echo")
)


def story(crowd=400):
    return f"About {crowd} teachers marched to the Statehouse in Columbus on Friday.\n\n{FILLER}"


def article(dataset, title="Teachers march", text=None, published=SATURDAY, **more):
    url = f"https://gazette.example/{uuid4()}"
    text = text or f"Fiction: {uuid4()}."
    return add_article(dataset, Article(title, text, url, published, **more)).article_id


def protest(size=400, **changes):
    values = {"date": FRIDAY, "place": COLUMBUS, "tags": SCHOOLS, "status": "held"}
    values |= {"size": None if size is None else Size(size), **changes}
    return {name: value for name, value in values.items() if value is not None}


def attack(*names, **changes):
    victims = tuple(Person({"name": name, "types": ("journalist",)}) for name in names)
    return {"violations": ("killing",), "date": FRIDAY, "victims": victims} | changes


def decision(dataset, coder, article_id, *reports, sample=None, **more):
    """Each report is values, or values with the id of the event to link them to."""
    pairs = [each if isinstance(each, tuple) else (each, None) for each in reports]
    reviews = tuple(
        Review(
            codebook,
            coder,
            "confirmed",
            tuple(
                Report(values, event_id=event_id)
                for values, event_id in pairs
                if ("violations" in values) == (codebook == "attacks")
            ),
            sample=sample,
            article_id=article_id,
        )
        for codebook in dataset.codebooks
    )
    seen = tuple(review.id for review in reviews_of(dataset, article_id).values())
    return Decision(str(uuid4()), article_id, reviews, **{"seen": seen} | more)


def confirm(dataset, coder, article_id, *reports, **more):
    return decide(dataset, coder, decision(dataset, coder, article_id, *reports, **more))


def events(dataset, codebook="protests"):
    return sorted(all_events(dataset.store, codebook), key=lambda event: event.number)


def suggest(dataset, article_id, *reports, codebook="protests", **more):
    guessed = tuple(r if isinstance(r, SuggestedReport) else SuggestedReport(r) for r in reports)
    with dataset.store.write():
        save_suggestion(
            dataset.store, article_id, Suggestion(codebook, "test", 0.5, guessed, **more)
        )
