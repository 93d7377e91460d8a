"""Talks to a server with the OpenAI-style chat API, such as Ollama, vLLM or llama.cpp."""

import asyncio
import os
import re
import time
from collections.abc import Sequence
from ipaddress import ip_address
from typing import Any

import httpx2
import msgspec
import openai

from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Record
from nightdesk.core.settings import Settings
from nightdesk.core.suggest.model import ModelLoadError
from nightdesk.core.text import clean_line

KEY_VARIABLE = "NIGHTDESK_CHAT_KEY"
FAILURES_BEFORE_PAUSE = 3
PAUSE_SECONDS = 1800
"""A server that keeps failing to answer is left alone, or each article would wait its time out."""
_LONGEST_REPLY = 2_000_000
_HEADERS_SENT = ("host", "accept", "content-type", "content-length", "user-agent")
_UNPARSED = "x-stainless-raw-response"
"""The client's note to itself that we read the reply's bytes."""
_AT_LEAST_A_TOKEN = re.compile(r"[A-Za-z]+|[0-9]{1,3}")
_CONTEXT_STEP = 256
"""Context lengths are multiples of this."""
_NEAR = 5


class ChatError(NightdeskError):
    """The model gave no usable answer. `reason` is a few fixed words, which the desk shows."""

    def __init__(self, reason: str, advice: str = "") -> None:
        super().__init__(f"{reason}. {advice}".strip())
        self.reason = reason


class _NoAnswerError(ChatError):
    """The fault is the server's, so the next article will fare no better."""


class Request(Record, frozen=True):
    instructions: str
    article: str
    schema: dict[str, Any]


class _Message(Record, frozen=True):
    content: str | None = None


class _Choice(Record, frozen=True):
    message: _Message
    finish_reason: str | None = None


class _Usage(Record, frozen=True):
    prompt_tokens: int = 0


class _Reply(Record, frozen=True):
    """The client checks nothing that it is sent, so this does."""

    choices: tuple[_Choice]
    usage: _Usage | None = None

    @property
    def prompt_tokens(self) -> int:
        return self.usage.prompt_tokens if self.usage else 0


class ChatServer:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        if not (settings.chat_url and settings.chat_model):
            raise ModelLoadError(
                "The chat model needs chat_url and chat_model in nightdesk.toml, such as "
                'chat_url = "http://127.0.0.1:11434/v1".'
            )
        self.model = settings.chat_model
        self._url = _checked_address(settings.chat_url, settings.chat_allow_remote)
        self._failures: list[ChatError] = []
        self._paused_until = 0.0

    def answers(self, requests: Sequence[Request]) -> list[str | ChatError]:
        """For each request, in order, what the model wrote or why there is nothing."""
        return asyncio.run(self._answer_all(requests)) if requests else []

    def problem(self) -> ChatError | None:
        """Why the model cannot be asked, found without sending any article."""

        async def ask() -> None:
            async with self._client() as client:
                await self._reply(client, Request("Answer in JSON.", "{}", {"type": "object"}), 1)

        try:
            asyncio.run(ask())
        except ChatError as error:
            return error
        return None

    def _client(self) -> openai.AsyncOpenAI:
        """It talks to the one address, through no proxy, and follows no redirect."""
        direct = httpx2.AsyncClient(
            trust_env=False, follow_redirects=False, event_hooks={"request": [_own_headers_only]}
        )
        return openai.AsyncOpenAI(
            base_url=self._url, api_key="unused", timeout=None, max_retries=1, http_client=direct
        )

    async def _answer_all(self, requests: Sequence[Request]) -> list[str | ChatError]:
        turns = asyncio.Semaphore(self.settings.chat_requests)

        async def in_turn(request: Request) -> str | ChatError:
            async with turns:
                if time.monotonic() < self._paused_until:
                    return self._failures[-1]
                try:
                    answer: str | ChatError = await self._answer(client, request)
                except ChatError as error:
                    answer = error
                self._note(answer)
                return answer

        async with self._client() as client:
            return await asyncio.gather(*map(in_turn, requests))

    def _note(self, answer: str | ChatError) -> None:
        if isinstance(answer, _NoAnswerError):
            self._failures.append(answer)
            if len(self._failures) >= FAILURES_BEFORE_PAUSE:
                self._paused_until = time.monotonic() + PAUSE_SECONDS
        else:
            self._failures, self._paused_until = [], 0.0

    async def _answer(self, client: openai.AsyncOpenAI, request: Request) -> str:
        reply = await self._reply(client, request, self.settings.chat_longest_answer)
        if await self._was_cut(client, request, reply.prompt_tokens):
            raise ChatError(
                "the server cut the article short",
                f"It read only {reply.prompt_tokens:,} tokens. Give it a context length of "
                f"{self.settings.chat_context:,} (for Ollama, OLLAMA_CONTEXT_LENGTH), "
                "or lower chat_context to what it has.",
            )
        if reply.choices[0].finish_reason == "length":
            raise ChatError("its answer was cut short", "A higher chat_answer_tokens may help.")
        return reply.choices[0].message.content or ""

    async def _was_cut(self, client: openai.AsyncOpenAI, request: Request, read: int) -> bool:
        """Ollama drops what does not fit, and only its count of the tokens read gives that away.

        Fewer tokens than words is proof. A count that looks like a context length is tested: the
        same prompt with a few more words must count for more.
        """
        if not read:
            return False
        if read < len(_AT_LEAST_A_TOKEN.findall(request.instructions + request.article)) * 0.8:
            return True
        if (read + _NEAR) % _CONTEXT_STEP > 2 * _NEAR:
            return False
        longer = msgspec.structs.replace(request, article=request.article + " and so on" * 8)
        return (await self._reply(client, longer, 1)).prompt_tokens <= read

    async def _reply(self, client: openai.AsyncOpenAI, request: Request, tokens: int) -> _Reply:
        seconds = self.settings.chat_seconds
        try:
            async with asyncio.timeout(seconds):  # the client's own limit restarts with each byte
                body = await self._post(client, request, tokens)
            return msgspec.json.decode(body, type=_Reply)
        except TimeoutError:
            advice = f"It had {seconds:g} seconds. Raise chat_seconds, or lower chat_requests."
            raise _NoAnswerError("the server was too slow", advice) from None
        except openai.APIConnectionError:
            advice = "Start it, or correct chat_url."
            raise _NoAnswerError("the server could not be reached", advice) from None
        except httpx2.HTTPError:
            raise _NoAnswerError("the server broke off its answer") from None
        except openai.APIStatusError as error:
            # These two are about the request, such as one that is longer than vLLM's context.
            failure = ChatError if error.status_code in (400, 413) else _NoAnswerError
            said = f"It said: {clean_line(error.message)[:300]}"
            raise failure(f"the server answered with error {error.status_code}", said) from None
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            advice = "chat_url usually ends in /v1."
            raise _NoAnswerError("the server does not speak the chat API", advice) from None

    async def _post(self, client: openai.AsyncOpenAI, request: Request, tokens: int) -> bytes:
        body = bytearray()
        async with client.chat.completions.with_streaming_response.create(
            model=self.model,
            messages=[
                {"role": "system", "content": request.instructions},
                {"role": "user", "content": request.article},
            ],
            response_format={
                "type": "json_schema",
                "json_schema": {"name": "coding", "strict": True, "schema": request.schema},
            },
            temperature=0,
            max_tokens=tokens,
        ) as response:
            async for chunk in response.iter_bytes():
                body += chunk
                if len(body) > _LONGEST_REPLY:
                    raise ChatError("its answer had no end")
        return bytes(body)


def _checked_address(address: str, may_be_remote: bool) -> httpx2.URL:
    """Read as the client reads it. No name is looked up, since its answer could change."""
    try:
        url = httpx2.URL(address)
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65_535:
        raise ModelLoadError("chat_url must be an address such as http://127.0.0.1:11434/v1.")
    if not (may_be_remote or _is_this_machine(url.host)):
        raise ModelLoadError(
            f"chat_url names {url.host}, which is not this machine, and articles name victims. "
            "Use 127.0.0.1, or set chat_allow_remote = true to send them there."
        )
    return url


def _is_this_machine(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


async def _own_headers_only(request: httpx2.Request) -> None:
    """The client adds keys and headers from OPENAI_ variables, which are for another service."""
    for name in [name for name in request.headers if name not in (*_HEADERS_SENT, _UNPARSED)]:
        del request.headers[name]
    if key := os.environ.get(KEY_VARIABLE):
        request.headers["authorization"] = f"Bearer {key}"
