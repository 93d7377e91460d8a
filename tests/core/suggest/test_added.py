import pytest
from msgspec.structs import replace

from nightdesk.core.codebook import load_codebooks
from nightdesk.core.records import Guess, Person, Report, SuggestedReport, Suggestion
from nightdesk.core.suggest.added import Additions, fit_added
from nightdesk.core.suggest.allowed import within_codebook
from nightdesk.core.suggest.engine import Engine
from nightdesk.core.suggest.heads import Heads
from nightdesk.core.suggest.reading import Example
from nightdesk.core.suggest.training import fit_heads
from tests import strikes
from tests.making import SCHOOLS, attack, protest


def changed(folder, name, toml):
    (folder / "codebooks").mkdir()
    (folder / "codebooks" / f"{name}.toml").write_text(toml)
    return load_codebooks(folder)[name]


def examples(reader, reports_of):
    coded = strikes.night(45)
    readings = reader.read([each.article for each in coded])
    return [
        Example(reading, tuple(reports_of(number, r.values) for r in each.reports["strikes"]))
        for number, (reading, each) in enumerate(zip(readings, coded, strict=True))
    ]


def completed(reader, codebook, taught, coded, values):
    (reading,) = reader.read([coded.article])
    suggestion = Suggestion(codebook.name, "", 0.9, (SuggestedReport(values),))
    return Additions(codebook, fit_added(taught, codebook)).complete(suggestion, reading).reports[0]


def test_a_teams_own_codebook_is_learnt_field_by_field(reader, tmp_path):
    codebook = changed(tmp_path, "strikes", strikes.CODEBOOK)
    heads = fit_heads(examples(reader, lambda _, values: Report(values)), reader, codebook, Heads())
    wanted = strikes.strike(100, "transport", "Tucson", arrests=26, tear_gas=True)
    engine = Engine("team", reader, {"strikes": heads})
    found, nothing = engine.suggest(
        [wanted.article, strikes.calm(101).article], {"strikes": codebook}
    )
    (report,) = found["strikes"].reports
    for field in codebook.fields:
        right = wanted.reports["strikes"][0].values[field.name]
        assert field.kind.same(report.values.get(field.name), right), field.name
    span = report.guesses["arrests"].span
    assert wanted.article.text[span.start : span.end] == "26"
    assert (nothing["strikes"].reports, nothing["strikes"].model) == ((), "team")


@pytest.mark.parametrize(
    ("sector", "tags"), [("health", {"For safe staffing"}), ("education", set())]
)
def test_a_new_tag_joins_the_usual_ones_where_it_fits(reader, sector, tags):
    def tagged(_, values):
        return Report(
            protest(tags=SCHOOLS + ("For safe staffing",) * (values["sector"] == "health"))
        )

    taught, new = examples(reader, tagged), strikes.strike(100, sector)
    report = completed(reader, load_codebooks()["protests"], taught, new, protest())
    assert set(report.values["tags"]) == {*SCHOOLS, *tags}


def test_reviews_from_before_a_field_existed_do_not_teach_that_it_is_blank(reader, tmp_path):
    codebook = changed(tmp_path, "protests", '[fields.arrests]\nkind = "number"')
    taught = examples(
        reader, lambda n, v: Report(protest(arrests=v.get("arrests") if n > 32 else None))
    )
    report = completed(reader, codebook, taught, strikes.strike(100, arrests=26), protest())
    assert report.values == protest(arrests=26)
    assert not report.guesses["arrests"].sure  # too few to have checked


def test_a_field_that_nobody_has_used_stays_blank(reader, tmp_path):
    codebook = changed(tmp_path, "protests", '[fields.arrests]\nkind = "number"')
    assert fit_added(examples(reader, lambda *_: Report(protest())), codebook) == {}


def test_what_a_team_has_removed_is_never_suggested(tmp_path):
    removals = ("date", "violations.options.torture", "victims.fields.types")
    toml = "".join(f"[fields.{name}]\nremoved = true\n" for name in removals)
    guesses = {"date": Guess(0.9, True), "violations": Guess(0.9, True, None, (("killing",),))}
    report = SuggestedReport(attack("Ana Rao", violations=("killing", "torture")), guesses)
    suggestion = Suggestion("attacks", "", 0.9, (report,))
    (kept,) = within_codebook(suggestion, changed(tmp_path, "attacks", toml)).reports
    assert kept.values == {"violations": ("killing",), "victims": (Person({"name": "Ana Rao"}),)}
    assert kept.guesses == {
        "violations": replace(guesses["violations"], sure=False, alternatives=())
    }
