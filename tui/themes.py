"""The styles that text can have, their colours in each theme, and each coder's choice of theme.

Colour is never the only signal: whatever matters also has a mark, a weight or an underline.
"""

import json
from contextlib import suppress
from pathlib import Path

from platformdirs import user_config_path
from textual.color import Color
from textual.theme import Theme

STRONG = "bold"
QUIET = "dim"
KEY = "bold $key"
UNSURE = "bold $unsure"
WARNING = "bold $bad"
GOOD = "$good"
ADDED = "$good"
REMOVED = "$bad"
FOUND = "bold underline"
DATE = "$date"
PLACE = "$place"
SIZE = "$size"
PEOPLE = "$people"
HARM = "$harm"
CHART = "$key"

OWN_COLOURS = "ansi-dark"
"""The theme that uses the terminal's own 16 colours and background, be that dark or light."""
NIGHT = Theme(
    "nightdesk",
    primary="#87afff",
    secondary="#5f87af",
    accent="#87afff",
    warning="#ffd75f",
    error="#ff8787",
    success="#87d787",
    foreground="#d0d0d0",
    background="#121212",
    surface="#1c1c1c",
    panel="#303030",
)
"""Its colours are among xterm's 256, which is all that most SSH logins get."""

_COLOURS = {
    # On a dark background, on a light one, and among the terminal's own.
    "date": ("#ffd787", "#875f00", "ansi_yellow"),
    "place": ("#87d787", "#007500", "ansi_green"),
    "size": ("#5fd7d7", "#00708a", "ansi_cyan"),
    "people": ("#d7afff", "#8700af", "ansi_magenta"),
    "harm": ("#ff8787", "#c00000", "ansi_red"),
    "unsure": ("#ffaf5f", "#c24e00", "ansi_yellow"),
    "good": ("#87d787", "#007500", "ansi_green"),
    "bad": ("#ff8787", "#c00000", "ansi_red"),
}


def variables(theme: Theme) -> dict[str, str]:
    """What the styles above and the style sheets add to a theme's own variables."""
    which = 2 if theme.ansi else 0 if theme.dark else 1
    own = {name: colours[which] for name, colours in _COLOURS.items()}
    if theme.ansi:
        return own | {"key": "ansi_bright_blue", "edge": "ansi_bright_black", "row": "ansi_default"}
    made = theme.to_color_system().generate()
    key = theme.primary if theme is NIGHT else made["text-primary"]
    row = Color.parse(made["background"]).blend(Color.parse(made["foreground"]), 0.16).hex
    return own | {"key": key, "row": row, "edge": "#4e4e4e" if theme.dark else "#b2b2b2"}


def themes_path() -> Path:
    return user_config_path("nightdesk") / "themes.json"


def chosen_themes(path: Path) -> dict[str, str]:
    """By coder, since two may share a login. A spoiled file only loses the choice."""
    with suppress(OSError, ValueError, AttributeError):
        return {coder: str(name) for coder, name in json.loads(path.read_bytes()).items()}
    return {}


def remember_theme(path: Path, coder: str, theme: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(chosen_themes(path) | {coder: theme}), encoding="utf-8")
