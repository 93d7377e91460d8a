"""The commands and the Textual desk.

`cli` is the `nightdesk` command, and `commands/` has its subcommands. `app` runs the desk: a key
from `keyboard` is looked up in the `keymap`, passes the `guard`, and runs one of the `actions` of
a screen in `screens/`, which draws itself with `widgets/`.
"""
