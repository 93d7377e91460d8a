"""The terminal's own colours, so that light, dark and 16-colour screens all work.

Colour is never the only signal: each of these also has a mark, a weight or an underline.
"""

from rich.style import Style

PLAIN = Style()
STRONG = Style(bold=True)
QUIET = Style(dim=True)
BAR = Style(reverse=True)
CURSOR = Style(reverse=True, bold=True)
KEY = Style(color="cyan", bold=True)
UNSURE = Style(color="magenta", bold=True)
WARNING = Style(color="red", bold=True)
GOOD = Style(color="green")
ADDED = Style(color="green")
REMOVED = Style(color="red")
EVIDENCE = Style(underline=True)
FOCUSED_EVIDENCE = Style(reverse=True)
