"""nightdesk as a library, with no terminal code."""
