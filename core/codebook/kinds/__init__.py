"""The kinds of field. Each parses, shows, compares, combines and records its own values."""
