"""A fictional round-up, and what a coder does to a sheet."""

from nightdesk.core.desk.drafts import Typing
from nightdesk.core.desk.edits import at_field
from nightdesk.core.desk.inputs import offers_for
from nightdesk.core.records import Guess, Span, SuggestedReport
from tests.making import FILLER

LEAD = "About 400 teachers marched to the Statehouse in Columbus on Friday."
LATER = "At noon police set the crowd at 700 people."
PLAN = "In Dayton, two dozen parents will rally next Saturday, said Dr. Ada Quill."
ROUND_UP = f"{LEAD} It was cold and it rained.\n\n{FILLER}\n\n{LATER}\n\n{FILLER}\n\n{PLAN}"
ATTACKS = (
    "Police arrested the editor José Pérez on Monday in Oaxaca.\n\n"
    f"{FILLER}\n\nGunmen killed Bo Renner on Thursday.\n\n{FILLER}\n\nThey also beat 12 printers."
)


def span_of(words, text=ROUND_UP):
    return Span(text.index(words), text.index(words) + len(words))


def guessed(values, *unsure, evidence=(), **alternatives):
    guesses = {name: Guess(0.5, False, None, alternatives.get(name, ())) for name in unsure}
    return SuggestedReport(values, guesses, evidence)


def go_to(sheet, field):
    sheet.move(at_field(sheet.known, sheet.form, field))


def type_in(sheet, field, text):
    go_to(sheet, field)
    sheet.take(offers_for(sheet.known, sheet.form, Typing("field", text=text))[0])


def words(sheet, field, row=None):
    quote = sheet.quote(sheet.form.focused, field, row)
    return quote and quote.words
