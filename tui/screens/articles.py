"""An article's own words: adding one by hand, and mending the one on the desk."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import partial

from msgspec.structs import replace

from nightdesk.core import records
from nightdesk.core.codebook.dates import as_date, read_dates
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.articles import (
    MAX_LINE_CHARACTERS,
    add_article,
    cleaned,
    differences,
    edit_article,
    restore_version,
    with_pasted,
)
from nightdesk.core.records import Article
from nightdesk.core.store.articles import Version, get_article, versions_of
from nightdesk.core.text import counted
from nightdesk.core.urls import as_web_address, web_address
from nightdesk.tui.actions import Action
from nightdesk.tui.guard import Weight
from nightdesk.tui.screens.base import Desk, Job
from nightdesk.tui.screens.listing import PageScreen, TableScreen
from nightdesk.tui.text import Part, joined, line, when
from nightdesk.tui.themes import DATE, GOOD, KEY, QUIET, STRONG
from nightdesk.tui.widgets.prompt import Pick, Prompt
from nightdesk.tui.widgets.table import Column

NEW_PREVIEW_CHARACTERS = 20_000
VERSION_PREVIEW_CHARACTERS = 3_000
_OUTCOMES = {
    "new": "Added #{}.",
    "known": "It was here already, as #{}.",
    "filled": "Filled in #{}.",
    "revised": "Revised #{}. {} lists its versions.",
    "differs": "#{} differs, and stays as it was. Yours is among its versions: {}.",
}


class AddArticleScreen(PageScreen):
    """Adds one article, from its pasted text or its URL, and puts it on the desk."""

    heading = "Add an article"

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._article = Article()
        self._job = Job(desk)

    def lay_out(self, width: int) -> Iterator[Part]:
        article = self._article
        if article == Article():
            yield from ("", "Paste the article's text, with its title first, or paste its URL.")
            return
        day = (_day(article.published), DATE) if article.published else "not known"
        yield article.title or "Untitled", STRONG
        yield line((self.key("field.date"), KEY), (" published  ", QUIET), day)
        yield line((self.key("edit"), KEY), (" URL        ", QUIET), article.url or "none")
        yield ""
        body = article.text or "No text. Paste it, or add the title alone."
        yield from body[:NEW_PREVIEW_CHARACTERS].splitlines()

    def status(self) -> Part:
        return self._job.doing

    def actions(self) -> list[Action]:
        if self._article == Article():
            own = [
                Action("open", self._ask_for_url, "type a URL"),
                Action("back", self.close, "close"),
            ]
        else:
            own = [Action("open", self._add, "add it and code it", Weight.DECIDING, "add it")]
        return [
            *own,
            Action("field.date", self._ask_for_date, "date", words="set its date"),
            Action("edit", self._ask_for_url, words="type its URL"),
            Action("back", self.close, "drop it"),
            *super().actions(),
        ]

    def paste(self, text: str) -> None:
        if len(text.split()) == 1 and (url := as_web_address(text)):
            self._take_url(url)
        else:
            self._show(cleaned(with_pasted(self._article, text)))

    def _add(self) -> None:
        added = add_article(self.dataset, self._article, self.sitting.coder)
        self.desk.open_article(added.article_id)
        versions = self.desk.keymap.label("article", "versions")
        self.desk.say(_OUTCOMES[added.outcome].format(added.article_id, versions))

    def _ask_for_url(self) -> None:
        def picks(typed: str) -> list[Pick]:
            verb = "use" if self._article.text else "fetch"
            return [
                Pick(f"{verb} {url}", partial(self._take_url, url)) for url in typed.split()[:1]
            ]

        self.prompt = Prompt("URL", picks, hint="Type the article's address.")

    def _ask_for_date(self) -> None:
        def take(day: date) -> None:
            self._show(replace(self._article, published=day))

        self.prompt = _published_prompt(date.today(), take)

    def _take_url(self, typed: str) -> None:
        url = web_address(typed)
        self._show(replace(self._article, url=url))
        if not self._article.text:
            self._job.start("Fetching…", partial(_fetched, url), self._take_fetched)

    def _take_fetched(self, article: Article) -> None:
        """Text that was pasted meanwhile is the coder's own choice."""
        if not self._article.text:
            self._show(article)

    def _show(self, article: Article) -> None:
        self._article = article
        self.reload()


class VersionsScreen(TableScreen[Version]):
    """Mends the article on the desk: its date, title or text, or another of its versions."""

    columns = (Column("version", right=True), Column("how it came"), Column("", grows=True))
    detail_lines = 6
    fits_its_rows = True

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._current = self.sitting.current_sheet().opened.article
        self._number = self._current.id
        self.heading = f"Versions of #{self._number}"

    def load(self) -> Sequence[Version]:
        self._current = get_article(self.dataset.store, self._number)
        return versions_of(self.dataset.store, self._number)

    def above(self, width: int) -> list[Part]:
        return [("Paste to replace the article's text.", QUIET)]

    def cells(self, row: Version) -> Sequence[Part]:
        article = row.article
        came = f"{row.origin} by {row.author}, {when(row.made)}" if row.author else row.origin
        other = ", ".join(differences(article, self._current))
        is_current = article.version == self._current.version
        state = ("current", GOOD) if is_current else (other and f"another {other}", QUIET)
        return str(article.version), came, state

    def detail_heading(self, row: Version) -> Part:
        return row.article.title or "Untitled"

    def detail(self, row: Version, width: int) -> Iterator[Part]:
        article = row.article
        day = (_day(article.published), DATE) if article.published else ("no date", QUIET)
        words = counted(len((article.text or "").split()), "word")
        about = (article.outlet or "", words, "partial" * article.partial)
        yield joined((" · ", QUIET), [day, *((each, QUIET) for each in about)])
        yield from (article.text or "")[:VERSION_PREVIEW_CHARACTERS].splitlines()

    def actions(self) -> list[Action]:
        hint = "restore" * (len(self.rows) > 1)
        return [
            Action("field.date", self._ask_for_date, "date", words="set the article's date"),
            Action("edit", self._ask_for_title, "title", words="set the article's title"),
            Action("open", self._restore, hint, Weight.CAREFUL, "restore this version"),
            *super().actions(),
        ]

    def keep_up(self) -> None:
        """An undo can put another article on the desk."""
        if not self.sitting.sheet or self.sitting.sheet.opened.article.id != self._number:
            self.close()

    def paste(self, text: str) -> None:
        self._set("text", text)

    def _restore(self) -> None:
        number = self.row.article.version
        self._revise(
            partial(restore_version, self.dataset, self.sitting.coder, self._number, number)
        )

    def _ask_for_title(self) -> None:
        def picks(typed: str) -> list[Pick]:
            return [Pick(typed, partial(self._set, "title", typed))] if typed.strip() else []

        self.prompt = Prompt("title", picks, text=self._current.title, longest=MAX_LINE_CHARACTERS)

    def _ask_for_date(self) -> None:
        today = self._current.crawled or date.today()
        self.prompt = _published_prompt(today, partial(self._set, "published"))

    def _set(self, part: records.Part, value: str | date | None) -> None:
        self._revise(
            partial(edit_article, self.dataset, self.sitting.coder, self._number, part, value)
        )

    def _revise(self, change: Callable[[], None]) -> None:
        self.sitting.revise(change)
        self.close()
        self.desk.say(f"#{self._number} is revised. {self.key('undo')} takes that back.")


def _day(day: date) -> str:
    return f"{day:%a %Y-%m-%d}"


def _published_prompt(today: date, take: Callable[[date], None]) -> Prompt:
    def picks(typed: str) -> list[Pick]:
        days = filter(None, map(as_date, read_dates(typed, today)))
        return [Pick(_day(day), partial(take, day)) for day in days]

    return Prompt("published", picks, hint="Type a day: fri, 3/13 or 2026-03-13.")


def _fetched(url: str, dataset: Dataset) -> Article:
    from nightdesk.core.crawl.stories import fetch_article

    return cleaned(fetch_article(url, dataset.settings))
