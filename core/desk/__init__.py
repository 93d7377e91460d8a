"""A coder's sitting: what is on the form, what each edit does, and which article is next."""
