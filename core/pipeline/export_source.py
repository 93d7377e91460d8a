"""Reads what an export holds. Only standing reviews come through, and names only if wanted."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook, TagsKind
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.articles import article_key
from nightdesk.core.dataset.renames import Renames, latest_name, tag_fields
from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats.countlove_json import ARTICLE_EXTRAS, TAG_KINDS
from nightdesk.core.formats.discretion import Discretion
from nightdesk.core.formats.entries import Entry, Rulings
from nightdesk.core.records import Article, Report, Review
from nightdesk.core.store import exports
from nightdesk.core.store.articles import get_article
from nightdesk.core.store.events import choices_of, merged_events, number_of
from nightdesk.core.store.exports import Coverage, CoveredEvent, Selection
from nightdesk.core.store.tags import TeamTag, team_tags, term_counts


class ExportSource:
    """Use it inside one `store.read()`, so that the file shows one moment."""

    def __init__(self, dataset: Dataset, selection: Selection, *, with_names: bool) -> None:
        self.dataset = dataset
        self.selection = selection
        self.with_names = with_names
        self._discretion = None if with_names else Discretion(dataset)
        self._renames = Renames.load(dataset.store)
        self._merged_into = merged_events(dataset.store)

    @property
    def withheld(self) -> int:
        return self._discretion.withheld if self._discretion else 0

    def is_safe_tag(self, tag: str) -> bool:
        return self._discretion is None or self._discretion.is_safe_tag(tag)

    def events(self, codebook: Codebook) -> Iterator[CoveredEvent]:
        """Each with only the URL and title of its first article, as a tidy table has it."""
        for covered in exports.covered_events(self.dataset.store, codebook.name, self.selection):
            first = next((each for each in covered.coverage if each.url), covered.coverage[0])
            yield self._discreet(codebook, covered, (replace(first, report=Report({})),))

    def linked_events(self, codebook: Codebook) -> Iterator[CoveredEvent]:
        """Each with all its reports and URLs, and no titles."""
        for covered in exports.covered_events(self.dataset.store, codebook.name, self.selection):
            untitled = tuple(replace(each, title="") for each in covered.coverage)
            yield self._discreet(codebook, covered, untitled)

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
                self._discretion.article(article) if self._discretion else article,
                [(number, report) for number, report in linked if number],
            )

    def entries(self, codebook: str | None = None) -> Iterator[Entry]:
        """For a full copy: whole articles, under today's tags, people and events."""
        store = self.dataset.store
        with_choices = exports.events_with_choices(store)
        absorbed = defaultdict(list)
        for old_id in sorted(self._merged_into):
            absorbed[latest_name(self._merged_into, old_id)].append(old_id)
        # The old name of a renamed tag is only retired there, since events there may have it.
        tags = tuple(
            TeamTag(tag.name, tag.kind, retired=tag.retired or bool(tag.replaced_by))
            for _, tag in sorted(team_tags(store).items())
        )
        for article, written in exports.coded_articles(store, codebook, self.selection):
            reviews = tuple(map(self._current, written))
            rulings = {
                event_id: self._rulings(review, event_id, tuple(absorbed.get(event_id, ())))
                for review in reviews
                for report in review.reports
                if (event_id := report.event_id or "") in with_choices or event_id in absorbed
            }
            copy_of = {
                review.codebook: article_key(get_article(store, review.source_article_id))
                for review in reviews
                if review.source_article_id
            }
            yield Entry("", article, reviews, True, copy_of=copy_of, rulings=rulings, tags=tags)
            tags = ()

    def _discreet(
        self, codebook: Codebook, whole: CoveredEvent, shown: tuple[Coverage, ...]
    ) -> CoveredEvent:
        covered = CoveredEvent(whole.event, shown)
        if self._discretion is None:
            return covered
        return self._discretion.event(codebook, covered, [c.article_id for c in whole.coverage])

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
                values=self._renames.apply(codebook, each.values),
                event_id=self._event_id(each),
            )
            for each in review.reports
        )
        return replace(review, reports=reports)

    def _rulings(self, review: Review, event_id: str, merged: tuple[str, ...]) -> Rulings:
        store = self.dataset.store
        choices = choices_of(store, number_of(store, event_id) or 0)
        own = {name: each.value for name, each in choices.items() if each.article_id is None}
        known = {name: value for name, value in own.items() if value is not None}
        renamed = self._renames.apply(self.dataset.all_codebooks[review.codebook], known)
        stands = [name for name, each in choices.items() if each.article_id == review.article_id]
        return Rulings(dict(sorted((own | renamed).items())), tuple(sorted(stands)), merged)
