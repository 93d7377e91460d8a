"""General-purpose heads for one field of any kind, and how far to trust them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from nightdesk.core.codebook import Kind, TagsKind
from nightdesk.core.records import Guess, Value
from nightdesk.core.suggest.answers import FEWEST_USES, Answer, Passage, Taught
from nightdesk.core.suggest.by_mention import fit_mention, mentioned
from nightdesk.core.suggest.by_topic import fit_one_of, fit_some_of, one_of, some_of
from nightdesk.core.suggest.heads import Heads
from nightdesk.core.suggest.linear import Linear
from nightdesk.core.suggest.thresholds import RIGHT_WHEN_SURE, skippable_below, sure_from

_ONE_OF = ("flag", "choice", "status")
_SOME_OF = ("choices", "tags")
_FOLDS = 3
_MOST_ALTERNATIVES = 3
_WORTH_OFFERING = 0.02

_Checked = Sequence[tuple[list[Answer], Value | None]]


@dataclass(frozen=True)
class FieldHeads:
    kind: Kind
    heads: Heads

    def guess(self, passage: Passage) -> tuple[Value | None, Guess]:
        best, *others = _answers(self.kind, passage, self.heads.linear)
        least = self.heads.notes.get("sure of blank" if best.value is None else "sure of value")
        sure = least is not None and best.chance >= least
        offered = tuple(each.value for each in others if each.chance > _WORTH_OFFERING)
        return best.value, Guess(best.chance, sure, best.span, offered[:_MOST_ALTERNATIVES])

    def rules_out(self, chance_of_yes: float) -> bool:
        """For a flag: whether hardly any held-out "yes" had a chance as low as this."""
        return bool(chance_of_yes < (self.heads.notes["least of yes"] or 0))


def fit_field(kind: Kind, taught: Sequence[Taught]) -> Heads | None:
    """`taught` comes oldest first. None if coders have hardly used the field."""
    taught = _since_first_use([t for t in taught if t[1] is None or kind.fits(t[1])], kind)
    if not (linear := _fit(kind, taught)):
        return None
    checked = _cross_checked(kind, taught)
    outcomes = [(best, kind.same(best.value, value)) for (best, *_), value in checked]
    yeses = [answers for answers, value in checked if value is True]
    notes = {
        "sure of blank": sure_from((a.chance, right) for a, right in outcomes if a.value is None),
        "sure of value": sure_from(
            (a.chance, right) for a, right in outcomes if a.value is not None
        ),
        "least of yes": skippable_below(sum(a.chance for a in each if a.value) for each in yeses),
    }
    return Heads(linear, notes=notes)


def fit_new_tags(built_in: TagsKind, taught: Sequence[Taught]) -> Heads | None:
    """For the tags that a team made up. A new tag is a new topic, so older reviews do count."""
    linear = fit_some_of(taught, leaving=built_in.known)
    notes = {"sure of blank": RIGHT_WHEN_SURE, "sure of value": RIGHT_WHEN_SURE}
    return Heads(linear, notes=notes) if linear else None


def _since_first_use(taught: list[Taught], kind: Kind) -> list[Taught]:
    """A blank from before the field existed says nothing, unless there is no other contrast."""
    first = next((n for n, (_, value) in enumerate(taught) if value is not None), 0)
    answers = {kind.identity(value) for _, value in taught[first:]}
    return taught[first:] if len(answers) > 1 else taught


def _fit(kind: Kind, taught: Sequence[Taught]) -> dict[str, Linear]:
    if sum(value is not None for _, value in taught) < FEWEST_USES:
        return {}
    if kind.name in _ONE_OF:
        return fit_one_of(taught)
    return fit_some_of(taught) if kind.name in _SOME_OF else fit_mention(taught, kind)


def _answers(kind: Kind, passage: Passage, heads: Mapping[str, Linear]) -> list[Answer]:
    if kind.name in _ONE_OF:
        return one_of(passage, heads)
    return some_of(passage, heads) if kind.name in _SOME_OF else mentioned(passage, heads, kind)


def _cross_checked(kind: Kind, taught: Sequence[Taught]) -> _Checked:
    """Answers from heads that never saw the passage. Folds are runs, as stories are."""
    checked = []
    for fold in range(_FOLDS):
        start, end = len(taught) * fold // _FOLDS, len(taught) * (fold + 1) // _FOLDS
        if heads := _fit(kind, [*taught[:start], *taught[end:]]):
            checked += [(_answers(kind, text, heads), value) for text, value in taught[start:end]]
    return checked
