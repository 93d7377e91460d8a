"""Rewrites the key tables in keys.md from keybindings.toml:  python docs/make_keys.py"""

from pathlib import Path

from nightdesk.core.codebook import load_codebooks
from nightdesk.tui.keymap import CONTEXT_TITLES, load_keymap

PAGE = Path(__file__).with_name("keys.md")
MARKER = "<!-- The rest is made by make_keys.py. -->\n"


def page_with_keys() -> str:
    keymap = load_keymap(load_codebooks().values())
    lines = []
    for context, title in CONTEXT_TITLES.items():
        lines += [
            "",
            f"### {title}: `[{context}]`",
            "",
            "| keys | action | what it does |",
            "|---|---|---|",
        ]
        for action, keys, description in keymap.listed(context):
            lines.append(
                f"| {' '.join(f'`{key}`' for key in keys.split())} | `{action}` | {description} |"
            )
    return PAGE.read_text(encoding="utf-8").partition(MARKER)[0] + MARKER + "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page_with_keys(), encoding="utf-8")
