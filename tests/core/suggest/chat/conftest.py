from contextlib import ExitStack

import pytest

from tests.chat_server import chat_server


@pytest.fixture
def serve():
    """Starts mock servers, each given a function from a request to its reply."""
    with ExitStack() as servers:
        yield lambda answer: servers.enter_context(chat_server(answer))
