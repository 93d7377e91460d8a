"""Scores the chat engine on a model's recorded answers, beside the default engine.

    python -m benchmarks.chat FILE FOLDER [--articles 40] [--ask URL MODEL [--server-pid PID]]

A mock server on loopback writes each request that it is sent to FOLDER/requests/, and gives the
answer of the same name in FOLDER/answers/. So a first run writes the prompts, which hold nothing
of the labels, and a later one replays what a model answered. With --ask, a missing answer is got
from a real server and kept with its seconds, so a run can be stopped and taken up again. The model
is shown no example, as on a team's first day. An article with no usable answer is pre-filled by
the default engine, as it would be at the desk; "no stand-in" leaves it blank.
"""

import argparse
import hashlib
import json
import time
from collections import Counter
from pathlib import Path
from statistics import mean

import httpx2
import psutil

from benchmarks.labelled import CODEBOOKS, READER, labelled
from nightdesk.core.pipeline.evaluation import figures_of, side_by_side, suggestions_under
from nightdesk.core.settings import Settings
from nightdesk.core.suggest import SHIPPED
from nightdesk.core.suggest.chat.engine import ChatEngine
from nightdesk.core.suggest.chat.prompt import Examples
from nightdesk.core.suggest.chat.server import ChatServer
from nightdesk.core.suggest.default.engine import DefaultEngine
from nightdesk.core.suggest.default.heads import heads_in
from nightdesk.core.suggest.model import blank
from tests.chat_server import Reply, chat_server, completion


class Recording:
    def __init__(self, arguments):
        self.arguments, self.folder = arguments, arguments.folder
        for part in ("requests", "answers", "timings"):
            (self.folder / part).mkdir(parents=True, exist_ok=True)

    def __call__(self, request):
        shared, article = (message["content"] for message in request["messages"])
        name = hashlib.sha256(article[article.index("<article>") :].encode()).hexdigest()[:8]
        answer, timing = (self.folder / part / f"{name}.json" for part in ("answers", "timings"))
        if not answer.exists():
            schema = request["response_format"]["json_schema"]["schema"]
            (self.folder / "system.txt").write_text(shared + "\n")
            (self.folder / "schema.json").write_text(json.dumps(schema) + "\n")
            (self.folder / "requests" / f"{name}.txt").write_text(article + "\n")
            if not self.arguments.ask:
                return Reply(b"No answer is recorded.", 400)
            self.ask(request, answer, timing)
        noted = json.loads(timing.read_text()) if timing.exists() else {}
        return completion(answer.read_text(), noted.get("finish_reason", "stop"))

    def ask(self, request, answer, timing):
        url, model = self.arguments.ask
        started, cpu = time.monotonic(), self.server_cpu()
        address, sent = f"{url}/chat/completions", request | {"model": model}
        reply = httpx2.post(address, json=sent, timeout=None, trust_env=False).raise_for_status()
        [choice], usage = reply.json()["choices"], reply.json()["usage"]
        noted = {
            "seconds": time.monotonic() - started,
            "server_cpu_seconds": self.server_cpu() - cpu,
            "prompt_tokens": usage["prompt_tokens"],
            "completion_tokens": usage["completion_tokens"],
            "finish_reason": choice["finish_reason"],
        }
        timing.write_text(json.dumps(noted))
        answer.write_text(choice["message"]["content"])

    def server_cpu(self):
        if not self.arguments.server_pid:
            return 0
        server = psutil.Process(self.arguments.server_pid)
        return sum(sum(each.cpu_times()[:4]) for each in (server, *server.children(True)))

    def print_timings(self):
        noted = [json.loads(file.read_text()) for file in (self.folder / "timings").iterdir()]
        for key in ("seconds", "server_cpu_seconds", "prompt_tokens", "completion_tokens"):
            if noted:
                print(f"{key}, mean of {len(noted)} requests: {mean(n[key] for n in noted):.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--articles", type=int, default=40)
    parser.add_argument("--ask", nargs=2, metavar=("URL", "MODEL"))
    parser.add_argument("--server-pid", type=int, help="to count the real server's CPU seconds")
    parser.add_argument("--answer-tokens", type=int, default=Settings().chat_answer_tokens)
    parser.add_argument("--context", type=int, default=Settings().chat_context)
    parser.add_argument("--no-screening", action="store_true")
    arguments = parser.parse_args()
    coded = labelled(arguments.file)[: arguments.articles]
    [codebook] = (CODEBOOKS[name] for name in coded[0].reports)
    default = DefaultEngine("shipped", READER, heads_in(SHIPPED))
    recording = Recording(arguments)
    with chat_server(recording) as mock:
        settings = Settings(
            chat_url=mock.url,
            chat_model="recorded",
            chat_requests=1,
            chat_seconds=86_400,
            chat_context=arguments.context,
            chat_answer_tokens=arguments.answer_tokens,
            chat_screening=not arguments.no_screening,
        )
        engine = ChatEngine(ChatServer(settings), default, Examples(READER))
        chat = suggestions_under(engine, coded, codebook)
    runs = {
        "default": suggestions_under(default, coded, codebook),
        "chat": chat,
        "no stand-in": [blank(codebook.name) if each.fallback else each for each in chat],
    }
    columns = {title: figures_of(coded, each, codebook) for title, each in runs.items()}
    print(side_by_side(f"{len(coded)} articles", columns))
    print("no usable answer:", dict(Counter(s.fallback for s in chat if s.fallback)))
    print("screened out:", sum(s.model == default.name and not s.fallback for s in chat))
    recording.print_timings()


if __name__ == "__main__":
    main()
