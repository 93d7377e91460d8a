"""One event: its values, its people, and every report of it. Each correction can be undone."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from nightdesk.core.codebook import Field
from nightdesk.core.codebook.kinds.people import describe
from nightdesk.core.dataset import corrections
from nightdesk.core.dataset.accounts import Version, account_of
from nightdesk.core.dataset.duplicates import lookalikes_in
from nightdesk.core.dataset.history import in_full
from nightdesk.core.dataset.person_rulings import rows_of
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Person, Value
from nightdesk.core.store.articles import get_article
from nightdesk.core.store.events import Source
from nightdesk.core.store.reviews import version_reported_on
from nightdesk.core.store.search import article_hits
from nightdesk.core.text import counted, paragraph_spans
from nightdesk.tui.guard import Weight
from nightdesk.tui.lines import Line, line, padded, spread, wrap
from nightdesk.tui.panes.people import cell_text, grid_columns
from nightdesk.tui.styles import KEY, QUIET, STRONG, UNSURE
from nightdesk.tui.views import event_inputs
from nightdesk.tui.views.history import HistoryView
from nightdesk.tui.views.listing import ListView

if TYPE_CHECKING:
    from nightdesk.tui.shell import Shell

Row = Field | Person | Source
MOST_VERSIONS = 9


class EventView(ListView[Row]):
    when_empty = "No report of this event stands any more."
    weights = ListView.weights | dict.fromkeys(
        ("option", "clear", "remove", "split"), Weight.DECIDING
    )

    def __init__(self, shell: "Shell", number: int) -> None:
        super().__init__(shell)
        self._number = number
        self.rows = self.load()

    def load(self) -> Sequence[Row]:
        self.account = account = account_of(self.dataset, self.sitting.coder, self._number)
        event, codebook = account.event, account.codebook
        self.title = f"{codebook.noun.capitalize()} {event.number}"
        self.title += f" · {counted(event.articles, 'article')}"
        pairs = lookalikes_in(self.dataset, event)
        self._lookalike = {pair.newer.code: pair.older.name for pair in reversed(pairs)}
        fields = sorted(codebook.fields, key=lambda field: bool(field.fields))
        return [*fields, *codebook.people(event.values), *account.sources] if event.articles else []

    def describe(self, row: Row, width: int) -> Line:
        if isinstance(row, Field):
            return self._field_line(row, width)
        if isinstance(row, Person):
            field = self.account.codebook.people_field
            cells = (cell_text(column, row) for column in (grid_columns(field) if field else ()))
            alike = self._lookalike.get(row.code or "")
            note = line((f" may be {alike} " if alike else "", UNSURE))
            return spread(line("      ", " · ".join(filter(None, cells))), note, width)
        (hit,) = article_hits(self.dataset.store, [row.article_id])
        differing = ", ".join(field.label for field in self.account.departures(row))
        left = line((f"  report in #{hit.id}, by {row.coder}  ", QUIET), hit.title)
        return spread(left, line((f" ≠ {differing} " if differing else "", UNSURE)), width)

    def detail(self, row: Row, width: int) -> list[Line]:
        if isinstance(row, Source):
            lines = self._report_lines(row)
        elif isinstance(row, Person):
            lines = [line(f" {describe(row)}", (f"  {row.code or ''}", QUIET))]
            lines += [
                line(f"   {describe(each)}", (f"  in #{source.article_id}", QUIET))
                for source, each in rows_of(self.account.sources, row)[:MOST_VERSIONS]
            ]
        else:
            lines = [self._version_line(row, *each) for each in enumerate(self._versions(row))]
        return [each for whole in lines for each in wrap(whole, width, 3)]

    def hints(self) -> list[tuple[str, str]]:
        row, own = self.row if self.rows else None, []
        if isinstance(row, Field):
            own = [] if row.fields else [("open", "edit")]
            own += [("option", "or 2…: take that version")] * (len(self._versions(row)) > 1)
            own += [("remove", "as reported")] * (row.name in self.account.choices)
        elif row:
            split = "split off" if isinstance(row, Source) else "tell apart"
            own = [("open", "reopen the article"), ("split", split)]
        merge = "merge person" if isinstance(row, Person) else "merge"
        return [*own, ("merge", merge), ("undo", "undo"), ("history", "history"), ("back", "close")]

    def do_open(self) -> None:
        row = self.row
        if isinstance(row, Field):
            self.do_edit()
        else:
            source = row if isinstance(row, Source) else self._source_naming(row)
            self.shell.open_article(source.article_id)

    def do_field(self, name: str) -> None:
        if (field := self.account.codebook.field(name)) in self.rows:
            self.cursor = self.rows.index(field)
            self.do_edit()

    def do_edit(self) -> None:
        field = self._editable_field()
        self.prompt = event_inputs.value_prompt(
            self.dataset, self.account, field, partial(self._set, field)
        )

    def do_clear(self) -> None:
        self._set(self._editable_field(), None)

    def do_option(self, index: str) -> None:
        field = self._field()
        for version in self._versions(field)[int(index) :][:1]:
            self._follow(field, version.article_ids[0])

    def do_remove(self) -> None:
        if (field := self._field()).name not in self.account.choices:
            raise NightdeskError(f"The {field.label} is as reported already.")
        self._follow(field, None)

    def do_merge(self) -> None:
        coder, row = self.sitting.coder, self.row
        if isinstance(row, Person):
            self.prompt = event_inputs.person_prompt(
                self.dataset, coder, self.account, row, self._done
            )
        else:
            self.prompt = event_inputs.merge_prompt(self.dataset, coder, self.account, self._done)

    def do_split(self) -> None:
        coder, number, source = self.sitting.coder, self.account.event.number, self.row
        if isinstance(source, Person):
            self.prompt = event_inputs.split_prompt(
                self.dataset, coder, self.account, source, self._done
            )
            return
        if not isinstance(source, Source):
            raise NightdeskError("Move down to the report that is about another event.")
        new = corrections.split_report(self.dataset, coder, number, source.report_id)
        self._done(f"The report of #{source.article_id} is now event {new.number}.")

    def do_history(self) -> None:
        self.refresh()  # which refuses, if the partner has since added a blind coding
        self.shell.push(HistoryView(self.shell, "event", self.account.event.number))

    def _set(self, field: Field, value: Value | None) -> None:
        try:
            event = self.account.event
            corrections.edit_event(self.dataset, self.sitting.coder, event, field.name, value)
        finally:
            self.refresh()  # after a conflict too, to show what the partner did
        self.shell.say(f"Changed the {field.label}.")

    def _follow(self, field: Field, article_id: int | None) -> None:
        try:
            event, coder = self.account.event, self.sitting.coder
            corrections.follow_article(self.dataset, coder, event, field.name, article_id)
        finally:
            self.refresh()
        source = f"#{article_id}" if article_id else "the reports"
        self.shell.say(f"The {field.label} now follows {source}.")

    def _done(self, message: str) -> None:
        self.refresh()
        self.shell.say(message)

    def _field(self) -> Field:
        if not isinstance(row := self.row, Field):
            raise NightdeskError("Move up to one of the event's values, or reopen the article.")
        return row

    def _editable_field(self) -> Field:
        """A list typed here would shut out everybody whom a later report adds."""
        if (field := self._field()).fields:
            raise NightdeskError(f"Correct {field.label} in the article: move down to a row.")
        return field

    def _versions(self, field: Field) -> list[Version]:
        return self.account.versions(field)[:MOST_VERSIONS]

    def _source_naming(self, person: Person) -> Source:
        naming = [source for source, _ in rows_of(self.account.sources, person)]
        return (naming or self.account.sources)[0]

    def _field_line(self, field: Field, width: int) -> Line:
        account = self.account
        value, choice = account.event.values.get(field.name), account.choices.get(field.name)
        shown = field.kind.brief(value) if field.fields and value else field.kind.show(value)
        versions = len(account.versions(field))
        notes = [f"≠ {versions} versions"] * (versions > 1)
        if choice:
            notes.append(f"as in #{choice.article_id}" if choice.article_id else "edited")
        label = padded(field.label, max(len(each.label) for each in account.codebook.fields) + 2)
        key = (f"{self.key(f'field.{field.name}'):2}", KEY)
        left = line(key, (label, QUIET), (shown, STRONG) if shown else ("not stated", QUIET))
        return spread(left, line((f" {' · '.join(notes)} " if notes else "", UNSURE)), width)

    def _version_line(self, field: Field, index: int, version: Version) -> Line:
        key = "".join(self.shell.keymap.keys("list", "option")[index : index + 1])
        ids = " ".join(f"#{each}" for each in version.article_ids[:4])
        more = len(version.article_ids) - 4
        return line(
            (f" {key} ", KEY),
            field.kind.show(version.value),
            (f"  {ids}" + (f" and {more} more" if more > 0 else ""), QUIET),
        )

    def _report_lines(self, source: Source) -> list[Line]:
        store = self.dataset.store
        article = get_article(
            store, source.article_id, version_reported_on(store, source.report_id)
        )
        copies = f"{counted(source.copies, 'copy', 'copies')} carried over" if source.copies else ""
        about = " · ".join(filter(None, (str(article.published or ""), copies, article.url)))
        text = article.text or ""
        paragraphs = [article.title, *(text[at.start : at.end] for at in paragraph_spans(text))]
        evidence = [paragraphs[n] for n in source.report.evidence if n < len(paragraphs)]
        return [
            line(f" {in_full(self.account.codebook, source.report.values)}"),
            line((f" {about}", QUIET)),
            *(line((f" “{each[:400]}”", QUIET)) for each in evidence[:2]),
        ]
