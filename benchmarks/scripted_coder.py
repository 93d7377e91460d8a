"""A coder who knows the right labels, and reaches them by key on the real desk's screens.

It pages through all the text that it is shown, and unfolds the whole of it if a label's words are
not there. It types the shortest start of a word that brings the right value among the lines on
offer. "Right" is what the scorer compares: venues and keywords are left.
"""

import asyncio
import re
from collections import Counter
from contextlib import contextmanager
from datetime import timedelta

from nightdesk.core.codebook import Context
from nightdesk.core.codebook.dates import as_date
from nightdesk.core.desk.drafts import Typing
from nightdesk.core.desk.inputs import offers_for
from nightdesk.core.places.areas import country_name
from nightdesk.core.records import PartialDate, Place, Size
from nightdesk.core.text import count_words, fold
from tests.driving import desk

VICTIM_COLUMNS = ("types", "sex", "age_group")
MOST_KEYS = 3000
MOST_PICKS_READ = 12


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


def out_of_sight(codebook, report, sheet):
    """Which of a label's words the text has and the screen lacks, and "event" if it is all lost.

    That is when no paragraph of its evidence shows, or not its town, or none of its named victims.
    """
    blocks, text = sheet.reading.blocks, sheet.reading.text.lower()
    shown = " ".join([sheet.opened.article.title, *(block.text for block in blocks)]).lower()

    def is_hidden(words):
        return isinstance(words, str) and words.lower() in text and words.lower() not in shown

    record = codebook.to_record(report.values) | report.extras
    names = [is_hidden(row.name) for row in codebook.people(report.values)]
    hidden = {key for key in ("size_text", "date_text", "city") if is_hidden(record.get(key))}
    paragraphs = {0, *(block.paragraph for block in blocks)}
    is_lost = (report.evidence and paragraphs.isdisjoint(report.evidence)) or (
        all(names) if names else "city" in hidden
    )
    return hidden | {"name" for each in names if each} | ({"event"} if is_lost else set())


@contextmanager
def scripted_coder(dataset, size=(120, 36)):
    """The app runs only while the coder waits for a key to be painted."""
    with asyncio.Runner() as runner:
        opened = desk(dataset, "script", size)
        driver = runner.run(opened.__aenter__())
        try:
            yield ScriptedCoder(driver, runner)
        finally:
            runner.run(opened.__aexit__(None, None, None))


class ScriptedCoder:
    def __init__(self, driver, runner):
        self._driver, self._runner = driver, runner
        self.sitting, self.screen = driver.sitting, driver.top
        self.keymap = driver.app.desk.keymap

    @property
    def form(self):
        return self.sheet.form

    def open(self, article_id):
        """Go there at no cost, as the queue's own order would."""
        self.sitting.open(article_id)
        self._driver.app.desk.soon()
        self._runner.run(self._driver.settle())

    def code(self, codebook, reports):
        """Read the article on the desk, bring it to these events and confirm it. Gives the cost."""
        self.sheet, self.codebook, self.cost = self.sitting.sheet, codebook, Counter(articles=1)
        self._on_form = Counter()
        self._labels = {
            word
            for field in codebook.fields
            for each in (field, *field.fields)
            for word in each.label.split()
        }
        self._read_form()
        self._read_article(reports)
        if wanted := [report.values for report in reports]:
            ours = [entry for entry in self.form.entries if entry.codebook == codebook.name]
            pairs = pair_up([e.values for e in ours], wanted, self._cost, len(codebook.fields))
            self._goals = {ours[i].key: wanted[j] for i, j in pairs.items()}
            self._missing = [values for j, values in enumerate(wanted) if j not in pairs.values()]
            self._done = set()
            while self.sitting.sheet is self.sheet:
                self._next_step()
        else:
            self.do("nothing")
        # Counted last, since a value's evidence may have unfolded more.
        title, reading = count_words(self.sheet.opened.article.title), self.sheet.reading
        shown = " ".join(block.text for block in reading.blocks).replace("⋯", "")
        self.cost["text words"] = title + count_words(shown)
        self.cost["whole words"] = title + reading.words
        return self.cost

    def do(self, action):
        self.press(self.keymap.keys(self.screen.keys_context, action)[0])

    def press(self, key):
        if self.cost["keys"] >= MOST_KEYS:
            raise RuntimeError(f"The scripted coder goes round in circles:\n{self._driver.screen}")
        self.cost["keys"] += 1
        self._runner.run(self._driver.hurry(self._driver.key("space" if key == " " else key)))
        if self.sitting.sheet is self.sheet:
            self._read_form()

    def _read_article(self, reports):
        hidden = [out_of_sight(self.codebook, report, self.sheet) for report in reports]
        self.cost.update(events=len(reports), lost=sum("event" in each for each in hidden))
        if any(hidden):
            self.cost["unfolded"] += 1
            self.do("whole")
        while self.screen.article.has_more:
            self.do("page_down")
        self.cost["reading keys"] = self.cost["keys"]

    def _read_form(self):
        """Every word that a key brings onto the table or the form, but for labels and keys."""
        panes = (rows for rows in (self.screen.events, self.screen.form) if rows.parent.display)
        text = " ".join(line.plain for rows in panes for line in rows.lines)
        words = (word.strip("“”…") for word in text.split())
        now = Counter(w for w in words if re.search(r"\w.*\w", w) and w not in self._labels)
        self.cost["form words"] += (now - self._on_form).total()
        self._on_form = now

    def _cost(self, values, wanted):
        wrong = wrong_fields(self.codebook, values, wanted)
        return len(wrong) + 0.5 * any(field.kind.name == "place" for field in wrong)

    def _next_step(self):
        entry = self.form.focused
        if self.form.cursor.entry is None and self._add_a_spare():
            return
        unwanted = [each for each in self.form.entries if each.key not in self._goals]
        if len(unwanted) == len(self.form.entries) - 1 > 1 and entry not in unwanted:
            self.do("only")
        elif entry in unwanted:
            self.do("remove")
        elif self.form.cursor.field is None and any(
            stop.kind == "match" for stop in self.sheet.stops_here
        ):
            self._answer_match(entry)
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

    def _answer_match(self, entry):
        """The labels have no links, so it takes an event with the label's own day and place."""
        goal = self._goals[entry.key]

        def is_right(form):
            event = self.sheet.known.event(form.entry(entry.key).event_id)
            return event is None or not any(
                distance(event.values.get(name), goal.get(name)) for name in ("date", "place")
            )

        self._take_option(is_right)
        self._done.discard(entry.key)

    def _all_shown(self, stops):
        shown = self.screen.shown
        return all(stop.kind != "problem" and stop.cursor in shown for stop in stops)

    def _needs_work(self, entry):
        goal = self._goals.get(entry.key)
        return goal is None or (entry.key not in self._done and self._cost(entry.values, goal))

    def _add_a_spare(self):
        for key, offer in zip("123456789", self.sheet.offers(), strict=False):
            added = offer.form.entries[-1]
            for wanted in self._missing if offer.stays and not added.event_id else ():
                if added.codebook == self.codebook.name and self._cost(added.values, wanted) <= 2:
                    self._goals[added.key] = wanted
                    self._missing.remove(wanted)
                    self.press(key)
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
            mine = value(self.form)
            other = mine and field.kind.other_side(mine, Context())
            if other and distance(other, wanted) < gap:
                self.do("other_side")
                continue
            if (self.form.cursor.entry, self.form.cursor.field) == (key, field.name):
                if self._take_option(lambda form: not distance(value(form), wanted)):
                    break
                if field.kind.toggles(mine) and self._take_option(
                    lambda form, gap=gap: distance(value(form), wanted) < gap
                ):
                    continue
                if wanted is None:
                    self.do("clear")
                    break
            self.do(f"field.{field.name}")
            if self.screen.prompt:
                self._type_towards(key, field, wanted, value(self.form))
                if distance(value(self.form), wanted) >= gap:
                    break
        return None

    def _take_option(self, is_right):
        for key, offer in zip("123456789", self.sheet.offers(), strict=False):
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
                gains = [gain(offer.form) for offer in offers[:MOST_PICKS_READ]]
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
        if self.screen.prompt and not wanted:
            self.do("back")
        self._tidy_rows(field, wanted, rows, pairs)
        while len(pairs()) < len(wanted):
            before = len(pairs())
            person = next(each for j, each in enumerate(wanted) if j not in pairs().values())

            def gain(form, before=before):
                return len(pairs(form)) - before

            if self.screen.prompt or not self._take_option(lambda form: gain(form) > 0):
                if not self.screen.prompt:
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
            is_here = self.screen.editor.column == column.name
            self.do("clear" if wanted is None and is_here else f"field.{column.name}")
            if self.screen.prompt:
                self._type_best(
                    spellings(column, wanted, current, None),
                    lambda form, gap=gap: (
                        gap - distance(person(form).values.get(column.name), wanted)
                    ),
                )
                if distance(person().values.get(column.name), wanted) >= gap:
                    return
