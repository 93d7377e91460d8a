"""Suggestions for what a team added: new tags, new fields, and codebooks of its own."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook, Field, Kind, TagsKind, load_codebooks
from nightdesk.core.codebook.kinds.choices import FlagKind
from nightdesk.core.records import Guess, SuggestedReport, Suggestion
from nightdesk.core.suggest.answers import FEWEST_USES, Answer, Passage, Taught
from nightdesk.core.suggest.by_mention import fit_mention, mentioned
from nightdesk.core.suggest.by_topic import fit_one_of, fit_some_of, one_of, some_of
from nightdesk.core.suggest.heads import Heads
from nightdesk.core.suggest.linear import Linear
from nightdesk.core.suggest.reading import Example, Reading

RIGHT_WHEN_SURE = 0.9
ALLOWED_SKIP_MISSES = 0.017

_HAS_EVENT = Field("has event", "", "", FlagKind("has event"))
_ONE_OF = ("flag", "choice", "status")
_SOME_OF = ("choices", "tags")
_FOLDS = 3
_FEWEST_CHECKED = 10
_MOST_ALTERNATIVES = 3
_WORTH_OFFERING = 0.02


def added_fields(codebook: Codebook) -> list[Field]:
    """Those that the built-in codebook of that name lacks, or has as another kind."""
    built_in = load_codebooks().get(codebook.name)
    known = {(field.name, field.kind.name) for field in built_in.fields} if built_in else set()
    return [field for field in codebook.fields if (field.name, field.kind.name) not in known]


def fit_added(examples: Sequence[Example], codebook: Codebook) -> Heads | None:
    """`examples` come oldest first."""
    reports = [
        (Passage(example.reading).about(report.evidence, len(example.reports)), report.values)
        for example in examples
        for report in example.reports
    ]
    added = added_fields(codebook)
    linear: dict[str, Linear] = {}
    notes: dict[str, object] = {}

    def learn(field: Field, taught: Sequence[Taught]) -> list[tuple[list[Answer], Taught]]:
        linear.update({_key(field, name): head for name, head in _fit(field.kind, taught).items()})
        checked = _cross_checked(field.kind, taught)
        notes[_key(field, "sure from")] = _sure_from(field.kind, checked)
        return checked

    for field in codebook.fields:
        values = [(passage, given.get(field.name)) for passage, given in reports]
        taught = [(p, value) for p, value in values if value is None or field.kind.fits(value)]
        if field in added:
            learn(field, _since_first_use(taught, field.kind))
        elif isinstance(field.kind, TagsKind):
            built_in = load_codebooks()[codebook.name].field(field.name).kind
            heads = fit_some_of(taught, built_in.known if isinstance(built_in, TagsKind) else ())
            linear.update({_key(field, name): head for name, head in heads.items()})
    if codebook.name not in load_codebooks():
        checked = learn(_HAS_EVENT, [(Passage(e.reading), bool(e.reports)) for e in examples])
        scores = sorted(_score(answers) for answers, (_, has_event) in checked if has_event)
        allowed = int(ALLOWED_SKIP_MISSES * (len(scores) + 1))
        notes["skip below"] = scores[allowed - 1] if allowed else 0.0
    return Heads(linear, notes=notes) if linear else None


def with_added(
    suggestion: Suggestion, reading: Reading, codebook: Codebook, heads: Heads
) -> Suggestion:
    if event_heads := _heads_for(_HAS_EVENT, heads):
        answers = one_of(Passage(reading), event_heads)
        form = (SuggestedReport(codebook.defaults()),)
        suggestion = replace(
            suggestion,
            score=_score(answers),
            reports=form if answers[0].value else (),
            spare=() if answers[0].value else form,
            count_sure=_is_sure(_HAS_EVENT, answers[0], heads),
            skippable=_score(answers) < heads.notes["skip below"],
        )
    added = added_fields(codebook)
    whole = Passage(reading)

    def filled(report: SuggestedReport) -> SuggestedReport:
        passage = whole.about(report.evidence, len(suggestion.reports))
        for field in codebook.fields:
            if field_heads := _heads_for(field, heads):
                answers = _answers(field.kind, passage, field_heads)
                if field in added:
                    report = _with_field(report, field, answers, codebook, heads)
                else:
                    report = _with_tags(report, field, answers, codebook)
        return report

    return replace(
        suggestion,
        reports=tuple(map(filled, suggestion.reports)),
        spare=tuple(map(filled, suggestion.spare)),
    )


def _with_field(
    report: SuggestedReport, field: Field, answers: list[Answer], codebook: Codebook, heads: Heads
) -> SuggestedReport:
    best, *others = answers
    offered = [each.value for each in others[:_MOST_ALTERNATIVES] if each.chance > _WORTH_OFFERING]
    guess = Guess(best.chance, _is_sure(field, best, heads), best.span, tuple(offered))
    if report.values.get(field.only_if or "") is False:
        return report
    values = codebook.with_value(report.values, field.name, best.value)
    return replace(report, values=values, guesses=report.guesses | {field.name: guess})


def _with_tags(
    report: SuggestedReport, field: Field, answers: list[Answer], codebook: Codebook
) -> SuggestedReport:
    """The team's own tags join those that the codebook's suggester chose."""
    before = report.values.get(field.name)
    chosen = field.kind.terms(before) if before else []
    sets = [
        codebook.with_value(
            report.values, field.name, (*chosen, *field.kind.terms(each.value or ()))
        )
        for each in answers[:2]
    ]
    if not answers[0].value and len(answers) == 1:
        return report
    guess = report.guesses.get(field.name, Guess(1.0, sure=True))
    offered = dict.fromkeys([*(each.get(field.name) for each in sets), before, *guess.alternatives])
    guess = replace(
        guess,
        confidence=guess.confidence * answers[0].chance,
        sure=guess.sure and answers[0].chance >= RIGHT_WHEN_SURE,
        alternatives=tuple(offered)[1:],
    )
    return replace(report, values=sets[0], guesses=report.guesses | {field.name: guess})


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
        answers = one_of(passage, heads)
    elif kind.name in _SOME_OF:
        answers = some_of(passage, heads)
    else:
        return mentioned(passage, heads, kind)
    # The team may have withdrawn an option since the heads were fitted.
    options = {option.name for option in kind.options}
    allowed = [a for a in answers if not options or options >= set(kind.terms(a.value or ()))]
    return allowed or [Answer(None, 0.0)]


def _cross_checked(kind: Kind, taught: Sequence[Taught]) -> list[tuple[list[Answer], Taught]]:
    """Each passage's answers from heads that never saw it. Folds are runs, as stories are."""
    checked = []
    for fold in range(_FOLDS):
        start, end = len(taught) * fold // _FOLDS, len(taught) * (fold + 1) // _FOLDS
        if heads := _fit(kind, [*taught[:start], *taught[end:]]):
            checked += [(_answers(kind, each[0], heads), each) for each in taught[start:end]]
    return checked


def _sure_from(kind: Kind, checked: Sequence[tuple[list[Answer], Taught]]) -> dict[str, float]:
    """The lowest chances at which a value, and a blank, were right nine times in ten."""
    thresholds = {}
    for name, is_blank in (("value", False), ("blank", True)):
        outcomes = [
            (answers[0].chance, kind.same(answers[0].value, value))
            for answers, (_, value) in checked
            if (answers[0].value is None) == is_blank
        ]
        right = 0
        for count, (chance, is_right) in enumerate(sorted(outcomes, reverse=True), start=1):
            right += is_right
            if count >= _FEWEST_CHECKED and right >= RIGHT_WHEN_SURE * count:
                thresholds[name] = chance
    return thresholds


def _is_sure(field: Field, answer: Answer, heads: Heads) -> bool:
    thresholds = heads.notes.get(_key(field, "sure from"), {})
    least = thresholds.get("blank" if answer.value is None else "value")
    return least is not None and answer.chance >= least


def _score(answers: Sequence[Answer]) -> float:
    return sum(answer.chance for answer in answers if answer.value)


def _key(field: Field, name: str) -> str:
    """The kind is part of it, since a team may give a field another kind."""
    return f"{field.name}/{field.kind.name}/{name}"


def _heads_for(field: Field, heads: Heads) -> dict[str, Linear]:
    prefix = _key(field, "")
    return {
        k.removeprefix(prefix): head for k, head in heads.linear.items() if k.startswith(prefix)
    }
