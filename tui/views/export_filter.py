"""The export's filter, typed as in search."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice, product

from msgspec.structs import asdict, replace

from nightdesk.core.codebook.kinds.matching import matching
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.query import LONGEST, Query, read_query
from nightdesk.core.dataset.vocabulary import Vocabulary
from nightdesk.core.errors import NightdeskError
from nightdesk.core.pipeline.export.selection import ExportFilter, selection_for, values_of
from nightdesk.tui.prompt import Pick, Prompt

MOST_TAGS = 5
HINT = "Type any of: june 2020 · since 2020 · in:ohio · tag:police · by:ana"


def described(wanted: ExportFilter) -> str:
    parts = asdict(wanted).items()
    return " · ".join(f"{name} {' or '.join(values_of(part))}" for name, part in parts if part)


def filter_prompt(dataset: Dataset, text: str, take: Callable[[str, ExportFilter], None]) -> Prompt:
    vocabulary = Vocabulary(dataset)

    def checked(typed: str, wanted: ExportFilter) -> None:
        selection_for(dataset, wanted)
        take(typed, wanted)

    def picks(typed: str) -> list[Pick]:
        try:
            meant = list(_meanings(read_query(typed), vocabulary))
        except NightdeskError as error:
            prompt.hint = str(error)
            return []
        prompt.hint = HINT if meant else f"No event has such a place or tag. {HINT}"
        return [
            Pick(described(each) or "no filter", partial(checked, typed, each)) for each in meant
        ]

    prompt = Prompt("filter", picks, text=text, hint=HINT, longest=LONGEST)
    return prompt


def _meanings(query: Query, vocabulary: Vocabulary) -> Iterator[ExportFilter]:
    """Bare words may be a place, a tag or both, and part of a tag may be several."""
    given = query.by_scope()
    if given.keys() - {"place", "tag", "coder"}:
        raise NightdeskError("An export takes dates, places, tags and coders.")
    if query.words and given.keys() >= {"place", "tag"}:
        raise NightdeskError("Put in: or tag: before each further place or tag.")
    wanted = ExportFilter(query.since, query.until, given.get("place"), None, given.get("coder"))

    def with_tags(start: ExportFilter, typed: Sequence[str]) -> list[ExportFilter]:
        """The readings differ first in the last tag, which is the one being typed."""
        readings = product(*(matching(text, vocabulary.tags()) for text in typed))
        return [replace(start, tag=names) for names in islice(readings, MOST_TAGS)]

    if not query.words:
        yield from with_tags(wanted, given.get("tag", ()))
    for place_words, tag_words in _divisions(query.words):
        place = vocabulary.place_named(place_words) if place_words else wanted.place
        is_twice = (place_words and "place" in given) or (tag_words and "tag" in given)
        if not is_twice and (place or not place_words):
            tags = [tag_words] if tag_words else given.get("tag", ())
            yield from with_tags(replace(wanted, place=place), tags)


def _divisions(words: Sequence[str]) -> list[tuple[str, str]]:
    """Each way to read the words as a place and a tag, in either order. One may be empty."""
    halves = [(" ".join(words[:cut]), " ".join(words[cut:])) for cut in range(len(words))]
    return [division for first, rest in halves for division in ((rest, first), (first, rest))]
