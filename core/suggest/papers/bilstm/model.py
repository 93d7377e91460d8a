"""Puts a trained network's verdict into the default's suggestion."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace
from safetensors import SafetensorError
from safetensors.torch import load_file

from nightdesk.core.codebook import Codebook, TagsKind
from nightdesk.core.records import Article, SuggestedReport, Suggestion
from nightdesk.core.suggest.device import best_device
from nightdesk.core.suggest.papers.bilstm.networks import COUNTS, build_network, predict, unit_of
from nightdesk.core.suggest.papers.bilstm.vectors import Vectors
from nightdesk.core.suggest.papers.bilstm.words import read_words
from nightdesk.core.suggest.papers.card import Card, damaged
from nightdesk.core.suggest.papers.overlay import SURE, guess, with_count

WEIGHTS = "network.safetensors"
VECTORS = "vectors.safetensors"
TAG_ALTERNATIVES = 3


class Classifier:
    def __init__(self, folder: Path, card: Card):
        self.card = card
        try:
            self.vectors = Vectors.load(folder / VECTORS)
            self.network = build_network(card.name, self.vectors, len(card.tags))
            self.network.load_state_dict(load_file(folder / WEIGHTS))
        except (SafetensorError, FileNotFoundError, KeyError, RuntimeError) as error:
            raise damaged(folder, error) from None
        self.network.to(best_device())

    def revise(
        self, articles: Sequence[Article], suggestions: Sequence[Suggestion], codebook: Codebook
    ) -> list[Suggestion]:
        unit = unit_of(self.card.name)
        words = [read_words(article.text or "", self.vectors, unit) for article in articles]
        logits = predict(self.network, self.vectors, words)
        if self.card.name == "bilstm-domain":
            apply, chances = self._with_domain, logits.sigmoid()
        elif self.card.name == "bilstm-tags":
            apply, chances = self._with_tags, logits.sigmoid()
        else:
            apply, chances = self._with_count, logits.softmax(1)
        return [apply(*pair, codebook) for pair in zip(suggestions, chances.tolist(), strict=True)]

    def _with_domain(
        self, suggestion: Suggestion, chances: list[float], codebook: Codebook
    ) -> Suggestion:
        (score,) = chances
        count = max(1, len(suggestion.reports)) if score >= 0.5 else 0
        sure = suggestion.count_sure and max(score, 1 - score) >= SURE
        revised = with_count(suggestion, count, sure, codebook)
        return replace(revised, score=score, skippable=not count and score < self.card.threshold)

    def _with_count(
        self, suggestion: Suggestion, chances: list[float], codebook: Codebook
    ) -> Suggestion:
        count = chances.index(max(chances))
        sure = max(chances) >= SURE
        if count == COUNTS - 1:  # "three or more": only the default can say how many more
            count, sure = max(count, len(suggestion.reports)), sure and suggestion.count_sure
        return replace(with_count(suggestion, count, sure, codebook), score=1 - chances[0])

    def _with_tags(
        self, suggestion: Suggestion, chances: list[float], codebook: Codebook
    ) -> Suggestion:
        """The network tags the article, so all its events get the same tags."""
        if not any(field.name == "tags" for field in codebook.fields):
            return suggestion
        kind = codebook.field("tags").kind
        chance = dict(zip(self.card.tags, chances, strict=True))
        ranked = sorted(chance, key=lambda tag: -chance[tag])
        chosen = {tag for tag in ranked if chance[tag] >= 0.5}
        if isinstance(kind, TagsKind):
            for needed in kind.needs:  # every event has a category and a position
                chosen.update([tag for tag in ranked if kind.kind_of(tag) == needed][:1])
        # Of two opposite positions the codebook keeps the later, so the likeliest goes last.
        tags = tuple(tag for tag in reversed(ranked) if tag in chosen)
        others = [tag for tag in ranked if tag not in chosen][:TAG_ALTERNATIVES]
        how = guess(
            min((chance[tag] for tag in tags), default=0.0),
            alternatives=[kind.settled((*tags, other), None) for other in others],
        )

        def tagged(report: SuggestedReport) -> SuggestedReport:
            untagged = codebook.with_value(report.values, "tags", None)
            values = codebook.with_value(untagged, "tags", tags)
            return replace(report, values=values, guesses=report.guesses | {"tags": how})

        reports, spare = (
            tuple(map(tagged, suggestion.reports)),
            tuple(map(tagged, suggestion.spare)),
        )
        return replace(suggestion, reports=reports, spare=spare)
