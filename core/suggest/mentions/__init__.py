"""The dates, places and crowd sizes that an article mentions, each tied to its span."""
