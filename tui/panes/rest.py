"""What the desk shows with no article on it: how to begin, or the night's totals."""

from collections.abc import Callable, Iterator

from nightdesk.core.desk.sitting import Sitting
from nightdesk.core.store.articles import has_articles
from nightdesk.core.store.tonight import events_tonight
from nightdesk.core.text import counted
from nightdesk.tui.lines import Line, line, wrap
from nightdesk.tui.styles import KEY, QUIET, STRONG


def rest(sitting: Sitting, key: Callable[[str], str], width: int) -> list[Line]:
    store = sitting.dataset.store
    lines = _totals(sitting, key) if has_articles(store) else _first_steps(str(store.path), key)
    return [[], *(wrapped for each in lines for wrapped in wrap(line("  ") + each, width, 6))]


def _first_steps(path: str, key: Callable[[str], str]) -> Iterator[Line]:
    yield line(("There are no articles yet.", STRONG))
    yield line((path, QUIET))
    for purpose, commands in {
        "Import a file (JSON Lines, CSV, xlsx, saved pages, a crawler database):": [
            "nightdesk import FILE",
            "nightdesk prepare",
        ],
        "Or add outlets, and crawl them every night:": [
            'nightdesk sources add https://gazette.example --location "Riverton, OH"',
            "nightdesk nightly",
        ],
        "Or look around on a fictional night:": ["nightdesk demo"],
    }.items():
        yield from ([], line(purpose), *(line((f"    {each}", KEY)) for each in commands))
    yield from ([], line("To paste in one article, press ", (key("tools"), KEY), "."))


def _totals(sitting: Sitting, key: Callable[[str], str]) -> Iterator[Line]:
    progress, dataset = sitting.progress, sitting.dataset
    totals, events = progress.totals, events_tonight(dataset.store)
    held = (
        f"Nothing is left for you. Your partner has the last {counted(progress.left, 'article')}."
    )
    yield from (line((held if progress.left else "The queue is empty.", STRONG)), [])
    yield line("Tonight, the team has")
    yield line(f"    confirmed {counted(totals.confirmed, 'article')}")
    yield line(f"    carried over {counted(totals.carried, 'copy', 'copies')}")
    yield line(f"    skipped {totals.title:,} by title")
    found = (counted(events.get(name, 0), book.noun) for name, book in dataset.codebooks.items())
    yield from (line(f"    coded {' and '.join(found)}"), [])
    if progress.questions:
        yield line((key("questions"), KEY), f" settle {counted(progress.questions, 'question')}")
    yield line((key("export"), KEY), " export the dataset")
