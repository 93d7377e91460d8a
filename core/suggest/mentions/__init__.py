"""The dates, places, people, sizes and codebook words in an article, each with its span.

An `analysis.Analysis` gathers them for one article, and `values` turns them into a field's values.
"""
