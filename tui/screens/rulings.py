"""The inputs for the team's rulings: a verdict, a retraction, who is who, and a case update.

The coding screen, an event's screen and a person's page all ask through these.
"""

from collections.abc import Callable, Iterable, Sequence
from datetime import date
from functools import partial

from textual.content import Content

from nightdesk.core.codebook import Context
from nightdesk.core.codebook.dates import iso
from nightdesk.core.codebook.kinds.date import DateKind
from nightdesk.core.codebook.kinds.people import describe
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.case_history import UPDATE_KINDS
from nightdesk.core.dataset.cases import add_update, namesakes_of, people_named_in, unlisted_people
from nightdesk.core.dataset.corrections import merge_people
from nightdesk.core.dataset.loose_ends import known_people, lookalikes_in
from nightdesk.core.dataset.matching import Spellings
from nightdesk.core.dataset.rulings import reinstate_article, retract_article, rule_event
from nightdesk.core.dataset.search import Search
from nightdesk.core.errors import ConflictError, NightdeskError
from nightdesk.core.records import (
    MAX_REASON_CHARACTERS,
    Article,
    Event,
    PartialDate,
    Person,
    Verdict,
)
from nightdesk.core.store.articles import get_article
from nightdesk.core.store.copies import sources_of
from nightdesk.core.store.people import surviving_code
from nightdesk.core.store.rulings import retracted_articles, retraction_of, updates_citing
from nightdesk.core.store.search import blind_articles
from nightdesk.core.text import counted, fold
from nightdesk.tui.actions import Action
from nightdesk.tui.guard import Weight
from nightdesk.tui.screens.base import DeskScreen
from nightdesk.tui.text import line
from nightdesk.tui.themes import DATE, PEOPLE, QUIET
from nightdesk.tui.widgets.events import event_line
from nightdesk.tui.widgets.prompt import Pick, Prompt
from nightdesk.tui.widgets.reports import article_line, ruling_line

MOST_PICKS = 20
_MEANINGS: dict[Verdict, str] = {
    "verified": "the team has confirmed that it happened",
    "retracted": "it did not happen, and is to be counted nowhere",
    "reported": "articles say so, and no more is known",
}
_DATES = DateKind("date")


def article_actions(screen: DeskScreen, article: Article) -> list[Action]:
    """For the article on the desk."""

    def update(person: Person) -> None:
        CaseUpdating(screen, person, article).start()

    return [
        Action("update", partial(_ask_for_person, screen, "news of", article, update)),
        Action(
            "person",
            partial(_ask_for_person, screen, "the page of", article, partial(open_page, screen)),
        ),
        Action("retract", partial(ask_to_retract, screen, article.id)),
    ]


def open_page(screen: DeskScreen, person: Person) -> None:
    """A row that is new on the form has no code yet, so those of its name are listed."""
    if person.code:
        screen.desk.go_to.person(person.code)
    elif person.name:
        _ask_for_person(screen, "the page of", None, partial(open_page, screen), person.name)
    else:
        raise NightdeskError("This group has a page once the article is confirmed.")


def remark_on(dataset: Dataset, coder: str, article_id: int) -> Content:
    """That an article is retracted, or else which case updates it has given."""
    store = dataset.store
    for each in (article_id, *sources_of(store, article_id)):
        if (retraction := retraction_of(store, each)) and article_id in retracted_articles(store):
            return ruling_line(retraction)
    updates = updates_citing(store, article_id)
    if not updates or article_id in blind_articles(store, coder):
        return line()
    codes = [surviving_code(store, each.code) for each in updates]
    names = {code: each.name for code, each in known_people(dataset, coder, codes).items()}
    if not names.keys() >= set(codes):
        unlisted = unlisted_people(dataset).items()
        names |= {code: f"{each.name or code} (in no report)" for code, each in unlisted}
    news = (
        f"{names[code]}, {UPDATE_KINDS[each.kind].label} {each.date}"
        for code, each in zip(codes, updates, strict=True)
        if code in names
    )
    return line(("Case updates from this article: ", QUIET), "; ".join(news))


def ask_for_verdict(screen: DeskScreen, event: Event) -> None:
    def rule(verdict: Verdict, reason: str) -> None:
        try:
            ruled = rule_event(screen.dataset, screen.sitting.coder, event, verdict, reason)
        except ConflictError as error:
            screen.reload()
            screen.desk.warn(str(error))
            return
        if ruled.verdict != verdict:
            screen.done(f"Event {ruled.number} stays retracted, as all of its articles are.")
        else:
            nowhere = ", and counted nowhere" * (verdict == "retracted")
            screen.done(f"Event {ruled.number} is {verdict}{nowhere}.")

    def ask_why(verdict: Verdict) -> None:
        hint = "Say how the team knows. It is kept with your name."
        _ask_for_text(
            screen, f"why event {event.number} is {verdict}", hint, partial(rule, verdict)
        )

    def picks(text: str) -> list[Pick]:
        verdicts = sorted(_MEANINGS, key=lambda each: each == event.verdict)
        return [
            Pick(line(f"{each:11}", (_MEANINGS[each], QUIET)), partial(ask_why, each))
            for each in verdicts
            if each.startswith(fold(text))
        ]

    hint = "Choose verified, retracted or reported."
    screen.prompt = Prompt(f"event {event.number} is", picks, hint=hint)


def ask_to_retract(screen: DeskScreen, article_id: int) -> None:
    """Or, of one that is retracted, whether to reinstate it."""
    dataset, coder = screen.dataset, screen.sitting.coder

    def retract(reason: str) -> None:
        events = retract_article(dataset, coder, article_id, reason)
        fallen = sum(event.verdict == "retracted" for event in events)
        outcomes = [
            f"{counted(fallen, 'event')} counted nowhere now" * bool(fallen),
            f"{counted(len(events) - fallen, 'event')} still counted" * (fallen < len(events)),
        ]
        screen.done(", ".join(filter(None, (f"Retracted #{article_id}", *outcomes))) + ".")

    def reinstate() -> None:
        reinstate_article(dataset, coder, article_id)
        screen.done(f"#{article_id} counts again.")

    if retraction := retraction_of(dataset.store, article_id):
        picks = [Pick(line("Reinstate it.  ", ruling_line(retraction)), reinstate)]
        screen.prompt = Prompt(
            f"#{article_id} is retracted", lambda _: picks, weight=Weight.DECIDING
        )
    else:
        hint = "Say why. Its reports, copies and case updates stop counting."
        _ask_for_text(screen, f"why #{article_id} is retracted", hint, retract)


def ask_who_else(screen: DeskScreen, person: Person, events: Iterable[Event]) -> None:
    """Lists their lookalikes in these events and people of that name, or those of a typed name."""
    dataset, code = screen.dataset, person.code or ""
    pairs = [
        (p.older.code, p.newer.code) for event in events for p in lookalikes_in(dataset, event)
    ]
    alike = [other if one == code else one for one, other in pairs if code in (one, other)]
    spellings = Spellings(dataset.store)

    def merge(kept: Person) -> None:
        merge_people(dataset, screen.sitting.coder, code, kept.code or "")
        screen.done("They now count once.")

    def picks(text: str) -> list[Pick]:
        name = text.strip() or person.name
        codes = [*([] if text.strip() else alike), *(spellings.codes_for(name) if name else [])]
        return _people_picks(screen, [each for each in codes if each not in person.codes], merge)

    hint = "Type part of a name."
    screen.prompt = Prompt(f"{describe(person)} is", picks, hint=hint, weight=Weight.DECIDING)


def _ask_for_person(
    screen: DeskScreen,
    label: str,
    article: Article | None,
    take: Callable[[Person], object],
    text: str = "",
) -> None:
    """Lists the known victims whom the article names, or those of a typed name."""
    named = people_named_in(screen.dataset, article) if article else []
    spellings = Spellings(screen.dataset.store)

    def picks(text: str) -> list[Pick]:
        return _people_picks(screen, spellings.codes_for(text) if text.strip() else named, take)

    hint = "Type part of the name of a victim whose attack is coded already."
    screen.prompt = Prompt(label, picks, text=text, hint=hint)


class CaseUpdating:
    """Asks in turn what happened, by which article, when, and for a note. Then it saves."""

    def __init__(self, screen: DeskScreen, person: Person, article: Article | None = None) -> None:
        """With an article, that is the source, and it is not asked for."""
        self._screen, self._person, self._article = screen, person, article
        self._kind = ""

    def start(self) -> None:
        def picks(text: str) -> list[Pick]:
            typed = fold(text)
            kinds = [name for name, kind in UPDATE_KINDS.items() if f" {typed}" in f" {kind.label}"]
            return [
                Pick(UPDATE_KINDS[name].label, partial(self._take_kind, name)) for name in kinds
            ]

        hint = "Type what happened, such as released, charged or died."
        self._screen.prompt = Prompt(f"news of {describe(self._person)}", picks, hint=hint)

    @property
    def _so_far(self) -> str:
        return f"{describe(self._person)}: {UPDATE_KINDS[self._kind].label}"

    def _take_kind(self, kind: str) -> None:
        self._kind = kind
        if self._article:
            self._ask_when(self._article)
        else:
            self._ask_for_source()

    def _ask_for_source(self) -> None:
        dataset = self._screen.dataset
        search, name = Search(dataset, self._screen.sitting.coder), self._person.name

        def picks(text: str) -> list[Pick]:
            typed = text.strip() or (f'"{fold(name)}"' if name else "")
            hits = search.find(typed, most_articles=MOST_PICKS).articles if typed else ()
            cited = [
                Pick(
                    line((f"{hit.day}  ", QUIET), article_line(each)), partial(self._ask_when, each)
                )
                for hit in hits
                for each in [get_article(dataset.store, hit.id)]
            ]
            none = Pick("no article: the team knows it otherwise", partial(self._ask_when, None))
            return cited if text.strip() else [none, *cited]

        hint = "Type an article's #number, or words to search for."
        self._screen.prompt = Prompt(f"{self._so_far}, according to", picks, hint=hint)

    def _ask_when(self, article: Article | None) -> None:
        """Typed dates count back from the day of the article, as on the form."""
        self._article = article
        today = (article and (article.published or article.crawled)) or date.today()
        usual = {
            "today": "the article's day" if article else "today",
            "yesterday": "the day before",
            "this month": "that month",
        }

        def pick(day: PartialDate, remark: str = "") -> Pick:
            label = line((_DATES.show(day), DATE), (f"  {remark}", QUIET))
            return Pick(label, partial(self._ask_for_note, day))

        def picks(text: str) -> list[Pick]:
            return [
                pick(day, remark)
                for typed, remark in ({text: ""} if text.strip() else usual).items()
                for day in _DATES.offers(typed, Context(today=today))
                if isinstance(day, PartialDate) and iso(day)
            ]

        self._screen.prompt = Prompt(f"{self._so_far}, on", picks, hint=f"Type {_DATES.hint}.")

    def _ask_for_note(self, day: PartialDate) -> None:
        screen, article = self._screen, self._article
        what = f"{self._so_far}, {iso(day)}"

        def save(note: str) -> None:
            code, cited = self._person.code or "", article.id if article else None
            add_update(
                screen.dataset,
                screen.sitting.coder,
                code,
                self._kind,
                day,
                article_id=cited,
                note=note,
            )
            apart = (
                " Somebody else of that name has a case of their own: merge them if they are one."
            )
            namesakes = namesakes_of(screen.dataset, screen.sitting.coder, self._person)
            screen.done(f"Added to the case of {what}.{apart * bool(namesakes)}")

        hint = "Add a note if you like, such as the sentence." if article else "Say how you know."
        _ask_for_text(screen, what, hint, save)


def _ask_for_text(screen: DeskScreen, label: str, hint: str, save: Callable[[str], None]) -> None:
    """What was typed stays in the input if it is refused."""

    def take() -> None:
        save(prompt.text)
        screen.prompt = None

    actions = [Action("take", take, "save", Weight.DECIDING)]
    prompt = Prompt(label, hint=hint, longest=MAX_REASON_CHARACTERS, actions=lambda: actions)
    screen.prompt = prompt


def _people_picks(
    screen: DeskScreen, codes: Sequence[str], take: Callable[[Person], object]
) -> list[Pick]:
    """Each beside their latest attack, which tells namesakes apart."""
    dataset, codes = screen.dataset, list(codes[:MOST_PICKS])
    known = known_people(dataset, screen.sitting.coder, codes)
    found = {known[each].code: known[each] for each in codes if each in known}
    return [
        Pick(
            line(
                (each.name, f"bold {PEOPLE}"),
                ("  in ", QUIET),
                event_line(dataset, each.events[-1]),
            ),
            partial(take, each.person),
        )
        for each in found.values()
    ]
