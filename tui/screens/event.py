"""One event: its verdict, values, victims and reports. Each correction can be undone."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from nightdesk.core.codebook import Context, Field
from nightdesk.core.codebook.dates import as_date
from nightdesk.core.codebook.kinds.people import describe
from nightdesk.core.dataset import corrections
from nightdesk.core.dataset.event_values import date_in, place_in
from nightdesk.core.dataset.events import ReportedValue, event_details, get_event, hidden_events
from nightdesk.core.dataset.loose_ends import lookalikes_in
from nightdesk.core.dataset.matching import find_matches
from nightdesk.core.dataset.person_rulings import rows_of, split_person
from nightdesk.core.dataset.renames import tag_fields
from nightdesk.core.dataset.search import Search
from nightdesk.core.desk.inputs import readings
from nightdesk.core.desk.known import recent_values, tag_context
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Person, Value
from nightdesk.core.store.events import SourceReport
from nightdesk.core.text import counted, fold
from nightdesk.tui.actions import Action, numbered
from nightdesk.tui.guard import Weight
from nightdesk.tui.screens import rulings
from nightdesk.tui.screens.base import Desk
from nightdesk.tui.screens.history import HistoryScreen
from nightdesk.tui.screens.listing import TableScreen
from nightdesk.tui.text import Part, fit, joined, line
from nightdesk.tui.themes import KEY, QUIET, UNSURE, WARNING
from nightdesk.tui.widgets.events import (
    colour_of,
    event_heading,
    event_line,
    person_line,
    values_line,
)
from nightdesk.tui.widgets.prompt import Pick, Prompt
from nightdesk.tui.widgets.reports import (
    DOT,
    VERDICTS,
    Reports,
    article_line,
    ruling_line,
    status_line,
)
from nightdesk.tui.widgets.table import Column

Row = Field | Person | SourceReport
MOST_VERSIONS = 9
MOST_NOTES = 2
MOST_QUOTED = 6
"""Reports, among all the versions of a value."""


class EventScreen(TableScreen[Row]):
    columns = (Column(), Column(grows=True), Column(right=True))
    detail_lines = 5
    fits_its_rows = True

    def __init__(self, desk: Desk, number: int) -> None:
        super().__init__(desk)
        self._number, self._reports = number, Reports(self.dataset)
        self.account = event_details(self.dataset, self.sitting.coder, number)
        self._lookalike: dict[str, str] = {}

    def load(self) -> Sequence[Row]:
        self.when_empty = "No report of this event stands any more."
        try:
            self.account = account = event_details(self.dataset, self.sitting.coder, self._number)
        except NightdeskError as error:  # the partner has since added a blind coding
            self.when_empty = str(error)
            return []
        event, codebook = account.event, account.codebook
        self.heading = f"{codebook.noun.capitalize()} {event.number} · {event.backing}"
        pairs = lookalikes_in(self.dataset, event)
        self._lookalike = {pair.newer.code: pair.older.name for pair in reversed(pairs)}
        fields = sorted(codebook.fields, key=lambda field: bool(field.fields))
        return [*fields, *codebook.people(event.values), *account.sources] * event.is_reported

    def above(self, width: int) -> Iterator[Part]:
        if not self.rows:
            return
        account = self.account
        ruling, verdict = account.ruling, account.event.verdict
        if ruling and ruling.verdict == verdict:
            later = account.reports_since_ruling
            since: Part = (f"{counted(later, 'report')} since" if later else "", UNSURE)
            yield line(ruling_line(ruling), DOT if later else "", since)
        elif verdict == "retracted":
            yield line(VERDICTS[verdict], (": every article that reports it is retracted.", QUIET))
        else:
            yield line(VERDICTS[verdict], (": nobody has verified or retracted it.", QUIET))
        for source in [each for each in account.sources if each.report.note][-MOST_NOTES:]:
            yield fit(
                line((f"Note on #{source.article_id}: ", UNSURE), source.report.note or ""), width
            )
        yield ""

    def cells(self, row: Row) -> Sequence[Part]:
        account = self.account
        if isinstance(row, Field):
            return self._field_cells(row)
        if isinstance(row, Person):
            alike = self._lookalike.get(row.code or "")
            notes: list[Part] = [
                (f"may be {alike}" if alike else "", UNSURE),
                status_line(account.status(row)),
            ]
            return "", person_line(self._people_field, row), joined(DOT, notes)
        article = self._reports.article(row)
        differing = ", ".join(field.label for field in account.departures(row))
        marks: list[Part] = [("note" if row.report.note else "", QUIET)]
        marks += [
            ("retracted", WARNING) if row.retracted else (differing and f"≠ {differing}", UNSURE)
        ]
        day = f"  report {article.published or ''}"
        return (day, QUIET), article_line(article), joined(DOT, marks)

    def detail_heading(self, row: Row) -> Part:
        if isinstance(row, SourceReport):
            return f"What #{row.article_id} reports"
        return f"As reported: {row.label if isinstance(row, Field) else describe(row)}"

    def detail(self, row: Row, width: int) -> Iterator[Part]:
        account, reports = self.account, self._reports
        if isinstance(row, SourceReport):
            yield values_line(account.codebook, row.report.values)
            yield from reports.about(row)
            yield from reports.evidence(row, account.codebook, width)
        elif isinstance(row, Person):
            for source, each in rows_of(account.sources, row)[:MOST_VERSIONS]:
                yield line(
                    person_line(self._people_field, each), (f"  #{source.article_id}", QUIET)
                )
                yield from reports.quote(source, self._people_field, width, each)
        else:
            yield from self._versions_detail(row, width)

    def actions(self) -> list[Action]:
        if not self.rows:
            return super().actions()
        row, fields = self.row, self.account.codebook.fields
        if isinstance(row, Field):
            own = self._field_actions(row)
        else:
            own = (
                self._person_actions(row) if isinstance(row, Person) else self._report_actions(row)
            )
        on_a_value = partial(
            _refuse, "Move up to one of the event's values, or reopen the article."
        )
        return [
            *own,
            Action("rule", self._rule, "verify or retract"),
            Action("merge", self._merge, "merge", words="merge with another event"),
            Action("undo", self.undo, "undo", Weight.REACHING),
            Action("history", self._history, "history"),
            *(
                Action(f"field.{f.name}", partial(self._edit, f), words=f"edit the {f.label}")
                for f in fields
                if not f.fields
            ),
            Action("edit", on_a_value),
            Action(
                "split", partial(_refuse, "Move down to the report that is about another event.")
            ),
            *super().actions(),
        ]

    # A value

    def _field_cells(self, field: Field) -> Sequence[Part]:
        account = self.account
        value, choice = account.event.values.get(field.name), account.choices.get(field.name)
        shown = field.kind.brief(value) if field.fields and value else field.kind.show(value)
        versions = len(account.versions(field))
        notes = [f"≠ {versions} versions"] * (versions > 1)
        if choice:
            notes.append(f"as in #{choice.article_id}" if choice.article_id else "edited")
        return (
            line((f"{self.key(f'field.{field.name}'):2}", KEY), (field.label, QUIET)),
            (shown, colour_of(field)) if shown else ("not stated", QUIET),
            (" · ".join(notes), UNSURE),
        )

    def _versions(self, field: Field) -> list[ReportedValue]:
        return self.account.versions(field)[:MOST_VERSIONS]

    def _versions_detail(self, field: Field, width: int) -> Iterator[Part]:
        versions, keys = self._versions(field), self.desk.keymap.keys(self.context, "option")
        if not versions:
            yield "No report gives it.", QUIET
        for index, version in enumerate(versions):
            ids = " ".join(f"#{each}" for each in version.article_ids[:4])
            more = len(version.article_ids) - 4
            yield line(
                ("".join(keys[index : index + 1]) + " ", KEY),
                (field.kind.show(version.value), colour_of(field)),
                (f"  {ids}" + (f" and {more} more" if more > 0 else ""), QUIET),
            )
            quoted = version.article_ids[: max(1, MOST_QUOTED // len(versions))]
            for source in (each for each in self.account.sources if each.article_id in quoted):
                yield from self._reports.quote(source, field, width)

    def _field_actions(self, field: Field) -> list[Action]:
        versions, is_chosen = self._versions(field), field.name in self.account.choices
        takes = numbered(
            lambda index: self._follow(field, versions[index].article_ids[0]),
            [f"take {field.kind.show(each.value)}" for each in versions],
            Weight.DECIDING,
        )
        if len(takes) > 1:
            takes[0] = replace(takes[0], hint="or 2…: take that version")
        edit = partial(self._edit, field)
        return [
            Action("open", edit, "" if field.fields else "edit", words=f"edit the {field.label}"),
            Action("edit", edit),
            *takes,
            Action("clear", partial(self._set, field, None), weight=Weight.DECIDING),
            Action(
                "remove",
                partial(self._follow, field, None),
                "as reported" * is_chosen,
                Weight.DECIDING,
                "let the reports decide",
            ),
        ]

    def _edit(self, field: Field) -> None:
        _refuse_people(field)
        self.go_to(self.rows.index(field))
        codebook, values = self.account.codebook, self.account.event.values
        is_tags = field.name in tag_fields(codebook)
        context = tag_context(self.dataset, codebook) if is_tags else self._typing_context()
        recent = recent_values(self.dataset, codebook, field) if is_tags else ()

        def picks(text: str) -> list[Pick]:
            found = readings(field, values.get(field.name), text, context, recent)
            return [Pick(each.label, partial(self._set, field, each.value)) for each in found]

        hint = f"Type {field.kind.hint}."
        self.prompt = Prompt(field.label, picks, hint=hint, weight=Weight.DECIDING)

    def _typing_context(self) -> Context:
        """Dates count from the first article's publication or, without one, the event's day."""
        codebook, values = self.account.codebook, self.account.event.values
        article, date = self._reports.article(self.account.sources[0]), date_in(codebook, values)
        return Context(
            today=article.published or (as_date(date) if date else None) or article.crawled,
            planned=codebook.status(values) != "held",
            near=place_in(codebook, values),
        )

    def _set(self, field: Field, value: Value | None) -> None:
        _refuse_people(field)
        self.reload()  # after a conflict too, to show what the partner did
        seen, coder = self.account.event, self.sitting.coder
        corrections.edit_event(self.dataset, coder, seen, field.name, value)
        self.desk.say(f"Changed the {field.label}.")

    def _follow(self, field: Field, article_id: int | None) -> None:
        if not (article_id or field.name in self.account.choices):
            raise NightdeskError(f"The {field.label} is as reported already.")
        self.reload()
        seen, coder = self.account.event, self.sitting.coder
        corrections.follow_article(self.dataset, coder, seen, field.name, article_id)
        self.desk.say(
            f"The {field.label} now follows {f'#{article_id}' if article_id else 'the reports'}."
        )

    # A victim

    @property
    def _people_field(self) -> Field:
        field = self.account.codebook.people_field
        assert field, "only such a codebook has rows of people"
        return field

    def _person_actions(self, person: Person) -> list[Action]:
        sources = self.account.sources
        first = next((source for source, _ in rows_of(sources, person)), sources[0])
        return [
            Action("person", partial(rulings.open_page, self, person), "their page"),
            Action("update", rulings.CaseUpdating(self, person).start, "update"),
            Action(
                "open",
                partial(self.desk.open_article, first.article_id),
                "article",
                words="reopen the article",
            ),
            Action(
                "merge",
                partial(rulings.ask_who_else, self, person, [self.account.event]),
                "merge person",
                words="merge with another person",
            ),
            Action(
                "split",
                partial(self._tell_apart, person),
                "tell apart",
                words="say that one report means somebody else",
            ),
        ]

    def _tell_apart(self, person: Person) -> None:
        rows, number = rows_of(self.account.sources, person), self.account.event.number

        def split(source: SourceReport, row: Person) -> None:
            split_person(self.dataset, self.sitting.coder, number, source.report_id, row.code or "")
            self.done(f"The row in #{source.article_id} now counts as somebody else.")

        def picks(text: str) -> list[Pick]:
            return [
                Pick(label, partial(split, source, row))
                for source, row in reversed(rows)
                if fold(text) in fold(label := f"{describe(row)}  in #{source.article_id}")
            ]

        hint = "Type part of a name, or an article's number."
        self.prompt = Prompt("somebody else is", picks, hint=hint, weight=Weight.DECIDING)

    # A report

    def _report_actions(self, source: SourceReport) -> list[Action]:
        retract = partial(rulings.ask_to_retract, self, source.article_id)
        return [
            Action(
                "open",
                partial(self.desk.open_article, source.article_id),
                "article",
                words="reopen the article",
            ),
            Action("split", partial(self._split_off, source), "split off", Weight.DECIDING),
            Action(
                "retract", retract, "reinstate article" if source.retracted else "retract article"
            ),
        ]

    def _split_off(self, source: SourceReport) -> None:
        number, coder = self.account.event.number, self.sitting.coder
        new = corrections.split_report(self.dataset, coder, number, source.report_id)
        self.done(f"The report of #{source.article_id} is now {event_heading(new)}.")

    # The event

    def _rule(self) -> None:
        rulings.ask_for_verdict(self, self.account.event)

    def _merge(self) -> None:
        """Lists the events that are alike, or what a search finds. The older number is kept."""
        dataset, coder, event = self.dataset, self.sitting.coder, self.account.event
        search, hidden = Search(dataset, coder), hidden_events(dataset, coder)
        matches = find_matches(dataset, self.account.codebook, event.values)

        def merge(other: int) -> None:
            kept, duplicate = sorted((event.number, other))
            merged = corrections.merge_events(dataset, coder, duplicate, kept)
            self.done(f"Merged event {duplicate} into {event_heading(merged)}.")

        def picks(text: str) -> list[Pick]:
            alike = [each.event.number for each in matches]
            numbers = search.find(text, most_articles=0).events if text.strip() else alike
            others = (
                get_event(dataset, n) for n in numbers[: rulings.MOST_PICKS] if n not in hidden
            )
            return [
                Pick(
                    line(event_heading(each), "  ", event_line(dataset, each)),
                    partial(merge, each.number),
                )
                for each in others
                if each.codebook == event.codebook and each.number != event.number
            ]

        hint = "Type an event's number, or words to search for."
        self.prompt = Prompt("merge with", picks, hint=hint, weight=Weight.DECIDING)

    def _history(self) -> None:
        number = self.account.event.number
        event_details(self.dataset, self.sitting.coder, number)  # refuses, if it has become blind
        self.desk.push(HistoryScreen(self.desk, "event", number))


def _refuse_people(field: Field) -> None:
    """A list typed here would shut out everybody whom a later report adds."""
    if field.fields:
        _refuse(f"Correct {field.label} in the article: move down to a row.")


def _refuse(advice: str) -> None:
    raise NightdeskError(advice)
