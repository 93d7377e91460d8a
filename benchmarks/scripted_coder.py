"""A coder who knows the right labels, and reaches them by key on the real desk's screens.

It types the shortest start of a word that brings the right value among the lines on offer, with
and without pre-fills alike. "Right" is what the scorer compares: venues and keywords are left.
"""

from datetime import timedelta

from nightdesk.core.codebook.countries import country_name
from nightdesk.core.codebook.dates import as_date
from nightdesk.core.codebook.names import fold
from nightdesk.core.desk.drafts import Typing
from nightdesk.core.desk.inputs import offers_for
from nightdesk.core.desk.options import options
from nightdesk.core.records import PartialDate, Place, Size
from nightdesk.tui.prompt import PICKS_SHOWN
from nightdesk.tui.shell import Shell

VICTIM_COLUMNS = ("types", "sex", "age_group")
MOST_KEYS = 3000


def essence(value):
    """The part of a value that has to be right."""
    match value:
        case Place(city=city) if city:
            return fold(city), value.country
        case Place():
            return fold(value.region or ""), value.country
        case Size():
            return value.number
        case tuple():
            return frozenset(value) or None
    return value


def distance(value, wanted):
    if isinstance(value, tuple) or isinstance(wanted, tuple):
        return len(set(value or ()) ^ set(wanted or ()))
    return int(essence(value) != essence(wanted))


def person_distance(person, wanted):
    if person.values.get("name") != wanted.values.get("name"):
        return 99
    return sum(bool(distance(person.values.get(c), wanted.values.get(c))) for c in VICTIM_COLUMNS)


def pair_up(have, wanted, cost, limit):
    """For each index of `have`, the index of `wanted` that it is to become, if it is worth it."""
    pairs = {}
    ranked = sorted((cost(a, b), i, j) for i, a in enumerate(have) for j, b in enumerate(wanted))
    for price, i, j in ranked:
        if price <= limit and i not in pairs and j not in pairs.values():
            pairs[i] = j
    return pairs


def wrong_fields(codebook, values, wanted):
    wrong = []
    for field in codebook.fields:
        have, want = values.get(field.name), wanted.get(field.name)
        if field.fields:
            same = pair_up(have or (), want or (), person_distance, 0)
            is_wrong = not len(same) == len(have or ()) == len(want or ())
        else:
            is_wrong = distance(have, want)
        wrong += [field] * bool(is_wrong)
    # The status comes first, since it decides which way "fri" counts; the flag follows its type.
    return sorted(
        wrong, key=lambda field: {"status": 0, "flag": 2, "people": 3}.get(field.kind.name, 1)
    )


def spellings(field, wanted, current, today):
    """What a person might set out to type for the value."""
    if isinstance(wanted, PartialDate) and (day := as_date(wanted)):
        near = [f"{day:%a}".lower()] if today and abs(day - today) < timedelta(8) else []
        return [*near, "today", "yesterday", f"{day.month}/{day.day}", day.isoformat()]
    if isinstance(wanted, Place):
        parts = (wanted.city, wanted.region, wanted.country and country_name(wanted.country))
        return [", ".join(filter(None, parts)), ", ".join(filter(None, parts[::2]))]
    if isinstance(wanted, Size):
        return [str(wanted.number)]
    if isinstance(wanted, tuple) or isinstance(current, tuple):
        differing = sorted(set(wanted or ()) ^ set(current or ()))
        labels = [field.kind.show((name,)) for name in differing]
        return [text for each in labels for text in (each, each.partition(" ")[2])]
    return [field.kind.show(wanted), field.kind.as_typed(wanted)]


class Host:
    """Stands in for the terminal: a held key is let go at once, as if no other followed."""

    def after(self, seconds, call):
        call()


class ScriptedCoder:
    def __init__(self, sitting, keymap):
        self.shell, self.sitting, self.keymap = Shell(sitting, keymap, Host()), sitting, keymap
        self.keys = 0
        self._clock = 0.0
        self._paint()

    @property
    def form(self):
        return self.sheet.form

    def code(self, codebook, wanted):
        """Bring the article on the desk to these events, and confirm it."""
        self.sheet, self.codebook, self._last_key = (
            self.sitting.sheet,
            codebook,
            self.keys + MOST_KEYS,
        )
        if not wanted:
            return self.do("nothing")
        entries = self.form.entries
        ours = [entry for entry in entries if entry.codebook == codebook.name]
        pairs = pair_up([e.values for e in ours], wanted, self._cost, len(codebook.fields))
        self._goals = {ours[i].key: wanted[j] for i, j in pairs.items()}
        self._missing = [values for j, values in enumerate(wanted) if j not in pairs.values()]
        self._done = set()
        while self.sitting.sheet is self.sheet:
            self._next_step()
        return None

    def do(self, action):
        context = "input" if self.shell.top.prompt else self.shell.top.context
        self.press(self.keymap.keys(context, action)[0])

    def press(self, key):
        if self.keys >= self._last_key:
            raise RuntimeError("The scripted coder is going round in circles.")
        self.keys += 1
        self._clock += 1
        self.shell.press("space" if key == " " else key, self._clock)
        self._paint()

    def _paint(self):
        self.shell.frame(120, 36)
        self.shell.on_paint(self._clock)

    def _cost(self, values, wanted):
        wrong = wrong_fields(self.codebook, values, wanted)
        return len(wrong) + 0.5 * any(field.kind.name == "place" for field in wrong)

    def _next_step(self):
        entry = self.form.focused
        if self.form.cursor.entry is None and self._add_a_spare():
            return
        if entry and entry.key not in self._goals:
            self.do("remove")
        elif entry and entry.key not in self._done:
            self._done.add(entry.key)
            for field in wrong_fields(self.codebook, entry.values, self._goals[entry.key]):
                self._correct(entry.key, field)
        elif any(stop.kind == "problem" for stop in self.sheet.stops_here):
            self._give_in(entry)
        elif self.sheet.stops:
            guesses = [
                stop
                for stop in self.sheet.stops
                if stop.kind not in ("match", "lookalike")
                and stop.cursor.entry in (None, entry and entry.key)
            ]
            self.do(
                "accept"
                if len({stop.cursor for stop in guesses}) > 1 and self._all_shown(guesses)
                else "confirm"
            )
        elif todo := [n for n, each in enumerate(self.form.entries) if self._needs_work(each)]:
            self.do("next_event" if todo[-1] > self.form.entries.index(entry) else "previous_event")
        elif self._missing:
            self._add(self._missing.pop(0))
        else:
            self.do("confirm")

    def _all_shown(self, stops):
        shown = self.shell.top.workspace.form.shown
        return all(stop.kind != "problem" and stop.cursor in shown for stop in stops)

    def _needs_work(self, entry):
        goal = self._goals.get(entry.key)
        return goal is None or (entry.key not in self._done and self._cost(entry.values, goal))

    def _add_a_spare(self):
        for index, spare in enumerate(self.form.spare[:7]):
            for wanted in self._missing:
                if spare.codebook == self.codebook.name and self._cost(spare.values, wanted) <= 2:
                    self._goals[self.form.keys_used] = wanted
                    self._missing.remove(wanted)
                    self.press(self.keymap.keys("article", "option")[index])
                    return True
        return False

    def _add(self, wanted):
        key, focused = self.form.keys_used, self.form.focused
        self._goals[key] = wanted
        if (
            focused
            and "tags" in wanted
            and not distance(focused.values.get("tags"), wanted["tags"])
        ):
            self.do("clone")
            self._type_towards(key, self.codebook.field("place"), wanted.get("place"), None)
        if self.form.keys_used == key:
            self.do(f"new.{self.codebook.name}")

    def _give_in(self, entry):
        """The label breaks a rule of the codebook, so it cannot be confirmed as it is."""
        field = self.codebook.field(self.form.cursor.field)
        way_out = {"tags": ("Other", "Position not stated"), "violations": ("other",)}.get(
            field.name
        )
        if way_out is None:
            return self.do("clear")
        for name in way_out:
            if any(
                stop.kind == "problem"
                for stop in self.sheet.stops
                if stop.cursor.entry == entry.key
            ):
                self.do(f"field.{field.name}")
                for key in (*name, "enter"):
                    self.press(key)
        return None

    def _correct(self, key, field):
        wanted = self._goals[key].get(field.name)
        if field.fields:
            return self._correct_people(key, field, wanted or ())

        def value(form):
            return form.entry(key).values.get(field.name)

        while gap := distance(value(self.form), wanted):
            if (self.form.cursor.entry, self.form.cursor.field) == (key, field.name):
                if self._take_option(lambda form: not distance(value(form), wanted)):
                    break
                if wanted is None:
                    self.do("clear")
                    break
            self.do(f"field.{field.name}")
            if self.shell.top.prompt:
                self._type_towards(key, field, wanted, value(self.form))
                if distance(value(self.form), wanted) >= gap:
                    break
        return None

    def _take_option(self, is_right):
        for key, offer in zip("123456789", options(self.sheet.known, self.form), strict=False):
            if is_right(offer.form):
                self.press(key)
                return True
        return False

    def _type_towards(self, key, field, wanted, current):
        def gain(form):
            return distance(current, wanted) - distance(
                form.entry(key).values.get(field.name), wanted
            )

        article = self.sheet.opened.article
        self._type_best(spellings(field, wanted, current, article.published), gain)

    def _type_best(self, texts, gain):
        """Of all starts of these texts, type the one with the most gain for its keys."""
        typing, best = self.sheet.draft.typing, (0, "", 0)
        for text in texts:
            for length in range(len(text) + 1):
                typed = text[:length] if length == len(text) else text[:length].lower()
                offers = offers_for(
                    self.sheet.known, self.form, Typing(typing.purpose, typing.field, typed)
                )
                gains = [gain(offer.form) for offer in offers[: PICKS_SHOWN * 2]]
                for downs, gained in enumerate(gains):
                    best = max(
                        best, (gained / (length + downs + 2), typed, downs), key=lambda b: b[0]
                    )
                if gains and gains[0] > 0:
                    break
        worth, typed, downs = best
        for key in (*typed, *["down"] * downs, "enter") if worth else ("escape",):
            self.press(key)

    def _correct_people(self, key, field, wanted):
        def rows(form=None):
            return (form or self.form).entry(key).people(field.name)

        def pairs(form=None):
            return pair_up(rows(form), wanted, person_distance, len(VICTIM_COLUMNS))

        self.do(f"field.{field.name}")
        if self.shell.top.prompt and not wanted:
            self.do("back")
        self._tidy_rows(field, wanted, rows, pairs)
        while len(pairs()) < len(wanted):
            before = len(pairs())
            person = next(each for j, each in enumerate(wanted) if j not in pairs().values())

            def gain(form, before=before):
                return len(pairs(form)) - before

            if self.shell.top.prompt or not self._take_option(lambda form: gain(form) > 0):
                if not self.shell.top.prompt:
                    self.do("new")
                name = person.values.get("name", "")
                self._type_best([name, name.rpartition(" ")[2]], gain)
            if len(pairs()) == before:
                break
            self._tidy_rows(field, wanted, rows, pairs)
        others = [s for s in self.sheet.stops if s.cursor.entry in (None, key) and s.is_guess]
        is_last = not wrong_fields(self.codebook, self.form.entry(key).values, self._goals[key])
        self.do("accept" if others and is_last else "back")

    def _tidy_rows(self, field, wanted, rows, pairs):
        """Remove the rows that are nobody's, and correct the cells of the rest."""
        tried = set()
        while todo := [
            row
            for row, person in enumerate(rows())
            if row not in pairs()
            or (person_distance(person, wanted[pairs()[row]]) and row not in tried)
        ]:
            here = self.form.cursor.row or 0
            row = min(todo, key=lambda each: abs(each - here))
            for _ in range(abs(row - here)):
                self.do("down" if row > here else "up")
            if row not in pairs():
                self.do("remove")
                tried.clear()
                continue
            tried.add(row)
            goal = wanted[pairs()[row]]
            for column in field.fields:
                if column.name in VICTIM_COLUMNS:
                    self._correct_cell(
                        column, goal.values.get(column.name), lambda f=None, row=row: rows(f)[row]
                    )

    def _correct_cell(self, column, wanted, person):
        while gap := distance(current := person().values.get(column.name), wanted):
            is_here = self.shell.top.workspace.grid.column == column.name
            self.do("clear" if wanted is None and is_here else f"field.{column.name}")
            if self.shell.top.prompt:
                self._type_best(
                    spellings(column, wanted, current, None),
                    lambda form, gap=gap: (
                        gap - distance(person(form).values.get(column.name), wanted)
                    ),
                )
                if distance(person().values.get(column.name), wanted) >= gap:
                    return
