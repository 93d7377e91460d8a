"""Where requests may go, and each way in which a server can fail."""

import os
import shutil
import socket
import threading
import time

import httpx2
import pytest

from nightdesk.core.errors import NightdeskError
from nightdesk.core.settings import Settings
from nightdesk.core.suggest.chat.field_formats import object_of
from nightdesk.core.suggest.chat.server import ChatServer, Request
from tests.chat_server import Reply, completion

REQUEST = Request("Answer in JSON.", "Is this fiction?", object_of(fiction={"type": "boolean"}))


def server_at(url, model="small", **settings):
    return ChatServer(Settings(chat_url=url, chat_model=model, **settings))


def answer_of(mock, request=REQUEST, **settings):
    return server_at(mock.url, **settings).answers([request])[0]


@pytest.mark.parametrize(
    "host", ["gpu.example", "192.0.2.7", "localhost.example", "127.0.0.1@gpu.example"]
)
def test_another_machine_is_refused_before_anything_is_sent(host):
    with pytest.raises(NightdeskError, match=r"not this machine.*chat_allow_remote"):
        server_at(f"http://{host}/v1")
    assert server_at(f"http://{host}/v1", chat_allow_remote=True).model == "small"


@pytest.mark.parametrize("url", [None, "127.0.0.1:11434", "ftp://localhost", "http://[::1"])
def test_a_bad_address_gets_an_example(url):
    with pytest.raises(NightdeskError, match=r"such as .*http://127"):
        server_at(url)


def test_no_proxy_or_redirect_is_followed(serve, monkeypatch):
    elsewhere = serve(lambda request: completion("{}"))
    mock = serve(lambda request: Reply(status=307, headers={"location": elsewhere.url}))
    for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY", "OPENAI_BASE_URL"):
        monkeypatch.setenv(name, elsewhere.url)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    assert answer_of(mock).reason == "the server answered with error 307"
    assert (len(mock.requests), elsewhere.requests) == (1, [])


def test_only_nightdesks_own_key_is_sent(serve, monkeypatch):
    mock = serve(lambda request: completion("{}"))
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: ambient\nAuthorization: Bearer ambient")
    answer_of(mock)
    monkeypatch.setenv("NIGHTDESK_CHAT_KEY", "ours")
    answer_of(mock)
    assert [each.get("authorization") for each in mock.headers] == [None, "Bearer ours"]
    assert "ambient" not in str(mock.headers)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (Reply(b'{"error": "no such model"}', 404), "the server answered with error 404"),
        (Reply(b"<html>Hello</html>"), "the server does not speak the chat API"),
        (Reply(b'{"choices": []}'), "the server does not speak the chat API"),
        (Reply(b'{"choi', headers={"content-length": 900}), "the server broke off its answer"),
        (Reply(b" " * 3_000_000), "its answer had no end"),
        (completion('{"fic', "length"), "its answer was cut short"),
        (completion("{}", prompt_tokens=2), "the server cut the article short"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_each_failure_is_named(serve, reply, reason):
    assert answer_of(serve(lambda request: reply)).reason == reason


def test_a_server_that_is_down_is_named():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        server = server_at(f"http://127.0.0.1:{closed.getsockname()[1]}/v1")
        assert server.problem().reason == "the server could not be reached"


def test_a_slow_server_is_given_up_on_and_then_left_alone(serve):
    mock = serve(lambda request: time.sleep(2) or completion("{}"))
    answers = server_at(mock.url, chat_seconds=0.1, chat_requests=1).answers([REQUEST] * 20)
    assert {each.reason for each in answers} == {"the server was too slow"}
    assert len(mock.requests) <= 3


def test_a_count_of_tokens_that_looks_like_a_context_length_is_tested(serve):
    full = serve(lambda request: completion("{}", prompt_tokens=4096))
    counts = iter([4096, 4120])
    roomy = serve(lambda request: completion("{}", prompt_tokens=next(counts)))
    assert "OLLAMA_CONTEXT_LENGTH" in str(answer_of(full))
    assert answer_of(roomy) == "{}"


def test_requests_run_side_by_side_and_keep_their_order(serve):
    together = threading.Barrier(3, timeout=20)

    def echo(request):
        together.wait()
        return completion(request["messages"][1]["content"])

    requests = [Request("", word, {}) for word in "abcdef"]
    assert server_at(serve(echo).url, chat_requests=3).answers(requests) == list("abcdef")


@pytest.mark.ollama
@pytest.mark.skipif(
    not (shutil.which("ollama") and os.environ.get("OLLAMA_HOST")),
    reason="needs Ollama, and OLLAMA_HOST set to its host and port",
)
def test_a_real_ollama_keeps_to_the_schema():
    address = f"http://{os.environ['OLLAMA_HOST'].removeprefix('http://')}"
    unknown = server_at(f"{address}/v1", "no-such-model").problem()
    assert unknown.reason == "the server answered with error 404"
    models = httpx2.get(f"{address}/api/tags", trust_env=False).json()["models"]
    server = server_at(f"{address}/v1", min(models, key=lambda model: model["size"])["name"])
    assert server.problem() is None
    [answer] = server.answers([REQUEST])
    assert "".join(answer.split()) in ('{"fiction":true}', '{"fiction":false}')
