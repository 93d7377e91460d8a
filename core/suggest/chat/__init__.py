"""Pre-fills from a large language model on the team's own server. It quotes; nightdesk resolves."""
