"""Suggestions: the models that pre-fill a coder's forms.

`model` has the contract that every model keeps, and `choosing` turns a name into one. `scoring`
measures any model against a review's `labels`, and `digest` picks the sentences worth showing.

- `default/` is the engine that ships, with its weights in `shipped/`.
- `chat/` asks a large model on the team's own server.
- `papers/` has the two papers' models.
- `reading/` runs the pretrained networks, and `mentions/` finds dates, places and people in what
  they read. The models share both.
"""

from pathlib import Path

SHIPPED = Path(__file__).with_name("shipped")
"""The folder of the weights that come with nightdesk."""
