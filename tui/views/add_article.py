"""Adds one article, from its pasted text or its URL, and puts it on the desk."""

from collections.abc import Callable
from datetime import date
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from nightdesk.core.codebook.dates import as_date, read_dates
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.articles import add_article, cleaned
from nightdesk.core.dataset.revising import with_pasted
from nightdesk.core.records import Article
from nightdesk.core.web_addresses import as_web_address, web_address
from nightdesk.tui.guard import Weight
from nightdesk.tui.lines import Line, line, wrap
from nightdesk.tui.prompt import Pick, Prompt
from nightdesk.tui.styles import KEY, QUIET, STRONG
from nightdesk.tui.views.background import Job
from nightdesk.tui.views.listing import PageView

if TYPE_CHECKING:
    from nightdesk.tui.shell import Shell

PREVIEW_CHARACTERS = 20_000
_OUTCOMES = {
    "new": "Added #{}.",
    "known": "It was here already, as #{}.",
    "filled": "Filled in #{}.",
    "revised": "Revised #{}. {} lists its versions.",
    "differs": "#{} differs, and stays as it was. Yours is among its versions: {}.",
}


class AddArticleView(PageView):
    title = "Add an article"

    def __init__(self, shell: "Shell") -> None:
        super().__init__(shell)
        self._article = Article()
        self._job = Job(shell)

    def lay_out(self, width: int) -> list[Line]:
        article = self._article
        if article == Article():
            lines = [line(" Paste the article's text, with its title first, or paste its URL.")]
        else:
            day = f"{article.published:%a %Y-%m-%d}" if article.published else "not known"
            text = (article.text or "No text. Paste it, or add the title alone.")[
                :PREVIEW_CHARACTERS
            ]
            lines = [
                line((f" {article.title or 'Untitled'}", STRONG)),
                line((f" {self.key('field.date')} ", KEY), ("published  ", QUIET), day),
                line((f" {self.key('edit')} ", KEY), ("URL        ", QUIET), article.url or "none"),
                [],
                *(line(f" {each}") for each in text.splitlines()),
            ]
        return [[], *(each for whole in lines for each in wrap(whole, width - 1, 1))]

    def status(self) -> Line:
        return line(self._job.doing)

    def hints(self) -> list[tuple[str, str]]:
        if self._article == Article():
            return [("open", "type a URL"), ("back", "close")]
        return [("open", "add it and code it"), ("field.date", "date"), ("back", "drop it")]

    def weight(self, action: str) -> Weight:
        is_adding = action == "open" and self._article != Article()
        return Weight.DECIDING if is_adding else super().weight(action)

    def paste(self, text: str) -> None:
        if len(text.split()) == 1 and (url := as_web_address(text)):
            self._take_url(url)
        else:
            self._show(cleaned(with_pasted(self._article, text)))

    def do_open(self) -> None:
        if self._article == Article():
            self.do_edit()
            return
        added = add_article(self.dataset, self._article, self.sitting.coder)
        self.shell.open_article(added.article_id)
        versions = self.shell.keymap.label("article", "versions")
        self.shell.say(_OUTCOMES[added.outcome].format(added.article_id, versions))

    def do_edit(self) -> None:
        def picks(text: str) -> list[Pick]:
            verb = "use" if self._article.text else "fetch"
            return [Pick(f"{verb} {url}", partial(self._take_url, url)) for url in text.split()[:1]]

        self.prompt = Prompt("URL", picks, hint="Type the article's address.")

    def do_field(self, name: str) -> None:
        def take(day: date) -> None:
            self._show(replace(self._article, published=day))

        if name == "date":
            self.prompt = published_prompt(date.today(), take)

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
        self.refresh()


def _fetched(url: str, dataset: Dataset) -> Article:
    from nightdesk.core.crawl.stories import fetch_article

    return cleaned(fetch_article(url, dataset.settings))


def published_prompt(today: date, take: Callable[[date], None]) -> Prompt:
    def picks(text: str) -> list[Pick]:
        days = filter(None, map(as_date, read_dates(text, today)))
        return [Pick(f"{day:%a %Y-%m-%d}", partial(take, day)) for day in days]

    return Prompt("published", picks, hint="Type a day: fri, 3/13 or 2026-03-13.")
