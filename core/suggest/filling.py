"""Fills in each likely anchor's drafts: asks the questions, then weighs each field's candidates."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from nightdesk.core.codebook import (
    Codebook,
    DateKind,
    Field,
    NumberKind,
    PlaceKind,
    SizeKind,
    StatusKind,
    TagsKind,
    TextKind,
)
from nightdesk.core.records import Place, Value
from nightdesk.core.suggest import stated_values as stated
from nightdesk.core.suggest.drafts import Anchor, Candidate, Draft, Odds
from nightdesk.core.suggest.labels import country_key, is_same_value
from nightdesk.core.suggest.option_values import (
    IS_OPTION,
    IS_STATUS,
    option_candidates,
    options_of,
    with_cancellation,
)
from nightdesk.core.suggest.questions import ask, question_for
from nightdesk.core.suggest.reader import Reader
from nightdesk.core.suggest.reading import Mention
from nightdesk.core.suggest.tag_values import IS_SET, tag_candidates
from nightdesk.core.suggest.town_days import drafts_by_day, one_crowd_each
from nightdesk.core.suggest.weighing import Design, Rivals, Weigher
from nightdesk.core.text import fold

IsRight = Callable[[Field, Value | None, Value | None], bool]

GROUP_COLUMNS = ("name", "keywords", "size")
"""These come with the person or group, as they do when a coder types "12 students"."""
_STATED = {
    DateKind: (stated.date_candidates, stated.IS_DATE),
    PlaceKind: (stated.place_candidates, stated.IS_PLACE),
    SizeKind: (stated.amount_candidates, stated.IS_AMOUNT),
    NumberKind: (stated.amount_candidates, stated.IS_AMOUNT),
    TextKind: (stated.text_candidates, stated.IS_TEXT),
}


@dataclass(frozen=True)
class Filler:
    codebook: Codebook
    reader: Reader
    weigher: Weigher

    def drafts(self, anchors: Sequence[Anchor]) -> list[Draft]:
        """With every field but the people. The day comes first, since a town may have several."""
        codebook = self.codebook
        asked = [f for f in codebook.fields if not (f.fields and f.name == codebook.anchor)]
        self._ask(anchors, {field.name: question_for(codebook, field) for field in asked})
        drafts = [Draft(anchor, report=next(iter(anchor.reports), None)) for anchor in anchors]
        _lend_reports(drafts)
        if day := codebook.date_field:
            self._fill(drafts, day, day.name)
            drafts = [each for draft in drafts for each in drafts_by_day(draft, day.name)]
        for field in codebook.fields:
            if field is not day and not field.fields:
                self._fill(drafts, field, field.name)
                if isinstance(field.kind, SizeKind):
                    one_crowd_each(drafts, field.name)
        return drafts

    def fill_columns(self, drafts: Sequence[Draft], people: Field) -> None:
        """For drafts whose anchors are people. A column that follows the event's stays blank."""
        columns = {
            f"{people.name}.{column.name}": column
            for column in people.fields
            if column.name not in GROUP_COLUMNS and not column.defaults_to
        }
        questions = {path: question_for(self.codebook, c, True) for path, c in columns.items()}
        self._ask([draft.anchor for draft in drafts], questions)
        for path, column in columns.items():
            self._fill(drafts, column, path)

    def _ask(self, anchors: Sequence[Anchor], questions: dict[str, str]) -> None:
        asked = [(a, path, each) for a in anchors for path, each in questions.items() if each]
        ask(asked, self.reader)

    def _fill(self, drafts: Sequence[Draft], field: Field, path: str) -> None:
        if not drafts:
            return
        kind, is_right = type(field.kind), is_same_value
        if kind is TagsKind:
            candidates = tag_candidates(drafts, field, path, self.reader, self.weigher)
            design = IS_SET
        elif field.kind.options:
            texts = [f"{each.label}. {each.definition}".strip(". ") for each in options_of(field)]
            meanings = self.reader.embed(texts)
            candidates = [
                option_candidates(d, field, path, meanings, self.weigher.precedents(d.story, path))
                for d in drafts
            ]
            design = IS_STATUS if kind is StatusKind else IS_OPTION
        elif path == self.codebook.anchor:
            candidates = [stated.venue_candidates(draft, field, path) for draft in drafts]
            design, is_right = stated.IS_TEXT, _is_same_venue
        else:
            if kind is PlaceKind:
                countries = [stated.country_candidates(draft, field, path) for draft in drafts]
                name = f"{path} country"
                self._weigh(drafts, field, name, stated.IS_COUNTRY, countries, _is_same_country)
                is_right = _is_same_area
            propose, design = _STATED[kind]
            candidates = [propose(draft, field, path) for draft in drafts]
        self._weigh(drafts, field, path, design, candidates, is_right)
        for draft in drafts if kind is StatusKind else ():
            draft.odds[path] = with_cancellation(draft, draft.odds[path])

    def _weigh(
        self,
        drafts: Sequence[Draft],
        field: Field,
        name: str,
        design: Design,
        candidates: Sequence[Sequence[Candidate]],
        is_right: IsRight,
    ) -> None:
        asked = []
        for draft, rivals in zip(drafts, candidates, strict=True):
            wanted = draft.wanted(name)
            right = wanted and [is_right(field, c.value, wanted.get(field.name)) for c in rivals]
            asked.append(Rivals(draft.story, [each.features for each in rivals], right or None))
        weighed = self.weigher.weigh(f"{name} {field.kind.name}", design, asked)
        for draft, rivals, chances in zip(drafts, candidates, weighed, strict=True):
            totals: dict[Value | None, float] = defaultdict(float)
            mentions: dict[Value | None, Sequence[Mention]] = {}
            for candidate, chance in zip(rivals, chances, strict=True):
                totals[candidate.value] += chance
                mentions.setdefault(candidate.value, candidate.mentions)
            draft.odds[name] = Odds(dict(totals), mentions)


def _lend_reports(drafts: Sequence[Draft]) -> None:
    """A story's only event teaches the fields' heads even if none of its people was found."""
    by_story = defaultdict(list)
    for draft in drafts:
        by_story[draft.story].append(draft)
    for story, (first, *others) in by_story.items():
        is_lost = first.anchor.somebody and not any(each.report for each in (first, *others))
        if is_lost and story.reports and len(story.reports) == 1:
            first.report = story.reports[0]


def _is_same_country(field: Field, given: Value | None, wanted: Value | None) -> bool:
    return country_key(given) == country_key(wanted)


def _is_same_area(field: Field, given: Value | None, wanted: Value | None) -> bool:
    """Where there is no town, a region must not be made up either."""
    has_region = isinstance(wanted, Place) and bool(wanted.city or wanted.region)
    is_made_up = isinstance(given, Place) and bool(given.region) and not has_region
    return is_same_value(field, given, wanted) and not is_made_up


def _is_same_venue(field: Field, given: Value | None, wanted: Value | None) -> bool:
    ours, theirs = (fold(p.venue or "") if isinstance(p, Place) else "" for p in (given, wanted))
    return ours == theirs or bool(ours and theirs and (ours in theirs or theirs in ours))
