"""The parts that screens are made of.

The coding screen's panes are `article`, `event_table`, `form` and `queue`. Any screen may use
`lines`, `table`, `prompt` and `bars`. `events`, `reports` and `charts` only build lines of text.
"""
