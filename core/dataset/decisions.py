"""What a coder's decision on an article does to the dataset."""

from collections.abc import Collection
from typing import Literal

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.actions import DatasetAction, action
from nightdesk.core.dataset.agreement import agree
from nightdesk.core.dataset.corrections import set_choice
from nightdesk.core.dataset.events import get_event
from nightdesk.core.dataset.reviews import make_stand, reviews_of
from nightdesk.core.dataset.rulings import keep_retracted
from nightdesk.core.records import Choice, Record, Review
from nightdesk.core.store import changesets, queue, reviews
from nightdesk.core.store.articles import unnamed
from nightdesk.core.store.changesets import read_cell
from nightdesk.core.store.events import number_of
from nightdesk.core.store.reviews import QuestionKind, questions_on
from nightdesk.core.text import counted

DecisionOutcome = Literal["saved", "repeated", "question", "disagreement", "conflict"]


class Decision(Record, frozen=True):
    request: str
    """Unique, so that sending it again after a crash does nothing twice."""
    article_id: int
    reviews: tuple[Review, ...]
    seen: tuple[int, ...] = ()
    """The reviews that stood when the coder opened the article."""
    settles: tuple[int, ...] = ()
    """The open questions that the coder saw."""
    stands: tuple[tuple[str, str], ...] = ()
    """Events and fields for which this article's value is to stand."""
    second_review: bool = False
    note: str | None = None
    """With a note, the reviews do not stand: they go to the partner as a question."""


def decide(dataset: Dataset, coder: str, decision: Decision) -> DecisionOutcome:
    """Save a decision. If it meets somebody else's, both are kept, for the two to settle."""
    for review in decision.reviews:
        for report in review.reports:
            # At a first login this waits for the gazetteer, which must not hold up the partner.
            dataset.codebook(review.codebook).standardised(report.values)
    with dataset.store.write():
        if changesets.is_done(dataset.store, decision.request):
            return "repeated"
        standing = reviews_of(dataset, decision.article_id)
        theirs = {name: each for name, each in standing.items() if each.how != "carried"}
        is_second = decision.second_review and bool(theirs)
        description = _description(dataset, decision, is_second)
        with action(dataset, coder, description, request=decision.request) as deciding:
            if decision.note is not None:
                _keep_aside(deciding, decision)
                return _ask(deciding, decision, "question")
            if is_second:
                return _second_review(deciding, decision, theirs)
            is_stale = any(review.id not in decision.seen for review in theirs.values())
            if is_stale or (theirs and _takes_back_a_split(dataset, coder, decision)):
                _keep_aside(deciding, decision)
                return _ask(deciding, decision, "conflict")
            keep_retracted(deciding, decision.article_id, standing.values())
            _stand(deciding, decision)
            return "saved"


def triage(dataset: Dataset, coder: str, skip: Collection[int], keep: Collection[int]) -> int:
    """Review by title alone. Gives the number skipped: any touched meanwhile are left alone."""
    with dataset.store.write():
        skipped = [each for each in skip if queue.is_untouched(dataset.store, each)]
        description = f"skip {counted(len(skipped), 'title')} and keep {len(keep)}"
        with action(dataset, coder, description) as triaging:
            for article_id in skipped:
                coded = reviews.standing_codebooks(dataset.store, article_id)
                for codebook in (name for name in dataset.codebooks if name not in coded):
                    make_stand(triaging, Review(codebook, coder, "title", article_id=article_id))
            for article_id in keep:
                triaging.set("kept", (article_id,), 1)
    return len(skipped)


def _takes_back_a_split(dataset: Dataset, coder: str, decision: Decision) -> bool:
    """A split makes no new review, so a form that was opened before it still has the old link."""
    store = dataset.store
    ids = (report.event_id for review in decision.reviews for report in review.reports)
    linked = {number_of(store, each) for each in ids if each}
    return any(
        change.cell == "link" and change.before in linked and change.after not in linked
        for latest in changesets.history(store, "article", [decision.article_id])[:1]
        if latest.coder != coder
        for change in changesets.changes_in(store, latest.id)
    )


def _stand(deciding: DatasetAction, decision: Decision) -> None:
    for review in decision.reviews:
        make_stand(deciding, review)
    for event_id, field in decision.stands:
        number = get_event(deciding.dataset, event_id).number
        set_choice(deciding, number, field, Choice(decision.article_id))
    _close_questions(deciding, decision)


def _second_review(
    deciding: DatasetAction, decision: Decision, first: dict[str, Review]
) -> DecisionOutcome:
    dataset = deciding.dataset
    agreed = True
    for review in decision.reviews:
        if earlier := first.get(review.codebook):
            second_id = reviews.insert_review(
                dataset.store, review, deciding.changeset_id, earlier.id
            )
            key = (decision.article_id, review.codebook)
            if read_cell(dataset.store, "standing", key)[1] is None:
                deciding.set("standing", key, [earlier.id, second_id])
            sides = ([report.values for report in each.reports] for each in (earlier, review))
            agreed &= agree(dataset.all_codebooks[review.codebook], *sides)
        else:
            make_stand(deciding, review)  # its codebook was off at the first review
    return "saved" if agreed else _ask(deciding, decision, "disagreement")


def _keep_aside(deciding: DatasetAction, decision: Decision) -> None:
    for review in decision.reviews:
        reviews.insert_review(deciding.dataset.store, review, deciding.changeset_id)


def _ask(deciding: DatasetAction, decision: Decision, kind: QuestionKind) -> QuestionKind:
    _close_questions(deciding, decision)
    question_id = deciding.dataset.store.insert(
        "questions",
        article_id=decision.article_id,
        changeset_id=deciding.changeset_id,
        kind=kind,
        note=unnamed(deciding.dataset.store, decision.article_id, decision.note or ""),
    )
    deciding.set("question", (question_id,), 1)
    return kind


def _close_questions(deciding: DatasetAction, decision: Decision) -> None:
    for question in questions_on(deciding.dataset.store, decision.article_id):
        if question.id in decision.settles:
            deciding.set("question", (question.id,), 0)


def _description(dataset: Dataset, decision: Decision, is_second: bool) -> str:
    if decision.note is not None:
        return f"ask about #{decision.article_id}"
    found = [
        counted(len(review.reports), dataset.all_codebooks[review.codebook].noun)
        for review in decision.reviews
        if review.reports
    ]
    verb = "settle" if decision.settles else "correct" if decision.seen else "confirm"
    verb = "second-code" if is_second else verb
    return f"{verb} #{decision.article_id}: {', '.join(found) or 'nothing here'}"
