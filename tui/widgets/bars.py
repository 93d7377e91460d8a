"""The lines at the top and the foot of every screen."""

from collections.abc import Iterable

from textual.content import Content

from nightdesk.core.desk.queue import Progress
from nightdesk.core.desk.sitting import Sitting
from nightdesk.core.text import counted
from nightdesk.tui.actions import Action, link_to
from nightdesk.tui.keymap import Keymap, key_label
from nightdesk.tui.text import joined, line, spread, width_of
from nightdesk.tui.themes import KEY, QUIET, STRONG, UNSURE

LONGEST_BAR = 24
SHORTEST_BAR = 6


def header(sitting: Sitting, keymap: Keymap, context: str, width: int) -> Content:
    """The night's progress. On a narrow screen the bar shrinks, and then the keys lose words."""
    progress = sitting.progress
    name = line((" nightdesk  ", KEY), (sitting.coder, STRONG), "  ")
    news = joined((" · ", QUIET), _news(progress, keymap.label("article", "questions")))
    for words in (("commands", "keys"), ("", "keys")):
        named = zip(("palette", "help"), words, strict=True)
        hints = (_hint(keymap.label(context, n), said, link_to(n)) for n, said in named if said)
        keys = line(" ", joined("  ", hints), " ")
        room = width - sum(width_of(each.plain) for each in (name, news, keys)) - 2
        if room >= SHORTEST_BAR:
            break
    bar = _bar(progress, min(room, LONGEST_BAR)) if room >= SHORTEST_BAR else ""
    return spread(line(name, bar, news), keys, width)


def footer(actions: Iterable[Action], keymap: Keymap, context: str, width: int) -> Content:
    """As many of the actions with a hint as fit, in their order."""
    hints, room = [], width + 1
    for action in actions:
        if action.hint and (keys := action.keys(keymap, context)):
            label = key_label(keys[0])
            if (needed := width_of(label) + width_of(action.hint) + 4) <= room:
                hints.append(_hint(label, action.hint, action.link))
                room -= needed
    return line(" ", joined("   ", hints))


def _hint(key: str, words: str, link: str) -> Content:
    return line((key, KEY), (f" {words}", QUIET)).stylize(link) if key else line()


def _bar(progress: Progress, width: int) -> Content:
    done = progress.total - progress.left
    whole, half = divmod(2 * width * done // max(1, progress.total), 2)
    return line(("━" * whole + "╸" * half, "$key"), ("─" * (width - whole - half), "$edge"), " ")


def _news(progress: Progress, questions_key: str) -> list[str | tuple[str, str]]:
    story, carried, questions = progress.story, progress.totals.carried, progress.questions
    return [
        f"{progress.number} of {progress.total}" if progress.number else f"{progress.left} waiting",
        f"story {story[0]} of {story[1]}" if story and story[1] > 1 else "",
        *(
            f"{name} is on #{article_id}" if article_id else f"{name} is here"
            for name, article_id in progress.partners.items()
        ),
        (f"{counted(questions, 'question')} ({questions_key})" if questions else "", UNSURE),
        (f"{carried} carried over" if carried else "", QUIET),
    ]
