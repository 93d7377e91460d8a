"""All the articles here are fiction."""

from datetime import date

import pytest
from transformers import AutoTokenizer

from nightdesk.core.records import (
    Article,
    CodedArticle,
    PartialDate,
    Person,
    Place,
    Report,
    SuggestedReport,
    Suggestion,
)
from nightdesk.core.suggest.papers import load_paper_model, train_paper_model
from nightdesk.core.suggest.papers.t5 import T5Reviser
from nightdesk.core.suggest.papers.t5_network import GeneratedAnswer
from nightdesk.core.suggest.papers.t5_questions import (
    INPUT_TOKENS,
    article_questions,
    split_passages,
    training_pairs,
)

LONG = (
    "Police in Lagos jailed Ada Obi.\n\n"
    + "The weather was mild for the season. " * 70
    + "\n\nIn Abuja, soldiers tortured Musa Bello. Obi is still held."
)


def attack(text, violation, perpetrator, place, day, name, role, sex):
    victim = Person({"name": name, "types": (role,), "sex": sex, "age_group": "adult"})
    values = {
        "violations": (violation,),
        "perpetrator_mentioned": True,
        "perpetrator_type": perpetrator,
        "place": place,
        "date": PartialDate(2021, 3, day),
        "victims": (victim,),
    }
    article = Article("Fiction", text, published=date(2021, 3, 9))
    return CodedArticle(article, {"attacks": (Report(values),)})


FOUR = [
    attack(
        "Police in Lagos jailed reporter Ms Ada Obi on 2 March.",
        *("arbitrary_detention", "state_security_forces", Place(city="Lagos", country="NG"), 2),
        *("Ada Obi", "journalist", "woman"),
    ),
    attack(
        "Rebels in Cali killed unionist Mr Luis Paz on 5 March.",
        *("killing", "other_actors_without_permissions", Place(city="Cali", country="CO"), 5),
        *("Luis Paz", "trade_unionist", "man"),
    ),
    attack(
        "Soldiers in Yangon tortured activist Mr Ko Min on 7 March.",
        *("torture", "state_security_forces", Place(city="Yangon", country="MM"), 7),
        *("Ko Min", "human_rights_defender", "man"),
    ),
    attack(
        "A mine in Lima kidnapped reporter Ms Eva Sol on 8 March.",
        *("kidnapping", "other_non_state_actors", Place(city="Lima", country="PE"), 8),
        *("Eva Sol", "journalist", "woman"),
    ),
]


@pytest.fixture(scope="module")
def tokenizer(small_t5):
    return AutoTokenizer.from_pretrained(small_t5)


@pytest.fixture
def interview(tokenizer, codebooks):
    """Fills a form from a script: words of the question, words of the passage, and the answer."""

    class Scripted:
        def __init__(self, script):
            self.tokenizer, self.script = tokenizer, script

        def ask(self, prompts, longest):
            return {prompt: [self.answer(*prompt.split("context:"))] for prompt in prompts}

        def answer(self, question, passage):
            for asked, read, *answer in self.script:
                if asked in question and read in passage:
                    return GeneratedAnswer(*answer)
            return GeneratedAnswer("No" if ": Is " in question else "unknown", 0.99)

    def fill(variant, script, default=()):
        suggestion = Suggestion("attacks", "default", 0.5, default)
        reviser = T5Reviser(Scripted(script), variant)
        return reviser.revise([Article("Fiction", LONG)], [suggestion], codebooks["attacks"])[0]

    return fill


def test_flan_t5_small_fits_4_articles_in_30_steps(small_t5, codebooks, always, tmp_path):
    train_paper_model("t5-hybrid", FOUR, codebooks, tmp_path, base=small_t5, steps=30)
    model = load_paper_model(tmp_path, always("attacks"), "t5-fusion")
    suggested = model.suggest([each.article for each in FOUR], codebooks)

    wrong = []
    for coded, each in zip(FOUR, suggested, strict=True):
        (report,) = each["attacks"].reports + each["attacks"].spare
        for name, value in coded.reports["attacks"][0].values.items():
            if not codebooks["attacks"].field(name).kind.same(value, report.values.get(name)):
                wrong.append((value, report.values.get(name)))
    assert wrong == []
    assert {each["attacks"].model for each in suggested} == {"t5-fusion"}


def test_prompts_have_the_papers_prefixes_the_victim_and_the_publication_date(codebooks):
    made = {e.prompt: e.answer for e in training_pairs(FOUR[0], ["Ada Obi"], codebooks["attacks"])}
    assert len(made) == 21
    for question, answer in {
        "detect perpetrator: Does it mention any perpetrator?": "Yes",
        "extract victims: Who is the victim of the violation?": "Ada Obi",
        "extract victim age: What is the age group of Ada Obi?": "adult",
        "extract victim type: Is Ada Obi a trade unionist?": "No",
        "extract violation country: In which country did the violation happen?": "Nigeria",
        "extract violation region: In which region did the violation happen?": "unknown",
        "extract violation month: In which month did the violation happen? "
        "publication time: 2021-03-09": "March",
    }.items():
        assert made[f"{question} context: Ada Obi"] == answer


def test_passages_lose_no_word_and_fit_beside_any_question(tokenizer, codebooks):
    passages = split_passages(LONG, tokenizer)
    assert len(passages) == 2
    assert " ".join(passages).split() == LONG.split()
    for question in article_questions(codebooks["attacks"]):
        prompt = question.prompt(passages[0], date(2021, 12, 28))
        assert len(tokenizer(prompt).input_ids) <= INPUT_TOKENS


@pytest.mark.parametrize(
    ("variant", "names", "violations", "city"),
    [
        ("t5-truncation", ["Ada Obi"], {"arbitrary_detention"}, "Lagos"),
        ("t5-fusion", ["Ada Obi", "Musa Bello"], {"arbitrary_detention", "torture"}, "Abuja"),
        ("t5-hybrid", ["Ada Obi", "Musa Bello"], {"arbitrary_detention"}, "Lagos"),
    ],
)
def test_each_variant_reads_as_far_as_the_paper_says(variant, names, violations, city, interview):
    script = [
        ("Who is", "Lagos", "Ada Obi", 0.9),
        ("Who is", "Abuja", "musa bello, Obi", 0.9),
        ("arbitrary detention", "Lagos", "Yes", 0.6),
        ("torture", "Abuja", "Yes", 0.6),
        ("which city", "Lagos", "Lagos", 0.5),
        ("which city", "Abuja", "Abuja", 0.7),
    ]
    (report,) = interview(variant, script).reports
    assert [victim.values["name"] for victim in report.values["victims"]] == names
    assert set(report.values["violations"]) == violations
    assert report.values["place"].city == city
    assert not report.guesses["place"].sure


def test_answers_that_the_codebook_or_the_article_lacks_never_reach_the_form(interview):
    script = [
        ("killing", "", "Yes", 0.99),
        ("torture", "", "Perhaps", 0.99),
        ("type of the perpetrator", "", "the police", 0.99),
        ("any perpetrator", "", "Yes", 0.99),
        ("Who is", "", "Ada Obi, John Invented, ., ", 0.99),
        ("sex", "", "female", 0.99),
        ("which country", "", "Atlantis", 0.99),
        ("which city", "", "Qwzxville", 0.99),
        ("which year", "", "2021", 0.99),
        ("which month", "", "February", 0.99),
        ("which day", "", "30", 0.99),
    ]
    (report,) = interview("t5-truncation", script).reports
    assert report.values == {
        "violations": ("killing",),
        "perpetrator_mentioned": True,
        "date": PartialDate(2021, 2),
        "victims": (Person({"name": "Ada Obi"}),),
    }
    assert not any(report.guesses[name].sure for name in ("perpetrator_type", "place", "date"))


def test_the_default_supplies_keywords_groups_and_further_attacks(interview):
    ada = Person({"name": "Ada Obi", "keywords": "editor", "sex": "man"})
    musa, crowd = Person({"name": "Musa Bello"}), Person({"keywords": "marchers", "size": 30})
    second = SuggestedReport({"violations": ("other",)})
    first = SuggestedReport({"violations": ("torture",), "victims": (ada, musa, crowd)})
    script = [("killing", "", "Yes", 1), ("Who is", "", "Ada Obi", 1), ("sex", "", "woman", 1)]

    primary, other = interview("t5-truncation", script, (first, second)).reports
    assert primary.values["victims"] == (Person(ada.values | {"sex": "woman"}), crowd)
    assert primary.guesses["victims"].alternatives == ((musa,),)
    assert other == second


def test_with_no_violation_there_is_no_attack_and_the_coder_is_asked(interview):
    suggestion = interview("t5-hybrid", [], (SuggestedReport({"violations": ("other",)}),))
    assert (suggestion.reports, len(suggestion.spare), suggestion.count_sure) == ((), 1, False)
