"""One article beside its form, or above it on a narrow terminal."""

import re
from collections.abc import Iterator

from nightdesk.core.desk.form import Cursor
from nightdesk.core.desk.sheet import Sheet
from nightdesk.core.records import Place, Span
from nightdesk.tui.keymap import Keymap
from nightdesk.tui.lines import Line, columns, filled, line, wrap
from nightdesk.tui.panes.article import ArticlePane, Evidence
from nightdesk.tui.panes.form import FormLayout, FormPane
from nightdesk.tui.panes.people import GridFocus
from nightdesk.tui.styles import QUIET

SIDE_BY_SIDE_FROM = 110
FORM_SHARE = 0.48
LEAST_ARTICLE_LINES = 10


class Workspace:
    def __init__(self, sheet: Sheet, keymap: Keymap, before: "Workspace | None") -> None:
        self.sheet, self.keymap = sheet, keymap
        self.article, self.form = ArticlePane(sheet.opened), FormPane()
        if before:
            self.article.keep_place_from(before.article)
        self.grid: GridFocus | None = None
        self.found: Span | None = None
        """What the coder last searched the article for."""
        self.sought = ""
        self.is_wide = True
        # Opening on an event's title leaves the article at its top, where reading starts.
        self._followed = None if sheet.form.cursor.field else sheet.form.cursor

    def draw(self, width: int, height: int) -> list[Line]:
        self.is_wide = width >= SIDE_BY_SIDE_FROM
        cursor = self.sheet.form.cursor
        has_moved = cursor != self._followed
        if has_moved:
            self._followed, self.found = cursor, None
        evidence = self._evidence()
        if has_moved:
            self.article.reveal(evidence.focus or self._first_paragraph(evidence))
        form_width = int(width * FORM_SHARE) if self.is_wide else width - 1
        items = list(FormLayout(self.sheet, self.keymap, self.grid, form_width).items())
        if self.is_wide:
            article_width = width - form_width - 3
            form = self.form.draw(items, cursor, height)
            definition = wrap(line((self.definition(), QUIET)), form_width)
            if len(form) + len(definition) < height:
                form = filled(form, height - len(definition)) + definition
            article = self.article.draw(evidence, article_width, height)
            return columns(article, form, (article_width, form_width), height, line((" │ ", QUIET)))
        items = [item.compact() for item in items]
        form = self.form.draw(items, cursor, max(3, height - LEAST_ARTICLE_LINES - 1))
        room = height - len(form) - 1
        article = filled(self.article.draw(evidence, width - 1, room), room)
        return [*article, line(("─" * width, QUIET)), *(line(" ") + each for each in form)]

    def definition(self) -> str:
        """Of the label under the cursor, of its field, or of what counts as an event."""
        form = self.sheet.form
        if form.focused is None:
            return ""
        codebook = self.sheet.known.codebook(form.focused)
        if form.cursor.field is None:
            return codebook.definition
        field = codebook.field(form.cursor.field)
        if self.grid:
            return next(each.definition for each in field.fields if each.name == self.grid.column)
        value = form.focused.values.get(field.name)
        chosen = field.kind.terms(value) if value is not None else []
        labels = [
            f"{o.label}: {o.definition}"
            for o in field.kind.options
            if o.name in chosen and o.definition
        ]
        return " ".join(labels) or field.definition

    def _evidence(self) -> Evidence:
        form = self.sheet.form
        if form.focused is None:
            return Evidence(focus=self.found)
        entry = form.focused
        focus = self.found or next(self._spans_at(form.cursor), None)
        return Evidence(entry.evidence, tuple(entry.spans.values()), focus)

    def _spans_at(self, cursor: Cursor) -> Iterator[Span]:
        """The field's evidence or, for a typed value, where the article has the same words."""
        if cursor.field is None:
            return
        entry = self.sheet.form.entry(cursor.entry)
        value, people = entry.values.get(cursor.field), entry.people(cursor.field)
        if cursor.row is None and cursor.field in entry.spans:
            yield entry.spans[cursor.field]
        words = (value.venue, value.city) if isinstance(value, Place) else ()
        for each in filter(None, (*words, *(row.name for row in people[cursor.row or 0 :][:1]))):
            if found := re.search(re.escape(each), self.article.text):
                yield Span(*found.span())

    def _first_paragraph(self, evidence: Evidence) -> Span | None:
        paragraphs = self.article.paragraphs
        numbers = (number for number in evidence.paragraphs if 0 < number <= len(paragraphs))
        is_title = self.sheet.form.cursor.field is None and self.sheet.form.cursor.entry is not None
        return next((paragraphs[number - 1] for number in numbers), None) if is_title else None
