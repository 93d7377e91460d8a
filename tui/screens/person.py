"""A person's page: their attacks, sources and case updates, in order of time."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from nightdesk.core.codebook import Codebook
from nightdesk.core.dataset.case_history import UPDATE_KINDS, Attack
from nightdesk.core.dataset.cases import case_of, namesakes_of, remove_update
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import CaseUpdate, Person
from nightdesk.core.store.articles import get_article
from nightdesk.core.store.events import SourceReport
from nightdesk.core.store.rulings import retraction_of, ruling_on
from nightdesk.core.text import counted
from nightdesk.tui.actions import Action
from nightdesk.tui.guard import Weight
from nightdesk.tui.screens import rulings
from nightdesk.tui.screens.base import Desk
from nightdesk.tui.screens.listing import TableScreen
from nightdesk.tui.text import Part, joined, line, when
from nightdesk.tui.themes import DATE, HARM, PLACE, QUIET, STRONG, UNSURE, WARNING
from nightdesk.tui.widgets.events import event_heading, person_line, values_line
from nightdesk.tui.widgets.reports import (
    DOT,
    VERDICTS,
    Reports,
    article_line,
    ruling_line,
    status_line,
)
from nightdesk.tui.widgets.table import Column


class AttackReport(NamedTuple):
    """One report of one of their attacks."""

    codebook: Codebook
    source: SourceReport
    row: Person


Row = Attack | AttackReport | CaseUpdate


class PersonScreen(TableScreen[Row]):
    columns = (Column(), Column(grows=True), Column(right=True))
    detail_lines = 4
    fits_its_rows = True

    def __init__(self, desk: Desk, code: str) -> None:
        super().__init__(desk)
        self._code, self._reports = code, Reports(self.dataset)
        self.case, self._namesakes = case_of(self.dataset, self.sitting.coder, code), 0

    def load(self) -> Sequence[Row]:
        try:
            self.case = case = case_of(self.dataset, self.sitting.coder, self._code)
        except NightdeskError as error:
            self.heading, self.when_empty = self._code, str(error)
            return []
        self.heading = f"{case.name} · {case.code}"
        self._namesakes = namesakes_of(self.dataset, self.sitting.coder, case.person)
        rows: list[Row] = []
        for step in case.steps:
            rows.append(step)
            if isinstance(step, Attack):
                codebook = self.dataset.codebook(step.event.codebook)
                rows += [AttackReport(codebook, *each) for each in case.sources[step.event.number]]
        return rows

    def above(self, width: int) -> Iterator[Part]:
        if not self.rows:
            return
        case = self.case
        attacks = sum(not case.is_retracted(each) for each in case.attacks)
        updates = sum(not case.is_retracted(each) for each in case.updates)
        tally = f"{counted(attacks, 'attack')}, {counted(updates, 'update')}"
        yield joined(DOT, [status_line(case.status, dated=True), (tally, QUIET)])
        also = f"also written {', '.join(case.other_names)}" if case.other_names else ""
        if about := joined(DOT, [*case.traits, (also, QUIET)]):
            yield about
        if not case.attacks:
            yield "No report lists them any more, so these updates count nowhere.", WARNING
        if self._namesakes:
            others = counted(self._namesakes, "other person", "other people")
            yield f"May be the same as {others} of this name: {self.key('merge')} merges.", UNSURE
        yield ""

    def cells(self, row: Row) -> Sequence[Part]:
        if isinstance(row, AttackReport):
            article = self._reports.article(row.source)
            mark = (
                ("retracted", WARNING)
                if row.source.retracted
                else (str(article.published or ""), QUIET)
            )
            return "", line(("└ ", "$edge"), article_line(article)), mark
        day = (row.date, DATE) if row.date else ("no date", QUIET)
        is_retracted = self.case.is_retracted(row)
        if isinstance(row, Attack):
            verdict = "" if row.event.verdict == "reported" else VERDICTS[row.event.verdict]
            return day, self._suffered(row), verdict or (f"event {row.event.number}", QUIET)
        source = f"#{row.article_id}" if row.article_id else f"from {row.coder}"
        what = joined(DOT, [(UPDATE_KINDS[row.kind].label, STRONG), row.note])
        return day, what, (f"{source} retracted", WARNING) if is_retracted else (source, QUIET)

    def detail_heading(self, row: Row) -> Part:
        if isinstance(row, AttackReport):
            return f"What #{row.source.article_id} reports"
        return event_heading(row.event).capitalize() if isinstance(row, Attack) else "Case update"

    def detail(self, row: Row, width: int) -> Iterator[Part]:
        store, reports = self.dataset.store, self._reports
        if isinstance(row, AttackReport):
            if field := row.codebook.people_field:
                yield person_line(field, row.row)
            yield from reports.about(row.source)
            yield from reports.evidence(row.source, row.codebook, width)
        elif isinstance(row, Attack):
            codebook = self.dataset.codebook(row.event.codebook)
            yield values_line(codebook, row.event.values)
            if ruling := ruling_on(store, row.event.number):
                yield ruling_line(ruling)
            sources = (source for source, _ in self.case.sources[row.event.number])
            if first := next((each for each in sources if not each.retracted), None):
                yield from reports.evidence(first, codebook, width)
        else:
            signed = f"  added by {row.coder}, {when(row.made)}"
            yield line(
                (UPDATE_KINDS[row.kind].label, STRONG), " ", (row.date, DATE), (signed, QUIET)
            )
            if row.note:
                yield line(("Note: ", UNSURE), row.note)
            if row.article_id:
                article = get_article(store, row.article_id)
                yield article_line(article)
                yield article.url or "", QUIET
                if retraction := retraction_of(store, article.id):
                    yield ruling_line(retraction)

    def actions(self) -> list[Action]:
        if not self.rows:
            return super().actions()
        person, events = self.case.person, [each.event for each in self.case.attacks]
        return [
            Action("update", rulings.CaseUpdating(self, person).start, "add an update"),
            *self._row_actions(self.row),
            Action(
                "merge",
                partial(rulings.ask_who_else, self, person, events),
                "merge person",
                words="merge with another person",
            ),
            Action("erase", self._erase, "erase", words="erase this person for good"),
            Action("undo", self.undo, "undo", Weight.REACHING),
            *super().actions(),
        ]

    def _row_actions(self, row: Row) -> Iterator[Action]:
        if isinstance(row, Attack):
            number = row.event.number
            yield Action(
                "open",
                lambda: self.desk.go_to.event(number),
                "event",
                words="open the event",
            )
            yield Action(
                "rule", partial(rulings.ask_for_verdict, self, row.event), "verify or retract"
            )
            return
        if article_id := (row.source if isinstance(row, AttackReport) else row).article_id:
            yield Action(
                "open",
                partial(self.desk.open_article, article_id),
                "article",
                words="reopen the article",
            )
            yield Action("retract", partial(rulings.ask_to_retract, self, article_id))
        if isinstance(row, CaseUpdate):
            yield Action(
                "remove",
                partial(self._remove, row),
                "remove",
                Weight.DECIDING,
                "remove this update",
            )

    def _erase(self) -> None:
        if not (name := self.case.person.name):
            raise NightdeskError("There is no name to erase.")
        self.desk.go_to.erase(self.case.code, name)

    def _remove(self, update: CaseUpdate) -> None:
        self.reload()
        remove_update(self.dataset, self.sitting.coder, update)
        self.desk.say(f"Removed the update of {update.date}.")

    def _suffered(self, attack: Attack) -> Part:
        """What was done to this victim, which need not be all that was done in the attack."""
        codebook = self.dataset.codebook(attack.event.codebook)
        columns = codebook.people_field.fields if codebook.people_field else ()
        harms = (c.kind.show(attack.victim.values.get(c.name)) for c in columns if c.defaults_to)
        place = codebook.place_field
        where = place.kind.show(attack.event.values.get(place.name)) if place else ""
        return joined(
            DOT, [("; ".join(filter(None, harms)) or codebook.noun, f"bold {HARM}"), (where, PLACE)]
        )
