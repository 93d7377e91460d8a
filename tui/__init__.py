"""The commands and the Textual desk."""
