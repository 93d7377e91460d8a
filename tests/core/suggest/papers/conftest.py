"""Invented articles, made-up word vectors, and a default model that always says the same."""

import random
from dataclasses import dataclass

import pytest
import torch

from nightdesk.core.codebook import load_codebooks
from nightdesk.core.records import Article, CodedArticle, Report, Suggestion

TOWNS = ("Dayton", "Akron", "Toledo", "Canton", "Lima", "Parma")
CAUSES = {
    "schools": ("Education", "For greater funding"),
    "rifles": ("Guns", "For greater gun control"),
}
QUIET = ("Shares rose.", "It rained.", "The team won.", "Traffic was slow.", "The council met.")


@dataclass(frozen=True)
class Always:
    suggestion: Suggestion
    name = "default"

    def suggest(self, articles, codebooks):
        blanks = {name: Suggestion(name, self.name, 0.5) for name in codebooks}
        return [blanks | {self.suggestion.codebook: self.suggestion} for _ in articles]


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """Networks this small only lose time to threads, and much more on a busy machine."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="session")
def codebooks():
    return load_codebooks()


@pytest.fixture(scope="session")
def always():
    def model(codebook, **fields):
        return Always(Suggestion(codebook, "default", 0.5, **fields))

    return model


@pytest.fixture(scope="session")
def protest_articles():
    """Each has four sentences, of which 0 to 4 report a protest."""

    def articles(number):
        generator = random.Random(1)
        coded = []
        for index in range(number):
            count = (0, 1, 0, 2, 1, 3, 0, 4)[index % 8]
            cause = generator.choice(list(CAUSES))
            lines = [f"{town} marched for {cause}." for town in generator.sample(TOWNS, count)]
            lines += generator.sample(QUIET, 4 - count)
            generator.shuffle(lines)
            text = f"{lines[0]} {lines[1]}\n\n{lines[2]} {lines[3]} {index}"
            reports = (Report({"tags": CAUSES[cause]}),) * count
            coded.append(CodedArticle(Article("Fiction", text), {"protests": reports}))
        return coded

    return articles


@pytest.fixture(scope="session")
def glove(tmp_path_factory):
    generator = random.Random(2)
    text = " ".join([*TOWNS, *CAUSES, *QUIET, "marched for ."]).replace(".", " .")
    path = tmp_path_factory.mktemp("vectors") / "made-up.txt"
    path.write_text(
        "".join(
            f"{word} {' '.join(f'{generator.gauss(0, 1):.3f}' for _ in range(16))}\n"
            for word in dict.fromkeys(text.lower().split())
        )
    )
    return str(path)
