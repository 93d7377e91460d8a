"""Planned events whose day has passed with no report that they took place."""

from datetime import date

from nightdesk.core.dataset.actions import action
from nightdesk.core.dataset.blind import hidden_events
from nightdesk.core.dataset.dataset import Dataset
from nightdesk.core.dataset.duplicates import dismiss
from nightdesk.core.dataset.likeness import LIKELY
from nightdesk.core.dataset.matching import find_matches
from nightdesk.core.dataset.team_tags import with_team_tags
from nightdesk.core.records import Event
from nightdesk.core.store.candidates import dismissed, overdue_plans

_WORTH_A_LOOK = LIKELY - 3
"""A plan's day and forecast are often wrong, so less likeness will do."""


def follow_ups(dataset: Dataset, coder: str, today: date | None = None) -> list[Event]:
    """Latest first."""
    hidden, closed = hidden_events(dataset, coder), dismissed(dataset.store)
    return [
        event
        for event in overdue_plans(dataset.store, (today or date.today()).isoformat())
        if event.number not in hidden
        and _subject(event) not in closed
        and event.codebook in dataset.all_codebooks
    ]


def possible_outcomes(dataset: Dataset, coder: str, plan: Event) -> list[Event]:
    """Held or cancelled events that may be this plan, reported without a link to it."""
    codebook = with_team_tags(dataset.store, dataset.all_codebooks[plan.codebook])
    hidden = hidden_events(dataset, coder)
    return [
        match.event
        for match in find_matches(dataset, codebook, plan.values)
        if match.points >= _WORTH_A_LOOK
        and codebook.status(match.event.values) != "planned"
        and match.event.number not in hidden
    ]


def stop_following(dataset: Dataset, coder: str, plan: Event) -> None:
    """No news was found. It stays planned, and is never counted as held."""
    with action(dataset, coder, f"stop following up event {plan.number}") as closing:
        dismiss(closing, _subject(plan))


def _subject(plan: Event) -> str:
    return f"plan {plan.number}"
