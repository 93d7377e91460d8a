"""What the desk does, with no terminal code. `nightdesk.tui` draws it. Start at `sitting`.

- `sitting` is one coder's visit. It takes articles from the `queue`, and `opening` gathers each.
- `sheet` is the open article with its `form`, which `prefill` or `near_copy` fills in first.
- `edits`, `options`, `inputs` and `pointing` are what keys do to the form, and `drafts` saves it.
- `reading` is the text that the coder sees, and `evidence` finds each value's words in it.
- `known` looks up what the dataset has already, and `switching` turns codebooks on and off.
"""
