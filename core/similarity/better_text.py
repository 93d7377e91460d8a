"""Tells whether a text that arrives for a known article is a better copy of the stored one."""

import re
from html import unescape

from nightdesk.core.records import Article
from nightdesk.core.similarity.words import lowered

LEAST_KEPT = 0.8
"""The share of the stored text's phrases that an update has to keep. Less is another story."""

_LONGEST_ENDING = 40
_ELLIPSIS = re.compile(r" ?[\[(]?(?:…|\.\.\.)[^…]*$")
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
_WORD = re.compile(r"\w+")
_ALL_BUT_ASCII_WORDS = re.compile(r"[^A-Za-z0-9]+")
_FOREIGN_LETTER = re.compile(r"[^\W\d_A-Za-z]")
# What a wrong code page leaves: symbols against letters, and capitals in the middle of words.
_LETTER = r"[^\W\d_]"
_SYMBOL = r"[¢-©¬®-´¶¸¹¼-¾×÷ƒˆ˜†‡‰€™√∂∏π∑∫≈≠≤≥◊─-╿]"
_GARBLE = re.compile(
    rf"\ufffd|(?<={_LETTER}){_SYMBOL}|{_SYMBOL}(?={_LETTER})|[ÂÃÐÑâ][^\x00-\x7f]|‚Ä"
    rf"|(?<={_LETTER})[?¿¡«»‹›„‚“”•](?={_LETTER})|(?<=[a-z])[À-ÖØ-ÞŠŒŽŸ]"
)


def is_better_text(arrival: Article, stored: Article, guessed_letters: bool) -> bool:
    """For two texts that differ. In doubt it is not, and a coder can still choose it."""
    old, new = stored.text or "", arrival.text or ""
    if not old:
        return True
    if stored.partial:
        return len(new) > len(old) if arrival.partial else new.rstrip(".… ") not in old
    if arrival.partial or _is_cut_from(new, old) or _is_markup_of(new, old):
        return False
    return (
        _is_cut_from(old, new)
        or is_mended(old, new, guessed_letters)
        or _is_markup_of(old, new)
        or _is_update(old, new)
    )


def is_mended(old: str, new: str, guessed_letters: bool) -> bool:
    """Whether both are one text read in two code pages, and the new reading is no worse."""
    skeleton = _skeleton(old)
    if skeleton != _skeleton(new):
        return False
    old_marks, new_marks = (len(_GARBLE.findall(text)) for text in (old, new))
    if old_marks != new_marks or guessed_letters:
        return new_marks < old_marks
    # Peńa or Peña? Nothing tells, but the new letters were stated, not guessed.
    is_mostly_ascii = len(skeleton) > len(old) / 2
    old_letters, new_letters = (_FOREIGN_LETTER.findall(text) for text in (old, new))
    return is_mostly_ascii and old_letters != new_letters and len(new_letters) >= len(old_letters)


def _skeleton(text: str) -> str:
    """What every code page reads alike."""
    return _ALL_BUT_ASCII_WORDS.sub("", text)


def _is_cut_from(stub: str, story: str) -> bool:
    """Whether it breaks off with an ellipsis, perhaps in mid-word, where the story goes on."""
    tail = stub[-_LONGEST_ENDING:]
    if not (ending := _ELLIPSIS.search(tail)):
        return False
    start = " ".join(stub[: len(stub) - len(ending[0])].split())
    _, found, rest = " ".join(story.split()).partition(start or stub)
    return bool(found) and bool(_WORD.search(rest)) and not _ELLIPSIS.match(rest)


def _is_markup_of(old: str, new: str) -> bool:
    """Whether the old text is the new one with its tags and entities left in."""
    bare = unescape(_TAG.sub("", old))
    return bare != old and "".join(bare.split()) == "".join(new.split())


def _is_update(old: str, new: str) -> bool:
    """A live blog's later state, or the story of a teaser: it adds more than it loses."""
    if len(new) <= len(old) or is_mended(new, old, guessed_letters=True):
        return False  # garbling makes a text longer too
    before, after = _phrases(old), _phrases(new)
    lost, gained = len(before - after), len(after - before)
    return gained > 2 * lost and lost <= (1 - LEAST_KEPT) * len(before) and bool(before)


def _phrases(text: str) -> set[tuple[str, ...]]:
    """Of three words each, within paragraphs, so that a post put in between breaks none."""
    paragraphs = (_WORD.findall(each) for each in lowered(text).split("\n\n"))
    return {
        tuple(words[start : start + 3])
        for words in paragraphs
        for start in range(max(len(words) - 2, bool(words)))
    }
