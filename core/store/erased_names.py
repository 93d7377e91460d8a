"""Finds one person's name in text, however it is written, knowing it only by fingerprints.

A name is blacked out letter for letter, so every span that points into the text stays true.
"""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import lru_cache
from hashlib import blake2b
from html import unescape
from itertools import accumulate
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from nightdesk.core.codebook.dates import MONTHS, WEEKDAYS
from nightdesk.core.records import Record, Span
from nightdesk.core.text import UNSPACED, fold

MASK = "█"
Phrase = tuple[str, ...]
"""The fingerprints of some words, in order."""

PARTICLES = frozenset(
    fold("al bin bint da das de del della der di do dos du el ibn la las le los van von y").split()
)
NOT_NAMES = frozenset(
    fold(
        """mr mrs ms miss mx dr prof professor rev father sister brother pastor bishop sir dame
        comrade sheikh sheik imam don dona senor senora sr sra mme madame u ko daw ma saint
        activist defender journalist reporter editor lawyer attorney advocate leader president
        director secretary coordinator chair chairman chairperson minister senator judge mayor
        governor general chief captain officer councillor professor writer blogger author
        free release remember justice viva for and the of in on at to with dear
        foundation prize award fund committee centre center institute memorial campaign case act
        law bill day square street avenue road park plaza hall house school university
        jr presente vive lives i"""
    ).split()
) | {*MONTHS, *WEEKDAYS, *PARTICLES}
"""Capitalised words that stand beside a name without making it somebody else's."""

_MARKS = (
    "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0dff\u0e31-\u0e4e\u102b-\u103e"
)
_WORD = re.compile(rf"(?:[^\W\d_]|[{_MARKS}])+")
_ESCAPES = {
    "%": re.compile(r"%[0-9A-Fa-f]{2}(?:%[0-9A-Fa-f]{2})*"),
    "\\": re.compile(r"\\(?:u[0-9A-Fa-f]{4}|[nrt])"),
    "&": re.compile(r"&(?:#[0-9]{1,7}|#[xX]\w{1,6}|[A-Za-z]{2,8});"),
}
"""Those of URLs, JSON and HTML. One at a time they are found many times faster than together."""
_ESCAPE = re.compile("|".join(each.pattern for each in _ESCAPES.values()))
_LETTERS_ONLY = bytes(byte if byte > 127 or chr(byte).isalpha() else 32 for byte in range(256))
_WITHIN_A_NAME = re.compile(r"[^\S\n]*[-‐‑–_+.,'’‘ʼ`\"“”(/)\xa1-\xbf]{0,2}\s{0,3}[\"“‘(]?")
_BESIDE = re.compile(r"[ \xa0]|[-‐‑'’]")
_AROUND_A_NICKNAME = re.compile(r"[\"”’)]?[ \xa0][\"“‘(]?|-")
_LIKE_AN_ADDRESS = re.compile(r"//|www\.|^[#@]|\w@\w|\w/[\w%-]+[-/_.]\w")
_STARTS_A_SENTENCE = re.compile(r"(?:^|[.!?:>\n][\"”’)]?|[\"“‘(])\s*$")
_MOST_MIDDLE_NAMES = 2
_WORDS_REMEMBERED = 500_000


class Name(Record, frozen=True):
    """Every way of writing a name. It holds fingerprints, and no word."""

    salt: str
    forms: frozenset[Phrase] = frozenset()
    """These mean the person wherever they stand."""
    runs: frozenset[str] = frozenset()
    """So do these, even inside a word: a hashtag has no spaces, and nor has Chinese."""
    parts: frozenset[str] = frozenset()
    """Each of these means the person only in a text about them."""
    lengths: frozenset[int] = frozenset()
    """Of the runs and parts that are looked for inside a word."""
    others: frozenset[Phrase] = frozenset()
    """Other people's names that share a word with it."""

    @property
    def words(self) -> frozenset[str]:
        return self.parts.union(self.runs, *self.forms)

    def fingerprint(self, text: str) -> str:
        data = text.encode(errors="replace")
        return blake2b(data, digest_size=8, key=self.salt.encode()).hexdigest()

    def phrase(self, words: Iterable[str]) -> Phrase:
        return tuple(map(self.fingerprint, words))


def words_of(text: str) -> list[str]:
    """In lower case and without accents."""
    return list(map(_plain, _WORD.findall(text)))


def is_all_mask(name: str) -> bool:
    return MASK in name and set(words_of(name)) <= NOT_NAMES


class _Word(NamedTuple):
    start: int
    end: int
    written: str


class NameFinder:
    def __init__(self, name: Name) -> None:
        self.name = name
        self._own = name.words
        self.fingerprint = lru_cache(_WORDS_REMEMBERED)(self._fingerprint_of)
        self.pieces = lru_cache(_WORDS_REMEMBERED)(self._pieces_of)
        self._harmless: set[bytes] = set()

    def traces_in(self, text: str) -> set[str]:
        """The words of the name that are anywhere in the text. Nearly always none, and quickly."""
        for start, escape in _ESCAPES.items():
            text = escape.sub(_unescaped, text) if start in text else text
        if len(self._harmless) > _WORDS_REMEMBERED:
            self._harmless.clear()
        chunks = text.encode(errors="replace").translate(_LETTERS_ONLY).split()
        found: set[str] = set()
        if not self._harmless.issuperset(chunks):
            for chunk in set(chunks) - self._harmless:
                pieces = [each for w in _WORD.findall(chunk.decode()) for each in self.pieces(w)]
                found.update(pieces)
                if not pieces:
                    self._harmless.add(chunk)
        return found

    def may_be_in_full(self, traces: set[str]) -> bool:
        return not traces.isdisjoint(self.name.runs) or any(map(traces.issuperset, self.name.forms))

    def find(self, text: str, *, parts: bool, as_address: bool = False) -> list[Span]:
        """Where the name stands in full and, with `parts`, where one of its words stands for it."""
        traces = self.traces_in(text)
        if not (traces if parts else self.may_be_in_full(traces)):
            return []
        plain, offsets = _decoded(text)
        found = _Search(self, plain, as_address).spans(parts=parts)
        return [Span(offsets[each.start], offsets[each.end]) for each in found]

    def masked(self, text: str, *, parts: bool, as_address: bool = False) -> str:
        pieces, done = [], 0
        for span in self.find(text, parts=parts, as_address=as_address):
            pieces += [text[done : span.start], re.sub(".", MASK, text[span.start : span.end])]
            done = span.end
        return "".join([*pieces, text[done:]])

    def relatives_in(self, text: str, ordinary: Container[str]) -> list[str]:
        """The other names in a text about the person that share a word with theirs.

        Any word has a capital at the start of a sentence: there, an `ordinary` one is no name.
        """
        search = _Search(self, _decoded(text)[0], False, ordinary)
        search.spans(parts=True)
        return search.relatives

    def fuller_names_in(self, text: str, ordinary: Container[str]) -> list[str]:
        """Where the name runs on, as with a second surname."""
        search = _Search(self, _decoded(text)[0], False, ordinary)
        search.spans(parts=False)
        return search.fuller_names

    def _fingerprint_of(self, written: str) -> str:
        return self.name.fingerprint(_plain(written))

    def _pieces_of(self, written: str) -> frozenset[str]:
        """The name's words that this one is, or has inside it."""
        word = _plain(written)
        pieces = {word, word.removesuffix("s")}
        pieces.update(
            word[at : at + n] for n in self.name.lengths for at in range(len(word) - n + 1)
        )
        return self._own.intersection(map(self.name.fingerprint, pieces))


class _Search:
    """One look through one text, whose escapes have been decoded."""

    def __init__(
        self,
        finder: NameFinder,
        text: str,
        as_address: bool,
        ordinary: Container[str] | None = None,
    ) -> None:
        self._ordinary = ordinary
        self.relatives: list[str] = []
        self.fuller_names: list[str] = []
        self._finder, self._name, self._text = finder, finder.name, text
        self._as_address = as_address
        self._words = [_Word(*each.span(), each[0]) for each in _WORD.finditer(text)]
        self._prints = [finder.fingerprint(word.written) for word in self._words]
        self._hits = [at for at, word in enumerate(self._words) if finder.pieces(word.written)]

    def spans(self, *, parts: bool) -> list[Span]:
        others = [each for at in self._hits for each in self._other_names_at(at)]
        spans, theirs = [], set[int]()
        for at in self._hits:
            found = range(at, max(self._end_of(form, at) for form in [(), *self._name.forms]))
            if found and not any(found[0] in each and found[-1] in each for each in others):
                theirs.update(found)
                spans.append(Span(self._words[at].start, self._words[found[-1]].end))
                self._note_fuller_name(found)
            elif runs := self._runs_in(self._words[at]):
                spans += runs
        if parts:
            settled = theirs.union(*others)
            lone = [at for at in self._hits if at not in settled and self._stands_for_them(at)]
            spans += [Span(*self._words[at][:2]) for at in lone]
        return _joined(spans, self._text)

    def _note_fuller_name(self, found: range) -> None:
        if self._ordinary is None or self._is_in_a_headline(found[0]):
            return
        more = self._words[found.stop : self._furthest(found[-1], 1) + 1]
        if len(more) == 1 and more[0].written.lower() not in self._ordinary:
            self.fuller_names.append(self._text[self._words[found[0]].start : more[0].end])

    def _other_names_at(self, at: int) -> Iterator[range]:
        for phrase in self._name.others:
            if self._prints[at] in phrase:
                start = at - phrase.index(self._prints[at])
                if start >= 0 and tuple(self._prints[start : start + len(phrase)]) == phrase:
                    yield range(start, start + len(phrase))

    def _end_of(self, form: Phrase, start: int) -> int:
        """The position after the form, if it begins here. It may have middle names."""
        at, spare = start, _MOST_MIDDLE_NAMES
        for wanted in form:
            while at > start and spare and not self._is(at, wanted) and self._is_middle_name(at):
                at, spare = at + 1, spare - 1
            if not self._is(at, wanted) or (at > start and not self._follows_closely(at)):
                return start
            at += 1
        return at

    def _is(self, at: int, wanted: str) -> bool:
        """A slug writes a possessive with no apostrophe."""
        if at >= len(self._words):
            return False
        written = self._words[at].written
        return self._prints[at] == wanted or (
            written.islower() and self._finder.fingerprint(written.removesuffix("s")) == wanted
        )

    def _is_middle_name(self, at: int) -> bool:
        if at + 1 >= len(self._words) or self._is_in_a_headline(at):
            return False
        written = self._words[at].written
        gaps = [self._gap_before(at), self._gap_before(at + 1)]
        for side, word in enumerate((self._words[at - 1].written, written)):
            gaps[side] = gaps[side].removeprefix(".") if len(word) == 1 else gaps[side]
        is_initial = len(written) == 1 and written.isupper()
        is_name = self._is_a_name(at) or written.lower() in PARTICLES or is_initial
        return is_name and all(map(_AROUND_A_NICKNAME.fullmatch, gaps))

    def _follows_closely(self, at: int) -> bool:
        gap = self._gap_before(at)
        return "\n\n" not in gap and _WITHIN_A_NAME.fullmatch(gap) is not None

    def _runs_in(self, word: _Word) -> list[Span]:
        if self._name.runs.isdisjoint(self._finder.pieces(word.written)):
            return []
        if not UNSPACED.search(word.written):
            return [Span(word.start, word.end)]
        return [
            Span(start, end)
            for start in range(word.start, word.end)
            for end in range(start + 1, min(word.end, start + 2 * max(self._name.lengths)) + 1)
            if self._finder.fingerprint(self._text[start:end]) in self._name.runs
        ]

    def _stands_for_them(self, at: int) -> bool:
        """Whether a word of the name means them here: not `hope`, 5 May, nor their brother."""
        word = self._words[at]
        if self._is_in_an_address(word):
            return not self._name.parts.isdisjoint(self._finder.pieces(word.written))
        if not self._is_part(at):
            return False
        around = self._text[max(0, word.start - 3) : word.end + 2]
        if _plain(word.written) in MONTHS and re.search(r"\d|^in ", around):
            return False
        first, last = self._furthest(at, -1), self._furthest(at, 1)
        if all(map(self._is_part, range(first, last + 1))) or self._is_in_a_headline(at):
            return True
        self.relatives.append(self._text[self._words[first].start : self._words[last].end])
        return False

    def _is_part(self, at: int) -> bool:
        written = self._words[at].written
        is_note = self._text.islower()  # a coder in a hurry uses no capitals
        return self._prints[at] in self._name.parts and (is_note or not written.islower())

    def _furthest(self, at: int, step: int) -> int:
        """The far end of the row of names that this word stands in."""
        while 0 <= (beside := at + step) < len(self._words):
            if not (
                self._is_a_name(beside) and _BESIDE.fullmatch(self._gap_before(max(at, beside)))
            ):
                break
            before = self._text[max(0, self._words[beside].start - 6) : self._words[beside].start]
            is_ordinary = self._ordinary is None or self._words[beside][2].lower() in self._ordinary
            if step < 0 and is_ordinary and _STARTS_A_SENTENCE.search(before):
                break
            at = beside
        return at

    def _is_a_name(self, at: int) -> bool:
        written = self._words[at].written
        is_capitalised = written[0].isupper() and not written.isupper()
        return is_capitalised and _plain(written) not in NOT_NAMES

    def _is_in_a_headline(self, at: int) -> bool:
        """Whether all the words about it have capitals, which then tell nothing."""
        word = self._words[at]
        line = self._text[max(0, word.start - 80) : word.start].rpartition("\n")[2]
        line += self._text[word.start : word.end + 80].partition("\n")[0]
        long = [each for each in _WORD.findall(line) if len(each) > 3]
        return len(long) > 3 and not any(map(str.islower, long)) and not line.endswith(".")

    def _is_in_an_address(self, word: _Word) -> bool:
        before = re.split(r"[\s\"'(<]", self._text[max(0, word.start - 300) : word.start])[-1]
        return self._as_address or _LIKE_AN_ADDRESS.search(before + word.written) is not None

    def _gap_before(self, at: int) -> str:
        return self._text[self._words[at - 1].end : self._words[at].start]


def _joined(spans: list[Span], text: str) -> list[Span]:
    """In order, with those that touch made one, so that no mask shows one word's length."""
    joined: list[Span] = []
    for span in sorted(spans, key=lambda each: each.start):
        if joined and text[joined[-1].end : span.start] in ("", " ", "-"):
            last = joined.pop()
            span = Span(last.start, max(last.end, span.end))
        joined.append(span)
    return joined


@lru_cache(maxsize=65_536)
def _plain(word: str) -> str:
    return fold(word).replace(" ", "")


def _decoded(text: str) -> tuple[str, Sequence[int]]:
    """The text without the escapes of URLs, JSON and HTML, and where each character came from."""
    if not _ESCAPE.search(text):
        return text, range(len(text) + 1)
    pieces, offsets, done = [], list[int](), 0
    for escape in _ESCAPE.finditer(text):
        meant = _unescaped(escape)
        pieces += [text[done : escape.start()], meant]
        offsets += range(done, escape.start())
        # Each byte of a URL's letter takes three characters.
        sizes = [3 * len(letter.encode(errors="replace")) for letter in meant[:-1]]
        offsets += [min(at, escape.end()) for at in accumulate(sizes, initial=escape.start())]
        done = escape.end()
    return "".join([*pieces, text[done:]]), [*offsets, *range(done, len(text) + 1)]


def _unescaped(escape: re.Match[str]) -> str:
    written = escape[0]
    if written[0] == "&":
        return unescape(written) or " "
    if written[0] == "\\":
        return chr(int(written[2:], 16)) if written[1] == "u" else " "
    data = unquote_to_bytes(written)
    try:
        return data.decode()
    except UnicodeDecodeError:  # older sites escape Latin-1
        return data.decode("latin-1")
