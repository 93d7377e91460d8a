"""Works out all that erasing a person would touch, and changes nothing."""

import re
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from secrets import token_hex

from msgspec.structs import replace

from nightdesk.core.codebook import TagsKind
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.event_values import people_in
from nightdesk.core.errors import NightdeskError, StorageError
from nightdesk.core.jobs import Progress, no_progress
from nightdesk.core.pipeline.erasing import files
from nightdesk.core.pipeline.erasing.people import (
    NamedPerson,
    WhichPersonError,
    find_people,
    likely_meant,
    name_from,
)
from nightdesk.core.records import Record
from nightdesk.core.store import Store, erasing
from nightdesk.core.store.articles import versions_of
from nightdesk.core.store.connection import now
from nightdesk.core.store.erased_names import Name, NameFinder, words_of
from nightdesk.core.store.erasing import Scrub
from nightdesk.core.store.erasures import Eraser, Erasure, erasures_of
from nightdesk.core.store.published import LoggedExport, export_log
from nightdesk.core.text import clean_line, counted

LONGEST_NAME = 200
_ARTICLES_TO_LEARN_WORDS_FROM = 300
_OPENING_WORDS = (
    "although however meanwhile nonetheless nevertheless yesterday today later earlier when while "
    "after before since because but as if like unlike that then now once both by from says said"
)
_NOUNS = {
    "articles": "article",
    "versions": "version of an article",
    "reports": "report",
    "reviews": "shown pre-fill",
    "suggestions": "suggestion",
    "events": "event",
    "questions": "question",
    "changes": "step of history",
    "links": "crawled link",
    "case_updates": "case update",
    "export_log": "line of the export log",
}
"""What the rows of these tables are to a coder. Those of any other are counted together."""


class ErasurePlan(Record, frozen=True):
    """All that erasing a person would touch, to be read before it is carried out."""

    erasure: Erasure
    people: tuple[NamedPerson, ...]
    namesakes: tuple[NamedPerson, ...]
    """Those of the same name who stay."""
    written: dict[str, int]
    """How often each form of the name stands in the articles."""
    others: tuple[str, ...]
    """Other names that share a word with it, and stay."""
    articles: dict[int, str]
    """The titles of the articles that change."""
    uncoded: frozenset[int]
    """Those of them that name the person, but in which nobody has coded them."""
    rows: dict[str, int]
    """By table."""
    files: tuple[Path, ...]
    copies: tuple[Path, ...]
    """The backups and replaced databases, every one of which is gone through."""
    models: tuple[Path, ...]
    """The folders of the trained models that are deleted."""
    elsewhere: tuple[LoggedExport, ...]
    """The exports with names that are out of reach."""
    folder: Path

    @property
    def is_empty(self) -> bool:
        return not (self.rows or self.files or self.copies)

    def sections(self, *, with_people: bool = True) -> list[tuple[str, list[str]]]:
        """Headings and their lines, to show before asking."""
        rows = [
            counted(n, _NOUNS[t], _plural(_NOUNS[t])) for t, n in self.rows.items() if t in _NOUNS
        ]
        if rest := sum(count for table, count in self.rows.items() if table not in _NOUNS):
            rows.append(counted(rest, "other row"))
        articles = [
            f"#{number}  {title}" + ("  (not coded there)" if number in self.uncoded else "")
            for number, title in self.articles.items()
        ]
        people = {
            "Becomes an unnamed victim": list(map(str, self.people)),
            "Stays, with their articles": list(map(str, self.namesakes)),
        }
        sections = (people if with_people else {}) | {
            "Blacked out": _one_line(f"{form} ×{n:,}" for form, n in self.written.items()),
            "Left, as somebody else's name": _one_line(self.others),
            "Changed in the database": _one_line(rows),
            "Trained models, deleted": self._named(self.models),
            "Exports with names that went elsewhere, out of reach": [
                export_line(each) for each in self.elsewhere
            ],
            "Articles": articles,
            "Files rewritten": self._named(self.files),
            "Backups and other databases, cleaned likewise": self._named(self.copies),
        }
        return [(heading, lines) for heading, lines in sections.items() if lines]

    def _named(self, paths: Sequence[Path]) -> list[str]:
        return _one_line(clean_line(str(each.relative_to(self.folder))) for each in paths)


def export_line(export: LoggedExport) -> str:
    return f"{export.made[:10]}  {export.coder}  {export.description}  to {export.where}"


def _one_line(items: Iterator[str] | Sequence[str]) -> list[str]:
    return list(filter(None, [", ".join(items)]))


def _plural(noun: str) -> str:
    return re.sub(r"(?= of )|$", "s", noun, count=1)


def plan_erasure(
    dataset: Dataset,
    coder: str,
    name: str,
    *,
    people: Collection[str] | None = None,
    also: Collection[str] = (),
    spare: Collection[str] = (),
    progress: Progress = no_progress,
) -> ErasurePlan:
    """`name` may be a person's code. `people` are the codes of those who are meant by it.

    `also` are further spellings of it, and `spare` other people's names that look like it.
    """
    store, name = dataset.store, clean_line(name)
    if not all(words_of(each) and len(each) <= LONGEST_NAME for each in (name, *also, *spare)):
        raise NightdeskError(f"A name needs a letter, and has at most {LONGEST_NAME} characters.")
    salt = next((each.name.salt for each in erasures_of(store.path)), token_hex(16))
    with store.read():
        chosen, namesakes = _chosen(dataset, name, people)
        spellings = _spellings(name, chosen) | set(map(clean_line, also))
        progress("Searching the database", 0, 0)
        erasure = _erasure(dataset, coder, name_from(spellings, salt), chosen, namesakes)
        if not (erasure.name.forms or chosen):
            raise NightdeskError(
                f"Nobody is coded as “{name}”, and that word is too common to erase wherever it "
                "stands. Give the whole name."
            )
        others = {*spare, *_names_of_others(dataset, erasure.name, chosen, spellings)}
        eraser = Eraser(_sparing(erasure, others))
        suspects = erasing.suspects_in(store, eraser)
        theirs = Scrub(store, eraser, suspects).theirs("articles")
        texts = [each.article for number in theirs for each in versions_of(store, number)]

        # The articles tell of fuller spellings, and of relatives.
        ordinary = _ordinary_words(dataset, [each.text or "" for each in texts])
        for each in texts:
            spellings.update(eraser.finder.fuller_names_in(each.text or "", ordinary))
        erasure = _erasure(dataset, coder, name_from(spellings, salt), chosen, namesakes)
        finder = NameFinder(_sparing(erasure, others).name)
        relatives = {n for each in texts for n in finder.relatives_in(each.text or "", ordinary)}
        keys = map(Eraser(erasure).id_of, erasing.keys_of_articles(store, theirs))
        erasure = replace(_sparing(erasure, others | relatives), theirs=erasure.theirs.union(keys))

        eraser = Eraser(erasure)
        scrub = Scrub(store, eraser, suspects)
        edits, notes = list(scrub.edits()), list(scrub.notes())
        relatives.update(n for each in notes for n in eraser.finder.relatives_in(each, ordinary))
        coded = erasing.coded_with(store, _codes(chosen))
        changed = [each.row for each in edits if each.table.name == "articles"]
        was_learnt = erasing.any_reviewed(store, theirs)
        elsewhere = exports_elsewhere(dataset)
    written = Counter(
        " ".join(text[span.start : span.end].split())
        for row in changed
        for text in (row["title"], row["text"] or "")
        for span in eraser.finder.find(text, parts=True)
    )
    prose = "\n".join([*notes, *(each.text or "" for each in texts)])
    found = files.team_files(dataset)
    named = list(_files_with_name(found, eraser, progress))
    others_named = [path for path in named if found[path] != "database"]
    if not (edits or others_named):  # a slip, unless a backup remembers what a restore has lost
        named = [path for path in named if _copy_has_name(path, eraser)]
    erasure = replace(erasure, forgets_models=was_learnt or bool(others_named))
    models = {path.parent for path, sort in found.items() if sort == "model"}
    return ErasurePlan(
        erasure,
        people=tuple(each for each in chosen if each.events),
        namesakes=tuple(namesakes),
        written=dict(written.most_common()),
        others=tuple(sorted(relatives | {each for each in others if each in prose})),
        articles={row["id"]: row["title"] or row["url"] or "" for row in changed},
        uncoded=frozenset(row["id"] for row in changed if row["key"] not in coded),
        rows=dict(Counter(each.table.name for each in edits).most_common()),
        files=tuple(others_named),
        copies=tuple(path for path in named if found[path] == "database"),
        models=tuple(sorted(models)) if erasure.forgets_models else (),
        elsewhere=tuple(elsewhere),
        folder=dataset.folder.resolve(),
    )


def exports_elsewhere(dataset: Dataset) -> list[LoggedExport]:
    """Those that were not written into the team's folder, or have been moved out of it."""
    folder = dataset.folder.resolve()
    return [
        each
        for each in export_log(dataset.store, only_with_names=True)
        if not (each.path and Path(each.path).is_relative_to(folder) and Path(each.path).exists())
    ]


def _chosen(
    dataset: Dataset, name: str, codes: Collection[str] | None
) -> tuple[list[NamedPerson], list[NamedPerson]]:
    """Those to erase, and their namesakes."""
    named = find_people(dataset, name)
    current = [each for each in named if each.events]
    if codes is None:
        chosen = likely_meant(dataset, name, current)
        if current and (not chosen or any(was_spared(dataset, each) for each in chosen)):
            raise WhichPersonError(current)
    else:
        if unknown := set(codes) - _codes(named):
            raise NightdeskError(f"Nobody of that name has the code {min(unknown)}.")
        chosen = [each for each in current if not each.codes.isdisjoint(codes)]
    namesakes = [each for each in current if each not in chosen]
    return chosen if namesakes else named, namesakes


def was_spared(dataset: Dataset, person: NamedPerson) -> bool:
    """As a namesake, so that repeating the command must not erase them."""
    erasers = (Eraser(each) for each in erasures_of(dataset.store.path) if each.has_namesakes)
    return any(
        eraser.listed(person.codes) == "namesake" and any(map(eraser.is_named_in, person.names))
        for eraser in erasers
    )


def _codes(named: Sequence[NamedPerson]) -> set[str]:
    return {code for each in named for code in each.codes}


def _spellings(name: str, chosen: Sequence[NamedPerson]) -> set[str]:
    """What was typed is one, unless it is only a code, or a word to look them up by."""
    known = {spelling for each in chosen for spelling in each.names}
    return known if known and (name in _codes(chosen) or " " not in name) else known | {name}


def _erasure(
    dataset: Dataset,
    coder: str,
    name: Name,
    chosen: Sequence[NamedPerson],
    namesakes: Sequence[NamedPerson],
) -> Erasure:
    def ids(named: Sequence[NamedPerson]) -> set[str]:
        codes = _codes(named)
        events = [event.id for each in named for event in each.events]
        return {*codes, *events, *erasing.coded_with(dataset.store, codes)}

    events = (event for each in chosen for event in each.events)
    fellows = {code for e in events for row in people_in(e.values) for code in row.codes}
    erasure, theirs = Erasure(coder, now(), name, token_hex(4)), ids(chosen)
    id_of = Eraser(erasure).id_of
    return replace(
        erasure,
        theirs=frozenset(map(id_of, theirs)),
        spared=frozenset(map(id_of, (ids(namesakes) | fellows) - theirs)),
        has_namesakes=bool(namesakes),
    )


def _names_of_others(
    dataset: Dataset, name: Name, chosen: Sequence[NamedPerson], spellings: Collection[str]
) -> set[str]:
    """The other victims' names that share a word with it, and the codebooks' tags that do."""
    codes, own = _codes(chosen), list(map(words_of, spellings))
    people = erasing.named_people(dataset.store)
    names = {each for code, each, stands in people if stands and code not in codes}
    for codebook in dataset.all_codebooks.values():
        kinds = (field.kind for field in codebook.fields)
        names.update(tag for kind in kinds if isinstance(kind, TagsKind) for tag in kind.known)
    finder = NameFinder(name)
    return {n for n in names if finder.traces_in(n) and words_of(n)[1:] and words_of(n) not in own}


def _sparing(erasure: Erasure, others: Collection[str]) -> Erasure:
    phrases = frozenset(erasure.name.phrase(words_of(each)) for each in others)
    return replace(erasure, name=replace(erasure.name, others=phrases))


def _ordinary_words(dataset: Dataset, texts: Sequence[str]) -> set[str]:
    """Those that the team's articles write without a capital, whatever their language."""
    latest = erasing.latest_texts(dataset.store, _ARTICLES_TO_LEARN_WORDS_FROM)
    prose = " ".join([_OPENING_WORDS, *texts, *latest])
    return set(filter(str.islower, re.findall(r"(?<= )[^\W\d_]+(?=,? )", f" {prose} ")))


def _copy_has_name(path: Path, eraser: Eraser) -> bool:
    try:
        with closing(Store(path, read_only=True)) as copy:
            return any(Scrub(copy, eraser, erasing.suspects_in(copy, eraser)).edits())
    except (StorageError, sqlite3.DatabaseError):
        return True


def _files_with_name(
    found: dict[Path, files.Sort], eraser: Eraser, progress: Progress
) -> Iterator[Path]:
    ordinary = [path for path, sort in found.items() if sort not in ("model", "cache")]
    for done, path in enumerate(ordinary):
        progress("Searching the folder", done, len(ordinary))
        test = files.may_hold_name if found[path] == "database" else files.holds_name
        try:
            is_named = test(path, eraser) or eraser.is_named_in(path.name)
        except (OSError, files.UnreadableError):
            is_named = path.exists()  # the erasure will say that it had to leave it
        if is_named:
            yield path
