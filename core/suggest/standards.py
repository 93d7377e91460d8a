"""What the desk promises coders about a suggestion."""

RIGHT_WHEN_SURE = 0.9
"""The share of the values shown without `?` that are right."""

ALLOWED_SKIP_MISSES = 0.017
"""The share of the articles with an event that title triage may offer to skip."""
