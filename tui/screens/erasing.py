"""Shows all that erasing a person would touch, asks, and erases."""

from collections.abc import Iterator
from functools import partial

from nightdesk.core.dataset import Dataset
from nightdesk.core.errors import NightdeskError
from nightdesk.core.pipeline import erasing
from nightdesk.core.pipeline.erasing import Erased, ErasurePlan, NamedPerson
from nightdesk.tui.actions import Action, numbered
from nightdesk.tui.guard import Weight
from nightdesk.tui.screens.base import Desk, Job
from nightdesk.tui.screens.listing import PageScreen
from nightdesk.tui.text import Part, line, wrap
from nightdesk.tui.themes import GOOD, KEY, PEOPLE, QUIET, STRONG, WARNING
from nightdesk.tui.widgets.prompt import Pick, Prompt

CONFIRMATION = "erase"


class EraseScreen(PageScreen):
    def __init__(self, desk: Desk, code: str, name: str) -> None:
        super().__init__(desk)
        self.heading = f"Erase {name} for good"
        self._person = name
        self._people = [each for each in erasing.find_people(self.dataset, name) if each.events]
        own = [each for each in self._people if code in each.codes]
        likely = erasing.likely_meant(self.dataset, name, self._people)
        self._chosen = {each.code for each in (likely if all(b in likely for b in own) else own)}
        self._also: list[str] = []
        self._spare: list[str] = []
        self._plan: ErasurePlan | None = None
        self._erased: Erased | None = None
        self._job, self._is_erasing = Job(desk), False
        self._look()

    def lay_out(self, width: int) -> Iterator[Part]:
        if self._erased:
            first, *rest = self._erased.lines()
            yield first, GOOD
            yield from ["", *rest]
            return
        yield (
            "No undo or restore brings the name back. Counts keep an unnamed victim.",
            WARNING,
        )
        if len(self._people) > 1:
            yield ""
            yield line(("Who is meant", STRONG), ("  a number changes it", QUIET))
            for number, person in enumerate(self._people, 1):
                yield from wrap(self._person_line(number, person), width, 2)
        if self._plan is None:
            yield ""
            yield self._job.failure, WARNING
            return
        for heading, lines in self._plan.sections(with_people=len(self._people) < 2):
            yield ""
            yield heading, STRONG
            yield from (each for text in lines for each in wrap(f"  {text}", width, 4))

    def actions(self) -> list[Action]:
        if self._erased:
            return [Action("back", self._close_all, "close"), *super().actions()]
        names = [f"erase or keep {each.code}" for each in self._people[:9]]
        return [
            Action("erase", self._ask, "erase…", words="erase this person for good"),
            Action("new", self._ask_for_spelling, "add a spelling", words="add a spelling"),
            Action("split", self._ask_whom_to_spare, "spare a name", words="spare somebody's name"),
            *numbered(self._toggle, names if len(names) > 1 else []),
            *super().actions(),
        ]

    def status(self) -> Part:
        return self._job.doing

    def _close_all(self) -> None:
        """With the screens that led here, which remember the name: a search has it typed in."""
        self.desk.close(self.desk.screens[1])

    def _person_line(self, number: int, person: NamedPerson) -> Part:
        choice = ("erase  ", WARNING) if person.code in self._chosen else ("keep   ", GOOD)
        names = (" / ".join(person.names), PEOPLE)
        return line("  ", (f"{number} ", KEY), choice, names, (f"  {person.whereabouts}", QUIET))

    def _look(self) -> None:
        if self._is_erasing:
            raise NightdeskError("The erasure has begun, and cannot be changed.")
        chosen, also, spare = set(self._chosen), list(self._also), list(self._spare)

        def work(dataset: Dataset) -> ErasurePlan:
            coder = self.sitting.coder
            return erasing.plan_erasure(
                dataset, coder, self._person, people=chosen, also=also, spare=spare
            )

        def show(plan: ErasurePlan) -> None:
            if job is self._job:
                self._plan = plan
                self.reload()

        self._plan = None
        job = self._job = Job(self.desk)
        job.start("Searching the database and the folder…", work, show)
        self.reload()

    def _toggle(self, index: int) -> None:
        chosen = self._chosen ^ {self._people[index].code}
        if not chosen:
            raise NightdeskError("Choose the right person first, or close the screen.")
        self._chosen = chosen
        self._look()

    def _ask_for_spelling(self) -> None:
        self._ask_for_name("also erase", "Another spelling, or a nickname.", self._also)

    def _ask_whom_to_spare(self) -> None:
        self._ask_for_name("leave", "Somebody else's whole name.", self._spare)

    def _ask_for_name(self, verb: str, hint: str, names: list[str]) -> None:
        def add(name: str) -> None:
            names.append(name)
            self._look()

        def picks(typed: str) -> list[Pick]:
            is_name = any(map(str.isalpha, typed))
            return [Pick(f"{verb} “{typed.strip()}”", partial(add, typed.strip()))] * is_name

        self.prompt = Prompt(verb, picks, hint=hint, longest=erasing.LONGEST_NAME)

    def _ask(self) -> None:
        if (plan := self._plan) is None or self._job.doing:
            raise NightdeskError(self._job.failure or f"{self._job.doing} Wait for that to finish.")

        def picks(typed: str) -> list[Pick]:
            go = Pick((f"erase {self._person} for good", WARNING), partial(self._erase, plan))
            return [go] if typed.strip().lower() == CONFIRMATION else []

        hint = f"Type the word {CONFIRMATION}, then Enter. Esc keeps everything."
        self.prompt = Prompt("are you sure?", picks, hint=hint, weight=Weight.DECIDING)

    def _erase(self, plan: ErasurePlan) -> None:
        def show(erased: Erased) -> None:
            self._erased, self.heading = erased, "Erased"
            self.reload()
            if self is not self.desk.top:
                self.desk.top.reload()
                (self.desk.warn if erased.left else self.desk.say)(" ".join(erased.lines()))

        self._is_erasing = True
        self._job.start("Erasing…", partial(erasing.carry_out, plan=plan), show, is_awaited=True)
