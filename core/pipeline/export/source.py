"""Reads what an export holds. Only standing reviews come through, and names only if wanted."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook, Field, TagsKind
from nightdesk.core.codebook.dates import iso
from nightdesk.core.dataset import Dataset, sdg
from nightdesk.core.dataset.articles import article_key
from nightdesk.core.dataset.case_history import updates_by_attack
from nightdesk.core.dataset.event_values import date_in, people_in, with_rows
from nightdesk.core.dataset.events import get_event
from nightdesk.core.dataset.renames import Renames, latest_name, tag_fields
from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats.countlove import ARTICLE_EXTRAS, TAG_KINDS
from nightdesk.core.formats.entries import CitedUpdate, FileEntry, Rulings
from nightdesk.core.pipeline.export.redaction import Pseudonyms, Redaction
from nightdesk.core.records import Article, CaseUpdate, Person, Report, Review, Size, Values
from nightdesk.core.store import exports
from nightdesk.core.store.articles import get_article
from nightdesk.core.store.events import choices_of, merged_events, number_of
from nightdesk.core.store.exports import CaseSince, Coverage, CoveredEvent, Selection
from nightdesk.core.store.people import AMONG, APART, all_pair_rulings, last_name_given
from nightdesk.core.store.rulings import (
    case_states,
    case_updates,
    event_rulings,
    retraction_of,
    updated_people,
)
from nightdesk.core.store.tags import team_tags, term_counts


class ExportSource:
    """Use it inside one `store.read()`, so that the file shows one moment."""

    def __init__(
        self,
        dataset: Dataset,
        selection: Selection,
        *,
        with_names: bool,
        exact: bool = False,
        pseudonyms: Pseudonyms | None = None,
    ) -> None:
        self.dataset = dataset
        self.selection = selection
        self.with_names = with_names
        self._redaction = (
            None if with_names else Redaction(dataset, exact=exact, pseudonyms=pseudonyms)
        )
        self._hides_days = not (with_names or exact)
        self._renames = Renames.load(dataset.store)
        self._merged_into = merged_events(dataset.store)
        self._event_rulings = event_rulings(dataset.store)

    @property
    def withheld(self) -> int:
        return self._redaction.withheld if self._redaction else 0

    @property
    def coarsened(self) -> bool:
        return self._redaction is not None and self._redaction.coarsened

    def is_safe_tag(self, tag: str) -> bool:
        return self._redaction is None or self._redaction.is_safe_tag(tag)

    def is_safe_prose(self, text: str) -> bool:
        return self._redaction is None or not self._redaction.names_in_full(text)

    def is_safe_id(self, event_id: str) -> bool:
        return self._redaction is None or self._redaction.is_safe_id(event_id)

    def events(self, codebook: Codebook) -> Iterator[CoveredEvent]:
        """Each with all its sources and none of its reports, as a tidy table has it.

        They come by date. Where the days are withheld, the order must not tell of them.
        """
        events = self._events_by_date(codebook)
        if not (codebook.people_field and self._hides_days):
            return events

        def month_and_id(covered: CoveredEvent) -> tuple[str, str, int]:
            event, date = covered.event, date_in(codebook, covered.event.values)
            return (date and iso(date)) or "", event.id, event.number

        return iter(sorted(events, key=month_and_id))

    def linked_events(self, codebook: Codebook) -> Iterator[CoveredEvent]:
        """Each with all its reports and URLs, and no titles."""
        for covered in exports.covered_events(self.dataset.store, codebook.name, self.selection):
            untitled = tuple(replace(each, title="") for each in covered.coverage)
            yield self._redacted(codebook, covered, untitled)

    def tags(self, codebook: Codebook) -> dict[str, list[str]]:
        """The tags in use, by kind, most used first."""
        store = self.dataset.store
        ruled = {name: tag.kind for name, tag in team_tags(store).items() if tag.kind}
        by_kind: dict[str, list[str]] = {kind: [] for kind in TAG_KINDS}
        for name in tag_fields(codebook)[:1]:
            kind = codebook.field(name).kind
            for tag in filter(self.is_safe_tag, term_counts(store, name)):
                if isinstance(kind, TagsKind):
                    by_kind[ruled.get(tag) or kind.kind_of(tag)].append(tag)
        return by_kind

    def linked_articles(
        self, codebook: Codebook
    ) -> Iterator[tuple[Article, list[tuple[int, Report]]]]:
        """Articles without their text, each with its reports of the chosen events, by number."""
        store = self.dataset.store
        chosen = exports.event_numbers(store, codebook.name, self.selection)
        for article, (review,) in exports.coded_articles(
            store, codebook.name, self.selection, with_text=False
        ):
            kept = {key: article.extras[key] for key in ARTICLE_EXTRAS if key in article.extras}
            article = replace(article, extras=kept)
            linked = [(chosen.get(self._event_id(each)), each) for each in review.reports]
            yield (
                self._redaction.article(article) if self._redaction else article,
                [(number, report) for number, report in linked if number],
            )

    def entries(self, codebook: str | None = None) -> Iterator[FileEntry]:
        """For a full copy: whole articles, under today's tags, people and events.

        In a copy of everything, the last has the updates of those whom no article lists.
        """
        waiting, last = self._updates_by_code(), None
        for entry in self._entries(codebook, waiting):
            if last:
                yield last
            last = entry
        if last and codebook is None and self.selection == Selection():
            unlisted = (
                replace(self._cited(update), unlisted=Person({"name": name} if name else {}, code))
                for code, updates in sorted(waiting.items())
                for name in [last_name_given(self.dataset.store, code)]
                for update in updates
            )
            last = replace(last, updates=(*last.updates, *unlisted))
        if last:
            yield last

    def _entries(
        self, codebook: str | None, waiting_updates: dict[str, list[CaseUpdate]]
    ) -> Iterator[FileEntry]:
        store = self.dataset.store
        ruled_on = {*exports.events_with_choices(store), *self._event_rulings}
        absorbed = defaultdict(list)
        for old_id in sorted(self._merged_into):
            absorbed[latest_name(self._merged_into, old_id)].append(old_id)
        tags = tuple(
            replace(tag, retired=tag.retired or bool(tag.replaced_by))
            for _, tag in sorted(team_tags(store).items())
        )
        for article, current, written in self._as_reviewed(codebook):
            reviews = tuple(map(self._current, written))
            if codebook:
                reviews = tuple(map(self._without_retracted, reviews))
            rulings = {
                event_id: self._rulings(review, event_id, tuple(absorbed.get(event_id, ())))
                for review in reviews
                for report in review.reports
                if (event_id := report.event_id or "") in ruled_on or event_id in absorbed
            }
            copy_of = {
                review.codebook: article_key(get_article(store, review.source_article_id))
                for review in reviews
                if review.source_article_id
            }
            yield FileEntry(
                "",
                article,
                reviews,
                True,
                copy_of=copy_of,
                rulings=rulings,
                tags=tags,
                current=current,
                retraction=retraction_of(store, article.id),
                updates=self._take_updates(waiting_updates, reviews, rulings),
            )
            tags = ()

    def _events_by_date(self, codebook: Codebook) -> Iterator[CoveredEvent]:
        sizes = [field for field in codebook.fields if field.kind.is_forecast]
        chosen = (self.dataset.store, codebook.name, self.selection)
        cases = self._cases() if codebook.people_field else {}
        for covered, sources in zip(
            exports.covered_events(*chosen), exports.citations(*chosen), strict=True
        ):
            covered = replace(_with_forecasts(codebook, sizes, covered), sources=sources)
            event = covered.event
            if event.id in self._event_rulings:
                covered = replace(covered, ruling=self._event_rulings[event.id])
            if rows := codebook.people(event.values):
                own = (cases.get((event.number, row.code or ""), CaseSince()) for row in rows)
                covered = replace(covered, cases=tuple(own))
            if self.with_names and codebook.people_field and len(covered.coverage) > 1:
                covered = replace(covered, citing=self._citing(codebook, covered))
            yield self._redacted(codebook, covered, ())

    def _cases(self) -> dict[tuple[int, str], CaseSince]:
        """By event number and victim."""
        states, updates = case_states(self.dataset.store), updates_by_attack(self.dataset)
        return {
            key: CaseSince(states.get(key, ()), updates.get(key, ())) for key in {*states, *updates}
        }

    def _updates_by_code(self) -> dict[str, list[CaseUpdate]]:
        """Under the codes that the rows of a full copy have."""
        store = self.dataset.store
        codes = {*map(self._renames.person, updated_people(store))}
        counted_as = {code: under for (_, code), under in self._inferred.items()} if codes else {}
        found = defaultdict(list)
        for update in case_updates(store, codes):
            code = counted_as.get(update.code) or update.code
            found[code].append(replace(update, code=code))
        return found

    def _take_updates(
        self,
        waiting: dict[str, list[CaseUpdate]],
        reviews: tuple[Review, ...],
        rulings: dict[str, Rulings],
    ) -> tuple[CitedUpdate, ...]:
        """A person's updates go out with the first article that lists them."""
        if not waiting:
            return ()
        reports = (report for review in reviews for report in review.reports)
        rows = [row for report in reports for row in people_in(report.values)]
        rows += (row for each in rulings.values() for row in each.people)
        return tuple(self._cited(each) for row in rows for each in waiting.pop(row.code or "", ()))

    def _cited(self, update: CaseUpdate) -> CitedUpdate:
        store, cited = self.dataset.store, update.article_id
        if cited is None:
            return CitedUpdate(update)
        return CitedUpdate(update, get_article(store, cited), retraction_of(store, cited))

    def _without_retracted(self, review: Review) -> Review:
        """For a format that has no way to say that an event is retracted."""
        counted = (r for r in review.reports if get_event(self.dataset, r.event_id or "").articles)
        return replace(review, reports=tuple(counted))

    def _as_reviewed(
        self, codebook: str | None
    ) -> Iterator[tuple[Article, Article | None, list[Review]]]:
        """Each version that reviews saw, the current one if that is another, and those reviews."""
        store = self.dataset.store
        for article, written in exports.coded_articles(store, codebook, self.selection):
            for version in dict.fromkeys(review.version for review in written):
                reviews = [review for review in written if review.version == version]
                if version == article.version:
                    yield article, None, reviews
                else:
                    yield get_article(store, article.id, version), article, reviews

    def _redacted(
        self, codebook: Codebook, whole: CoveredEvent, shown: tuple[Coverage, ...]
    ) -> CoveredEvent:
        covered = replace(whole, coverage=shown)
        if self._redaction is None:
            return covered
        return self._redaction.event(codebook, covered, [c.article_id for c in whole.coverage])

    def _citing(self, codebook: Codebook, covered: CoveredEvent) -> dict[str, Coverage]:
        """The oldest article with a URL and the person's name as it goes out, if there is one."""
        people = {code: row for row in codebook.people(covered.event.values) for code in row.codes}
        best: dict[str, tuple[tuple[bool, bool, bool], Coverage]] = {}
        for each in covered.coverage:
            for row in codebook.people(each.report.values):
                if (person := people.get(self._renames.person(row.code or ""))) and person.code:
                    merit = (bool(row.name), bool(each.url), row.name == person.name)
                    if person.code not in best or merit > best[person.code][0]:
                        best[person.code] = (merit, each)
        return {code: coverage for code, (_, coverage) in best.items()}

    @cached_property
    def _inferred(self) -> dict[tuple[str, str], str | None]:
        """By event and code, the code that a row is counted under where that is another."""
        return {
            (event.id, code): row.code
            for event in exports.events_with_inferred_people(self.dataset.store)
            for row in people_in(event.values)
            for code in row.also
        }

    @cached_property
    def _ruled(self) -> dict[tuple[str | None, int], set[str]]:
        """By code and ruling, the lower codes that it holds for."""
        counted_as = {code: under for (_, code), under in self._inferred.items()}
        ruled: defaultdict[tuple[str | None, int], set[str]] = defaultdict(set)
        for one, other, ruling in all_pair_rulings(self.dataset.store):
            codes = map(self._renames.person, (one, other))
            lower, higher = sorted(counted_as.get(code) or code for code in codes)
            ruled[higher, ruling] |= {lower} - {higher}
        return ruled

    def _as_counted(self, event_id: str, values: Values) -> Values:
        """Ids in a file are final, so each row goes out under the one that it is counted under."""

        def counted(row: Person) -> Person:
            code = self._inferred.get((event_id, row.code or ""), row.code)
            apart, among = (sorted(self._ruled.get((code, each), ())) for each in (APART, AMONG))
            return Person(row.values, code, apart=tuple(apart), among=tuple(among))

        return with_rows(values, counted)

    def _event_id(self, report: Report) -> str:
        return latest_name(self._merged_into, report.event_id or "")

    def _current(self, review: Review) -> Review:
        if review.codebook not in self.dataset.all_codebooks:
            raise NightdeskError(
                f"#{review.article_id} is coded under the codebook {review.codebook!r}. "
                f"Put codebooks/{review.codebook}.toml back beside the database."
            )
        if not review.reports:
            return review
        codebook = self.dataset.all_codebooks[review.codebook]
        reports = tuple(
            replace(
                each,
                values=self._as_counted(event_id, self._renames.apply(codebook, each.values)),
                event_id=event_id,
            )
            for each in review.reports
            for event_id in [self._event_id(each)]
        )
        return replace(review, reports=reports)

    def _rulings(self, review: Review, event_id: str, merged: tuple[str, ...]) -> Rulings:
        store = self.dataset.store
        choices = choices_of(store, number_of(store, event_id) or 0)
        own = {name: each.value for name, each in choices.items() if each.article_id is None}
        known = {name: value for name, value in own.items() if value is not None}
        renamed = self._renames.apply(self.dataset.all_codebooks[review.codebook], known)
        stands = [name for name, each in choices.items() if each.article_id == review.article_id]
        corrected = dict(sorted((own | renamed).items()))
        return Rulings(corrected, tuple(sorted(stands)), merged, self._event_rulings.get(event_id))


def sdg_table(dataset: Dataset, selection: Selection) -> sdg.SdgTable:
    events = exports.selected_events(dataset.store, sdg.CODEBOOK, selection)
    return sdg.sdg_table(dataset.all_codebooks[sdg.CODEBOOK], events)


def _with_forecasts(codebook: Codebook, sizes: list[Field], covered: CoveredEvent) -> CoveredEvent:
    """A forecast is a size from a report of a plan, or one set on an event that was not held."""
    event = covered.event
    reports = (each.report.values for each in covered.coverage)
    plans = [values for values in reports if codebook.status(values) != "held"]
    is_held = codebook.status(event.values) == "held"
    if is_held and not plans:
        return covered
    values, forecasts = dict(event.values), {}
    for field in sizes:
        own = None if is_held else values.pop(field.name, None)
        expected = [own] if own else [plan[field.name] for plan in plans if field.name in plan]
        size = field.kind.combine(expected) if expected else None
        if isinstance(size, Size) and size.number is not None:
            forecasts[field.name] = size.number
    return CoveredEvent(replace(event, values=values), covered.coverage, forecasts)
