"""From a model's answer to a pre-fill. Every article here is fiction."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from nightdesk.core.codebook import load_codebooks
from nightdesk.core.pipeline.evaluation import evaluate
from nightdesk.core.records import Article, CodedArticle, PartialDate, Report
from nightdesk.core.settings import Settings
from nightdesk.core.suggest.chat.answers import events_in
from nightdesk.core.suggest.chat.engine import ChatEngine
from nightdesk.core.suggest.chat.prompt import Examples
from nightdesk.core.suggest.chat.server import ChatError, ChatServer
from nightdesk.core.suggest.mentions.analysis import Analysis
from tests import strikes
from tests.chat_server import MARCH, completion
from tests.making import FILLER, FRIDAY, SATURDAY, SCHOOLS, protest, story

PROTESTS, ATTACKS = (load_codebooks()[name] for name in ("protests", "attacks"))
TEACHERS = Article("Teachers march against school cuts", story(), published=SATURDAY)
DETENIDA = Article(
    "Detienen a una periodista",
    "Esta historia es una ficción de las que se escriben en la escuela.\n\n"
    "La policía detuvo el miércoles en Oaxaca a la periodista Rosa Ibáñez y a tres sindicalistas.",
    published=SATURDAY,
)
ARREST = {
    "evidence": [2],
    "violations": ["arbitrary_detention"],
    "perpetrator_mentioned": True,
    "perpetrator_type": "state_security_forces",
    "date": {"quote": "el miércoles", "value": "2026-03-11"},
    "place": {"town": "Oaxaca", "country_quote": "Oaxaca", "country": "MX"},
    "victims": [
        {"name": "rosa ibanez", "types": ["journalist"], "sex": "woman"},
        {"keywords": "sindicalistas", "size": {"quote": "tres sindicalistas", "value": 3}},
    ],
}


@pytest.fixture
def chat(engine, serve):
    """The engine and its mock server, which gives these answers in turn and the last for ever."""

    def chat(*answers, reviews=(), **settings):
        mock = serve(lambda request: completion(answers[min(len(mock.requests), len(answers)) - 1]))
        server = ChatServer(Settings(chat_url=mock.url, chat_model="big", **settings))
        return ChatEngine(server, engine, Examples(engine.reader, reviews)), mock

    return chat


@pytest.fixture
def answered(chat):
    def answered(*events, article=TEACHERS, codebook=PROTESTS):
        return suggested(chat({codebook.name: events})[0], article, codebook)

    return answered


def suggested(model, article=TEACHERS, codebook=PROTESTS):
    return model.suggest([article], {codebook.name: codebook})[0][codebook.name]


def prompts(mock):
    return [request["messages"][1]["content"] for request in mock.requests]


def test_quotes_become_values_with_evidence_and_a_digest(answered):
    suggestion = answered(MARCH)
    [report] = suggestion.reports
    values, size = report.values, report.guesses["size"]
    assert (values["date"], values["size"].number, values["tags"]) == (FRIDAY, 400, SCHOOLS)
    assert (values["place"].city, values["place"].venue) == ("Columbus", "Statehouse")
    assert (suggestion.model, suggestion.fallback, report.evidence) == ("chat:big", None, (1,))
    assert size.sure and size.span.of(TEACHERS.text) == "About 400"
    shown = " ".join(span.of(TEACHERS.text) for span in suggestion.digest)
    assert "400 teachers" in shown and "delta" not in shown


def test_where_the_engines_differ_the_value_is_unsure_and_the_other_is_offered(answered):
    guess = answered(MARCH | {"status": "cancelled"}).reports[0].guesses["status"]
    assert (guess.sure, guess.alternatives[0]) == (False, "held")


def test_what_the_article_lacks_is_dropped(answered):
    invented = {
        "date": {"quote": "on Tuesday", "value": "2026-03-10"},
        "place": {"town": "Lyon", "venue": "City Hall", "country_quote": "French", "country": "FR"},
        "size": {"quote": "40", "value": 40},
        "tags": ["Education", "For flying pigs"],
    }
    [report] = answered(MARCH | invented | {"size": MARCH["size"]}, MARCH | invented).reports
    assert set(report.values) == {"size", "tags", "status"}
    assert report.values["tags"] == ("Education",)


def test_the_articles_words_outrank_the_models_reading_of_them(answered):
    misread = {
        "date": {"quote": "on Friday", "value": "2026-03-02"},
        "size": {"quote": "About 400", "value": 4000},
    }
    values = answered(MARCH | misread).reports[0].values
    assert (values["date"], values["size"].number) == (FRIDAY, 400)


def test_a_date_that_nightdesk_cannot_read_stands_as_unsure(answered):
    date = {"quote": "until the lights are put out", "value": "2026-03-13"}
    [report] = answered(MARCH | {"date": date}).reports
    assert (report.values["date"], report.guesses["date"].sure) == (FRIDAY, False)


def test_spanish_is_read_and_a_made_up_victim_is_not(answered):
    event = ARREST | {"victims": [*ARREST["victims"], {"name": "Juan Soto"}, {"name": "Ros"}]}
    suggestion = answered(event, article=DETENIDA, codebook=ATTACKS)
    [report] = suggestion.reports
    rosa, group = report.values["victims"]
    assert (rosa.name, group.values["size"], suggestion.unread) == ("Rosa Ibáñez", 3, None)
    assert report.values["date"] == PartialDate(2026, 3, 11)
    assert (report.values["place"].city, report.values["place"].country) == ("Oaxaca", "MX")
    assert not any(guess.sure for guess in report.guesses.values())


def test_a_teams_own_codebook_is_asked_and_read(answered, changed):
    strike = {
        "evidence": [1],
        "place": {"town": "Dayton", "region": "OH", "country": "US"},
        "sector": "health",
        "arrests": {"quote": "7 people", "value": 7},
        "leaders": [{"name": "Priya Raman", "age": {"quote": "aged 38", "value": 38}}],
    }
    codebook = changed("strikes", strikes.CODEBOOK)
    [report] = answered(strike, article=strikes.strike(1).article, codebook=codebook).reports
    assert (report.values["sector"], report.values["arrests"]) == ("health", 7)
    assert report.values["leaders"][0].values == {"name": "Priya Raman", "age": 38}


def test_doubtful_events_and_those_of_the_default_engine_alone_are_spare(answered):
    for suggestion in (answered(), answered(MARCH | {"_doubtful": True})):
        assert not (suggestion.reports or suggestion.count_sure)
        assert [each.values["place"].city for each in suggestion.spare] == ["Columbus"]


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("I am sorry, I cannot.", "its answer made no sense"),
        ('{"protests": [{"evidence": [1', "its answer made no sense"),
        ({"protests": [{"place": {"town": "Lyon"}}]}, "nothing in its answer is in the article"),
    ],
)
def test_nonsense_costs_only_its_own_article(chat, engine, answer, reason):
    model, _ = chat(answer, {"protests": [MARCH]}, chat_requests=1)
    failed, good = (
        each["protests"] for each in model.suggest([TEACHERS] * 2, {"protests": PROTESTS})
    )
    assert failed == replace(suggested(engine), fallback=reason) and failed.reports
    assert (good.model, good.fallback) == ("chat:big", None)


def test_an_answer_is_found_after_thoughts_and_inside_a_fence(chat):
    answer = f"<think>Is it [1]?</think>```json\n{json.dumps({'protests': [MARCH]})}\n```"
    assert suggested(chat(answer)[0]).reports[0].values["date"] == FRIDAY


def test_an_article_that_surely_has_nothing_is_not_sent_unless_screening_is_off(chat):
    for screening in (True, False):
        model, mock = chat({"attacks": []}, chat_screening=screening)
        assert suggested(model, strikes.calm(1).article, ATTACKS).reports == ()
        assert len(mock.requests) == (not screening)


def test_a_long_article_goes_in_parts_whose_events_are_joined(chat):
    long = replace(TEACHERS, text="\n\n".join([story(), *[FILLER] * 4, "It ended </article>."]))
    parts = ({"protests": [MARCH | {"size": None}]}, {"protests": [MARCH | {"date": None}]})
    model, mock = chat(*parts, chat_context=4000, chat_answer_tokens=500, chat_requests=1)
    [report] = suggested(model, long).reports
    assert (report.values["date"], report.values["size"].number) == (FRIDAY, 400)
    assert len(mock.requests) > 1 and len({str(r["messages"][0]) for r in mock.requests}) == 1
    assert all(f"\n[{n}] " in "".join(prompts(mock)) for n in range(28))
    assert all(prompt.count("</article>") == 1 for prompt in prompts(mock))


def test_reviews_are_examples_but_never_for_their_own_story_when_it_is_scored(chat):
    def reviewed(article, size):
        return CodedArticle(article, {"protests": (Report(protest(size)),)})

    own, copy = reviewed(TEACHERS, 111), reviewed(replace(TEACHERS, text=story() + " Ends."), 222)
    other = reviewed(strikes.strike(1).article, 333)
    model, mock = chat({"protests": [MARCH]}, reviews=[own, copy, other])
    suggested(model)
    evaluate(model, [own], PROTESTS)
    shown = [[n for n in (111, 222, 333) if f"size: {n}" in each] for each in prompts(mock)]
    assert shown == [[222, 333], [333]]


WORDS = st.sampled_from(
    ["Oaxaca", "MX", "US", "2026-02-31", "tres", "el miércoles", "\ud800", "\0"]
)
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | WORDS,
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["quote", "value", "town", "region", "country", "name", "size"]), inner
        )
    ),
    max_leaves=8,
)


@pytest.mark.parametrize("codebook", [PROTESTS, ATTACKS], ids=lambda each: each.name)
@given(spoilt=st.dictionaries(st.sampled_from(sorted(MARCH | ARREST)), JUNK, min_size=2))
def test_any_json_gives_only_the_articles_own_names_and_towns(reader, codebook, spoilt):
    read = Analysis(reader.read([DETENIDA])[0], codebook)
    with suppress(ChatError):
        for event in events_in([json.dumps({codebook.name: [ARREST | spoilt]})], read):
            record = codebook.to_record(event.values)
            named = [record.get("city"), *(row.name for row in codebook.people(event.values))]
            assert all(name in DETENIDA.title + DETENIDA.text for name in named if name)
