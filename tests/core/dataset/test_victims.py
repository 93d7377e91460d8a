"""An event's victims are people and groups, whatever their spellings and the order of the work."""

from contextlib import suppress
from itertools import permutations
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.corrections import (
    edit_event,
    follow_article,
    merge_events,
    merge_people,
    split_report,
)
from nightdesk.core.dataset.events import sources_of
from nightdesk.core.dataset.loose_ends import duplicate_people, keep_apart
from nightdesk.core.dataset.person_rulings import rows_of, split_person
from nightdesk.core.dataset.reviews import import_reviews
from nightdesk.core.dataset.sdg import Headcount, sdg_table
from nightdesk.core.dataset.undo import redo, undo
from nightdesk.core.desk.edits import Grid
from nightdesk.core.desk.options import open_people, options
from nightdesk.core.desk.sitting import Sitting
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import PartialDate, Person, Report, Review
from tests.making import COLUMBUS, article, attack, confirm, events, suggest

DETAINED, KILLED, TORTURED = ("arbitrary_detention",), ("killing",), ("torture",)


def row(who, code=None, **values):
    """A name, or a group's size."""
    told = {"name" if isinstance(who, str) else "size": who, "types": ("journalist",)} | values
    return Person({name: value for name, value in told.items() if value}, code)


def report(*rows, **changes):
    people = tuple(each if isinstance(each, Person) else row(each) for each in rows)
    return attack(victims=people, place=COLUMBUS) | changes


def imported(dataset, *reports, event_id="one"):
    ids = [article(dataset) for _ in reports]
    for article_id, values in zip(ids, reports, strict=True):
        review = Review("attacks", "ana", "imported", (Report(values, event_id=event_id),))
        import_reviews(dataset, article_id, [review], "ana")
    return ids


def victims(dataset, at=0):
    return dataset.codebooks["attacks"].spelled_out(events(dataset, "attacks")[at].values)[
        "victims"
    ]


def who(dataset, at=0):
    return sorted(str(each.name or each.values.get("size")) for each in victims(dataset, at))


def harms(dataset):
    return {each.name: each.values["violations"] for each in victims(dataset)}


def table(dataset):
    return sdg_table(dataset.codebooks["attacks"], events(dataset, "attacks"))


def counted(dataset):
    return sum(each.victims for each in table(dataset).counts.values())


FATHER, SON = row("Teo Marsh", age_group="adult"), row("Teo Marsh", age_group="child")


@pytest.mark.parametrize(
    ("reports", "expected", "listed"),
    [
        ([["Marsh"], ["Ada Marsh"], ["Dr. Ada Marsh Quill"]], ["Dr. Ada Marsh Quill"], 0),
        ([["Marsh"], ["Ada Marsh"], ["Bo Marsh"]], ["Ada Marsh", "Bo Marsh", "Marsh"], None),
        (
            [["Ada Marsh", "Ada Marsh Quill"], ["Bo Lind"]],
            ["Ada Marsh", "Ada Marsh Quill", "Bo Lind"],
            0,
        ),
        (
            [[row("Ada Marsh", "x")], [row("Ada Marsh Quill", "y")]],
            ["Ada Marsh", "Ada Marsh Quill"],
            1,
        ),
        ([[row("Ada Marsh", "x")], ["Ada Marsh Quill"]], ["Ada Marsh Quill"], 0),
        ([["Mohamed Hussein"], ["Muhammad Husain"]], ["Mohamed Hussein", "Muhammad Husain"], 1),
        ([[FATHER, SON], ["Bo Lind"]], ["Bo Lind", "Teo Marsh", "Teo Marsh"], 0),
        ([[FATHER, SON], [SON], [FATHER]], ["Teo Marsh"] * 2, 0),
        ([["Teo Marsh", "Teo Marsh"]] * 3, ["Teo Marsh"] * 2, 0),
        ([[FATHER, SON], ["Teo Marsh"], ["Teo Marsh"]], ["Teo Marsh"] * 3, None),
        ([[row(12, keywords="staff")], [row(12, types=())], [row(12, sex="man")]], ["12"], 0),
        ([[12], [row(12, types=("trade_unionist",))]], ["12", "12"], 1),
        ([[5], [row(5, types=())], [row(5, types=("trade_unionist",))]], ["5", "5"], 1),
        ([["Mr Marsh"], ["Mrs Marsh"], ["Mrs Marsh"]], ["Mr Marsh", "Mrs Marsh"], 1),
        ([["Mr Bo Marsh"], ["Ms Marsh"]], ["Mr Bo Marsh", "Ms Marsh"], 1),
        ([[12], [14]], ["12", "14"], 1),
        ([[4, 4], [4]], ["4", "4"], 0),
        ([[row(1, sex="man")], [row(1, sex="woman")]], ["1", "1"], 1),
    ],
)
def test_imported_reports_give_the_same_victims_in_any_order(tmp_path, reports, expected, listed):
    for number, order in enumerate(permutations(reports)):
        with Dataset.open(tmp_path / f"{number}.db", create=True) as dataset:
            imported(dataset, *(report(*rows) for rows in order))
            assert who(dataset) == expected
            pairs = len(duplicate_people(dataset, "ana"))
            assert pairs > 0 if listed is None else pairs == listed


def test_a_merge_keeps_the_fullest_name_in_every_event(dataset):
    imported(dataset, report("A. Marsh"))
    imported(dataset, report("Ada Marsh Quill"), event_id="two")
    merge_people(dataset, "ana", victims(dataset, 1)[0].code, victims(dataset, 0)[0].code)
    assert who(dataset, 0) == who(dataset, 1) == ["Ada Marsh Quill"]
    undo(dataset, "ana")
    assert who(dataset, 0) == ["A. Marsh"]


def test_those_whom_a_report_lists_apart_are_never_merged(dataset):
    (listing,) = imported(dataset, report(FATHER, SON))
    imported(dataset, report("Teo Marsh"), event_id="two")
    father, son, either = (each.code for each in (*victims(dataset), *victims(dataset, 1)))
    merge_people(dataset, "ana", father, either)
    with pytest.raises(NightdeskError, match=f"#{listing} lists them as two"):
        merge_people(dataset, "ana", son, either)
    merge_events(dataset, "ana", 2, 1)
    assert counted(dataset) == 2


def test_undo_cannot_bring_back_a_report_that_lists_one_person_twice(dataset):
    (listing,) = imported(dataset, report(FATHER, SON))
    father, son = victims(dataset)
    imported(dataset, report(son), event_id="two")
    confirm(dataset, "ana", listing, (report(father), "one"))
    merge_people(dataset, "ben", son.code, father.code)
    with pytest.raises(NightdeskError, match="would list as two"):
        undo(dataset, "ana")


@pytest.mark.parametrize("code", [None, "shared"])
def test_a_row_is_told_apart_for_good_and_that_can_be_undone(dataset, code):
    imported(dataset, report(row("Teo Marsh", code)), report(row("Teo Marsh", code)))
    (event,) = events(dataset, "attacks")
    source, second = rows_of(sources_of(dataset, event), victims(dataset)[0])[1]
    split_person(dataset, "ben", event.number, source.report_id, second.code)
    assert (counted(dataset), duplicate_people(dataset, "ben")) == (2, [])
    undo(dataset, "ben")
    assert counted(dataset) == 1
    redo(dataset, "ben")
    assert counted(dataset) == 2


def test_splitting_a_report_off_keeps_the_person_but_not_the_group(dataset):
    imported(dataset, report("Ada Marsh", 12), report("MARSH, Ada", 12))
    split_report(dataset, "ana", 1, sources_of(dataset, events(dataset, "attacks")[0])[1].report_id)
    assert list(table(dataset).counts.values()) == [Headcount(1, 2, 24)]


def test_each_victim_keeps_what_their_own_report_says_was_done(dataset):
    imported(dataset, report("Ada Marsh", violations=DETAINED), report("Bo Lind"))
    assert harms(dataset) == {"Ada Marsh": DETAINED, "Bo Lind": KILLED}


def test_a_correction_to_the_event_reaches_its_victims(dataset):
    _, right = imported(dataset, report("Ada Marsh"), report("Ada Marsh", violations=DETAINED))
    follow_article(dataset, "ana", events(dataset, "attacks")[0], "violations", right)
    assert harms(dataset) == {"Ada Marsh": DETAINED}
    edit_event(dataset, "ana", events(dataset, "attacks")[0], "violations", DETAINED + TORTURED)
    assert harms(dataset) == {"Ada Marsh": DETAINED + TORTURED}


def test_a_correction_reaches_only_the_victims_that_it_is_about(dataset):
    rows = row("Ada Marsh", violations=KILLED), row("Bo Lind", violations=DETAINED)
    imported(dataset, report(*rows, violations=KILLED + DETAINED))
    edit_event(dataset, "ana", events(dataset, "attacks")[0], "violations", DETAINED + TORTURED)
    assert harms(dataset) == {"Ada Marsh": TORTURED, "Bo Lind": DETAINED}


def test_a_later_year_never_rewrites_an_earlier_one(dataset):
    def attacked(year, violations, **values):
        told = report(row("Ada Marsh", "ada", **values), date=PartialDate(year))
        imported(dataset, told | {"violations": violations}, event_id=f"{year}{violations}")

    attacked(2023, DETAINED, types=())
    attacked(2024, DETAINED)
    attacked(2024, TORTURED)
    before = table(dataset)
    attacked(2025, KILLED, sex="woman")
    assert [(each[0], each[2], each[6]) for each in before.rows()] == [(2024, "torture", 1)]
    assert table(dataset).rows()[:1] == before.rows()
    assert (counted(dataset), table(dataset).without_role) == (2, Headcount(1))


def linked_at_the_desk(dataset, *rows):
    suggest(dataset, article_id := article(dataset), report(*rows), codebook="attacks")
    sitting = Sitting(dataset, "ana")
    sitting.open(article_id)
    sheet = sitting.sheet
    sheet.edit(sheet.form.with_entry(sheet.form.entries[0].linked_to("one")))
    return sitting, sheet


def labels(sheet):
    return [offer.label for offer in options(sheet.known, sheet.form)]


@pytest.mark.parametrize(
    ("known", "new", "other"),
    [
        ("Ada Marsh", "Ada Marsh Quill", "somebody else"),
        ("Yusuf Karim", "Jousef Kareem", "somebody else"),
        ("Lin Xiao-mei", "Lin Xiaomei", "somebody else"),
        (12, 12, "another group"),
        (12, 14, "another group"),
    ],
)
@pytest.mark.parametrize("answer", [0, 1])
def test_the_desk_asks_about_each_likely_match_once(dataset, known, new, other, answer):
    imported(dataset, report("Bo Lind", known))
    relative = row("Cy Marsh", types=("trade_unionist",))
    sitting, sheet = linked_at_the_desk(dataset, "LIND, Bo", new, relative)
    assert [stop.cursor.row for stop in sheet.stops] == [1]
    assert labels(sheet)[0].startswith("same as") and labels(sheet)[1] == other
    sheet.take(options(sheet.known, sheet.form)[answer])
    assert (sheet.stops, sitting.submit(sheet.decision("ana"))) == ([], "saved")
    assert (len(victims(dataset)), duplicate_people(dataset, "ana")) == (3 + answer, [])
    sitting.open(sheet.opened.article.id)
    assert sitting.sheet.stops == []


@pytest.mark.parametrize(
    ("known", "new"),
    [(row(12, types=("trade_unionist",)), 12), (300, 12), (1, "Bo Lind"), (FATHER, SON)],
)
def test_enter_alone_does_not_take_a_doubtful_match(dataset, known, new):
    imported(dataset, report(known))
    sitting, sheet = linked_at_the_desk(dataset, new)
    assert labels(sheet)[1].startswith("same as")
    assert sheet.press_enter() == "accepted"
    sitting.submit(sheet.decision("ana"))
    assert (len(victims(dataset)), duplicate_people(dataset, "ana")) == (2, [])


@pytest.mark.parametrize("order", [1, -1])
def test_a_group_whose_members_another_report_names_is_counted_once(dataset, order):
    known, new = [["Bo Lind", 2], ["Bo Lind", "Ada Marsh", "Cy Roa"]][::order]
    imported(dataset, report(*known))
    sitting, sheet = linked_at_the_desk(dataset, *new)
    assert labels(sheet)[0] in ("one of the group of 2", "includes all of Ada Marsh, Cy Roa")
    while sheet.stops:
        sheet.press_enter()
    sitting.submit(sheet.decision("ana"))
    assert who(dataset) == ["Ada Marsh", "Bo Lind", "Cy Roa"]


def test_a_group_counts_only_those_whom_no_report_names(dataset):
    imported(dataset, report(12), report("Ada Marsh"))
    (pair,) = duplicate_people(dataset, "ana")
    merge_people(dataset, "ana", pair.newer.code, pair.older.code)
    assert (who(dataset), duplicate_people(dataset, "ana")) == (["11", "Ada Marsh"], [])
    imported(dataset, report(12))
    assert who(dataset) == ["11", "Ada Marsh"]
    undo(dataset, "ana")
    assert who(dataset) == ["12", "Ada Marsh"]


def test_a_fuller_name_typed_on_the_form_is_still_that_person(dataset):
    (article_id,) = imported(dataset, report("Marsh"))
    (before,) = victims(dataset)
    sitting = Sitting(dataset, "ana")
    sitting.open(article_id)
    form = sitting.sheet.form
    form = form.at(type(form.cursor)(form.entries[0].key, "victims", 0))
    sitting.sheet.edit(Grid(sitting.sheet.known, form).with_cell("name", "Ada Marsh"))
    sitting.submit(sitting.sheet.decision("ana"))
    assert [(each.name, each.code) for each in victims(dataset)] == [("Ada Marsh", before.code)]


# Each row carries who it really is, in a key that no column reads.
SPELLINGS = {
    "ada": ["Ada Marsh", "Ada Marsh Quill", "MARSH, Ada"],
    "father": ["Teo Lind"],
    "son": ["Teo Lind", "Teo Lind Roa"],
    "pickets": [12, 14],
    "students": [12],
}
_ROWS = st.lists(
    st.tuples(st.sampled_from(list(SPELLINGS)), st.integers(0, 2)),
    min_size=1,
    max_size=3,
    unique_by=lambda pair: pair[0],
)
_STEPS = st.tuples(
    st.sampled_from(["link", "link", "new", "import", "recode", "merge", "split", "edit", "undo"]),
    st.integers(0, 20),
    st.integers(0, 20),
    _ROWS,
)


class Team:
    """Coders who know who everybody is, and rule on whatever they are shown."""

    def __init__(self, dataset):
        self.dataset = dataset

    def do(self, verb, one, other, told):
        dataset, known = self.dataset, events(self.dataset, "attacks")
        event = known[one % len(known)] if known else None
        sources = sources_of(dataset, event) if event else []
        source = sources[other % len(sources)] if event else None
        rows = [row(SPELLINGS[n][at % len(SPELLINGS[n])], truth=n) for n, at in told]
        if verb == "new" or not event:
            self.code(None, rows)
        elif verb == "link":
            self.code(event.id, rows)
        elif verb == "import":
            imported(dataset, report(*rows), event_id=event.id)
        elif verb == "recode":
            had = {each.values["truth"]: each for each in source.report.values["victims"]}
            rows = [had.get(each.values["truth"], each) for each in rows]
            confirm(dataset, "ana", source.article_id, (report(*rows), event.id))
        elif verb == "merge" and event != known[other % len(known)]:
            merge_events(dataset, "ana", event.number, known[other % len(known)].number)
        elif verb == "split" and len(sources) > 1:
            split_report(dataset, "ana", event.number, source.report_id)
        elif verb == "edit":
            edit_event(dataset, "ana", event, "violations", DETAINED)
        elif verb == "undo":
            with suppress(NightdeskError):
                undo(dataset, "ana")

    def code(self, event_id, rows):
        suggest(
            self.dataset, article_id := article(self.dataset), report(*rows), codebook="attacks"
        )
        sitting = Sitting(self.dataset, "ana")
        sitting.open(article_id)
        sheet = sitting.sheet
        others = [event.id for event in events(self.dataset, "attacks")]
        sheet.edit(
            sheet.form.with_entry(sheet.form.entries[0].linked_to(event_id).dismissing(others))
        )
        while sheet.stops:
            sheet.move(form := sheet.form.at(sheet.stops[0].cursor))
            asked = open_people(sheet.known, form, form.focused)[form.cursor.row]
            truth = asked.row.values["truth"]
            same = [each for each in asked.candidates if each.person.values["truth"] == truth]
            answer = asked.same_as(same[0]) if same else asked.somebody_else()
            sheet.edit(Grid(sheet.known, form).with_identity(answer))
        assert sitting.submit(sheet.decision("ana")) == "saved"

    def rule_once(self):
        dataset = self.dataset
        for event in events(dataset, "attacks"):
            for victim in event.values["victims"]:
                rows = rows_of(sources_of(dataset, event), victim)
                assert len({source.report_id for source, _ in rows}) == len(rows)
                for source, each in rows:
                    if each.values["truth"] != rows[0][1].values["truth"]:
                        split_person(dataset, "ben", event.number, source.report_id, each.code)
                        return True
        for pair in duplicate_people(dataset, "ben")[:1]:
            if pair.older.person.values["truth"] == pair.newer.person.values["truth"]:
                merge_people(dataset, "ben", pair.newer.code, pair.older.code)
            else:
                keep_apart(dataset, "ben", pair.newer.code, pair.older.code)
            return True
        return False

    def truth(self):
        """How many people there are, and how many groups: each counts in every attack on it."""
        rows = [
            (event.number, each)
            for event in events(self.dataset, "attacks")
            for source in sources_of(self.dataset, event)
            for each in source.report.values["victims"]
        ]
        people = {each.values["truth"] for _, each in rows if each.name}
        return len(people), len({(n, each.values["truth"]) for n, each in rows if not each.name})


@given(st.lists(_STEPS, min_size=3, max_size=10))
def test_in_any_order_the_victims_counted_are_those_whom_coders_distinguished(steps):
    with TemporaryDirectory() as folder, Dataset.open(f"{folder}/data.db", create=True) as dataset:
        dataset.store.execute("PRAGMA synchronous = OFF")
        team = Team(dataset)
        for step in steps:
            team.do(*step)
            if step[0] in ("merge", "split", "edit"):  # these ask nobody who a person is
                assert counted(dataset) == team.truth()[0]
            assert any(not team.rule_once() for _ in range(30))
            groups = sum(each.groups for each in table(dataset).counts.values())
            assert (counted(dataset), groups) == team.truth()


def test_somebody_known_only_by_an_id_counts_once_in_a_year(dataset):
    for event_id in ("one", "two"):
        imported(dataset, report(row(1, "witness"), row(1)), event_id=event_id)
    assert counted(dataset) == 3
