"""The world's places: the gazetteer, and reading, writing and searching for a location."""
