"""A server on loopback that speaks the chat API, and answers as it is told to."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MARCH = {
    "evidence": [1],
    "date": {"quote": "on Friday", "value": "2026-03-13"},
    "place": {"venue": "Statehouse", "town": "Columbus", "region": "OH", "country": "US"},
    "size": {"quote": "About 400", "value": 400},
    "tags": ["For greater funding", "Education"],
    "status": "held",
}
"""What a good model says of the protest in `making.story`."""


@dataclass
class Reply:
    body: bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


def completion(content, finish_reason="stop", prompt_tokens=0):
    """A reply in which the model wrote `content`: text, or else what is written as JSON."""
    text = content if isinstance(content, str) else json.dumps(content)
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    body = {"choices": [choice], "usage": {"prompt_tokens": prompt_tokens}}
    return Reply(json.dumps(body).encode())


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(request)
        self.server.headers.append({name.lower(): value for name, value in self.headers.items()})
        reply = self.server.answer(request)
        headers = {"content-type": "application/json", "content-length": len(reply.body)}
        with suppress(ConnectionError):  # the client may have stopped waiting
            self.send_response(reply.status)
            for name, value in (headers | reply.headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(reply.body)

    def log_message(self, *_):
        pass


@contextmanager
def chat_server(answer):
    """`answer` turns a request into a Reply. The server has a `url`, and keeps its `requests`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.answer, server.requests, server.headers = answer, [], []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
