"""The jobs behind the commands, which run without a coder at the desk.

- In and out: `intake/` imports, `export/` exports and releases, and `counting` counts.
- The night: `nightly` runs it, `prepare` gets the queue ready, and `demo` is the sample night.
- The models: `prefill`, `training` and `evaluation`. The last two read `labelled` articles.
- Upkeep: `checking` looks for faults, and `erasing/` removes a person.
"""
