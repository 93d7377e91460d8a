"""Scores suggestions against labels, and counts the edits that would put them right.

Protests, a team's own codebooks and digests are scored here, and attacks in `attacks`. All are
compared as `facts`.
"""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook
from nightdesk.core.records import Article, Report, Span, Values
from nightdesk.core.suggest.labels import is_background
from nightdesk.core.suggest.scoring.attacks import (
    all_attacks,
    every_attack_edits,
    every_attack_figures,
    main_attack_edits,
    main_attack_figures,
    main_attacks,
    same_attack,
)
from nightdesk.core.suggest.scoring.facts import (
    Facts,
    Figures,
    ScoringCase,
    accuracy,
    accuracy_where_stated,
    added_facts,
    added_fields,
    added_figures,
    f1,
    facts_of,
    list_edits,
    members,
    pair_up,
    percent,
)
from nightdesk.core.text import paragraph_spans

ALLOWED_SKIP_MISSES = 0.017
"""The share of articles with an event that title triage may offer to skip."""
PROTEST_KEYS = ("city", "date", "attendees", "tags", "future")
_MANY = 3


def score(codebook: Codebook, cases: Sequence[ScoringCase], main_only: bool = False) -> Figures:
    """`main_only` scores an article's first attack alone, as HRDsAttack labels no other."""
    if codebook.name != "attacks":
        figures = _event_figures(codebook, cases)
    else:
        figures = (main_attack_figures if main_only else every_attack_figures)(codebook, cases)
    from_blank = count_edits(codebook, [replace(case, given=()) for case in cases], main_only)
    ratio = round(from_blank / max(count_edits(codebook, cases, main_only), 1), 2)
    return figures | {"edits_saved_ratio": ratio if cases else None}


def count_edits(codebook: Codebook, cases: Iterable[ScoringCase], main_only: bool = False) -> int:
    """The edits that coders would make to put all these suggestions right."""
    if codebook.name != "attacks":
        return sum(list_edits(*_events(codebook, case)) for case in cases)
    if main_only:
        return sum(main_attack_edits(*main_attacks(codebook, case)) for case in cases)
    return sum(every_attack_edits(*all_attacks(codebook, case)) for case in cases)


def digest_figures(
    codebook: Codebook, digested: Iterable[tuple[Article, Sequence[Report], Sequence[Span]]]
) -> Figures:
    """How much of the text is folded away, and how much of what was coded stays in sight."""
    folded = words = 0
    events, phrases = [], []
    for article, reports, digest in digested:
        text = article.text or ""
        spans = digest or [Span(0, len(text))]
        shown = " ".join(text[span.start : span.end] for span in spans)
        words += len(text.split())
        folded += len(text.split()) - len(shown.split())
        paragraphs = {0} | {
            number
            for number, each in enumerate(paragraph_spans(text), start=1)
            if any(span.start < each.end and each.start < span.end for span in spans)
        }
        for report in (each for each in reports if each.evidence and not is_background(each)):
            events.append(not paragraphs.isdisjoint(report.evidence))
            record = codebook.to_record(report.values) | report.extras
            stated = [record.get(key) for key in ("size_text", "date_text", "city")]
            stated += [row.values.get("name") for row in codebook.people(report.values)]
            phrases += [
                phrase.lower() in f"{article.title} {shown}".lower()
                for phrase in stated
                if isinstance(phrase, str) and phrase.lower() in text.lower()
            ]
    return {
        "words_folded": percent(folded, words),
        "events_shown": percent(sum(events), len(events)),
        "phrases_shown": percent(sum(phrases), len(phrases)),
    }


def matched_events(codebook: Codebook, case: ScoringCase) -> dict[int, int]:
    """Which suggested event, by position, stands for each reported one."""
    if codebook.name == "attacks":
        return pair_up(*all_attacks(codebook, case), same_attack)
    if codebook.name != "protests":
        return pair_up(*_events(codebook, case), lambda w, g: 1 + len(w.items() & g.items()))

    def likeness(wanted: Facts, given: Facts) -> int:
        agreeing = [key for key in PROTEST_KEYS if wanted.get(key) == given.get(key)]
        return len(agreeing) if "city" in agreeing else 0

    return pair_up(*_events(codebook, case), likeness)


def _events(codebook: Codebook, case: ScoringCase) -> tuple[list[Facts], list[Facts]]:
    keys = PROTEST_KEYS if codebook.name == "protests" else ()

    def facts(values: Values) -> Facts:
        return facts_of(codebook.to_record(values), keys) | added_facts(
            added_fields(codebook), values
        )

    return list(map(facts, case.wanted)), list(map(facts, case.given))


def _event_figures(codebook: Codebook, cases: Sequence[ScoringCase]) -> Figures:
    found = []
    for case in cases:
        wanted, given = _events(codebook, case)
        found += [(wanted[w], given[g]) for w, g in matched_events(codebook, case).items()]
    events = sum(len(case.wanted) + len(case.given) for case in cases)
    figures = _count_figures(codebook.noun, cases) | {"event_f1": percent(2 * len(found), events)}
    if codebook.name == "protests":
        figures |= {key: accuracy(found, key) for key in ("date", "future", "attendees")}
        figures["attendees_where_stated"] = accuracy_where_stated(found, "attendees")
        figures["tag_f1"] = f1((members(w, "tags"), members(g, "tags")) for w, g in found)
    return figures | added_figures(codebook, found)


def _count_figures(noun: str, cases: Sequence[ScoringCase]) -> Figures:
    counts = [(min(len(case.wanted), _MANY), min(len(case.given), _MANY)) for case in cases]
    by_count = [f1(({w} & {n}, {g} & {n}) for w, g in counts) for n in range(_MANY + 1)]
    weighted = sum(by_count[wanted] or 0 for wanted, _ in counts)
    eventful = sorted(case.score for case in cases if case.wanted)
    threshold = eventful[int(ALLOWED_SKIP_MISSES * len(eventful))] if eventful else 0
    skipped = [case.score < threshold for case in cases if not case.wanted]
    return {
        f"has_{noun}_f1": f1(({w > 0} - {False}, {g > 0} - {False}) for w, g in counts),
        "skippable": percent(sum(skipped), len(skipped)),
        "count_weighted_f1": round(weighted / len(cases), 1) if cases else None,
        **{f"count_{count}_f1": figure for count, figure in enumerate(by_count)},
    }
