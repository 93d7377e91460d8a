"""The line at the top of a screen."""

from nightdesk.core.desk.progress import Progress
from nightdesk.core.text import counted
from nightdesk.tui.lines import Line, line, restyled, spread
from nightdesk.tui.styles import BAR


def bar(parts: list[str], help_key: str, width: int) -> Line:
    text = " · ".join(filter(None, parts))
    return restyled(
        spread(line(f" {text}"), line(f" {help_key} keys " if help_key else ""), width), BAR
    )


def progress_parts(progress: Progress, questions_key: str) -> list[str]:
    story, carried = progress.story, progress.totals.carried
    return [
        f"{progress.number} of {progress.total}" if progress.number else f"{progress.left} waiting",
        f"story {story[0]}/{story[1]}" if story and story[1] > 1 else "",
        *(
            f"{name} is on #{article_id}" if article_id else f"{name} is here"
            for name, article_id in progress.partners.items()
        ),
        f"{counted(progress.questions, 'question')} ({questions_key})"
        if progress.questions
        else "",
        f"{carried} carried over" if carried else "",
    ]
