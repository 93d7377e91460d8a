"""Pre-fills: read each article once with frozen models, then decide with small heads."""
