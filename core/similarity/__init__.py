"""Copies and near-copies: wordings, neighbours, the review order and the word diff."""
