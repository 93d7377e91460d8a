"""Taking a person's name out of text, records, databases and files, and keeping it out."""
