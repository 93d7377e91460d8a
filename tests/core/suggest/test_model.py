from msgspec.structs import replace

from nightdesk.core.records import Guess, Person, SuggestedReport, Suggestion
from nightdesk.core.suggest.model import within_codebook
from tests.making import attack


def test_what_a_team_has_removed_is_never_suggested(changed):
    removals = ("date", "violations.options.torture", "victims.fields.types")
    toml = "".join(f"[fields.{name}]\nremoved = true\n" for name in removals)
    guesses = {"date": Guess(0.9, True), "violations": Guess(0.9, True, None, (("killing",),))}
    report = SuggestedReport(attack("Ana Rao", violations=("killing", "torture")), guesses)
    suggestion = Suggestion("attacks", "", 0.9, (report,))
    (kept,) = within_codebook(suggestion, changed("attacks", toml)).reports
    assert kept.values == {"violations": ("killing",), "victims": (Person({"name": "Ana Rao"}),)}
    assert kept.guesses == {
        "violations": replace(guesses["violations"], sure=False, alternatives=())
    }
