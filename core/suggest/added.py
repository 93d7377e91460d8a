"""Suggestions for what a team added: tags, fields, columns of people, and whole codebooks."""

from collections.abc import Sequence

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook, Field, TagsKind, load_codebooks
from nightdesk.core.codebook.kinds.choices import FlagKind
from nightdesk.core.codebook.loader import BUILT_IN
from nightdesk.core.records import Guess, Person, SuggestedReport, Suggestion
from nightdesk.core.suggest.answers import Passage
from nightdesk.core.suggest.field_heads import FieldHeads, fit_field, fit_new_tags
from nightdesk.core.suggest.heads import Heads
from nightdesk.core.suggest.reading import Example, Reading

_HAS_EVENT = Field("has event", "", "", FlagKind("has event"))
_NO_DOUBT = Guess(1.0, sure=True)


def added_fields(codebook: Codebook) -> list[Field]:
    """Those that the built-in codebook of that name lacks, or has as another kind."""
    built_in = load_codebooks().get(codebook.name)
    return _lacking(codebook.fields, built_in.fields if built_in else ())


def added_columns(codebook: Codebook) -> list[Field]:
    """The same for the columns of its people. Their names are found with the people."""
    built_in = load_codebooks().get(codebook.name)
    known = built_in.people_field.fields if built_in and built_in.people_field else ()
    columns = codebook.people_field.fields if codebook.people_field else ()
    return [column for column in _lacking(columns, known) if column.name != "name"]


def fit_added(examples: Sequence[Example], codebook: Codebook) -> dict[str, Heads]:
    """`examples` come oldest first."""
    reports = [
        (Passage(example.reading).about(report.evidence, len(example.reports)), report.values)
        for example in examples
        for report in example.reports
    ]
    rows = [
        (passage.around(row), row.values)
        for passage, values in reports
        for row in codebook.people(values)
    ]
    fitted = {}
    for field in codebook.fields:
        taught = [(passage, values.get(field.name)) for passage, values in reports]
        if field in added_fields(codebook):
            fitted[_key(field)] = fit_field(field.kind, taught)
        elif isinstance(kind := load_codebooks()[codebook.name].field(field.name).kind, TagsKind):
            fitted[_key(field)] = fit_new_tags(kind, taught)
    for column in added_columns(codebook):
        taught = [(passage, values.get(column.name)) for passage, values in rows]
        fitted[_key(column, "column")] = fit_field(column.kind, taught)
    if codebook.name not in BUILT_IN:
        taught = [(Passage(example.reading), bool(example.reports)) for example in examples]
        fitted[_key(_HAS_EVENT)] = fit_field(_HAS_EVENT.kind, taught)
    return {key: heads for key, heads in fitted.items() if heads}


class Additions:
    """Completes a suggestion with the heads from `fit_added`."""

    def __init__(self, codebook: Codebook, added: dict[str, Heads]) -> None:
        def trained(fields: Sequence[Field], role: str = "field") -> dict[str, FieldHeads]:
            keyed = {_key(field, role): field for field in fields}
            return {f.name: FieldHeads(f.kind, added[k]) for k, f in keyed.items() if k in added}

        new = added_fields(codebook)
        self.codebook = codebook
        self.has_event = trained([_HAS_EVENT]).get(_HAS_EVENT.name)
        self.fields = trained(new)
        self.new_tags = trained([field for field in codebook.fields if field not in new])
        self.columns = trained(added_columns(codebook), "column")

    def complete(self, suggestion: Suggestion, reading: Reading) -> Suggestion:
        whole = Passage(reading)
        if self.has_event:
            suggestion = self._with_event(suggestion, whole, self.has_event)

        def filled(report: SuggestedReport) -> SuggestedReport:
            passage = whole.about(report.evidence, len(suggestion.reports))
            for step in (self._with_fields, self._with_new_tags, self._with_columns):
                report = step(report, passage)
            return report

        reports, spare = map(filled, suggestion.reports), map(filled, suggestion.spare)
        return replace(suggestion, reports=tuple(reports), spare=tuple(spare))

    def _with_event(self, blank: Suggestion, passage: Passage, heads: FieldHeads) -> Suggestion:
        has_event, guess = heads.guess(passage)
        score = guess.confidence if has_event else 1 - guess.confidence
        form = (SuggestedReport(self.codebook.defaults()),)
        return replace(
            blank,
            score=score,
            reports=form if has_event else (),
            spare=() if has_event else form,
            count_sure=guess.sure,
            skippable=not has_event and heads.rules_out(score),
        )

    def _with_fields(self, report: SuggestedReport, passage: Passage) -> SuggestedReport:
        values, guesses = report.values, dict(report.guesses)
        for name, heads in self.fields.items():
            if values.get(self.codebook.field(name).only_if or "") is not False:
                value, guesses[name] = heads.guess(passage)
                values = self.codebook.with_value(values, name, value)
        return replace(report, values=values, guesses=guesses)

    def _with_new_tags(self, report: SuggestedReport, passage: Passage) -> SuggestedReport:
        """The team's own tags join those that the codebook's suggester chose."""
        values, guesses = report.values, dict(report.guesses)
        for name, heads in self.new_tags.items():
            tags, guess = heads.guess(passage)
            if not (tags or guess.alternatives):
                continue
            usual, earlier = values.get(name), guesses.get(name, _NO_DOUBT)
            terms = heads.kind.terms
            values, *others = (
                self.codebook.with_value(values, name, (*terms(usual or ()), *terms(each or ())))
                for each in (tags, *guess.alternatives[:1])
            )
            offered = [*(each.get(name) for each in (values, *others)), *earlier.alternatives]
            doubted = _doubted(earlier, guess)
            guesses[name] = replace(doubted, alternatives=tuple(dict.fromkeys(offered))[1:])
        return replace(report, values=values, guesses=guesses)

    def _with_columns(self, report: SuggestedReport, passage: Passage) -> SuggestedReport:
        field, people = self.codebook.people_field, self.codebook.people(report.values)
        if not (field and people and self.columns):
            return report
        overall, rows = report.guesses.get(field.name, _NO_DOUBT), list[Person]()
        for row in people:
            for name, heads in self.columns.items():
                value, guess = heads.guess(passage.around(row))
                if value is not None:
                    row = replace(row, values=row.values | {name: value})
                    overall = _doubted(overall, guess)
            rows.append(row)
        values = report.values | {field.name: tuple(rows)}
        return replace(report, values=values, guesses=report.guesses | {field.name: overall})


def _doubted(whole: Guess, part: Guess) -> Guess:
    """A value is only as sure as each of its parts."""
    confidence = whole.confidence * part.confidence
    return replace(whole, confidence=confidence, sure=whole.sure and part.sure)


def _lacking(fields: Sequence[Field], known: Sequence[Field]) -> list[Field]:
    return [field for field in fields if _key(field) not in map(_key, known)]


def _key(field: Field, role: str = "field") -> str:
    """The kind is part of it, since a team may give a field another kind."""
    return f"{field.kind.name} {role} {field.name}"
